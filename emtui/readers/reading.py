"""The options that settle what a file leaves open."""

import codecs
import re
from dataclasses import dataclass

from emtui.core.errors import InputError
from emtui.core.table import FORMULA_SIGNS
from emtui.core.text import printable

_SEP_WORDS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "none": ""}


@dataclass(frozen=True)
class Reading:
    """How to read a table. None, or no `missing` words, leaves the matter to the reader."""

    sep: str | None = None  # empty for a single column
    decimal: str | None = None
    header: bool | None = None
    missing: tuple[str, ...] = ()
    not_missing: tuple[str, ...] = ()
    sheet: str | int | None = None  # a name, or a position from 1
    encoding: str | None = None
    # For a saved fit that names no sheet: read a workbook as it was read when that fit was made.
    early_workbook: bool = False
    # For a fit saved in format 1: without the later rules, which would change its rows or cells.
    early: bool = False

    def __post_init__(self) -> None:
        for option in ("missing", "not_missing"):
            given = getattr(self, option)
            words = [given] if isinstance(given, str | int | float) else given
            object.__setattr__(self, option, tuple(str(word).strip() for word in words or ()))
        if both := sorted(self.missing_cells & self.value_cells):
            message = f"{quoted(both[0])} is given to both --missing and --not-missing; drop one"
            raise InputError(message, option="not_missing")
        if self.sep is not None:
            object.__setattr__(self, "sep", _separator(self.sep))
        if self.decimal not in (None, ".", ","):
            given = quoted(str(self.decimal))
            raise InputError(f"the decimal mark is '.' or ',', not {given}", option="decimal")
        if self.encoding is not None:
            _check_encoding(self.encoding)

    @property
    def missing_cells(self) -> frozenset[str]:
        """The `missing` words in folded case, also as `--out` guards them from spreadsheets."""
        guarded = [f"'{word}" for word in self.missing if word.startswith((*FORMULA_SIGNS,))]
        return frozenset(word.casefold() for word in (*self.missing, *guarded))

    @property
    def value_cells(self) -> frozenset[str]:
        """The `not_missing` words in folded case."""
        return frozenset(word.casefold() for word in self.not_missing)


def quoted(text: str, most: int = 60) -> str:
    """A cell or line of the user's, safe and short enough for a message."""
    text = text.strip()
    return f"'{printable(text if len(text) <= most else text[: most - 1] + '…')}'"


def column_label(name: str) -> str:
    """How a message names a column; an unnamed one is already called `column 2`."""
    return name if re.fullmatch(r"column \d+", name) else f"column {name}"


def separator_name(sep: str) -> str:
    names = {mark: word for word, mark in _SEP_WORDS.items() if word.isalpha()}
    return names.get(sep) or quoted(sep)


def _separator(spelled: str) -> str:
    sep = _SEP_WORDS.get(spelled.lower(), spelled)
    if len(sep) > 1 or sep.isalnum() or sep in ('"', "\n", "\r", "\0", ".", "-", "+"):
        raise InputError(
            f"{quoted(spelled)} cannot separate columns; give one mark such as ',' or ';', "
            "or the word tab, space or none",
            option="sep",
        )
    return sep


def _check_encoding(encoding: str) -> None:
    try:
        # The lookup also knows codecs such as base64, which decoding to text then refuses.
        b"a".decode(codecs.lookup(encoding).name, "replace")
    except LookupError, ValueError:
        message = f"{quoted(encoding)} is not a known encoding; try utf-8, utf-16, cp1252 or cp1250"
        raise InputError(message, option="encoding") from None
