"""A chart as rows of styled text. Plotext has one figure, so draw from one thread only.

Plotext only turns dots into characters. Its own lines have no dashes, and a curve leaves holes in
its bars and shading.
"""

import math
from dataclasses import dataclass

import numpy as np
import plotext
from rich.cells import cell_len
from rich.segment import Segment

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.views import Chart, Series
from emtui.render import shapes
from emtui.render.canvas import Canvas, Place, draw_marks
from emtui.render.legend import entries
from emtui.render.lettering import ChartStyle, Line, cut, printed, shown, styled, wrapped
from emtui.render.palette import DARK, PRINTED, Palette
from emtui.render.shading import bar_key, draw_bars, draw_heat, heat_key
from emtui.render.terminal_frame import ChartFrame, draw_axes, lay_out


@dataclass(frozen=True)
class _Resolution:
    marker: str  # plotext's name for it
    across: int  # dots in a cell
    down: int
    dashes: dict[str, tuple[int, int]]  # dots drawn, out of every so many


_RESOLUTIONS = {
    "braille": _Resolution("braille", 2, 4, {"dashed": (4, 7), "dotted": (1, 3)}),
    "blocks": _Resolution("hd", 2, 2, {"dashed": (3, 5), "dotted": (1, 3)}),
    "ascii": _Resolution("", 1, 1, {}),
}
_LEGEND_KEYS = {
    "braille": {"line": "⠒⠒⠒", "dashed": "⠒ ⠒", "dotted": "⠂⠂⠂", "points": "⠢⠂", "sticks": "⡇"},
    "blocks": {"line": "▄▄▄", "dashed": "▄ ▄", "dotted": "▖▖▖", "points": "▚", "sticks": "▌"},
    "ascii": {"line": "***", "dashed": "---", "dotted": "...", "points": "o", "sticks": "|"},
}


@dataclass(frozen=True)
class Drawing:
    lines: list[Line]
    frame: ChartFrame
    handles: dict[Place, str]

    def handle_near(self, column: int, row: int) -> str:
        """The handle in a cell or next to it, since one cell is hard to hit."""
        steps = ((across, down) for down in (0, -1, 1) for across in (0, -1, 1))
        found = (self.handles.get((column + across, row + down)) for across, down in steps)
        return next(filter(None, found), "")


def draw_chart(
    chart: Chart,
    width: int,
    height: int,
    style: ChartStyle = "braille",
    palette: Palette = DARK,
    colour: bool = True,
) -> Drawing:
    """Exactly `height` lines of `width` cells. Without `colour`, shading uses textures."""
    frame = lay_out(chart, width, height, style)
    if width <= 0 or height <= 0:
        return Drawing([[] for _ in range(height)], frame, {})
    plot = Canvas(frame.width, frame.height)
    if chart.heat is not None:
        draw_heat(plot, chart.heat, style, palette, colour)
    for series in chart.series:
        if series.kind == "bars":
            bars = shapes.bars(series, frame.x, frame.y, frame.width, chart.whole_x)
            draw_bars(plot, bars, series.tone, style, palette, colour)
    _draw_series(plot, chart, frame, style, palette)
    marks = [mark for mark in chart.marks if not (math.isnan(mark.x) or math.isnan(mark.y))]
    handles = draw_marks(plot, marks, frame.place, style, palette)
    _draw_note(plot, chart.note, style, palette)

    whole = Canvas(width, height)
    whole.paste(plot, frame.left, frame.top)
    if frame.left:
        draw_axes(whole, frame, style, palette)
    moved = {(x + frame.left, y + frame.top): name for (x, y), name in handles.items()}
    return Drawing(whole.lines(), frame, moved)


def chart_legend(
    chart: Chart, style: ChartStyle = "braille", palette: Palette = DARK, colour: bool = True
) -> list[Line]:
    """A short run of styled text for each entry."""
    legend, words = [], styled(palette.main)
    for entry in entries(chart):
        if entry.kind == "bars":
            key, paint = bar_key(entry.tone, style, palette, colour)
        else:
            key = shown(entry.symbol, style) or _LEGEND_KEYS[style][entry.kind]
            paint = palette.colour(entry.tone)
        label = f" {shown(entry.label, style)}"
        legend.append([Segment(key, styled(paint)), Segment(label, words)])
    if chart.heat is not None:
        levels = heat_key(style, palette, colour)
        ramp = [Segment(glyph, styled(paint)) for glyph, paint in levels[1 :: len(levels) // 6]]
        legend.append([Segment("low ", words), *ramp, Segment(" high", words)])
    return legend


def chart_lines(
    chart: Chart, width: int, height: int, style: ChartStyle = "braille", colour: bool = False
) -> list[str]:
    """For printing: the title, `height` lines of chart, then the legend."""
    title = cut(shown(chart.title, style), width, style)
    lines = [[Segment(title, styled(bold=True))]] if title else []
    lines += draw_chart(chart, width, height, style, PRINTED, colour).lines
    room = 0
    for entry in chart_legend(chart, style, PRINTED, colour):
        size = Segment.get_line_length(entry) + 2
        if size > room:
            lines.append([])
            room = width
        lines[-1] += Segment.adjust_line_length([Segment("  ", styled()), *entry], room, pad=False)
        room -= size
    return [printed(line, colour) for line in lines]


def _draw_series(
    plot: Canvas, chart: Chart, frame: ChartFrame, style: ChartStyle, palette: Palette
) -> None:
    """Dots of all series merge in a cell, which takes the colour of the last."""
    cell = _RESOLUTIONS[style]
    dotted = np.zeros((frame.width * cell.across, frame.height * cell.down), dtype=bool)
    owners = np.full((frame.width, frame.height), -1)
    for index, series in enumerate(chart.series):
        if series.kind == "points" and series.marker:
            owners[tuple(shapes.points(series, frame.x, frame.y, *owners.shape))] = index
        elif series.kind != "bars":
            across, up = _dots(series, frame, cell)
            dotted[across, up] = True
            owners[across // cell.across, up // cell.down] = index
    glyphs = _glyphs(dotted, frame, cell) if cell.marker and dotted.any() else []
    colours = [palette.colour(series.tone) for series in chart.series]
    symbols = [_symbol(series, style) for series in chart.series]
    columns, levels = (owners >= 0).nonzero()
    rows, drawn = frame.height - 1 - levels, owners[columns, levels]
    for column, row, index in zip(columns.tolist(), rows.tolist(), drawn.tolist(), strict=True):
        plot.put(column, row, symbols[index] or glyphs[row][column], colours[index])


def _symbol(series: Series, style: ChartStyle) -> str:
    """The one-cell character that draws a series, unless dots do."""
    if series.kind == "points" and series.marker:
        marker = shown(series.marker, style)[:1]
        return marker if cell_len(marker) == 1 else "?"
    return _LEGEND_KEYS[style].get(series.kind, " ")[0] if style == "ascii" else ""


def _dots(series: Series, frame: ChartFrame, cell: _Resolution) -> Ints:
    """The (column, row) of each dot of a series, rows counted upwards. Shape (2, n)."""
    columns, rows = frame.width * cell.across, frame.height * cell.down
    if series.kind == "points":
        return shapes.points(series, frame.x, frame.y, columns, rows)
    if series.kind == "sticks":
        left, right, bottom, top = shapes.bars(series, frame.x, frame.y, columns, apart=False)
        middle = (left + right) / 2
        start, end = np.array([middle, bottom]), np.array([middle, top])
    else:
        start, end = shapes.segments(series, frame.x, frame.y, columns)
    u, v = _along(start, end, columns, rows, cell.dashes.get(series.kind))
    return np.array([shapes.bins(u, columns), shapes.bins(v, rows)])


def _along(
    start: Floats, end: Floats, columns: int, rows: int, dashes: tuple[int, int] | None
) -> Floats:
    """Points one dot apart along segments, with the ends of each unbroken stretch."""
    if not start.size:
        return start
    step = end - start
    lengths = np.maximum(np.abs(step[0]) * columns, np.abs(step[1]) * rows)
    reached = np.cumsum(lengths)
    distance = np.arange(0.013, reached[-1])  # off the edges of dots, where rounding skips some
    if dashes:
        distance = distance[distance % dashes[1] < dashes[0]]
    piece = np.searchsorted(reached, distance, side="right")
    inner = end[:, piece] - step[:, piece] * ((reached[piece] - distance) / lengths[piece])
    breaks = (np.abs(start[:, 1:] - end[:, :-1]) > 1e-9).any(axis=0)
    return np.hstack([inner, start[:, np.append(True, breaks)], end[:, np.append(breaks, True)]])


def _glyphs(dotted: Flags, frame: ChartFrame, cell: _Resolution) -> list[str]:
    """Plotext sees only unjoined dots within its limits: anything else can abort the process."""
    plotext.terminal.limit(False, False)
    figure = plotext.figure
    figure.clear()
    figure.plot_size(frame.width, frame.height)
    figure.axes(False)
    for name, size in (("x", frame.width * cell.across), ("y", frame.height * cell.down)):
        ruler = figure.ruler(name)
        ruler.lim(0, size)
        ruler.alignment(lim="edge")
        ruler.ticks([])
    figure.draw(figure.signal(*(np.array(dotted.nonzero()) + 0.5).tolist(), marker=cell.marker))
    return figure.build().string(True).split("\n")


def _draw_note(plot: Canvas, note: str, style: ChartStyle, palette: Palette) -> None:
    lines = wrapped(note, max(plot.width - 2, 1), style)[: plot.height]
    for row, line in enumerate(lines, (plot.height - len(lines)) // 2):
        text = cut(f" {line} " if plot.width > 2 else line, plot.width, style)
        plot.write((plot.width - cell_len(text)) // 2, row, text, palette.main)
