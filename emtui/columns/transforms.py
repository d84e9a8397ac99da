"""Logs, differences, returns and standard scores of a column."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from emtui.columns.facts import SAMPLED_ROWS, ColumnFacts
from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.errors import CellError, InputError
from emtui.core.table import Column, Table

Scale = tuple[float, float]  # centre and spread

IN_TIME = ("diff", "returns")


def transformed(
    table: Table,
    column: Column,
    hows: Sequence[str],
    previous: Ints,
    weights: Floats | None = None,
    scale: Scale | None = None,
) -> tuple[Column, Scale | None]:
    """`previous` is the row before each in time, or -1. A fit that is applied gives its `scale`."""
    if column.levels is not None and {*hows} != {"none"}:
        message = f"column {column.name} holds text, which has no {hows[0]}; check --transform"
        raise InputError(message, option="transform")
    values = column.values
    for how in hows:
        if how in ("log", "returns"):
            if (bad := values <= 0).any():
                row = int(bad.argmax())
                place = f"row {table.row_number(row)}, column {column.name}: {values[row]:.15g}"
                reason = f"is not above 0, so it has no {how}; fix the cell, or change --transform"
                raise CellError.of(place, reason, column.name, np.flatnonzero(bad), "transform")
            values = np.log(values)
        if how in IN_TIME:
            values = values - np.append(values, np.nan)[previous]
        if how == "standardise":
            centre, spread = scale = scale or _scale(values, weights)
            values = (values - centre) / spread
    return replace(column, values=values), scale


def _scale(values: Floats, weights: Floats | None) -> Scale:
    counted = ~np.isnan(values) * (1.0 if weights is None else weights)
    if not counted.sum() > 0:
        return 0.0, 1.0
    size = float(np.nanmax(np.abs(values))) or 1.0  # so that squares cannot overflow
    seen = np.nan_to_num(values) / size
    centre = float(np.average(seen, weights=counted))
    spread = float(np.average(np.square(seen - centre), weights=counted)) ** 0.5
    return centre * size, spread * size or 1.0


def stays_near(each: ColumnFacts, order: Ints, within: Flags) -> bool:
    """Each value is positive and nearly the last.

    `order` has the rows a series after another, and `within` marks those with a next one.
    """
    if each.is_text or each.distinct < 50 or each.low <= 0:
        return False
    logs, changes = _log_changes(each, order, within)
    squares = np.square(changes[~np.isnan(changes)])
    return bool(len(squares) and squares.mean() < 0.25 * np.nanvar(logs))


def wanders(each: ColumnFacts, order: Ints, within: Flags) -> bool:
    """Like a price: it stays very near, and the changes do not undo each other.

    Noise about a level that seldom shifts is also near its last value, but successive changes
    then have a correlation of -0.5.
    """
    if not stays_near(each, order, within):
        return False
    logs, changes = _log_changes(each, order, within)
    products = changes[1:] * changes[:-1]
    if np.isnan(products).all():
        return False
    variance = np.nanmean(np.square(changes))
    return bool(variance < 0.1 * np.nanvar(logs) and np.nanmean(products) > -0.2 * variance)


def _log_changes(each: ColumnFacts, order: Ints, within: Flags) -> tuple[Floats, Floats]:
    logs = np.log(each.column.values[order[:SAMPLED_ROWS]])
    return logs, np.where(within[: len(logs) - 1], np.diff(logs), np.nan)
