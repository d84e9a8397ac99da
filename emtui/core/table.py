"""A table as it was read, before any model looks at it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.errors import InputError

Rows = Callable[[], Iterator[Sequence[str]]]  # never a lambda or local function: tables pickle

FORMULA_SIGNS = "-+=@＝＋－＠"
_GUARD = re.compile(rf"\A'(?=\s*[{FORMULA_SIGNS}])")
_UNDECODED = re.compile("[\udc80-\udcff]+")


def unguarded(name: str) -> str:
    """Without the apostrophe that stops a spreadsheet from running it as a formula."""
    return _GUARD.sub("", name).strip()


def legible(text: str) -> str:
    """With U+FFFD for bytes that did not fit the encoding, which a spelling holds as surrogates."""
    if text.isascii():
        return text
    return _UNDECODED.sub(
        lambda run: run[0].encode(errors="surrogateescape").decode(errors="replace"), text
    )


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, or for text each cell's index into `levels`. A missing cell is NaN."""

    name: str
    values: Floats
    levels: tuple[str, ...] | None = None
    fault: InputError | None = None  # raised only by a fit that would use the column
    heading: str = ""  # the name as the source spelled it
    bad_rows: tuple[int, ...] = ()  # those that `fault` is about, unless it is the whole column
    unit: str = ""  # of numbers that were written with one: a currency, "%" or "seconds"

    @property
    def kind(self) -> Literal["number", "text"]:
        return "number" if self.levels is None else "text"

    @property
    def missing(self) -> int:
        return int(np.isnan(self.values).sum())

    def name_of(self, value: float) -> str:
        """One of `values` as text; empty if it is missing."""
        if np.isnan(value):
            return ""
        return f"{value + 0.0:.15g}" if self.levels is None else self.levels[int(value)]

    def spelling(self, value: float) -> str:
        """As `name_of`, but to the last digit. Saved fits rely on it to stay as it is."""
        if self.levels is None and value == value:
            return repr(float(value) + 0.0).removesuffix(".0")
        return self.name_of(value)


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    # How it was read and what was left out, a sentence each.
    notes: tuple[str, ...] = ()
    # Rows of bare separators between data rows, or blank lines if there is one column.
    # They are left out but keep their numbers (from 1).
    empty_rows: tuple[int, ...] = ()
    # Streams each row's cells as the source spelled them.
    spelled: Rows | None = None
    # SHA-256 of the source's bytes, by which a saved fit notices a change.
    digest: str = ""
    # The decimal mark of the numbers in `spelled`.
    decimal: str = "."
    # What turns `spelled` back into the source's bytes.
    encoding: str = "utf-8"
    byte_order_mark: bool = False
    # The sheet of a workbook, by which a saved fit finds it again.
    sheet: str = ""
    # Whether it was read, and its documents are cut into words, as for a fit saved in format 1.
    early: bool = False

    def __len__(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def row_number(self, index: int) -> int:
        """The number that the user knows a row by: from 1, without the header."""
        number = int(index) + 1
        for empty in self.empty_rows:
            number += empty <= number
        return number

    def row_index(self, number: int) -> int:
        """The inverse of `row_number`."""
        return number - 1 - sum(empty < number for empty in self.empty_rows)

    def cells(self, index: int) -> list[str]:
        return [column.name_of(column.values[index]) for column in self.columns]

    def rows(self) -> Iterator[Sequence[str]]:
        """Each row's cells as they were spelled, or to the last digit if they never were."""
        if self.spelled:
            return self.spelled()
        return zip(*(map(each.spelling, each.values) for each in self.columns), strict=True)

    def with_columns(self, columns: Sequence[Column]) -> Table:
        """The same rows with other columns. Those that it already has keep their spelling."""
        spelled = self.spelled and partial(_rearranged, self, tuple(columns))
        return replace(self, columns=tuple(columns), spelled=spelled)


def _rearranged(table: Table, columns: Sequence[Column]) -> Iterator[Sequence[str]]:
    places = {column: at for at, column in enumerate(table.columns)}

    def added(column: Column, row: int) -> str:
        cell = column.spelling(column.values[row])
        return cell if column.levels else cell.replace(".", table.decimal)

    for row, cells in enumerate(table.rows()):
        yield [cells[places[each]] if each in places else added(each, row) for each in columns]
