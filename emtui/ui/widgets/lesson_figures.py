"""A lesson's one or two figures, which take the place of the panes."""

from rich.text import Text
from textual.containers import Horizontal

from emtui.core.views import Chart, View
from emtui.pictures.model.handle_ids import unpacked
from emtui.ui.contracts import Host
from emtui.ui.state import studying
from emtui.ui.widgets.box import BORDER_ENDS, ViewBox
from emtui.ui.widgets.chart import ChartView
from emtui.ui.widgets.lines import Phrase


class Figure(ViewBox):
    _width = 0

    @property
    def border_room(self) -> int:
        return self._width - BORDER_ENDS

    def show(self, view: View, width: int) -> None:
        """Told its width, since a page changes it and the title should not wait for the layout."""
        self._width = width
        self.present(view)
        below = self.chart.legend_within(self.border_room) if isinstance(view, Chart) else Text()
        self.write_borders(self.border_text([Phrase(view.title, bold=True)]), below)

    def on_chart_view_dragged(self, event: ChartView.Dragged) -> None:
        self.drag(event, studying.drag, moves_start=unpacked(event.handle)[0] != "row")


class LessonFigures(Horizontal):
    def __init__(self, ui: Host) -> None:
        self.boxes = Figure(ui, "first"), Figure(ui, "second")
        super().__init__(*self.boxes)
        self.display = False

    def show(self, views: tuple[View, ...], width: int) -> None:
        for place, figure in enumerate(self.boxes):
            figure.display = place < len(views)
        for figure, view in zip(self.boxes, views, strict=False):
            figure.show(view, width // len(views))
