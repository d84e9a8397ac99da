"""The rows as they are, to be typed, edited and deleted."""

from dataclasses import replace
from functools import lru_cache

from emtui.core.table import Table
from emtui.core.text import listed
from emtui.core.views import Grid, View
from emtui.pictures.data_table import data_grid
from emtui.problem.problem import Problem
from emtui.readers.typed import parse_row, row_text
from emtui.ui.panes.pane import Pane
from emtui.ui.state import editing
from emtui.ui.state.display import Display
from emtui.ui.widgets.field import Field
from emtui.ui.widgets.grid import GridView

_EXAMPLES = "HTTHH, 7/10 or 2.5"


class DataPane(Pane):
    key, label = "data", "Data"
    has_cursor = True
    offers = ("add", "edit", "delete", "open")
    typed_index: int | None = None  # of the row in the field; None for a new one

    def view_of(self, display: Display) -> View:
        return _listing(display.setup.table, display.scene and display.scene.problem)

    def on_grid_view_selected(self, event: GridView.Selected) -> None:
        if event.index == len(self._table) and not (self.ui.dialogs.top or self.field):
            self.add()

    def edit(self) -> None:
        index, table = self.grid.cursor or 0, self._table
        if index < len(table):
            self.type_row(index, row_text(table, index))
        else:
            self.add()

    def add(self) -> None:
        self.type_row(None, "")

    def delete(self) -> None:
        self.ui.work(editing.delete_row, self.grid.cursor or 0, manner="interrupts")

    def redraw(self) -> None:
        super().redraw()
        if self.field and self.field.prompt == "+":
            self.field.hint = self._hint
            self.grid.go_to(len(self._table))
            self.typing.refresh()

    @property
    def _table(self) -> Table:
        return self.ui.latest.setup.table

    @property
    def _hint(self) -> str:
        names = self._table.names
        return _EXAMPLES if not names else "HTTHH or 7/10" if names[0] == "heads" else listed(names)

    def type_row(self, index: int | None, text: str) -> None:
        def keep(typed: str) -> None:
            if index is None and not typed.strip():
                return
            # While the screen lags, only the worker knows which table the row is for.
            if self.ui.worker.idle and self.ui.latest is self.ui.worker.newest:
                parse_row(typed, self._table, index)
            self.submit(field, editing.put_row, index, typed)
            if index is None:
                self.add()

        prompt = "+" if index is None else f"row {self._table.row_number(index):,}"
        field, self.typed_index = Field(prompt, text, keep, self._hint), index
        self.grid.go_to(len(self._table) if index is None else index)
        self.ask(field)


@lru_cache(1)
def _listing(table: Table, problem: Problem | None) -> Grid:
    grid = data_grid(table, problem)
    empty = f"Type rows such as {_EXAMPLES}, or paste a table."
    return grid if len(table) else replace(grid, notes=(empty,))
