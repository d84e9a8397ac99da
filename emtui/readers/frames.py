"""Arrays, lists, dicts and data frames as tables, without importing their libraries."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.errors import InputError
from emtui.core.table import Column, Table
from emtui.core.text import counted
from emtui.readers import file_bytes, units
from emtui.readers.exact import Exact, exact_cells, spelled_exactly
from emtui.readers.layout import unique_names
from emtui.readers.reading import Reading, column_label, quoted
from emtui.readers.series import Named, aligned_together, contents

_MOST_DENSE_CELLS = 500_000_000
_PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def as_table(data: object, name: str = "data", copy: bool = False) -> Table:
    """Without `copy`, float columns are views of `data` wherever they can be."""
    if isinstance(data, Table):
        return data
    named = _named_columns(data, name)
    file_bytes.check_count(len(named), file_bytes.MAX_COLUMNS, "columns", name)
    names = unique_names("" if label is None else str(label) for label, _ in named)
    read = [_column(label, cells) for label, (_, cells) in zip(names, named, strict=True)]
    columns = tuple(column for column, _ in read)
    for column in columns[1:]:
        if len(column.values) != len(columns[0].values):
            raise InputError(
                f"column {column.name} has {counted(len(column.values), 'value')} and column "
                f"{names[0]} has {len(columns[0].values):,}; fill the gaps with None"
            )
    if copy:  # into one array, which a model can then use as it is
        copies = zip(columns, np.array([each.values for each in columns]), strict=True)
        columns = tuple(replace(each, values=values) for each, values in copies)
    table = Table(name, columns)
    if not len(table):
        raise file_bytes.empty(name)
    return spelled_exactly(table, [exact for _, exact in read])


def as_read(table: Table, reading: Reading) -> Table:
    """Without the `missing` values, and with money, percentages and durations as numbers."""
    if reading.missing:
        table = replace(table, columns=tuple(_without(x, reading.missing) for x in table.columns))
    found = [units.as_numbers(each, reading, None, table.row_number) for each in table.columns]
    if not any(found):
        return table
    columns = [read[0] if read else own for read, own in zip(found, table.columns, strict=True)]
    notes = [read[1] for read in found if read]
    return replace(table, columns=tuple(columns), notes=tuple(notes), spelled=table.rows)


def _without(column: Column, missing: tuple[str, ...]) -> Column:
    if column.levels is None:
        codes = [float(word) for word in missing if _PLAIN_NUMBER.fullmatch(word)]
    else:
        codes = [code for code, level in enumerate(column.levels) if level in missing]
    return replace(column, values=np.where(np.isin(column.values, codes), np.nan, column.values))


def _named_columns(data: Any, name: str) -> Named:
    if hasattr(data, "toarray"):  # sparse; before mappings, because one sparse format is a dict
        file_bytes.check_count(math.prod(data.shape), _MOST_DENSE_CELLS, "cells", name)
        data = data.astype(float).toarray()
    if isinstance(data, Mapping):
        return aligned_together(list(data.items()))
    if hasattr(data, "get_columns"):  # polars
        return [(series.name, series) for series in data.get_columns()]
    if hasattr(data, "iloc") and data.ndim == 2:  # pandas, whose default labels are 0, 1, 2
        unnamed = list(data.columns) == list(range(data.shape[1]))
        return [(None if unnamed else label, series) for label, series in data.items()]
    if hasattr(data, "to_numpy") and hasattr(data, "name"):
        return [(data.name, data)]
    if hasattr(data, "read_all"):  # a stream of Arrow batches
        data = data.read_all()
    if hasattr(data, "column_names") and hasattr(data, "columns"):  # Arrow
        return list(zip(data.column_names, data.columns, strict=True))
    if hasattr(data, "to_pylist"):  # one Arrow column, which may hold records
        if str(data.type).startswith("struct"):
            return list(zip(data.type.names, data.flatten(), strict=True))
        return [(None, data)]
    if hasattr(data, "categories"):  # a pandas Categorical, which as an array loses its order
        return [(None, data)]
    if isinstance(data, Sequence) and not isinstance(data, str | bytes):
        return _from_rows(data)
    if not hasattr(data, "__array__"):
        raise InputError(
            f"{name} is of type {type(data).__name__}; give an array, a list of rows, "
            "a dict of columns or a data frame"
        )
    if hasattr(data, "columns") and hasattr(data, "__getitem__"):  # any other frame
        return [(label, data[label]) for label in data.columns]
    array = data if np.ma.isMaskedArray(data) else np.asarray(data)
    if array.dtype.names:
        return [(field, array[field]) for field in array.dtype.names]
    if array.ndim not in (1, 2):
        remedy = "give one value a row, or rows by columns"
        raise InputError(f"{name} has shape {array.shape}; {remedy}")
    if array.ndim == 1:
        return [(None, array)]
    file_bytes.check_count(array.shape[1], file_bytes.MAX_COLUMNS, "columns", name)
    return [(None, column) for column in array.T]


def _is_nested(cell: object) -> bool:
    return isinstance(cell, list | tuple | range | dict | set) or getattr(cell, "ndim", 0) > 0


def _from_rows(rows: Sequence[Any]) -> Named:
    if rows and all(isinstance(row, Mapping) for row in rows):
        keys = dict.fromkeys(key for row in rows for key in row)
        return [(key, [row.get(key) for row in rows]) for key in keys]
    if not rows or not _is_nested(rows[0]):
        return [(None, rows)]
    for number, row in enumerate(rows, 1):
        if (width := len(row) if _is_nested(row) else 1) != len(rows[0]) or not _is_nested(row):
            raise InputError(
                f"row {number} has {counted(width, 'value')} and row 1 is a list of "
                f"{len(rows[0]):,}; fill the gaps with None"
            )
    if hasattr(rows[0], "iloc"):
        numbered = [(f"row {number}", row) for number, row in enumerate(rows, 1)]
        rows = [row for _, row in aligned_together(numbered)]
    return [(None, cells) for cells in zip(*rows, strict=True)]


def _column(name: str, given: Any) -> tuple[Column, Exact]:
    cells, order = contents(name, given)
    if order is not None:
        column = _from_words(name, cells, order)
    elif isinstance(cells, np.ndarray):
        column = _from_numbers(name, np.ma.filled(cells.astype(float, copy=False), np.nan))
    else:
        column = _from_objects(name, cells)
    return column, exact_cells(column, cells)


def _from_numbers(name: str, values: Floats) -> Column:
    infinite = np.isinf(values)
    if not infinite.any():
        return Column(name, values)
    rows = np.flatnonzero(infinite).tolist()
    return _faulty(Column(name, np.where(infinite, np.nan, values)), rows, values[rows[0]])


def _from_objects(name: str, cells: Sequence[Any]) -> Column:
    types = set(map(type, cells))
    if types <= {float, int, bool, type(None)}:
        return _from_numbers(name, _floats(name, cells))
    for at, cell in enumerate(cells):
        if _is_nested(cell) or isinstance(cell, complex):
            raise InputError(
                f"row {at + 1}, {column_label(name)}: {quoted(str(cell))} is not a single real "
                "number or word; give rows by columns"
            )
    kept = [None if _is_missing(cell) else cell for cell in cells]
    numbers = [cell if isinstance(cell, Real | Decimal | np.bool_) else None for cell in kept]
    words = [at for at, cell in enumerate(kept) if cell is not None and numbers[at] is None]
    if not words:
        return _from_numbers(name, _floats(name, numbers))
    measured = [number for number in numbers if number is not None]
    # Among measurements a word is a slip; among a few codes, as in 1, 2, "3+", it is one more.
    if len(measured) > len(words) and (len(set(measured)) > 12 or any(x % 1 for x in measured)):
        return _faulty(_from_numbers(name, _floats(name, numbers)), words, kept[words[0]])
    return _from_words(name, kept)


def _from_words(name: str, cells: Iterable[Any], order: Sequence[Any] = ()) -> Column:
    """Levels in their own order, if they have one, and otherwise by alphabet."""
    spelled = [None if _is_missing(cell) else _word(cell) for cell in cells]
    ranks = {_word(level): rank for rank, level in enumerate(order)}
    levels = sorted({*filter(None, spelled)}, key=lambda level: (ranks.get(level, 0), level))
    index: dict[str | None, int] = {level: at for at, level in enumerate(levels)}
    return Column(name, np.array([index.get(each, np.nan) for each in spelled], float), (*levels,))


def _floats(name: str, cells: Sequence[Any]) -> Floats:
    try:
        return np.array(cells, dtype=float)
    except OverflowError:
        raise InputError(f"column {name} holds a number past 1e308") from None


def _word(cell: object) -> str:
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def _is_missing(cell: Any) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    if isinstance(cell, Decimal):  # whose signalling NaN cannot be compared
        return cell.is_nan()
    absent = cell is None or cell is np.ma.masked or type(cell).__name__ == "NAType"
    return absent or bool(cell != cell)  # NaN and NaT differ from themselves


def _faulty(column: Column, rows: Sequence[int], first: object) -> Column:
    fault = InputError(
        f"row {rows[0] + 1}, {column_label(column.name)}: {quoted(str(first))} is not a finite "
        "number; correct it, or make it NaN to count it as missing"
    )
    return replace(column, fault=fault, bad_rows=tuple(sorted([*rows, *column.bad_rows])))
