"""Which panes are in sight at this size, and which one takes the keys."""

from textual.containers import Container, Vertical

from emtui.core.views import Grid
from emtui.ui.contracts import Host
from emtui.ui.panes.data import DataPane
from emtui.ui.panes.pane import Pane
from emtui.ui.panes.pictures import BoundPane, ModelPane, RowsPane, ScorePane
from emtui.ui.panes.settings import SettingsPane
from emtui.ui.panes.start import StartPane

_COLUMNS = {
    "steps": ("bound", "rows"),
    "progress": ("model", "score"),
    "inputs": ("data", "start", "settings"),
}
_SHARED = (("score", "model"), ("data", "start", "settings"))  # places, on a narrow screen
_WIDE, _NARROW = (110, 28), (70, 18)  # the least columns and rows of each layout
_COLUMNS_BESIDE_OTHERS = 6  # of findings, on a wide screen


class PaneLayout(Container):
    def __init__(self, ui: Host) -> None:
        self.data, self.settings = DataPane(ui), SettingsPane(ui)
        pictures = BoundPane(ui), ScorePane(ui), RowsPane(ui), ModelPane(ui)
        panes = self.data, StartPane(ui), self.settings, *pictures
        self.by_key: dict[str, Pane] = {pane.key: pane for pane in panes}
        self._columns = {
            Vertical(*(self.by_key[key] for key in keys), id=name): keys
            for name, keys in _COLUMNS.items()
        }
        super().__init__(*self._columns)
        self.zoomed, self._ui, self._findings = False, ui, 0
        self._recent = ["bound", "model", "start", "rows", "score", "data", "settings"]

    @property
    def current(self) -> Pane:
        return self.by_key[self._recent[0]]

    @property
    def being_typed_in(self) -> bool:
        return bool(self.current.field and self.current.field.text)

    def bring(self, key: str) -> None:
        """Put a pane in sight and give it the keys."""
        field = self.current.field
        if key != self.current.key and field and (field.selected or not field.text):
            self.current.ask(None)  # one with typing in it waits for the user to come back
        self._recent.sort(key=lambda each: each != key)
        self.lay_out()

    def bring_next(self, direction: int) -> None:
        keys = list(self.by_key)
        self.bring(keys[(keys.index(self.current.key) + direction) % len(keys)])

    def show_row(self, row: int | None) -> None:
        """Go to a row that was clicked in the model's picture, unless the user has moved on."""
        if row is not None and self.current.key == "model" and not self.zoomed:
            self.bring("rows")
            self.current.grid.go_to(row)

    def close_fields(self) -> None:
        for pane in self.by_key.values():
            pane.ask(None)

    def zoom(self, zoomed: bool) -> None:
        self.zoomed = zoomed
        self.lay_out()

    def redraw(self) -> None:
        if self._findings != self._findings_in_front():
            self.lay_out()
            return
        for pane in self.by_key.values():
            if pane.display:
                pane.redraw()

    def _findings_in_front(self) -> int:
        """How many columns they have, if their pane has the keys. They then get more room."""
        view = self._ui.latest.views.get("bound")
        shown = self._ui.latest.has_findings and self.current.key == "bound"
        return max(len(view.headings), 1) if shown and isinstance(view, Grid) else 0

    def lay_out(self) -> None:
        width, height = self.app.size
        wide, narrow = (width >= least[0] and height >= least[1] for least in (_WIDE, _NARROW))
        self._findings = findings = self._findings_in_front()
        alone = self.zoomed or not narrow or findings > _COLUMNS_BESIDE_OTHERS * wide
        shown = [key for key in self._recent if not (findings and key == "rows")]
        for key, pane in self.by_key.items():
            place = next((keys for keys in _SHARED if key in keys and not wide), (key,))
            rivals = shown if alone else [k for k in shown if k in place]
            pane.display = rivals[:1] == [key]
            pane.tabs = (pane,) if rivals is shown else [self.by_key[each] for each in place]
            pane.grid.has_keys = pane is self.current
            pane.set_class(pane is self.current, "-current")
        for column, keys in self._columns.items():
            column.display = any(self.by_key[key].display for key in keys)
        several = sum(column.display for column in self._columns) > 1
        self.set_classes(("-wide" if wide else "-narrow") if several else "")
        self.set_class(bool(findings), "-findings")
        self.redraw()
