"""A passage as styled text."""

from rich.segment import Segment

from emtui.core.views import Passage
from emtui.render.lettering import ChartStyle, Line, shown, styled
from emtui.render.palette import DARK, Palette


def passage_lines(
    passage: Passage,
    width: int,
    height: int,
    style: ChartStyle = "braille",
    palette: Palette = DARK,
) -> list[Line]:
    """At most `height` lines of at most `width` cells."""
    if width <= 0 or height <= 0:
        return []
    lay_out = passage.in_ascii if style == "ascii" and passage.in_ascii else passage.lines
    lines = [
        [Segment(shown(cell.text, style), styled(palette.colour(cell.tone))) for cell in line]
        for line in lay_out(width, height)[:height]
    ]
    return [Segment.adjust_line_length(line, width, pad=False) for line in lines]
