"""A widget that shows a chart and reports the mouse in the chart's own coordinates."""

from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.reactive import reactive
from textual.strip import Strip
from textual.widget import Widget

from emtui.core.views import Chart
from emtui.render.lettering import ChartStyle
from emtui.render.terminal_chart import Drawing, chart_legend, draw_chart
from emtui.ui.widgets.ground import palette_of, strip_on

BORDER_ENDS = 6  # cells that Textual keeps around a border's text


class ChartView(Widget):
    DEFAULT_CSS = "ChartView { width: 1fr; height: 1fr; }"
    ALLOW_SELECT = False

    chart_style: reactive[ChartStyle] = reactive[ChartStyle]("braille")

    @dataclass
    class Dragged(Message):
        """A mark's handle has moved to a new cell, or been let go there (`done`)."""

        handle: str
        x: float
        y: float
        done: bool
        view: "ChartView"

        @property
        def control(self) -> "ChartView":
            return self.view

    @dataclass
    class Clicked(Message):
        x: float
        y: float
        view: "ChartView"

        @property
        def control(self) -> "ChartView":
            return self.view

    def __init__(
        self, chart: Chart | None = None, *, id: str | None = None, classes: str | None = None
    ) -> None:
        super().__init__(id=id, classes=classes)
        self.chart = chart or Chart("")
        self._drawn: tuple[object, Drawing] | None = None
        self._strips: tuple[Drawing | None, object, list[Strip]] = None, None, []
        self._pressed: tuple[int, int] | None = None
        self._handle = ""
        self._dragged_to: tuple[float, float] | None = None

    def show(self, chart: Chart) -> None:
        self.chart = chart
        self.refresh()

    @property
    def drawing(self) -> Drawing:
        """Drawn again only when something that it depends on has changed."""
        key = self.chart, self.size, self.chart_style, palette_of(self)
        if self._drawn is None or self._drawn[0] != key:
            self._drawn = key, draw_chart(self.chart, *self.size, *key[2:], self._in_colour)
        return self._drawn[1]

    @property
    def legend(self) -> Text:
        """The entries that fit in a border. Ask again after a new chart, size, style or theme."""
        return self.legend_within(self.outer_size.width - BORDER_ENDS)

    def legend_within(self, room: int) -> Text:
        entries = chart_legend(self.chart, self.chart_style, palette_of(self), self._in_colour)
        texts = [Text.assemble(*((part.text, part.style or "") for part in e)) for e in entries]
        while len(texts) > 1 and 0 < room < Text("  ").join(texts).cell_len:
            texts.pop()
        return Text("  ").join(texts)

    def render_lines(self, crop: Region) -> list[Strip]:
        drawing, base = self.drawing, self.rich_style
        if self._strips[0] is not drawing or self._strips[1] != base:
            strips = [strip_on(line, self.size.width, base) for line in drawing.lines]
            self._strips = drawing, base, strips
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        strips = self._strips[2]
        return strips[y] if y < len(strips) else strip_on([], self.size.width, self.rich_style)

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
                self.post_message(self.Dragged(self._handle, *point, False, self))

    def on_mouse_up(self, event: events.MouseUp) -> None:
        if self._pressed is None:
            return
        cell, frame = event.get_content_offset_capture(self), self.drawing.frame
        moved = self._dragged_to or cell != self._pressed
        self._pressed = None
        self.release_mouse()
        if self._handle and moved:
            self.post_message(self.Dragged(self._handle, *frame.point(*cell), True, self))
        elif frame.holds(*cell):
            self.post_message(self.Clicked(*frame.point(*cell), self))

    def on_hide(self) -> None:
        self._pressed = None
        self.release_mouse()

    @property
    def _in_colour(self) -> bool:
        return not self.app.no_color
