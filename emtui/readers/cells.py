"""What one cell is: a number in one of two spellings, a missing value or a word."""

import re
import unicodedata
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache

from emtui.core.table import legible


class CellKind(Enum):
    MISSING = auto()
    WORD = auto()
    WHOLE = auto()
    HUNDREDS = auto()  # 980: beside it, 1.200 may well be a larger count
    POINT = auto()  # 1.5 or 1,234.5
    COMMA = auto()  # 1,5 or 1.234,5
    POINT_OR_THOUSANDS = auto()  # 1.200
    COMMA_OR_THOUSANDS = auto()  # 1,200

    __hash__ = object.__hash__  # Enum's own runs in Python, and kinds are counted by the million


WHOLES = frozenset({CellKind.WHOLE, CellKind.HUNDREDS})
NUMBERS = frozenset(CellKind) - {CellKind.MISSING, CellKind.WORD}
PROOF = {".": CellKind.POINT, ",": CellKind.COMMA}
FITS = {".": NUMBERS - {CellKind.COMMA}, ",": NUMBERS - {CellKind.POINT}}

# Missing among numbers, but an answer beside "mild" and "severe".
NOTHING = frozenset({"none", "nil"})

_SIGN = "[-+−–]?"
_SPACERS = " '’\u00a0\u2009\u202f"
_MISSING = re.compile(
    r"|n/?a|[-+]?nan|<na>|nat|null|none|nil|missing|\.|\?|[-–—−]+|#n/?[av]|#[a-z/\d_]+[!?]",
    re.IGNORECASE,
)


def _spelling(fraction: str, bare_fraction: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d?\d?([{thousands}{_SPACERS}])\d{{3}}(?:\1\d{{3}})*(?:{fraction})?"
    plain = rf"(?:\d+(?:{fraction})?|{bare_fraction})(?:[eE]{_SIGN}\d+)?"
    return re.compile(f"{_SIGN}(?:{plain}|{grouped})", re.ASCII)


_POINT = _spelling(r"\.\d*", r"\.\d+", ",")
_COMMA = _spelling(r",\d+", r",\d+", ".")
_PLAIN: dict[str, str | int | None] = {"−": "-", "–": "-", **dict.fromkeys(_SPACERS)}
_FOR_FLOAT = {
    ".": str.maketrans({**_PLAIN, ",": None}),
    ",": str.maketrans({**_PLAIN, ".": None, ",": "."}),
}
_NINES = str.maketrans("012345678\1", "9999999990")


def kind_of(cell: str) -> CellKind:
    cell = cell.strip()
    point, comma = _POINT.fullmatch(cell), _COMMA.fullmatch(cell)
    if point and comma:
        if "." in cell:
            return CellKind.POINT_OR_THOUSANDS
        if "," in cell:
            return CellKind.COMMA_OR_THOUSANDS
        return CellKind.HUNDREDS if len(cell.lstrip("-+−–")) == 3 else CellKind.WHOLE
    if point or comma:
        return CellKind.POINT if point else CellKind.COMMA
    return CellKind.MISSING if _MISSING.fullmatch(cell) else CellKind.WORD


def is_number(cell: str) -> bool:
    return kind_of(cell) in NUMBERS


def composed(word: str) -> str:
    """A word trimmed, with accents in the one form that makes equal-looking words equal."""
    return unicodedata.normalize("NFC", legible(word.strip()))


def for_float(text: str, mark: str) -> str:
    """Numbers written with the decimal `mark`, respelled for `float`."""
    return text.translate(_FOR_FLOAT[mark])


def shape_of(text: str) -> str:
    """Text with 9 for each digit, but for the zero that shows `0.200` is not in thousands.

    A cell's shape is of the same kind as the cell, and a million numbers have few shapes.
    """
    return text.replace("0.", "\1.").replace("0,", "\1,").translate(_NINES)


def kinds_of(cells: Iterable[str]) -> list[CellKind]:
    """The kind of each of one or more cells, which hold no NUL."""
    shapes = shape_of("\0".join(cells)).split("\0")
    kinds = {each: _kind_of_shape(each) if len(each) < 40 else kind_of(each) for each in {*shapes}}
    return list(map(kinds.__getitem__, shapes))


_kind_of_shape = lru_cache(maxsize=4096)(kind_of)
