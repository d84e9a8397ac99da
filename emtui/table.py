"""A table as it was read, before any model looks at it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from emtui.arrays import Floats
from emtui.errors import InputError


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, or for text each cell's index into `levels`. A missing cell is NaN."""

    name: str
    values: Floats
    levels: tuple[str, ...] | None = None
    fault: InputError | None = None  # raised only by a fit that would use the column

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


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    # How it was read and what was left out, a sentence each.
    notes: tuple[str, ...] = ()
    # Rows of bare separators between data rows. They are left out but keep their numbers (from 1).
    empty_rows: tuple[int, ...] = ()
    # Streams each row's cells as the source spelled them.
    spelled: Callable[[], Iterator[Sequence[str]]] | None = None
    # SHA-256 of the source's bytes, by which a saved fit notices a change.
    digest: str = ""
    # The decimal mark of the numbers in `spelled`.
    decimal: str = "."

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

    def cells(self, index: int) -> list[str]:
        return [column.name_of(column.values[index]) for column in self.columns]
