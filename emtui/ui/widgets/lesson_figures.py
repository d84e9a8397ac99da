"""A lesson's one or two figures, which take the place of the panes."""

from dataclasses import replace
from typing import TYPE_CHECKING

from textual.containers import Horizontal

from emtui.core.views import Chart, Span, View
from emtui.pictures.scene import Scene
from emtui.ui.state import editing, studying
from emtui.ui.state.setup import Setup
from emtui.ui.widgets.box import Box
from emtui.ui.widgets.chart import BORDER_ENDS, ChartView
from emtui.ui.widgets.lines import Piece

if TYPE_CHECKING:
    from emtui.ui.app import ExplorerApp


class Figure(Box):
    def __init__(self, ui: "ExplorerApp", id: str) -> None:
        super().__init__(ui, id)
        self.view: View = Chart("")
        self._borders: object = None
        self._width = 0
        # A drag keeps the axes that it began on, or they would run from under the mouse.
        self._held: tuple[Setup, Scene | None, Span, Span] | None = None

    @property
    def border_room(self) -> int:
        return self._width - BORDER_ENDS

    def show(self, view: View, width: int) -> None:
        """Told its width, since a page changes it and the title should not wait for the layout."""
        self._width = width
        if view is not self.view:
            self.view = view
            if self._held and isinstance(view, Chart):
                view = replace(view, x_range=self._held[2], y_range=self._held[3])
            self.present(view)
        title = self.border_text([Piece(view.title, bold=True)])
        below = self.chart.legend_within(self.border_room) if isinstance(view, Chart) else ""
        if (title, below) != self._borders:
            self._borders, self.border_title, self.border_subtitle = (title, below), title, below

    def on_hide(self) -> None:
        self._held = None

    def on_chart_view_dragged(self, event: ChartView.Dragged) -> None:
        first, latest, frame = self._held is None, self.ui.latest, self.chart.drawing.frame
        ranges = (frame.x.low, frame.x.high), (frame.y.low, frame.y.high)
        setup, scene, *_ = held = self._held or (latest.setup, latest.scene, *ranges)
        self._held = None if event.done or self.ui.dialog.sheet else held
        if not self.ui.dialog.sheet:
            # Moving a point makes a new table, which a start's drag must not meet.
            moves_row = event.handle.startswith('["row"')
            job = studying.drag if moves_row else editing.while_unchanged(setup, studying.drag)
            move = scene, event.handle, event.x, event.y, first
            self.ui.work(job, *move, manner="overtakes", series="" if first else "drag")


class LessonFigures(Horizontal):
    def __init__(self, ui: "ExplorerApp") -> None:
        self.figures = Figure(ui, "first"), Figure(ui, "second")
        super().__init__(*self.figures)
        self.display = False

    def show(self, views: tuple[View, ...], width: int) -> None:
        for place, figure in enumerate(self.figures):
            figure.display = place < len(views)
        for figure, view in zip(self.figures, views, strict=False):
            figure.show(view, width // len(views))
