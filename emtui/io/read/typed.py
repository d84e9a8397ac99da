"""Rows typed one at a time."""

import csv
import math
import re
from dataclasses import replace

import numpy as np

from emtui.errors import InputError
from emtui.io.read.cells import NUMBERS, Kind, for_float, kind_of
from emtui.io.read.reading import quoted
from emtui.io.read.rows import cut
from emtui.table import Column, Table
from emtui.text import counted, listed

_FLIPS = re.compile(r"[HT][HT ]*", re.IGNORECASE | re.ASCII)
_OUT_OF = re.compile(r"([0-9]{1,15}) */ *([0-9]{1,15})")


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
            "write heads/flips, as in 7/10",
            cause="bad_cell",
        )
    return heads, flips


def parse_row(text: str, table: Table | None) -> dict[str, str]:
    """One typed row as cells by column name."""
    columns = table.columns if table is not None else ()
    if (not columns or _holds_coins(columns)) and (counts := coin_counts(text)):
        names = [column.name for column in columns] or ["heads", "flips"]
        return dict(zip(names, map(str, counts), strict=True))
    cells = _split(text, columns)
    if not cells:
        raise InputError("the row is empty; type numbers, HTTHH or 7/10", cause="empty")
    if not columns:
        names = ["x"] if len(cells) == 1 else [f"x{at + 1}" for at in range(len(cells))]
        return dict(zip(names, cells, strict=True))
    if len(cells) != len(columns):
        raise InputError(
            f"{quoted(text)} has {counted(len(cells), 'value')} and a row needs {len(columns)}: "
            f"{listed(column.name for column in columns)}; write NA for a missing one",
            cause="ragged",
        )
    for column, cell in zip(columns, cells, strict=True):
        if column.levels is None:
            _number(cell, column.name)
    return {column.name: cell for column, cell in zip(columns, cells, strict=True)}


def row_text(table: Table, index: int) -> str:
    """A row as it could be typed, to the last digit."""
    cells = [_spelled(column, float(column.values[index])) for column in table.columns]
    if _holds_coins(table.columns) and all(map(str.isdigit, cells)):
        heads, flips = map(int, cells)
        if flips >= max(heads, 1):
            return f"{heads}/{flips}"
    return ", ".join(cells)


def with_row(table: Table | None, index: int, text: str) -> Table:
    """The table with row `index` replaced, or added if `index` is its length."""
    cells = parse_row(text, table)
    if table is None or not table.columns:
        columns = tuple(
            Column(name, np.empty(0), () if kind_of(cell) is Kind.WORD else None)
            for name, cell in cells.items()
        )
        table = Table("typed data" if table is None else table.name, columns)
    if not 0 <= index <= len(table):
        raise IndexError(f"no row {index} in a table of {len(table)}")
    return _edited(table, [_with_cell(c, index, cells[c.name]) for c in table.columns])


def without_row(table: Table, index: int) -> Table:
    return _edited(table, [replace(c, values=np.delete(c.values, index)) for c in table.columns])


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
        raise InputError(
            f"a quote is not closed properly in {quoted(text)}", cause="open_quote"
        ) from None


def _number(cell: str, name: str) -> float:
    kind = kind_of(cell)
    if kind is Kind.MISSING:
        return math.nan
    if kind is Kind.COMMA_OR_THOUSANDS:
        raise InputError(
            f"column {name}: the comma in {quoted(cell)} could mark decimals or thousands; "
            "use a point for decimals, and nothing for thousands",
            cause="thousands_or_decimal",
        )
    value = (
        float(for_float(cell, "," if kind is Kind.COMMA else ".")) if kind in NUMBERS else math.inf
    )
    if math.isinf(value):
        raise InputError(
            f"column {name}: {quoted(cell)} is not a number; write NA if it is missing",
            cause="bad_cell",
        )
    return value


def _spelled(column: Column, value: float) -> str:
    if math.isnan(value):
        return "NA"
    if column.levels is None:
        return repr(value + 0.0).removesuffix(".0")
    word = column.name_of(value)
    if not re.search(r'[\t;,"]', word):
        return word
    return '"' + word.replace('"', '""') + '"'


def _with_cell(column: Column, index: int, cell: str) -> Column:
    levels = column.levels
    if levels is None:
        value = _number(cell, column.name)
    elif cell not in levels and kind_of(cell) is Kind.MISSING:
        value = math.nan
    else:
        levels = levels if cell in levels else (*levels, cell)
        value = levels.index(cell)
    values = np.concatenate([column.values[:index], [value], column.values[index + 1 :]])
    return replace(column, values=values, levels=levels)


def _edited(table: Table, columns: list[Column]) -> Table:
    """An edited table is no longer its source, so it drops the source's spellings and digest."""
    return Table(table.name, tuple(map(_with_levels_in_use, columns)))


def _with_levels_in_use(column: Column) -> Column:
    if column.levels is None:
        return column
    old, seen = column.levels, ~np.isnan(column.values)
    codes = column.values[seen].astype(np.intp)
    used = sorted(np.unique(codes).tolist(), key=old.__getitem__)
    renumbered = np.zeros(len(old))
    renumbered[used] = range(len(used))
    values = column.values.copy()
    values[seen] = renumbered[codes]
    return replace(column, values=values, levels=tuple(old[code] for code in used))
