"""The panes that show the run: the bound, the score, the rows and the model."""

from dataclasses import replace

import numpy as np

from emtui.core.views import Chart, View
from emtui.pictures.model.handles import row_near
from emtui.pictures.rows.views import row_order
from emtui.pictures.scene import Scene
from emtui.ui.panes.pane import Pane
from emtui.ui.state import editing, stepping
from emtui.ui.state.display import Display
from emtui.ui.state.explorer import Explorer
from emtui.ui.widgets.chart import ChartView


class _Draggable(Pane):
    """While a handle is held, the chart keeps the axes that the drag began on."""

    _held: tuple[Scene, Chart] | None = None

    def view_of(self, display: Display) -> View:
        view = super().view_of(display)
        return view if self._held is None else self.while_held(self._held[1], view)

    def while_held(self, held: Chart, latest: View) -> View:
        return held

    def on_chart_view_dragged(self, event: ChartView.Dragged) -> None:
        first, scene = self._held is None, self.ui.latest.scene
        if scene is None or self.ui.dialog.sheet:
            self._held = None
            return
        if first:
            self._held_setup = self.ui.latest.setup
        frame = self.chart.drawing.frame
        ranges = (frame.x.low, frame.x.high), (frame.y.low, frame.y.high)
        scene, chart = self._held or (scene, self.chart.chart)
        marks = tuple(
            replace(mark, x=event.x, y=event.y) if mark.handle == event.handle else mark
            for mark in chart.marks
        )
        chart = replace(chart, marks=marks, x_range=ranges[0], y_range=ranges[1])
        self._held = None if event.done else (scene, chart)
        move = scene, event.handle, event.x, event.y, first
        job = editing.while_unchanged(self._held_setup, editing.drag)
        self.ui.work(job, *move, manner="overtakes", series="" if first else "drag")
        self.redraw()

    def on_hide(self) -> None:
        self._held = None


class BoundPane(_Draggable):
    key, label = "bound", "Bound"


class ModelPane(_Draggable):
    key, label = "model", "Model"

    def while_held(self, held: Chart, latest: View) -> View:
        if not isinstance(latest, Chart):
            return held
        return replace(latest, x_range=held.x_range, y_range=held.y_range)

    def on_chart_view_clicked(self, event: ChartView.Clicked) -> None:
        picks, count = self.ui.worker.picks, self.ui.latest.counts.get(self.key, 1)

        def find(explorer: Explorer) -> int | None:
            scene = explorer.running.scene
            row = row_near(scene, picks.get(self.key, 0) % count, event.x, event.y)
            if row is None:
                return None
            explorer.say(f"That is row {scene.problem.table.row_number(row):,}.")
            sorted_rows = picks.get("rows", 0) % 2
            return int(np.argmax(row_order(scene) == row)) if sorted_rows else row

        if self.ui.latest.scene and not self.ui.dialog.sheet:
            self.ui.work(find, done=self._show_row)

    def _show_row(self, row: int | None) -> None:
        if row is not None and self.ui.board.current is self and not self.ui.board.zoomed:
            self.ui.board.bring("rows")
            self.ui.board.current.grid.go_to(row)


class ScorePane(Pane):
    key, label = "score", "Score"

    def on_chart_view_clicked(self, event: ChartView.Clicked) -> None:
        if self.ui.latest.scene and not self.ui.dialog.sheet:
            self.ui.work(stepping.go_to_round, max(round(event.x), 0))


class RowsPane(Pane):
    key, label = "rows", "Responsibilities"
    has_cursor = True
    offers = ("sort",)
