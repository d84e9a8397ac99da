"""A widget that shows a chart and reports the mouse in the chart's own coordinates."""

from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.message import Message

from emtui.core.views import Chart
from emtui.render.lettering import Line
from emtui.render.terminal_chart import Drawing, draw_chart
from emtui.render.terminal_legend import legend_line
from emtui.ui.themes import palette_of
from emtui.ui.widgets.lines import LineWidget


class ChartView(LineWidget):
    DEFAULT_CSS = "ChartView { width: 1fr; height: 1fr; }"

    @dataclass
    class Dragged(Message):
        """A mark's handle has moved to a new cell, or been let go there (`done`)."""

        handle: str
        x: float
        y: float
        done: bool

    @dataclass
    class Clicked(Message):
        x: float
        y: float

    def __init__(self, chart: Chart | None = None) -> None:
        super().__init__()
        self.chart = chart or Chart("")
        self._drawn: tuple[object, Drawing] | None = None
        self._pressed: tuple[int, int] | None = None
        self._handle = ""
        self._dragged_to: tuple[float, float] | None = None

    def show(self, chart: Chart) -> None:
        self.chart = chart
        self.refresh()

    @property
    def drawing(self) -> Drawing:
        return self._drawing_at(self.size)

    def _drawing_at(self, size: Size) -> Drawing:
        """Drawn again only when something that it depends on has changed."""
        key = self.chart, size, self.chart_style, palette_of(self)
        if self._drawn is None or self._drawn[0] != key:
            self._drawn = key, draw_chart(self.chart, *size, *key[2:], not self.app.no_color)
        return self._drawn[1]

    def legend_within(self, room: int, size: Size | None = None) -> Text:
        """What can be seen, as far as it fits. `size` is the one that the next layout will give."""
        looks, size = (self.chart_style, palette_of(self), not self.app.no_color), size or self.size
        seen = self._drawing_at(size).seen if size else None
        line = legend_line(self.chart, room, *looks, seen)
        return Text.assemble(*((part.text, part.style or "") for part in line))

    def draw(self) -> list[Line]:
        return self.drawing.lines

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.button == 1:
            column, row = event.get_content_offset_capture(self)
            self._pressed, self._dragged_to = (column, row), None
            self._handle = self.drawing.handle_near(column, row)
            self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        cell = event.get_content_offset_capture(self)
        if self._pressed and self._handle and (self._dragged_to or cell != self._pressed):
            point = self.drawing.frame.point(*cell)
            if point != self._dragged_to:
                self._dragged_to = point
                self.post_message(self.Dragged(self._handle, *point, False))

    def on_mouse_up(self, event: events.MouseUp) -> None:
        if self._pressed is None:
            return
        cell, frame = event.get_content_offset_capture(self), self.drawing.frame
        moved = self._dragged_to or cell != self._pressed
        self._pressed = None
        self.release_mouse()
        if self._handle and moved:
            self.post_message(self.Dragged(self._handle, *frame.point(*cell), True))
        elif frame.holds(*cell):
            self.post_message(self.Clicked(*frame.point(*cell)))

    def on_hide(self) -> None:
        self._pressed = None
        self.release_mouse()
