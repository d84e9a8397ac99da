"""A box that shows a chart or a grid under a title, and whose chart's handles can be dragged."""

from collections.abc import Callable
from dataclasses import replace

from rich.text import Text

from emtui.core.views import Chart, View
from emtui.ui.state.display import Display
from emtui.ui.state.editing import while_unchanged
from emtui.ui.widgets.box import Box
from emtui.ui.widgets.chart import ChartView


class ViewBox(Box):
    view: View = Chart("")
    _borders: object = None
    _drag: tuple[Display, Chart] | None = None  # as they were when it began

    def present(self, view: View) -> None:
        view = self.while_dragged(self._drag[1], view) if self._drag else view
        if view is self.view:
            return
        self.view = view
        self.chart.display, self.grid.display = isinstance(view, Chart), not isinstance(view, Chart)
        if isinstance(view, Chart):
            self.chart.show(view)
        else:
            self.grid.show(view)

    def write_borders(self, title: Text, below: Text) -> None:
        if (title, below) != self._borders:
            self._borders, self.border_title, self.border_subtitle = (title, below), title, below

    def while_dragged(self, held: Chart, latest: View) -> View:
        """On the axes that the drag began on, or they would run from under the mouse."""
        if not isinstance(latest, Chart):
            return held
        return replace(latest, x_range=held.x_range, y_range=held.y_range)

    def drag(self, event: ChartView.Dragged, job: Callable[..., object], moves_start: bool) -> None:
        """Send one move to the worker. A start's move is refused if the model has changed since."""
        if self.ui.dialogs.top:
            self._drag = None
            return
        first, x, y = self._drag is None, self.chart.drawing.frame.x, self.chart.drawing.frame.y
        began, chart = self._drag or (self.ui.latest, self.chart.chart)
        marks = tuple(
            replace(mark, x=event.x, y=event.y) if mark.handle == event.handle else mark
            for mark in chart.marks
        )
        chart = replace(chart, marks=marks, x_range=(x.low, x.high), y_range=(y.low, y.high))
        self._drag = None if event.done else (began, chart)
        move = began.scene, event.handle, event.x, event.y, first
        job = while_unchanged(began.setup, job) if moves_start else job
        self.ui.work(job, *move, manner="interrupts", series="" if first else "drag")

    def on_hide(self) -> None:
        self._drag = None
