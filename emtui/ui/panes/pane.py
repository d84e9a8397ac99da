"""What every pane does: show a view under a title, and answer the keys that depend on the pane."""

from collections.abc import Callable
from typing import Any, ClassVar

from textual import events

from emtui.core.views import Chart, Grid, Passage, View
from emtui.ui import wording
from emtui.ui.contracts import Host
from emtui.ui.panes.tile import Tile
from emtui.ui.state import editing, stepping
from emtui.ui.state.display import Display
from emtui.ui.widgets.chart import ChartView
from emtui.ui.widgets.field import Field
from emtui.ui.widgets.lines import ActionClicked, Phrase, Words, action_at, fitted, width_of

_TITLE_INDENT = 3  # cells of border before a title
_TALLEST_PASSAGE = 24
_NOTHING = Chart("")
_EDITABLE = ("pane_data", "pane_start", "pane_settings")


class Pane(Tile):
    key: ClassVar[str]
    label: ClassVar[str]
    has_cursor: ClassVar[bool] = False
    offers: ClassVar[tuple[str, ...]] = ()  # actions to name in the border
    offered_as: ClassVar[str] = ""  # in place of their usual label

    def __init__(self, ui: Host) -> None:
        super().__init__(ui, self.key, cursor=self.has_cursor)
        self._title: Words = []
        self._tallest: tuple[object, int] = None, 0

    @property
    def action(self) -> str:
        """The one that brings it."""
        return f"pane_{self.key}"

    def view_of(self, display: Display) -> View:
        """One that has only just come into sight has no view yet."""
        return display.views.get(self.key, _NOTHING)

    def rows_needed(self, width: int) -> int | None:
        """Never fewer than before for the same problem, lest panes jump at each half-step."""
        if isinstance(self.view, Chart):
            return None
        scene = self.ui.latest.scene
        key, rows = (width, scene and scene.problem), self.rows_filled(width) + 2
        self._tallest = key, max(rows, self._tallest[1]) if key == self._tallest[0] else rows
        return self._tallest[1]

    def rows_filled(self, width: int) -> int:
        if isinstance(self.view, Passage):
            return len(self.view.lines(max(width - 4, 1), _TALLEST_PASSAGE))
        return self.grid.rows_filled(width - 3)

    def mark(self, current: bool) -> None:
        """Only its border changes, so its contents are spared a restyling."""
        if current != self.has_class("-current"):
            self.set_class(current, "-current", update=False)
            self.app.stylesheet.apply(self)

    def forget(self) -> None:
        self.grid.go_to(0)
        self.ui.worker.pick(self.key, 0)

    def redraw(self) -> None:
        self.present(self.view_of(self.ui.latest))
        self._title = self._titled()
        if isinstance(self.view, Chart):
            below = self.chart.legend_within(self.border_room, self._inside)
            below.truncate(max(self.border_room, 0))
        else:
            offers = [
                *enumerate(
                    wording.offer(self.ui.keymap, each, self.offered_as) for each in self.offers
                )
            ]
            below = self.border_text(fitted(offers, self.border_room, self.ui.chart_style))
        self.write_borders(self.border_text(self._title), below)

    def on_mouse_down(self) -> None:
        if not self.ui.dialogs.top:
            self.ui.panes.bring(self.key)
            self.ui.write_bars()

    def on_click(self, event: events.Click) -> None:
        x, y = event.screen_offset - self.region.offset
        if y == 0 and (action := action_at(self._title, x - _TITLE_INDENT, self.ui.chart_style)):
            self.post_message(ActionClicked(action))

    def on_chart_view_dragged(self, event: ChartView.Dragged) -> None:
        if self.ui.latest.scene is None:
            self._drag = None
            return
        self.drag(event, editing.drag, moves_start=True)
        self.redraw()

    def move(self, where: str) -> None:
        if isinstance(self.view, Grid):
            self.grid.move(where)
        elif isinstance(self.view, Chart) and where in ("first", "last"):
            self.ui.work(stepping.go_to_round, 0 if where == "first" else float("inf"))
        else:
            self.ui.panes.move_among_rows(where)

    def nudge(self, direction: int) -> None:
        self.ui.work(stepping.move, 0, direction)

    def edit(self) -> None:
        self.ui.say("The data, the start and the settings can be edited.", *_EDITABLE)

    def delete(self) -> None:
        self.ui.say("Go to a row of the data to delete it.", "pane_data")

    def toggle_lock(self) -> None:
        self.ui.say("Go to a parameter to lock it.", "pane_start")

    def submit(
        self, field: Field | None, job: Callable[..., Any], *arguments: object, **handling: Any
    ) -> None:
        """An edit whose error reopens the field that it was typed in, if nothing is in the way."""

        def failed(error: str) -> None:
            if field is None or self.ui.dialogs.top or self.ui.panes.being_typed_in:
                self.ui.say(error, warns=True)
                return
            self.ui.panes.bring(self.key)
            self.refuse(field, wording.reworded(error))

        self.ui.work(job, *arguments, failed=failed, manner="interrupts", **handling)

    def _titled(self) -> Words:
        """Its key and its title, with less of that as width runs short."""
        count = self.ui.latest.counts.get(self.key, 1)
        which = self.ui.worker.picks.get(self.key, 0) % max(count, 1) + 1
        key = self.ui.keymap.first("view")
        pages = f" ({key} {which}/{count})" if count > 1 and not self.has_cursor else ""
        full = self.view.title or self.label
        short = full.partition(":")[0]
        for title, tail in (full, pages), (full, ""), (short, pages), (self.label, pages):
            words = self._headed(title, tail)
            if width_of(words, self.ui.chart_style) <= self.border_room:
                return words
        return self._headed(self.label, "")

    def _headed(self, title: str, pages: str) -> Words:
        current, text = self.has_class("-current"), f"{self.ui.keymap.first(self.action)} {title}"
        name = Phrase(text, "accent" if current else "main", True, current and self.app.no_color)
        return [name, Phrase(pages, "faint", action="view")]
