"""Each parameter at the start and now, to be typed, nudged and locked."""

import math
from collections.abc import Callable
from functools import lru_cache

from emtui.core.errors import InputError
from emtui.core.parsing import real
from emtui.core.text import number
from emtui.core.views import Cell, Grid, Heading, Row, View
from emtui.pictures.parameters import Entry, entries, value_of
from emtui.pictures.scene import Scene
from emtui.pictures.words import scientific
from emtui.ui.panes.pane import Pane
from emtui.ui.state import editing
from emtui.ui.state.display import Display
from emtui.ui.widgets.field import Field

_HEADINGS = (Heading("", "left"), Heading("start"), Heading("now"), Heading("move", spare=1))


class StartPane(Pane):
    key, label = "start", "Start"
    has_cursor = True
    offers = ("edit", "lock", "draw")

    def view_of(self, display: Display) -> View:
        if display.scene is None:
            return Grid.of(self.label, (), (), ["There are no parameters until there is a fit."])
        return _listing(display.scene)

    def edit(self) -> None:
        latest = self.ui.latest
        if not ((entry := self._entry) and latest.scene):
            return

        def keep(text: str) -> None:
            try:
                value = real(-math.inf)(text)
            except ValueError:
                raise InputError(f"'{text}' is not a number") from None
            job = editing.while_unchanged(latest.setup, editing.set_entry)
            self.submit(field, job, entry, value)

        value = value_of(latest.scene.problem, latest.scene.history.params(0), entry)
        field = Field(entry.label, f"{value:.6g}", keep, selected=True)
        self.ask(field)

    def nudge(self, direction: int) -> None:
        if entry := self._entry:
            self._change(editing.nudge_entry, entry, direction)

    def toggle_lock(self) -> None:
        if entry := self._entry:
            self._change(editing.toggle_lock, entry.block)

    @property
    def _entry(self) -> Entry | None:
        scene, index = self.ui.latest.scene, self.grid.cursor
        return None if scene is None or index is None else entries(scene.problem)[index]

    def _change(self, job: Callable[..., object], *arguments: object) -> None:
        checked = editing.while_unchanged(self.ui.latest.setup, job)
        self.ui.work(checked, *arguments, manner="interrupts")


def _short(value: float) -> str:
    """About six characters, so that the labels keep their room."""
    if 0 < abs(value) < 0.1:
        return f"{value:.3f}" if abs(value) >= 0.01 else scientific(value)
    return number(value, 4 if 1 <= abs(value) < 1e9 else 3)


@lru_cache(1)
def _listing(scene: Scene) -> Grid:
    problem, frame, start = scene.problem, scene.frame, scene.history.params(0)

    def row(entry: Entry) -> Row:
        first, now = (value_of(problem, params, entry) for params in (start, frame.params))
        values = entry.label, Cell(_short(first), "faint"), _short(now)
        if entry.block in problem.options.fix:
            return entry.label, Cell(_short(first), "faint"), Cell("locked", "bound")
        if frame.step != "M" or frame.q_params is None:
            return values
        move = now - value_of(problem, frame.q_params, entry)
        return *values, Cell("+" * (move > 0) + _short(move), "faint")

    def rows(first: int, stop: int) -> list[Row]:
        return [row(listed[index]) for index in range(first, stop)]

    listed = entries(problem)
    return Grid("Start and parameters", _HEADINGS, len(listed), rows)
