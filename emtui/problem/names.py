"""Cells used as names: levels, labels and sequences. 3.1 and 3.10 are one number but two names."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np

from emtui.core.arrays import Ints
from emtui.core.table import Column, Table, unguarded

TRUTHS = {"false": 0, "true": 1}
_CELLS_AT_ONCE = 2_000
_ROUNDED_FROM = 1e15
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,3})?")
# The explorer builds a problem from one table at every change of an option or a start.
_named: WeakKeyDictionary[Column, Column] = WeakKeyDictionary()


def as_names(table: Table, columns: Sequence[Column]) -> list[Column]:
    """Columns of numbers as text, with a level for each spelling, in the order of their values."""
    if new := [each for each in columns if each.levels is None and each not in _named]:
        found = _spellings(table, new) if table.spelled else map(_distinct, new)
        for column, (spellings, codes) in zip(new, found, strict=True):
            _named[column] = _with_levels(column, spellings, codes)
    return [_named.get(column, column) for column in columns]


def unrounded(table: Table, columns: Sequence[Column]) -> list[Column]:
    """For showing: as names if they have more digits than a float keeps, as long ids do."""
    long = [each for each in columns if (abs(each.values) >= _ROUNDED_FROM).any()]
    names = dict(zip(long, as_names(table, long), strict=True))
    return [names.get(column, column) for column in columns]


def _distinct(column: Column) -> tuple[list[str], Ints]:
    values, codes = np.unique(column.values, return_inverse=True)
    return list(map(column.spelling, values)), codes


def _spellings(table: Table, columns: Sequence[Column]) -> list[tuple[list[str], Ints]]:
    """Each column's different spellings and each row's index into them, in one pass."""
    places = list(map(table.columns.index, columns))
    seen: list[dict[str, int]] = [{} for _ in columns]
    codes = np.empty((len(columns), len(table)), np.intp)
    rows, size = table.rows(), 50 + _CELLS_AT_ONCE // len(table.columns)
    for first in range(0, len(table), size):
        cells = list(zip(*islice(rows, size), strict=True))
        for at, index, own in zip(places, seen, codes, strict=True):
            own[first : first + size] = [index.setdefault(cell, len(index)) for cell in cells[at]]
    return [([cell.strip() for cell in index], own) for index, own in zip(seen, codes, strict=True)]


def _with_levels(column: Column, spellings: Sequence[str], codes: Ints) -> Column:
    filled = ~np.isnan(column.values)
    values = np.full(len(spellings), np.nan)
    values[codes[filled]] = column.values[filled]
    seen = np.flatnonzero(~np.isnan(values)).tolist()
    pairs = sorted((values[at], spellings[at]) for at in seen)
    levels = tuple(dict.fromkeys(name for _, name in pairs))
    index = {name: at for at, name in enumerate(levels)}
    places = np.array([index.get(name, np.nan) for name in spellings], float)
    return replace(column, values=np.where(filled, places[codes], np.nan), levels=levels)


def places_among(known: Sequence[str], names: Sequence[str], rounded: Sequence[str]) -> list[int]:
    """Where each name is among a fit's levels, or -1.

    A name that the fit never saw stands for the only level that means the same, as `1.0` for `1`,
    `YES` for `yes` or `'+ve` for `+ve`, or else for its `rounded` form, by which older fits named
    numbers.
    """
    index = {name: at for at, name in enumerate(known)}
    alike: dict[Decimal | str, int] = {}
    for name, at in index.items():
        alike[_meaning(name)] = -1 if _meaning(name) in alike else at
    return [
        index.get(name, alike.get(_meaning(name), index.get(short, -1)))
        for name, short in zip(names, rounded, strict=True)
    ]


def is_boolean(column: Column) -> bool:
    """Whether it is text that only says true or false, in any case."""
    return bool(column.levels) and all(level.lower() in TRUTHS for level in column.levels or ())


def _meaning(name: str) -> Decimal | str:
    name = unguarded(name)
    if name.lower() in TRUTHS:
        return Decimal(TRUTHS[name.lower()])
    return Decimal(name.replace(",", ".")) if _NUMBER.fullmatch(name) else name.casefold()
