"""Each parameter at the start and now, to be typed, nudged and locked."""

import math
from collections.abc import Callable
from functools import lru_cache

from emtui.core.errors import InputError
from emtui.core.parsing import real
from emtui.core.views import Grid, View
from emtui.pictures.parameter_table import parameters_grid
from emtui.pictures.parameters import Entry, entries, value_of
from emtui.ui.panes.pane import Pane
from emtui.ui.state import editing
from emtui.ui.state.display import Display
from emtui.ui.widgets.field import Field

_listing = lru_cache(1)(parameters_grid)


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
