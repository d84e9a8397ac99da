"""The spelling of cells from Python that a float does not keep: long whole numbers and booleans."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from emtui.core.arrays import Floats
from emtui.core.table import Column, Table

Exact = NDArray[Any] | None
_ROWS_AT_ONCE = 2_000


def exact_cells(column: Column, cells: NDArray[Any] | Sequence[Any]) -> Exact:
    """A copy of the cells that `column` was made from, if its floats would misspell them."""
    if column.levels is not None:
        return None
    if isinstance(cells, np.ndarray):
        kind = cells.dtype.kind
        return np.array(cells) if kind == "b" or (kind in "iu" and is_long(column.values)) else None
    filled = {type(cells[at]) for at in np.flatnonzero(~np.isnan(column.values)).tolist()}
    whole = any(issubclass(each, Integral | Decimal) for each in filled)
    if (filled and filled <= {bool, np.bool_}) or (whole and is_long(column.values)):
        return np.fromiter(cells, object)
    return None


def is_long(values: Floats) -> bool:
    """Whether any is so large that its neighbouring whole numbers may be the same float."""
    return bool((np.abs(values) >= 2.0**53).any())


def spelled_exactly(table: Table, exact: Sequence[Exact]) -> Table:
    if all(cells is None for cells in exact):
        return table
    return replace(table, spelled=partial(_rows, table, exact))


def joined(table: Table, added: Table) -> Table:
    """Two tables side by side, each with its own spellings."""
    spelled = (table.spelled or added.spelled) and partial(_joined_rows, table, added)
    return replace(table, columns=(*table.columns, *added.columns), spelled=spelled)


def _rows(table: Table, exact: Sequence[Exact]) -> Iterator[Sequence[str]]:
    for first in range(0, len(table), _ROWS_AT_ONCE):
        part = slice(first, first + _ROWS_AT_ONCE)
        columns = (_spellings(*pair, part) for pair in zip(table.columns, exact, strict=True))
        yield from zip(*columns, strict=True)


def _spellings(column: Column, cells: Exact, part: slice) -> list[str]:
    values = column.values[part]
    if cells is not None:
        pairs = zip(cells[part].tolist(), np.isnan(values).tolist(), strict=True)
        return ["" if missing else _spelling(cell) for cell, missing in pairs]
    distinct, places = np.unique(values, return_inverse=True)
    return np.array([*map(column.spelling, distinct.tolist())], object)[places].tolist()


def _spelling(cell: object) -> str:
    """TRUE and FALSE, as a spreadsheet has them."""
    return str(cell).upper() if isinstance(cell, bool | np.bool_) else str(cell)


def _joined_rows(table: Table, added: Table) -> Iterator[Sequence[str]]:
    marks = ["." if column.levels else table.decimal for column in added.columns]
    for own, more in zip(table.rows(), added.rows(), strict=True):
        yield [*own, *(cell.replace(".", mark) for cell, mark in zip(more, marks, strict=True))]
