"""Which panes are open and in sight, and which one takes the keys."""

from textual.geometry import Region

from emtui.core.views import Grid
from emtui.ui.contracts import Host
from emtui.ui.panes.data import DataPane
from emtui.ui.panes.pane import Pane
from emtui.ui.panes.pictures import BoundPane, FormulaPane, ModelPane, RowsPane, ScorePane
from emtui.ui.panes.plans import ALWAYS, INPUTS, PaneArea, plan_for
from emtui.ui.panes.settings import SettingsPane
from emtui.ui.panes.start import StartPane
from emtui.ui.panes.story import StoryBox
from emtui.ui.panes.tiling import tiles
from emtui.ui.state.display import ON_REQUEST, in_sight
from emtui.ui.widgets.unscrolled import Backdrop


class PaneLayout(Backdrop):
    """It opens with the model and the rows. Any other pane stays once it has been asked for."""

    def __init__(self, ui: Host) -> None:
        self.data, self.settings, self.rows = DataPane(ui), SettingsPane(ui), RowsPane(ui)
        inputs = self.data, StartPane(ui), self.settings
        panes = *inputs, BoundPane(ui), ScorePane(ui), self.rows, ModelPane(ui), FormulaPane(ui)
        self.by_key: dict[str, Pane] = {pane.key: pane for pane in panes}
        self._boxes = {"story": StoryBox(ui), **self.by_key}
        super().__init__(*self._boxes.values())
        self.zoomed, self._ui = False, ui
        self._open = [*ALWAYS]  # the last used first
        self._unasked = False  # the bound's pane opened by itself
        self._first_sight = True  # of this data, so the story shows whatever else is open
        self._stepped = self._ended = False
        self._places: dict[str, Region] = {}
        for box in self._boxes.values():
            box.display = False

    @property
    def current(self) -> Pane:
        return self.by_key[self._open[0]]

    @property
    def being_typed_in(self) -> bool:
        return bool(self.current.field and self.current.field.text)

    @property
    def out_of_sight(self) -> list[Pane]:
        return [pane for key, pane in self.by_key.items() if key not in self._places]

    @property
    def can_close(self) -> bool:
        return self.current.key not in ALWAYS

    def bring(self, key: str) -> None:
        """Put a pane in sight and give it the keys."""
        field = self.current.field
        if key != self.current.key and field and (field.selected or not field.text):
            self.current.ask(None)  # one with typing in it waits for the user to come back
        self._first_sight &= key in self._places
        self._unasked &= key != "bound"
        self._open = [key, *(each for each in self._open if each != key)]
        self.redraw()

    def bring_next(self, direction: int) -> None:
        """Among those in sight, or among all where one is shown alone."""
        keys = [key for key in self.by_key if key in self._places]
        keys = keys if len(keys) > 1 else list(self.by_key)
        self.bring(keys[(keys.index(self.current.key) + direction) % len(keys)])

    def close(self) -> None:
        """Put away the pane that has the keys. The three inputs go together."""
        if not self.can_close:
            self._ui.say("The rows and the picture stay in sight.", "zoom")
            return
        gone = INPUTS if self.current.key in INPUTS else (self.current.key,)
        self._open = [key for key in self._open if key not in gone]
        self.zoom(False)

    def show_row(self, row: int | None) -> None:
        """Go to a row that was clicked in the model's picture, unless the user has moved on."""
        if row is not None and self.current.key == "model" and not self.zoomed:
            self.bring("rows")
            self.rows.go_to(row)

    def move_among_rows(self, where: str) -> None:
        self.rows.move(where)

    def close_fields(self) -> None:
        for pane in self.by_key.values():
            pane.ask(None)

    def zoom(self, zoomed: bool) -> None:
        self.zoomed = zoomed
        self.redraw()

    def start_afresh(self) -> None:
        """For other data, into which nothing that pointed into the old may stay."""
        if self._unasked:
            self._open.remove("bound")
        self._first_sight, self._unasked, self._stepped, self._ended = True, False, False, False
        for pane in self.by_key.values():
            pane.forget()
        self.redraw()

    def on_resize(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        room = PaneArea(self.app.size, self.size.height or self.app.size.height)
        self._follow_the_run(room)
        self._show_views()
        self._place(room)
        current = self.current
        self.rows.grid.has_keys = (
            current is self.rows or "formula" in self._places or not isinstance(current.view, Grid)
        )
        for key, pane in self.by_key.items():
            if pane is not self.rows:
                pane.grid.has_keys = pane is current
            pane.mark(pane is current)
            if key in ON_REQUEST and self._ui.worker.picks.get(in_sight(key), 0) != pane.display:
                self._ui.worker.pick(in_sight(key), pane.display)
        for key in self._places:
            self._boxes[key].redraw()

    def _follow_the_run(self, room: PaneArea) -> None:
        """The bound comes with the first M step if there is room, and the findings at the end."""
        latest = self._ui.latest
        if latest.lesson or latest is not self._ui.worker.newest:
            return
        steps = latest.scene.frame.index if latest.scene else 0
        stepped = not self._stepped and steps >= (1 if latest.debugging else 2)
        ended, self._ended = latest.leads_with_findings > self._ended, latest.leads_with_findings
        if stepped:
            self._stepped, self._first_sight = True, False
        arrives = stepped and (room.wide or latest.debugging) and "formula" not in self._open
        if (ended or arrives) and "bound" not in self._open:
            self._open.append("bound")
            self._unasked = True
        if ended:
            self._ui.worker.pick("bound", 0)
            if self.current.field is None:
                self._open.sort(key=lambda key: key != "bound")

    def _show_views(self) -> None:
        """Before they are placed, since a table's view says how much room it needs."""
        for key in {*self._open, *self._places, "story"}:
            box = self._boxes[key]
            box.present(box.view_of(self._ui.latest))

    def _place(self, room: PaneArea) -> None:
        def need(key: str, width: int) -> int | None:
            return self._boxes[key].rows_needed(width)

        latest, keys, bound = self._ui.latest, self._open, self.by_key["bound"]
        crowded = len(keys) - (self._unasked and room.wide) > len(ALWAYS)
        story = latest.scene is not None and (self._first_sight or not crowded)
        findings = bound.grid.columns_filled() if latest.has_findings and "bound" in keys else 0
        plan = keys[0] if self.zoomed else plan_for(keys, room, need, story, findings)
        area = Region(0, 0, self.size.width or room.terminal.width, room.height)
        before, self._places = self._places, dict(tiles(plan, area, need))
        for key, box in self._boxes.items():
            if (place := self._places.get(key)) != before.get(key):
                box.put(place)
