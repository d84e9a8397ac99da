"""Rows typed one at a time."""

import csv
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from emtui.core.arrays import Ints
from emtui.core.errors import InputError
from emtui.core.table import Column, Rows, Table
from emtui.core.text import counted, listed, printable
from emtui.readers.cells import FITS, NOTHING, NUMBERS, CellKind, composed, for_float, kind_of
from emtui.readers.quantities import SECONDS, SHARES, quantity
from emtui.readers.reading import column_label, quoted
from emtui.readers.rows import cut
from emtui.readers.units import value_of

_FLIPS = re.compile(r"[HT][HT ]*", re.IGNORECASE | re.ASCII)
_OUT_OF = re.compile(r"([0-9]{1,15}) */ *([0-9]{1,15})")
_OTHER_MARK = str.maketrans(".,", ",.")


@dataclass(frozen=True, eq=False)
class _Edited:
    """The spellings of an edited table: its source's, which are not copied, and what was typed."""

    source: Rows
    order: Ints  # for each row, its rising place in `source`, or ~place in `typed`
    typed: tuple[Sequence[str], ...] = ()

    def __call__(self) -> Iterator[Sequence[str]]:
        rows, passed = self.source(), 0
        for place in map(int, self.order):
            if place < 0:
                yield self.typed[~place]
            else:
                yield next(islice(rows, place - passed, None))
                passed = place + 1

    @staticmethod
    def of(table: Table) -> _Edited:
        if isinstance(table.spelled, _Edited):
            return table.spelled
        return _Edited(table.spelled or table.rows, np.arange(len(table)))


def coin_counts(text: str) -> tuple[int, int] | None:
    """Heads and flips from `HTTHH` or `7/10`; None for anything else."""
    text = text.strip().upper()
    if _FLIPS.fullmatch(text):
        return text.count("H"), text.count("H") + text.count("T")
    if not (found := _OUT_OF.fullmatch(text)):
        return None
    heads, flips = int(found[1]), int(found[2])
    if heads > flips or not flips:
        raise InputError(
            f"{quoted(text)} is {counted(heads, 'head')} in {counted(flips, 'flip')}; "
            "write heads/flips, as in 7/10"
        )
    return heads, flips


def parse_row(text: str, table: Table | None, index: int | None = None) -> dict[str, str]:
    """One typed row as cells by column name. In place of row `index`, only those that change."""
    return _changes(text, table, _row(table, index))


def row_text(table: Table, index: int) -> str:
    """A row as it could be typed, with its cells as they are spelled."""
    return _offered(_row(table, index), table.columns)


def with_row(table: Table | None, index: int, text: str) -> Table:
    """The table with row `index` replaced, or added if `index` is its length."""
    before = _row(table, index)
    cells = _changes(text, table, before)
    if table is None or not table.columns:
        kinds = {name: kind_of(cell) for name, cell in cells.items()}
        columns = [Column(x, np.empty(0), () if kinds[x] is CellKind.WORD else None) for x in cells]
        decimal = "," if CellKind.COMMA in kinds.values() else "."
        table = Table("typed data" if table is None else table.name, (*columns,), decimal=decimal)
    if not 0 <= index <= len(table):
        raise IndexError(f"no row {index} in a table of {len(table)}")
    row, columns = [*before] or [""] * len(cells), [*table.columns]
    for at, column in enumerate(table.columns):
        if (cell := cells.get(column.name)) is not None:
            row[at] = _as_kept(cell, column, table.decimal)
            columns[at] = _with_cell(column, index, row[at], table.decimal)
    rows = _Edited.of(table)
    order = np.concatenate([rows.order[:index], [~len(rows.typed)], rows.order[index + 1 :]])
    return _edited(table, columns, _Edited(rows.source, order, (*rows.typed, row)))


def without_row(table: Table, index: int) -> Table:
    columns = []
    for each in table.columns:
        bad_rows = tuple(row - (row > index) for row in each.bad_rows if row != index)
        shorter = replace(each, values=np.delete(each.values, index))
        columns.append(_with_bad_rows(shorter, bad_rows))
    rows = _Edited.of(table)
    return _edited(table, columns, replace(rows, order=np.delete(rows.order, index)))


def _row(table: Table | None, index: int | None) -> Sequence[str]:
    """Empty for a row that is not there yet."""
    if table is None or index is None or not 0 <= index < len(table):
        return ()
    if table.spelled is None:
        return [column.spelling(column.values[index]) for column in table.columns]
    rows = _Edited.of(table)
    return next(replace(rows, order=rows.order[index : index + 1])())


def _offered(row: Sequence[str], columns: tuple[Column, ...]) -> str:
    cells = [printable(cell).strip() for cell in row]
    found = _holds_coins(columns) and _OUT_OF.fullmatch("/".join(cells))
    if found and int(found[2]) >= max(int(found[1]), 1):
        return found[0]
    lone_number = len(columns) == 1 and columns[0].levels is None
    splits = re.compile(r'[;," ]' if lone_number else '[;,"]').search
    return ", ".join('"' + x.replace('"', '""') + '"' if splits(x) else x for x in cells) or '""'


def _changes(text: str, table: Table | None, before: Sequence[str]) -> dict[str, str]:
    """The typed cells that differ from those offered. The rest keep their value and spelling."""
    if table is None or not table.columns:
        return _cells(text, ())
    offered = _cells(_offered(before, table.columns), table.columns) if before else {}
    typed = _cells(text, table.columns)
    changes = {name: cell for name, cell in typed.items() if cell != offered.get(name)}
    for column in table.columns:
        if column.name in changes:
            _check(changes[column.name], column, table)
    return changes


def _cells(text: str, columns: tuple[Column, ...]) -> dict[str, str]:
    if (not columns or _holds_coins(columns)) and (counts := coin_counts(text)):
        names = [column.name for column in columns] or ["heads", "flips"]
        return dict(zip(names, map(str, counts), strict=True))
    cells = _split(text, columns)
    if not cells:
        raise InputError("the row is empty; type numbers, HTTHH or 7/10")
    if not columns:
        names = ["x"] if len(cells) == 1 else [f"x{at + 1}" for at in range(len(cells))]
        return dict(zip(names, cells, strict=True))
    if len(cells) != len(columns):
        raise InputError(
            f"{quoted(text)} has {counted(len(cells), 'value')} and a row needs {len(columns)}: "
            f"{listed(column.name for column in columns)}; write NA for a missing one"
        )
    return {column.name: cell for column, cell in zip(columns, cells, strict=True)}


def _check(cell: str, column: Column, table: Table) -> None:
    if column.levels is None:
        _value(_as_kept(cell, column, table.decimal), column, table.decimal)
    try:
        cell.encode(table.encoding)
    except UnicodeEncodeError as error:
        raise InputError(
            f"column {column.name}: {table.name} is in {table.encoding}, which has no "
            f"{quoted(cell[error.start])}; name its encoding with --encoding, or save it as UTF-8"
        ) from None


def _holds_coins(columns: tuple[Column, ...]) -> bool:
    numbers = len(columns) == 2 and all(column.levels is None for column in columns)
    return numbers and columns[0].name.lower() == "heads"


def _split(text: str, columns: tuple[Column, ...]) -> list[str]:
    text = " ".join(text.splitlines()).strip()
    if len(columns) == 1 and columns[0].levels is not None and text and text[0] != '"':
        return [text]
    bare = re.sub(r'"[^"]*"', "", text)
    sep = next((sep for sep in "\t;," if sep in bare), " ")
    try:
        return [cell.strip() for cell in next(cut([text], sep), [])]
    except csv.Error:
        raise InputError(f"a quote is not closed properly in {quoted(text)}") from None


def _as_kept(cell: str, column: Column, decimal: str) -> str:
    """A number with its column's decimal mark and unit, so that the column can be read again."""
    if column.levels is not None or (kind := kind_of(cell)) not in NUMBERS:
        return cell
    if kind not in FITS[decimal]:
        cell = re.sub(r",(?!\d)", "", cell.translate(_OTHER_MARK))
    return f"{cell} {column.unit}" if column.unit in (SECONDS, *SHARES) else cell


def _value(cell: str, column: Column, decimal: str) -> float:
    if not column.unit or not (found := quantity(cell)):
        return _number(cell, column.name, decimal)
    if found.unit != column.unit:
        raise InputError(
            f"column {column.name}: {quoted(cell)} is not in {column.unit}; convert it"
        )
    mark = decimal if kind_of(found.number) in FITS[decimal] else decimal.translate(_OTHER_MARK)
    return value_of(found, mark)


def _number(cell: str, name: str, decimal: str) -> float:
    kind = kind_of(cell)
    if kind is CellKind.MISSING:
        return math.nan
    if kind is (CellKind.COMMA_OR_THOUSANDS if decimal == "." else CellKind.POINT_OR_THOUSANDS):
        own, other = ("point", "comma") if decimal == "." else ("comma", "point")
        raise InputError(
            f"column {name}: the {other} in {quoted(cell)} could mark decimals or thousands; "
            f"use a {own} for decimals, and nothing for thousands"
        )
    value = float(for_float(cell, decimal)) if kind in NUMBERS else math.inf
    if math.isinf(value):
        remedy = "write NA if it is missing"
        raise InputError(f"column {name}: {quoted(cell)} is not a number; {remedy}")
    return value


def _with_cell(column: Column, index: int, cell: str, decimal: str) -> Column:
    levels, word = column.levels, composed(cell)
    if levels is None:
        value = _value(cell, column, decimal)
    elif word not in levels and word.lower() not in NOTHING and kind_of(word) is CellKind.MISSING:
        value = math.nan
    else:
        levels = levels if word in levels else (*levels, word)
        value = levels.index(word)
    values = np.concatenate([column.values[:index], [value], column.values[index + 1 :]])
    bad_rows = tuple(row for row in column.bad_rows if row != index)
    return _with_bad_rows(replace(column, values=values, levels=levels), bad_rows)


def _with_bad_rows(column: Column, rows: tuple[int, ...]) -> Column:
    """The fault moves to the first bad cell that is left, and goes with the last."""
    if rows == column.bad_rows:
        return column
    fault = None
    if rows:
        place = f"row {rows[0] + 1}, {column_label(column.name)}"
        fault = InputError(f"{place}: the cell is not a number; correct it, or write NA")
    return replace(column, fault=fault, bad_rows=rows)


def _edited(table: Table, columns: list[Column], rows: _Edited) -> Table:
    """An edited table is no longer its source, so it drops the digest and the notes on lines."""
    tidied = tuple(map(_with_levels_in_use, columns, table.columns, strict=True))
    return replace(table, columns=tidied, spelled=rows, notes=(), empty_rows=(), digest="")


def _with_levels_in_use(column: Column, before: Column) -> Column:
    """Levels that were sorted stay so. In an order of their own, a new one comes last."""
    if column.levels is None or before.levels is None:
        return column
    old, seen = column.levels, ~np.isnan(column.values)
    codes = column.values[seen].astype(np.intp)
    used = np.unique(codes).tolist()
    if list(before.levels) == sorted(before.levels):
        used.sort(key=old.__getitem__)
    renumbered = np.zeros(len(old))
    renumbered[used] = range(len(used))
    values = column.values.copy()
    values[seen] = renumbered[codes]
    return replace(column, values=values, levels=tuple(old[code] for code in used))
