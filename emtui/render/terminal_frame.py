"""Where a terminal chart's plot lies among its axes, and the axes themselves."""

from dataclasses import dataclass

from rich.cells import cell_len

from emtui.core.views import Chart
from emtui.render.axes import SLACK, Axis, are_names, chart_axes
from emtui.render.canvas import Canvas, Place
from emtui.render.lettering import ChartStyle, abbreviated, cut, shown
from emtui.render.palette import Palette
from emtui.render.snapping import with_even_bars, with_even_ticks

_SHORTEST_NAME = 5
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
    ribbon: int = 0  # rows between the plot and the x axis

    def place(self, x: float, y: float) -> Place:
        """The cell of a point, counted from the plot's corner; the nearest if it is outside."""
        column = min(int(self.x.pinned(x) * self.width + SLACK), self.width - 1)
        return column, max(self.height - 1 - int(self.y.pinned(y) * self.height + SLACK), 0)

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
    drawn = chart.series or chart.marks or chart.heat is not None or chart.ribbon is not None
    if width < 14 or height < 5 or not drawn:
        return ChartFrame(x, y, 0, 0, max(width, 1), max(height, 1))
    top = int(y.offset or (bool(y.caption) and height >= 12))
    ribbon = 0 if chart.ribbon is None else min(1 + height // 10, 4)
    rows = height - 2 - top - ribbon
    name = chart.y_label if chart.y_ticks is None else None
    y = with_even_ticks(y, name, rows, chart.heat is None, chart.level)
    labels = max((cell_len(shown(label, style)) for _, label in y.ticks), default=0)
    if chart.y_ticks is None:
        labels = max(labels, _USUAL_LABEL if width >= 30 else 0)
    else:
        labels = min(labels, width // 3)
    left = min(labels, width - 5) + 1
    x = with_even_bars(x, chart, width - left)
    return ChartFrame(x, y, left, top, width - left, rows, ribbon)


def draw_axes(canvas: Canvas, frame: ChartFrame, style: ChartStyle, palette: Palette) -> None:
    def write(column: int, row: int, text: str) -> None:
        canvas.write(column, row, shown(text, style), palette.faint)

    def fitted(text: str, room: int) -> str:
        return cut(shown(text, style), room, style)

    axis_column, base = frame.left - 1, frame.top + frame.height + frame.ribbon
    y_labels = {frame.cell(frame.x.low, at)[1]: label for at, label in frame.y.ticks}
    for row in range(frame.top, base):
        label = abbreviated(shown(y_labels.get(row, ""), style), axis_column, style)
        write(axis_column - cell_len(label), row, label + ("┤" if row in y_labels else "│"))

    write(axis_column, base, "└" + "─" * frame.width)
    for column, start, label in _x_labels(frame, canvas.width, style):
        write(column, base, "┬")
        write(start, base + 1, label)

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


def _x_labels(frame: ChartFrame, width: int, style: ChartStyle) -> list[tuple[int, int, str]]:
    """Each tick's column, and where its label starts.

    Names are abbreviated while they stay distinct; failing that, every nth is kept.
    """
    ticks = [(frame.cell(at, 0)[0], shown(text, style)) for at, text in sorted(frame.x.ticks)]

    def placed(some: list[tuple[int, str]], most: int) -> list[tuple[int, int, str]] | None:
        labels, free = [], 0
        for column, text in some:
            label = abbreviated(text, most, style)
            size = cell_len(label)
            start = min(max(column - (size - 1) // 2, free), width - size)
            if not free <= start <= column:
                return None
            labels.append((column, start, label))
            free = start + size + 1 + (" " in label)
        alike = len({label for *_, label in labels}) < len({text for _, text in some})
        return None if alike else labels

    longest = min(max((cell_len(text) for _, text in ticks), default=0), width)
    least = min(longest, _SHORTEST_NAME) if are_names(frame.x.ticks) else longest
    widths = range(longest, least - 1, -1)
    tried = (placed(ticks[::every], most) for every in range(1, len(ticks) + 1) for most in widths)
    return next(filter(None, tried), [])
