"""A lesson's figures, which take the place of the panes, and on a wide screen its words."""

from collections.abc import Sequence

from rich.text import Text

from emtui.core.views import Chart, View
from emtui.pictures.model.handle_ids import unpacked
from emtui.ui.contracts import Host
from emtui.ui.state import studying
from emtui.ui.widgets.box import ViewBox
from emtui.ui.widgets.chart import ChartView
from emtui.ui.widgets.lesson_layout import Arrangement, arranged
from emtui.ui.widgets.lines import Lines, Phrase
from emtui.ui.widgets.unscrolled import Backdrop, Bordered


class Figure(ViewBox):
    def show(self, view: View, width: int) -> None:
        """Told its width, since a page changes it and the title should not wait for the layout."""
        self.known_width = width
        self.present(view)
        self._label()

    def on_resize(self) -> None:
        """A legend lists only what can be seen at this size."""
        self._label()

    def _label(self) -> None:
        view = self.view
        below = self.chart.legend_within(self.border_room) if isinstance(view, Chart) else Text()
        self.write_borders(self.border_text([Phrase(view.title, bold=True)]), below)

    def on_chart_view_dragged(self, event: ChartView.Dragged) -> None:
        self.drag(event, studying.drag, moves_start=unpacked(event.handle)[0] != "row")


class LessonFigures(Backdrop):
    DEFAULT_CSS = """
    LessonFigures { layout: horizontal; }
    #lesson-cells { layout: grid; }
    #lesson-side { height: 1fr; border: round $accent; padding: 0 1; }
    .-ascii #lesson-side { border: ascii $accent; }
    #lesson-words { height: 1fr; }
    """
    SCOPED_CSS = False

    def __init__(self, ui: Host) -> None:
        self._ui, self.words = ui, Lines(id="lesson-words")
        self.boxes = Figure(ui, "first"), Figure(ui, "second"), Figure(ui, "third")
        self._side = Bordered(self.words, id="lesson-side")
        self._cells = Backdrop(*self.boxes, id="lesson-cells")
        super().__init__(self._side, self._cells)
        self.display = self._side.display = False
        self._arrangement = Arrangement((), ())
        self._drawn: object = None

    @property
    def count(self) -> int:
        """Of the figures in sight."""
        return len(self._arrangement.widths)

    def show(self, views: Sequence[View], width: int, height: int, side: int) -> None:
        """`side` is the width of the words, or 0 if they are elsewhere."""
        drawn = views, width, height, side, self._ui.chart_style, self.app.theme
        if drawn == self._drawn:  # as when only an answer is being typed
            return
        self._drawn = drawn
        self._side.display, self._side.styles.width = side > 0, side
        arrangement = arranged(views, width - side, height, self._ui.chart_style)
        if arrangement != self._arrangement:
            self._arrange(arrangement)
        for figure, view, cells in zip(self.boxes, views, arrangement.widths, strict=False):
            figure.show(view, cells)

    def _arrange(self, arrangement: Arrangement) -> None:
        self._arrangement, styles = arrangement, self._cells.styles
        columns = max(arrangement.rows, key=len)
        styles.grid_size_columns = len(columns)
        styles.grid_columns = [f"{cells}fr" for cells in columns]
        styles.grid_rows = [rows or "1fr" for rows in arrangement.heights]
        spans = [len(columns) // len(row) for row in arrangement.rows for _ in row]
        for place, figure in enumerate(self.boxes):
            figure.display = place < len(spans)
            figure.styles.column_span = spans[place] if figure.display else 1
        self._cells.refresh(layout=True)
