"""A passage as styled text."""

import re

from rich.cells import cell_len
from rich.segment import Segment

from emtui.core import views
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
    lines = [_line(line, style, palette) for line in passage.lines(width, height)[:height]]
    excess = max(map(Segment.get_line_length, lines), default=0) - width
    if style == "ascii" and 0 < excess < width // 2:  # θ has become theta
        lines = [_line(line, style, palette) for line in passage.lines(width - excess, height)]
    return [Segment.adjust_line_length(line, width, pad=False) for line in lines[:height]]


def _line(cells: views.Line, style: ChartStyle, palette: Palette) -> Line:
    """What spelling adds is taken from the next wide gap, so that fractions stay in line."""
    line, added = [], 0
    for cell in cells:
        text = ""
        for piece in re.split("( {2,})", cell.text):
            spelt = piece[: max(len(piece) - added, 1)] if piece.isspace() else piece
            spelt = shown(spelt, style)
            text, added = text + spelt, added + cell_len(spelt) - cell_len(piece)
        line.append(Segment(text, styled(palette.colour(cell.tone))))
    return line
