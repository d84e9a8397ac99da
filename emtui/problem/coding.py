"""A column's cells as the numbers that a model reads."""

from collections.abc import Sequence

import numpy as np

from emtui.core.arrays import Flags, Floats
from emtui.core.errors import CellError, InputError
from emtui.core.table import Column, Table
from emtui.core.text import listed
from emtui.options import flag
from emtui.problem.names import TRUTHS, as_names, is_boolean, places_among

Known = Sequence[str] | None  # a column's levels in a fit that is being applied
Coded = tuple[Floats, tuple[str, ...]]  # values, and the levels that they index if they do

_MOST_LEVELS = 10_000
_EVENTS = dict.fromkeys(("event", "observed", "dead", "died", "death", "failed", "failure"), 1)
_EVENTS |= {"yes": 1} | dict.fromkeys(("no", "censored", "alive"), 0)


def refuse(table: Table, column: Column, bad: Flags, reason: str, option: str) -> None:
    if bad.any():
        row = int(bad.argmax())
        cell = column.name_of(column.values[row]) or "an empty cell"
        place = f"row {table.row_number(row)}, column {column.name}: {cell}"
        raise CellError.of(place, reason, column.name, np.flatnonzero(bad), option)


def numbers(table: Table, column: Column, option: str) -> Floats:
    if column.levels is not None:
        if is_boolean(column):
            truths = np.array([*(TRUTHS[level.lower()] for level in column.levels), np.nan])
            return truths[np.nan_to_num(column.values, nan=-1).astype(np.intp)]
        words = [code for code, level in enumerate(column.levels) if not level.isdecimal()]
        remedy = "leave the column out, or choose --model mixed, which takes categories too"
        remedy = remedy if option == "columns" else f"check {flag(option)}"
        refuse(table, column, np.isin(column.values, words), f"is not a number; {remedy}", option)
        raise InputError(f"column {column.name} holds text; {remedy}", option=option)
    return column.values


def plain(table: Table, column: Column, known: Known, option: str) -> Coded:
    return numbers(table, column, option), ()


def outcomes(table: Table, column: Column, known: Known, option: str) -> Coded:
    """Numbers of successes, or two words of which the later in the alphabet is a success."""
    if not (known or (known is None and len(column.levels or ()) == 2 and not is_boolean(column))):
        return plain(table, column, known, option)
    return coded(table, column, known)


def events(table: Table, column: Column, known: Known, option: str) -> Coded:
    """Other codes are refused, since some sources write 1 for censored and others for an event."""
    remedy = "write 1 where the time was observed and 0 where it is only a lower limit"
    if column.levels is None or is_boolean(column):
        values = numbers(table, column, option)
    else:
        codes = [_EVENTS.get(level.casefold(), -1) for level in column.levels]
        values = np.array([*codes, np.nan])[np.nan_to_num(column.values, nan=-1).astype(np.intp)]
    bad = ~np.isnan(values) & (values != 0) & (values != 1)
    refuse(table, column, bad, f"does not say if there was an event; {remedy}", option)
    return values, ()


def coded(table: Table, column: Column, known: Known) -> Coded:
    """Each cell's index among the column's levels, or among those that a fit already knows."""
    (named,) = as_names(table, [column])
    distinct = np.unique(named.values[~np.isnan(named.values)])
    if known is None and len(distinct) > _MOST_LEVELS:
        raise InputError(
            f"column {column.name} has {len(distinct):,} different values, over the limit of "
            f"{_MOST_LEVELS:,} levels; leave it out or group its values",
            option="columns",
        )
    names = tuple(map(named.name_of, distinct))
    ranks = np.searchsorted(distinct, named.values)  # a missing cell comes last
    if known is None:
        return np.where(ranks < len(names), ranks, np.nan), names
    values = np.empty(len(names) + 1)
    values[ranks] = column.values
    places = places_among(known, names, list(map(column.name_of, values[:-1])))
    codes = np.array([*places, np.nan])[ranks]
    knows = f"it knows {listed(known, 12)}"
    reason = f"is a level that the fit never saw; {knows}. Fix or empty the cell"
    refuse(table, named, codes < 0, reason, "columns")
    return codes, tuple(known)
