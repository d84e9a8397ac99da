"""The panes that show the run: the bound, the score, the rows, the model and the formula."""

import numpy as np

from emtui.core.views import Chart, View
from emtui.pictures.model.handles import row_near
from emtui.pictures.rows.views import RowOrder, row_order, row_order_count
from emtui.ui.panes.pane import Pane
from emtui.ui.state import stepping
from emtui.ui.state.display import CURSOR
from emtui.ui.state.explorer import Explorer
from emtui.ui.widgets.chart import ChartView
from emtui.ui.widgets.grid import GridView

_WORKED_ROWS = 5  # for the heading, the sums and the notes that the M step will bring


class BoundPane(Pane):
    key, label = "bound", "Bound"
    offers = ("view",)  # under the findings
    offered_as = "bound"

    def rows_needed(self, width: int) -> int | None:
        """The findings are the largest pane, unless that would leave it mostly empty."""
        rows, third = super().rows_needed(width), self.app.size.height // 3 + 1
        return max(rows, third) if rows and 2 * (rows - 2) > third - 2 else rows

    def while_dragged(self, held: Chart, latest: View) -> View:
        """Only the mark moves, since each new start would draw another curve under it."""
        return held


class ModelPane(Pane):
    key, label = "model", "Model"

    def on_chart_view_clicked(self, event: ChartView.Clicked) -> None:
        picks, count = self.ui.worker.picks, self.ui.latest.counts.get(self.key, 1)

        def find(explorer: Explorer) -> int | None:
            scene = explorer.running.scene
            row = row_near(scene, picks.get(self.key, 0) % count, event.x, event.y)
            if row is None:
                return None
            explorer.say(f"That is row {scene.problem.table.row_number(row):,}.")
            by = RowOrder(picks.get("rows", 0) % row_order_count(scene.problem))
            return int(np.argmax(row_order(scene, by) == row))

        if self.ui.latest.scene and not self.ui.dialogs.top:
            self.ui.work(find, done=self.ui.panes.show_row)


class ScorePane(Pane):
    key, label = "score", "Score"

    def on_chart_view_clicked(self, event: ChartView.Clicked) -> None:
        if self.ui.latest.scene and not self.ui.dialogs.top:
            self.ui.work(stepping.go_to_round, max(round(event.x), 0))


class RowsPane(Pane):
    key, label = "rows", "Responsibilities"
    has_cursor = True
    offers = ("sort", "unusual")

    def rows_filled(self, width: int) -> int:
        return max(super().rows_filled(width), self.grid.grid.length + _WORKED_ROWS)

    def move(self, where: str) -> None:
        self.grid.move(where)
        self._tell_cursor()

    def go_to(self, index: int) -> None:
        self.grid.go_to(index)
        self._tell_cursor()

    def forget(self) -> None:
        super().forget()
        self._tell_cursor()

    def on_grid_view_selected(self, event: GridView.Selected) -> None:
        self._tell_cursor()

    def _tell_cursor(self) -> None:
        """The formula and the narration work the row that it is on."""
        self.ui.worker.pick(CURSOR, self.grid.cursor or 0)


class FormulaPane(Pane):
    key, label = "formula", "Formula"
    offers = ("down", "up")

    @property
    def action(self) -> str:
        return "formula"
