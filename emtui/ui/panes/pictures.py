"""The panes that show the run: the bound, the score, the rows and the model."""

import numpy as np

from emtui.core.views import Chart, View
from emtui.pictures.model.handles import row_near
from emtui.pictures.rows.views import RowOrder, row_order, row_order_count
from emtui.ui.panes.pane import Pane
from emtui.ui.state import stepping
from emtui.ui.state.explorer import Explorer
from emtui.ui.widgets.chart import ChartView


class BoundPane(Pane):
    key, label = "bound", "Bound"
    offers = ("view",)  # under the findings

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
