"""Where a terminal chart's plot lies among its axes, and the axes themselves."""

from dataclasses import dataclass

from rich.cells import cell_len

from emtui.core.views import Chart
from emtui.render.axes import Axis, chart_axes
from emtui.render.canvas import Canvas, Place
from emtui.render.lettering import ChartStyle, cut, shown
from emtui.render.palette import Palette

_USUAL_LABEL = 5  # fits -0.05 and -10.5, so the plot seldom shifts as a run goes on


@dataclass(frozen=True)
class ChartFrame:
    """The plot's cells within the whole drawing, and the data they stand for."""

    x: Axis
    y: Axis
    left: int
    top: int
    width: int
    height: int

    def place(self, x: float, y: float) -> Place:
        """The cell of a point, counted from the plot's corner; the nearest if it is outside."""
        column = min(int(self.x.pinned(x) * self.width), self.width - 1)
        return column, max(self.height - 1 - int(self.y.pinned(y) * self.height), 0)

    def cell(self, x: float, y: float) -> Place:
        """The cell of a point, counted from the drawing's corner."""
        column, row = self.place(x, y)
        return column + self.left, row + self.top

    def point(self, column: int, row: int) -> tuple[float, float]:
        """The data at the middle of a cell, or of the plot's nearest cell."""
        across = min(max(column - self.left, 0), self.width - 1) + 0.5
        down = min(max(row - self.top, 0), self.height - 1) + 0.5
        return self.x.value(across / self.width), self.y.value(1 - down / self.height)

    def holds(self, column: int, row: int) -> bool:
        return 0 <= column - self.left < self.width and 0 <= row - self.top < self.height


def lay_out(chart: Chart, width: int, height: int, style: ChartStyle) -> ChartFrame:
    """Axes are left out when they would leave no room, or there is nothing to measure."""
    x, y = chart_axes(chart, min(width // 7, 10), min((height - 2) // 2, 8))
    if width < 14 or height < 5 or not (chart.series or chart.marks or chart.heat is not None):
        return ChartFrame(x, y, 0, 0, max(width, 1), max(height, 1))
    labels = max((cell_len(shown(label, style)) for _, label in y.ticks), default=0)
    if chart.y_ticks is None:
        labels = max(labels, _USUAL_LABEL if width >= 30 else 0)
    else:
        labels = min(labels, width // 3)
    left = min(labels, width - 5) + 1
    top = int(y.offset or (bool(y.caption) and height >= 12))
    return ChartFrame(x, y, left, top, width - left, height - 2 - top)


def draw_axes(canvas: Canvas, frame: ChartFrame, style: ChartStyle, palette: Palette) -> None:
    def write(column: int, row: int, text: str) -> None:
        canvas.write(column, row, shown(text, style), palette.faint)

    def fitted(text: str, room: int) -> str:
        return cut(shown(text, style), room, style)

    axis_column, base = frame.left - 1, frame.top + frame.height
    y_labels = {frame.cell(frame.x.low, at)[1]: label for at, label in frame.y.ticks}
    for row in range(frame.top, base):
        label = fitted(y_labels.get(row, ""), axis_column)
        write(axis_column - cell_len(label), row, label + ("┤" if row in y_labels else "│"))

    write(axis_column, base, "└" + "─" * frame.width)
    free = 0
    for at, text in sorted(frame.x.ticks):
        column, label = frame.cell(at, frame.y.low)[0], fitted(text, canvas.width)
        size = cell_len(label)
        start = max(min(column - (size - 1) // 2, canvas.width - size), 0)
        if start >= free:
            write(column, base, "┬")
            write(start, base + 1, label)
            free = start + size + 1

    room = frame.width - 3
    if frame.top:
        write(0, 0, fitted(frame.y.caption, canvas.width))
    elif frame.y.caption:
        caption = fitted(f"↑ {frame.y.caption}", room // 2 if frame.x.caption else room)
        write(frame.left, base, f" {caption} ")
        room -= cell_len(caption) + 2
    if frame.x.caption and room > 0:
        caption = fitted(frame.x.caption, room)
        write(canvas.width - cell_len(caption) - 1, base, f" {caption}")
