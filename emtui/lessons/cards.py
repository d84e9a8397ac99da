"""A lesson's own formulas and diagrams, filled in with the facts of the moment.

In a card's lines `[top // bottom]` is a fraction, backticks light words up (`condition|words` only
while it holds), and a line that opens with # is a remark.
"""

import re
import textwrap
from functools import cache, partial
from itertools import zip_longest

from rich.cells import cell_len

from emtui.core.views import Cell, Line, Passage
from emtui.formulas.layout import LineFormat
from emtui.lessons.captions import holds, with_numbers
from emtui.lessons.lesson_input import Facts
from emtui.lessons.script import Card
from emtui.render.lettering import ChartStyle

_FRACTION = re.compile(r"\[([^\[\]]+) // ([^\[\]]+)\]")
_EQUALS = re.compile(r"(?= = )(?![^\[]*\])")  # outside any fraction
_INDENT = "   "


def card_view(card: Card, facts: Facts) -> Passage:
    written = with_numbers(card.lines, facts).strip("\n").splitlines()

    @cache
    def lines(style: ChartStyle, width: int, height: int) -> list[Line]:
        spelt = map(LineFormat(width, style).spelt, written)
        blocks = [(text, _laid_out(text, width, facts)) for text in spelt]
        for spare in (r"$", r"#"):  # when rows run short, blank lines go first, then remarks
            for block in reversed(blocks.copy()):
                if sum(len(rows) for _, rows in blocks) > height and re.match(spare, block[0]):
                    blocks = [each for each in blocks if each is not block]
        return [row for _, rows in blocks for row in rows]

    title = with_numbers(card.title, facts)
    return Passage(title, partial(lines, "braille"), partial(lines, "ascii"))


def _laid_out(text: str, width: int, facts: Facts) -> list[Line]:
    if text.startswith("#"):
        return [[Cell(line, "faint")] for line in textwrap.wrap(text[1:].strip(), max(width, 1))]
    first, *sides = _EQUALS.split(text)
    parts = [first + "".join(sides[:1])]
    for side in sides[1:]:
        if max(map(_width, _rows(parts[-1] + side, facts))) <= width:
            parts[-1] += side
        else:
            parts.append(_INDENT + side)
    return [row for part in parts for row in _rows(part, facts)]


def _rows(text: str, facts: Facts) -> list[Line]:
    """One row, or three if it has a fraction."""
    pieces = _FRACTION.split(text)
    top, middle, bottom = list[Cell](), list[Cell](), list[Cell]()
    for words, over, under in zip_longest(pieces[::3], pieces[1::3], pieces[2::3], fillvalue=""):
        cells, upper, lower = (_cells(each, facts) for each in (words, over, under))
        bar = max(_width(upper), _width(lower))
        middle += [*cells, Cell("─" * bar, "faint")]
        for row, part in ((top, upper), (bottom, lower)):
            margin = bar - _width(part)
            row += [Cell(" " * (_width(cells) + margin // 2)), *part]
            row.append(Cell(" " * (margin - margin // 2)))
    return [top, middle, bottom] if len(pieces) > 1 else [middle]


def _cells(text: str, facts: Facts) -> list[Cell]:
    cells = []
    for place, piece in enumerate(text.split("`")):
        if found := place % 2 and re.fullmatch(r"([a-z_ ]+)\|(.+)", piece):
            cells.append(Cell(found[2], "accent" if holds(found[1], facts) else "main"))
        else:
            cells.append(Cell(piece, "accent" if place % 2 else "main"))
    return cells


def _width(line: Line) -> int:
    return sum(cell_len(cell.text) for cell in line)
