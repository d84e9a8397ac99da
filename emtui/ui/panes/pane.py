"""What every pane does: show a view under a title, and answer the keys that depend on the pane."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from textual import events

from emtui.core.views import Chart, View
from emtui.ui import wording
from emtui.ui.contracts import Host
from emtui.ui.state import editing, stepping
from emtui.ui.state.display import Display
from emtui.ui.widgets.box import ViewBox
from emtui.ui.widgets.chart import ChartView
from emtui.ui.widgets.field import Field
from emtui.ui.widgets.lines import ActionClicked, Phrase, Words, action_at, fitted, width_of

_TITLE_INDENT = 3  # cells of border before a title
_EDITABLE = ("pane_data", "pane_start", "pane_settings")


class Pane(ViewBox):
    key: ClassVar[str]
    label: ClassVar[str]
    has_cursor: ClassVar[bool] = False
    offers: ClassVar[tuple[str, ...]] = ()  # actions to name in the border

    def __init__(self, ui: Host) -> None:
        super().__init__(ui, self.key, cursor=self.has_cursor)
        self.tabs: Sequence[Pane] = (self,)  # the panes that share its place
        self._title: Words = []

    def view_of(self, display: Display) -> View:
        return display.views.get(self.key, Chart(self.label))

    def redraw(self) -> None:
        self.present(self.view_of(self.ui.latest))
        self._title = self._titled()
        if isinstance(self.view, Chart):
            below = self.chart.legend_within(self.border_room)
            below.truncate(max(self.border_room, 0))
        else:
            offers = [*enumerate(wording.offer(self.ui.keymap, each) for each in self.offers)]
            below = self.border_text(fitted(offers, self.border_room, self.ui.chart_style))
        self.write_borders(self.border_text(self._title), below)

    def on_resize(self) -> None:
        self.redraw()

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
        if not isinstance(self.view, Chart):
            self.grid.move(where)
        elif where in ("first", "last"):
            self.ui.work(stepping.go_to_round, 0 if where == "first" else float("inf"))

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
        """Its own title among its tabs' labels, with less of each as width runs short."""
        count = self.ui.latest.counts.get(self.key, 1)
        which = self.ui.worker.picks.get(self.key, 0) % max(count, 1) + 1
        key = self.ui.keymap.first("view")
        pages = f" ({key} {which}/{count})" if count > 1 and not self.has_cursor else ""
        full = self.view.title or self.label
        short = full.partition(":")[0]
        for title, tail in (full, pages), (full, ""), (short, pages), (self.label, pages):
            words = self._tabbed(title, tail)
            if width_of(words, self.ui.chart_style) <= self.border_room:
                return words
        return self._tabbed(self.label, "")

    def _tabbed(self, title: str, pages: str) -> Words:
        words: Words = []
        for tab in self.tabs:
            action = f"pane_{tab.key}"
            digit = self.ui.keymap.first(action)
            if tab is self:
                text = f"[{digit} {title}]" if len(self.tabs) > 1 else f"{digit} {title}"
                current = self.has_class("-current")
                reverse = current and self.app.no_color
                name = Phrase(text, "accent" if current else "main", True, reverse)
                words += [name, Phrase(pages, "faint", action="view")]
            else:
                words.append(Phrase(f"{digit} {tab.label}", "faint", action=action))
            words.append(Phrase(" "))
        return words[:-1]
