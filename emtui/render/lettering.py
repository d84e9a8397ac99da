"""Text for a terminal: measured in cells, styled, and spelt in ASCII on request."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Literal

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.color import ColorSystem
from rich.segment import Segment
from rich.style import Style

from emtui.core.text import printable

ChartStyle = Literal["braille", "blocks", "ascii"]
Line = list[Segment]

_ASCII = {
    **dict(zip("●▲△○◆◇■□★▼▽┃│─┤└┬×·•−–—↑↓▸‘’“”", "@^+O$%#=*vv||-+++x.*---^v>''\"\"", strict=True)),
    **dict(zip("━╸█▏▎▍▌▋▊▉✓✗✕├┼┴╭╮╰╯◂▶∝", "=-#||||###+xx+++++++<>~", strict=True)),
    **dict(zip("┌┐┘◀╌", "+++<-", strict=True)),
    **{"∑": "sum", "∏": "prod", "√": "sqrt", "‖": "||", "∫": "int", "∂": "d", "∞": "inf"},
    **{"÷": "/", "≠": "!=", "ᵀ": "'", "′": "'", "½": "1/2", "⁻": "^-"},
    **{"→": "->", "←": "<-", "±": "+-", "≤": "<=", "≥": ">=", "≈": "~", "²": "^2", "ℓ": "l"},
}
# Terminals disagree about the width of what these join, which would shear a row.
_JOINERS = dict.fromkeys([0x200D, 0xFE0F])


@lru_cache(maxsize=4096)
def shown(text: str, style: ChartStyle = "braille") -> str:
    """Anyone's text, made safe and limited to the characters of a style."""
    text = printable(text)
    if text.isascii():
        return text
    return "".join(map(_spelt, text)) if style == "ascii" else text.translate(_JOINERS)


def cut(text: str, width: int, style: ChartStyle = "braille") -> str:
    if cell_len(text) <= width:
        return text
    return set_cell_size(text, width - 1) + ("~" if style == "ascii" else "…") if width > 0 else ""


def abbreviated(name: str, width: int, style: ChartStyle = "braille") -> str:
    """Each word keeps its beginning, and numbers stay whole: sepal_length becomes sep_len."""
    if cell_len(name) <= width:
        return name
    pieces = re.findall(r"[A-Z]?[a-z]+|.", name)
    if sum(piece.isalnum() for piece in pieces) > 1:
        for _ in range(cell_len(name) - width):
            longest = max(reversed(range(len(pieces))), key=lambda index: len(pieces[index]))
            if len(pieces[longest]) > 2:
                pieces[longest] = pieces[longest][:-1]
    return cut("".join(pieces), width, style)


def wrapped(text: str, width: int | None, style: ChartStyle = "braille") -> list[str]:
    """Anyone's text as lines of at most `width` cells, broken at spaces where it has them."""
    text = shown(text, style)
    if width is None or cell_len(text) <= width:
        return [text] if text else []
    lines: list[str] = []
    for word in text.split():
        if lines and cell_len(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines += [cut(piece, width, style) for piece in chop_cells(word, max(width, 2))]
    return lines


@cache
def styled(colour: str | None = None, background: str | None = None, bold: bool = False) -> Style:
    return Style(color=colour, bgcolor=background, bold=bold or None)


def printed(line: Iterable[Segment], colour: bool = False) -> str:
    """A line for standard output, in the 256 colours that every terminal has."""
    if not colour:
        return "".join(part.text for part in line).rstrip()
    system = ColorSystem.EIGHT_BIT
    return "".join((part.style or styled()).render(part.text, color_system=system) for part in line)


@cache
def _spelt(character: str) -> str:
    if character in _ASCII:
        return _ASCII[character]
    name = unicodedata.name(character, "").split()
    if name[:1] == ["GREEK"] and name[2:3] == ["LETTER"]:
        word = name[3].lower().replace("lamda", "lambda")
        return word.title() if character.isupper() else word
    bare = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return bare or ("?" if cell_len(character) else "")
