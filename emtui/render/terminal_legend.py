"""A chart's legend as styled text, in the room that there is."""

from collections.abc import Container

from rich.segment import Segment

from emtui.core.views import Chart, Mark, Series
from emtui.render.legend import LegendEntry, entries
from emtui.render.lettering import ChartStyle, Line, shown, styled
from emtui.render.palette import DARK, Palette
from emtui.render.shading import heat_key, shade_key

_KEYS = {
    "braille": {"line": "⠒⠒⠒", "dashed": "⠒ ⠒", "dotted": "⠂⠂⠂", "points": "⠢⠂", "sticks": "⡇"},
    "blocks": {"line": "▄▄▄", "dashed": "▄ ▄", "dotted": "▖▖▖", "points": "▚", "sticks": "▌"},
    "ascii": {"line": "***", "dashed": "---", "dotted": "...", "points": "o", "sticks": "|"},
}


def chart_legend(
    chart: Chart,
    style: ChartStyle = "braille",
    palette: Palette = DARK,
    colour: bool = True,
    seen: Container[Series | Mark] | None = None,
) -> list[Line]:
    """A short run of styled text for each entry."""
    return [_line(each, chart, style, palette, colour, False) for each in entries(chart, seen)]


def legend_line(
    chart: Chart,
    room: int,
    style: ChartStyle = "braille",
    palette: Palette = DARK,
    colour: bool = True,
    seen: Container[Series | Mark] | None = None,
) -> Line:
    """To fit `room`, keys shorten, then gaps close, then the entries that can be spared go."""
    listed = entries(chart, seen)
    while True:
        for short, gap in (False, "  "), (True, "  "), (True, " "):
            runs = (_line(each, chart, style, palette, colour, short) for each in listed)
            line = [part for run in runs for part in (Segment(gap, styled()), *run)][1:]
            if Segment.get_line_length(line) <= room:
                return line
        if len(listed) <= 1:
            return line
        listed.remove(max(reversed(listed), key=lambda entry: entry.spare))


def stroke(drawn: LegendEntry | Series, colour: bool) -> str:
    """Without colour, only dashes can tell the bound from log L."""
    return "dashed" if (drawn.kind, drawn.tone, colour) == ("line", "bound", False) else drawn.kind


def curve_key(drawn: LegendEntry | Series, style: ChartStyle, colour: bool) -> str:
    return _KEYS[style][stroke(drawn, colour and style != "ascii")]


def _line(
    entry: LegendEntry, chart: Chart, style: ChartStyle, palette: Palette, colour: bool, short: bool
) -> Line:
    words = styled(palette.main)
    label = Segment(f" {shown(entry.label, style)}", words)
    if entry.kind == "heat":
        levels = heat_key(chart, style, palette, colour)
        ramp = [Segment(glyph, styled(paint)) for glyph, paint in levels[:: len(levels) // 7 + 1]]
        return [Segment("low ", words), *ramp, Segment(" high", words)]
    if entry.kind in ("bars", "area"):
        key, paint = shade_key(entry.kind, entry.tone, entry.dim, style, palette, colour)
    else:
        key = shown(entry.symbol, style) or curve_key(entry, style, colour)
        if short and not entry.symbol:
            key = shown("╌", style) if stroke(entry, colour) == "dashed" else key[0]
        paint = palette.ink(entry.tone, entry.dim)
    return [Segment(key, styled(paint)), label]
