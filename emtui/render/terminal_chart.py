"""A chart as rows of styled text. Plotext has one figure, so draw from one thread only.

Plotext only turns dots into characters. Its own lines have no dashes and abort the process on NaN,
and a curve leaves holes in its bars and shading.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
import plotext
from rich.cells import cell_len
from rich.segment import Segment

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.views import Chart, Mark, Series, letter
from emtui.render import shapes
from emtui.render.axes import bar_pitch
from emtui.render.canvas import Canvas, Place, draw_marks
from emtui.render.heat import contour_lines
from emtui.render.lettering import ChartStyle, Line, cut, printed, shown, styled, wrapped
from emtui.render.palette import DARK, PRINTED, Palette
from emtui.render.ribbon import draw_ribbon, ribbon_shares
from emtui.render.shading import bar_owners, draw_area, draw_bars, draw_heat, is_solid, shade_key
from emtui.render.terminal_frame import ChartFrame, draw_axes, lay_out
from emtui.render.terminal_legend import chart_legend, curve_key, stroke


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
_UNSURE = 0.8  # a point whose largest responsibility is less gets a small letter


@dataclass(frozen=True)
class Drawing:
    lines: list[Line]
    frame: ChartFrame
    handles: dict[Place, str]
    seen: frozenset[Series | Mark] = frozenset()  # what left a trace, and so may be in the legend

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
    seen: set[Series | Mark] = {*_draw_shading(plot, chart, frame, style, palette, colour)}
    dotted, inked = _draw_series(plot, chart, frame, style, palette, colour)
    marks = [mark for mark in chart.marks if not (math.isnan(mark.x) or math.isnan(mark.y))]
    shown_marks = draw_marks(plot, marks, frame.place, style, palette, inked)
    _draw_note(plot, chart.note, style, palette)

    whole = Canvas(width, height)
    whole.paste(plot, frame.left, frame.top)
    if frame.ribbon:
        ribbon = Canvas(frame.width, frame.ribbon)
        draw_ribbon(ribbon, ribbon_shares(chart, frame.x, frame.width), style, palette, colour)
        whole.paste(ribbon, frame.left, frame.top + frame.height)
    if frame.left:
        draw_axes(whole, frame, style, palette)
    handles = {
        (x + frame.left, y + frame.top): mark.handle
        for (x, y), mark in shown_marks.items()
        if mark.handle
    }
    return Drawing(
        whole.lines(), frame, handles, frozenset({*seen, *dotted, *shown_marks.values()})
    )


def chart_lines(
    chart: Chart, width: int, height: int, style: ChartStyle = "braille", colour: bool = False
) -> list[str]:
    """For printing: the title, `height` lines of chart, then the legend."""
    title = cut(shown(chart.title, style), width, style)
    lines = [[Segment(title, styled(bold=True))]] if title else []
    drawing = draw_chart(chart, width, height, style, PRINTED, colour)
    lines += drawing.lines
    room = 0
    for entry in chart_legend(chart, style, PRINTED, colour, drawing.seen):
        size = Segment.get_line_length(entry) + 2
        if size > room:
            lines.append([])
            room = width
        lines[-1] += Segment.adjust_line_length([Segment("  ", styled()), *entry], room, pad=False)
        room -= size
    return [printed(line, colour) for line in lines]


def _draw_shading(
    plot: Canvas, chart: Chart, frame: ChartFrame, style: ChartStyle, palette: Palette, colour: bool
) -> list[Series]:
    """Returns the series that can be seen."""
    seen, looks = [], (style, palette, colour)
    if chart.heat is not None:
        draw_heat(plot, chart, *looks)
        if colour and style == "braille":  # coarser lines would hide the bands
            _draw_contours(plot, chart.heat, chart.contours, palette)
    for series in chart.series:
        if series.kind == "area":
            edges = shapes.area(series, frame.x, frame.y, frame.width)
            seen += [series] * draw_area(plot, edges, series, *looks)
    if bars := [series for series in chart.series if series.kind == "bars"]:
        boxes = [
            shapes.bars(each, frame.x, frame.y, frame.width, bar_pitch(chart)) for each in bars
        ]
        owners = bar_owners(boxes, frame.width, frame.height, chart.whole_x)
        draw_bars(
            plot, owners, [shade_key("bars", one.tone, one.dim, *looks) for one in bars], palette
        )
        seen += [bars[index - 1] for index in np.unique(owners).tolist() if index]
    return seen


def _draw_contours(
    plot: Canvas, heat: Floats, heights: tuple[float, ...], palette: Palette
) -> None:
    cell, paint = _RESOLUTIONS["braille"], palette.contour
    dotted = np.zeros((plot.width * cell.across, plot.height * cell.down), dtype=bool)
    dotted[*_along(*contour_lines(heat, heights), len(dotted), dotted.shape[1], None)] = True
    for place, glyph in _glyphs(dotted, cell).items():
        plot.put(*place, glyph, paint)


def _draw_series(
    plot: Canvas, chart: Chart, frame: ChartFrame, style: ChartStyle, palette: Palette, colour: bool
) -> tuple[list[Series], dict[Place, tuple[str, str]]]:
    """Dots of all series merge in a cell, which takes the colour of the last.

    Returns the series that can be seen, and each cell's character, if not dots, and colour.
    """
    cell = _RESOLUTIONS[style]
    dotted = np.zeros((frame.width * cell.across, frame.height * cell.down), dtype=bool)
    inked: dict[Place, tuple[str, str]] = {}
    seen = []

    def cells_of(dots: Ints) -> list[Place]:
        dotted[*dots] = True
        places = np.unique(dots[0] // cell.across * frame.height + dots[1] // cell.down)
        return _from_the_top(np.divmod(places, frame.height), frame)

    for series in chart.series:
        if series.kind in ("bars", "area"):
            continue
        symbol = _symbol(series, style)
        if series.kind == "points" and series.marker:
            cells = _from_the_top(
                shapes.points(series, frame.x, frame.y, frame.width, frame.height), frame
            )
        else:
            cells = cells_of(_dots(series, frame, cell, stroke(series, colour)))
        if cells and series.kind == "points" and series.responsibilities is not None:
            shares = shapes.mean_responsibilities(
                series, frame.x, frame.y, frame.width, frame.height
            )
            symbols = [symbol] * len(shares) if is_solid(style, colour) else _letters(shares)
            inked |= zip(cells, zip(symbols, palette.blends(shares), strict=True), strict=False)
        else:
            inked |= dict.fromkeys(cells, (symbol, palette.ink(series.tone, series.dim)))
        seen += [series] * bool(cells)
    glyphs = _glyphs(dotted, cell) if cell.marker else {}
    for place, (symbol, paint) in inked.items():
        plot.put(*place, symbol or glyphs[place], paint)
    return seen, inked


def _from_the_top(places: Ints | tuple[Ints, Ints], frame: ChartFrame) -> list[Place]:
    return list(zip(places[0].tolist(), (frame.height - 1 - places[1]).tolist(), strict=True))


def _letters(shares: Floats) -> list[str]:
    names = [letter(group)[-1] for group in shares.argmax(1).tolist()]
    sure = (shares.max(1) >= _UNSURE).tolist()
    return [name if is_sure else name.lower() for name, is_sure in zip(names, sure, strict=True)]


def _symbol(series: Series, style: ChartStyle) -> str:
    """The one-cell character that draws a series, unless dots do."""
    if series.kind == "points" and series.marker:
        marker = shown(series.marker, style)[:1]
        return marker if cell_len(marker) == 1 else "?"
    return curve_key(series, style, True)[0] if style == "ascii" else ""


def _dots(series: Series, frame: ChartFrame, cell: _Resolution, kind: str) -> Ints:
    """The (column, row) of each dot of a series, rows counted upwards. Shape (2, n)."""
    columns, rows = frame.width * cell.across, frame.height * cell.down
    if series.kind == "points":
        return shapes.points(series, frame.x, frame.y, columns, rows)
    if series.kind == "sticks":
        middle, _, bottom, top = shapes.bars(series, frame.x, frame.y, columns, 0)
        start, end = np.array([middle, bottom]), np.array([middle, top])
    else:
        start, end = shapes.segments(series, frame.x, frame.y, columns)
    return _along(start, end, columns, rows, cell.dashes.get(kind))


def _along(
    start: Floats, end: Floats, columns: int, rows: int, dashes: tuple[int, int] | None
) -> Ints:
    """The dots along segments, with the ends of each unbroken stretch."""
    if not start.size:
        return start.astype(int)
    step = end - start
    lengths = np.maximum(np.abs(step[0]) * columns, np.abs(step[1]) * rows)
    reached = np.cumsum(lengths)
    distance = np.arange(0.013, reached[-1])  # off the edges of dots, where rounding skips some
    if dashes:
        distance = distance[distance % dashes[1] < dashes[0]]
    piece = np.searchsorted(reached, distance, side="right")
    inner = end[:, piece] - step[:, piece] * ((reached[piece] - distance) / lengths[piece])
    breaks = (np.abs(start[:, 1:] - end[:, :-1]) > 1e-9).any(axis=0)
    u, v = np.hstack([inner, start[:, np.append(True, breaks)], end[:, np.append(breaks, True)]])
    return np.array([shapes.bins(u, columns), shapes.bins(v, rows)])


def _glyphs(dotted: Flags, cell: _Resolution) -> dict[Place, str]:
    """The character of each cell that has dots."""
    cells = dotted.reshape(-1, cell.across, dotted.shape[1] // cell.down, cell.down).swapaxes(1, 2)
    codes = np.packbits(cells.reshape(*cells.shape[:2], -1), 2, bitorder="little")[:, ::-1, 0]
    columns, rows = codes.nonzero()
    characters = _plotted(cell.marker, cell.across, cell.down)
    places = zip(columns.tolist(), rows.tolist(), strict=True)
    return dict(
        zip(places, (characters[code] for code in codes[columns, rows].tolist()), strict=True)
    )


@cache
def _plotted(marker: str, across: int, down: int) -> str:
    """Every pattern of dots, drawn once in a row of cells, since plotext is slow over each dot."""
    dots = across * down
    dotted = (np.arange(2**dots)[:, None] >> np.arange(dots) & 1).reshape(-1, down)
    plotext.terminal.limit(False, False)
    figure = plotext.figure
    figure.clear()
    figure.plot_size(2**dots, 1)
    figure.axes(False)
    for name, size in zip("xy", dotted.shape, strict=True):
        ruler = figure.ruler(name)
        ruler.lim(0, size)
        ruler.alignment(lim="edge")
        ruler.ticks([])
    figure.draw(figure.signal(*(np.array(dotted.nonzero()) + 0.5).tolist(), marker=marker))
    return figure.build().string(True).split("\n")[0]


def _draw_note(plot: Canvas, note: str, style: ChartStyle, palette: Palette) -> None:
    lines = wrapped(note, max(plot.width - 2, 1), style)[: plot.height]
    for row, line in enumerate(lines, (plot.height - len(lines)) // 2):
        text = cut(f" {line} " if plot.width > 2 else line, plot.width, style)
        plot.write((plot.width - cell_len(text)) // 2, row, text, palette.main)
