"""What lies behind a terminal chart's curves: heat and bars."""

import math

from emtui.core.arrays import Floats
from emtui.core.views import Tone
from emtui.render.canvas import Canvas
from emtui.render.lettering import ChartStyle
from emtui.render.palette import HEAT_LEVELS, Palette
from emtui.render.shapes import heat_levels

_EIGHTHS = " ▁▂▃▄▅▆▇█"


def heat_key(style: ChartStyle, palette: Palette, colour: bool) -> list[tuple[str, str]]:
    """The glyph and colour of each level of heat, lowest first."""
    if colour and style != "ascii":
        return [("█", palette.heat(level)) for level in range(HEAT_LEVELS)]
    return [(glyph, palette.faint) for glyph in (" .:-=+#" if style == "ascii" else " ·:░▒▓")]


def bar_key(tone: Tone, style: ChartStyle, palette: Palette, colour: bool) -> tuple[str, str]:
    if style == "ascii":
        return ":" if tone == "faint" else "#", palette.colour(tone)
    return ("█", palette.fill(tone)) if colour else ("░", palette.colour(tone))


def draw_heat(
    canvas: Canvas, heat: Floats, style: ChartStyle, palette: Palette, colour: bool
) -> None:
    key = heat_key(style, palette, colour)
    solid = key[0][0] == "█"
    # In colour a cell shows two levels, one in each half.
    halves = 2 if solid else 1
    levels = heat_levels(heat, canvas.width, canvas.height * halves, len(key))[::-1].tolist()
    key.append((" ", palette.background))  # level -1
    for row in range(canvas.height):
        upper, lower = levels[row * halves], levels[(row + 1) * halves - 1]
        for column, (above, below) in enumerate(zip(upper, lower, strict=True)):
            if solid:
                canvas.fill(column, row, "▀", key[above][1], key[below][1])
            else:
                canvas.put(column, row, *key[above])


def draw_bars(
    canvas: Canvas, bars: Floats, tone: Tone, style: ChartStyle, palette: Palette, colour: bool
) -> None:
    glyph, paint = bar_key(tone, style, palette, colour)
    solid = glyph == "█"
    # Tallest last, so that it wins a column that several share.
    for left, right, bottom, top in sorted(bars.T.tolist(), key=lambda bar: bar[3] - bar[2]):
        first = min(round(left * canvas.width), canvas.width - 1)
        columns = range(first, max(round(right * canvas.width), first + 1))
        floor = min(round(bottom * canvas.height), canvas.height - 1)
        for level in range(floor, max(math.ceil(top * canvas.height), floor + 1)):
            eighths = min(max(round((top * canvas.height - level) * 8), level == floor), 8)
            row = canvas.height - 1 - level
            for column in columns:
                if solid and eighths >= 7:
                    canvas.fill(column, row, glyph, paint, paint)
                elif solid:
                    canvas.put(column, row, _EIGHTHS[eighths], paint)
                elif eighths >= 4 or level == floor:
                    canvas.put(column, row, glyph if eighths >= 4 else "_", paint)
