"""Bordered boxes with room for a chart, a grid and a field. Panes and dialogs are in boxes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rich.text import Text
from textual.widget import Widget

from emtui.core.errors import InputError
from emtui.core.views import Chart, Grid, View
from emtui.render.lettering import cut, shown
from emtui.ui.contracts import Host
from emtui.ui.state.display import Display
from emtui.ui.state.editing import while_unchanged
from emtui.ui.themes import palette_of
from emtui.ui.widgets.chart import ChartView
from emtui.ui.widgets.field import Field
from emtui.ui.widgets.grid import GridView
from emtui.ui.widgets.lines import Lines, Phrase
from emtui.ui.widgets.passage import PassageView
from emtui.ui.widgets.unscrolled import Bordered

BORDER_ENDS = 6  # cells that Textual keeps around a border's text


class Box(Bordered):
    DEFAULT_CSS = "Box { width: 1fr; height: 1fr; }"

    known_width = 0  # told by its owner, so that a title need not wait for Textual's layout

    def __init__(self, ui: Host, id: str, *above: Widget, cursor: bool = False) -> None:
        self.ui = ui
        self.chart, self.grid, self.typing = ChartView(), GridView(cursor=cursor), Lines()
        self.field: Field | None = None
        super().__init__(*above, self.chart, self.grid, self.typing, id=id)
        self.typing.add_class("typing").display = False

    def ask(self, field: Field | None) -> None:
        """Open a field, show what has changed in it, or with None close it."""
        self.field, self.typing.display = field, field is not None
        if field is not None:
            self.typing.show(lambda width: field.lines(width, self.ui.chart_style))

    def keep_field(self) -> None:
        """Close the field and hand on its text, unless that is refused."""
        if (field := self.field) is not None:
            self.ask(None)
            try:
                field.keep(field.text)
            except InputError as error:
                self.refuse(field, str(error))

    def refuse(self, field: Field, error: str) -> None:
        field.error, field.selected = error, False
        self.ask(field)

    @property
    def border_room(self) -> int:
        return self.known_width - BORDER_ENDS

    def border_text(self, words: Sequence[Phrase]) -> Text:
        text, style, palette = Text(), self.ui.chart_style, palette_of(self)
        for phrase in words:
            part = cut(shown(phrase.text, style), self.border_room - text.cell_len, style)
            text.append(part, phrase.style(palette))
        return text


class ViewBox(Box):
    """Shows any view under a title, and lets a chart's handles be dragged."""

    view: View = Chart("")
    _borders: object = None
    _drag: tuple[Display, Chart] | None = None  # as they were when it began

    def __init__(self, ui: Host, id: str, cursor: bool = False) -> None:
        self.passage = PassageView()
        super().__init__(ui, id, self.passage, cursor=cursor)
        self.passage.display = self.grid.display = False

    def present(self, view: View) -> None:
        view = self.while_dragged(self._drag[1], view) if self._drag else view
        if view is self.view:
            return
        self.view = view
        self.chart.display, self.grid.display = isinstance(view, Chart), isinstance(view, Grid)
        self.passage.display = not isinstance(view, Chart | Grid)
        if isinstance(view, Chart):
            self.chart.show(view)
        elif isinstance(view, Grid):
            self.grid.show(view)
        else:
            self.passage.show(view)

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
