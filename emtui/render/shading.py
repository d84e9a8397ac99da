"""What lies behind a terminal chart's curves: heat, areas and bars."""

from collections.abc import Sequence

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.views import Chart, Series, Tone, letter
from emtui.render.axes import SLACK
from emtui.render.canvas import Canvas
from emtui.render.heat import heat_levels, level_count
from emtui.render.lettering import ChartStyle
from emtui.render.palette import HEAT_LEVELS, Palette

EIGHTHS = " ▁▂▃▄▅▆▇█"


def is_solid(style: ChartStyle, colour: bool) -> bool:
    """Whether shading is colour alone, or needs textures and letters."""
    return colour and style != "ascii"


def heat_key(
    chart: Chart, style: ChartStyle, palette: Palette, colour: bool
) -> list[tuple[str, str]]:
    """The glyph and colour of each level of heat, lowest first."""
    parts = np.linspace(0, 1, level_count(chart)).tolist()
    if is_solid(style, colour):
        return [("█", palette.heat(round(part * (HEAT_LEVELS - 1)))) for part in parts]
    ramp = " .:-=+#" if style == "ascii" else " ·:░▒▓"
    return [(ramp[round(part * (len(ramp) - 1))], palette.faint) for part in parts]


def shade_key(
    kind: str, tone: Tone, dim: bool, style: ChartStyle, palette: Palette, colour: bool
) -> tuple[str, str]:
    """The glyph and colour of bars or an area."""
    is_area = kind == "area"
    if is_solid(style, colour):
        return "█", palette.wash(tone) if is_area else palette.fill(tone, dim)
    if isinstance(tone, int) and not is_area:
        name = letter(tone)[-1]
        return name.lower() if tone % 2 else name, palette.ink(tone, dim)
    texture = ":" if is_area or tone == "faint" else "#"
    return texture if style == "ascii" else "░", palette.ink(tone, dim or is_area)


def draw_heat(
    canvas: Canvas, chart: Chart, style: ChartStyle, palette: Palette, colour: bool
) -> None:
    key, solid = heat_key(chart, style, palette, colour), is_solid(style, colour)
    # In colour a cell shows two levels, one in each half.
    halves = 2 if solid else 1
    levels = heat_levels(chart, canvas.width, canvas.height * halves)[::-1].tolist()
    key.append((" ", palette.background))  # level -1
    for row in range(canvas.height):
        upper, lower = levels[row * halves], levels[(row + 1) * halves - 1]
        for column, (above, below) in enumerate(zip(upper, lower, strict=True)):
            if not solid:
                canvas.put(column, row, *key[above])
            else:
                canvas.fill(
                    column, row, " " if above == below else "▀", key[above][1], key[below][1]
                )


def draw_area(
    canvas: Canvas, edges: Floats, series: Series, style: ChartStyle, palette: Palette, colour: bool
) -> bool:
    """Between a bottom and a top for each column. Returns whether any of it can be seen."""
    bottom, top = np.nan_to_num(edges) * canvas.height
    middles = np.arange(canvas.height)[::-1, None] + 0.5
    rows, columns = ((bottom < middles) & (middles < top)).nonzero()
    glyph, paint = shade_key("area", series.tone, True, style, palette, colour)
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        if is_solid(style, colour):
            canvas.fill(column, row, " ", palette.main, paint)
        else:
            canvas.put(column, row, glyph, paint)
    return len(rows) > 0


def bar_owners(boxes: Sequence[Floats], columns: int, rows: int, apart: bool) -> Ints:
    """Which series' bars hold each eighth of each cell, from 1 up. Columns x rows upwards x 8."""
    owners = np.zeros((columns, rows * 8), dtype=int)
    for index, bars in enumerate(boxes, 1):
        for left, right, bottom, top in bars.T.tolist():
            first, stop = (int(edge * columns + 0.5 + SLACK) for edge in (left, right))
            first = min(first, columns - 1)
            if apart and stop - first >= 3:
                gap = (stop - first + 3) // 5
                first, stop = first + (gap + 1) // 2, stop - gap // 2
            floor, ceiling = min(round(bottom * rows * 8), rows * 8 - 1), round(top * rows * 8)
            # However few rows a stack stands for, it shows, in the colour of its larger part.
            owners[first : max(stop, first + 1), floor : max(ceiling, int(top > 2 * bottom))] = (
                index
            )
    return owners.reshape(columns, rows, 8)


def draw_bars(
    canvas: Canvas, owners: Ints, keys: Sequence[tuple[str, str]], palette: Palette
) -> None:
    """A cell where stacked bars meet shows the two that hold most of it."""
    paints = [palette.background, *(paint for _, paint in keys)]
    columns, levels = owners.any(axis=2).nonzero()
    cells = owners[columns, levels].tolist()
    for column, level, cell in zip(columns.tolist(), levels.tolist(), cells, strict=True):
        row, ranked = canvas.height - 1 - level, sorted({*cell}, key=cell.count, reverse=True)
        most = ranked[0] or ranked[1]
        glyph, paint = keys[most - 1]
        if glyph != "█":
            if cell.count(0) <= 4 or level == 0:
                canvas.put(column, row, glyph if cell.count(0) <= 4 else "_", paint)
        elif len(ranked) == 1:
            canvas.fill(column, row, glyph, paint, paint)
        else:
            pair = (most, 0) if 0 in cell else ranked[:2]  # a stack keeps its full height
            lower, upper = sorted(pair, key=cell.index)
            size = cell.count(lower) if lower == 0 else 8 - cell.count(upper)
            behind = paints[ranked[0]] if ranked[0] else None
            above = paints[upper] if upper else None
            canvas.split(column, row, EIGHTHS[size], paints[lower], above, behind)
