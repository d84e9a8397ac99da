"""Columns that only restate others. Modelled beside them, they would count the same thing twice."""

from collections.abc import Iterator, Sequence

import numpy as np

from emtui.columns.facts import ColumnFacts, sample_rows
from emtui.core.arrays import Floats
from emtui.core.text import listed

Reasons = dict[ColumnFacts, str]

_ROWS, _FEWEST_ROWS = 400, 12
_MOST_SUMMED = 300  # columns searched for sums; the work grows with their cube
_COLUMNS_AT_ONCE = 200
_MOST_PAIRS = 200_000  # of a category and a number


def _cells(columns: Sequence[ColumnFacts]) -> Floats:
    rows = sample_rows(len(columns[0].column.values), _ROWS)
    return np.array([each.column.values[rows] for each in columns])


def _unit_rows(cells: Floats) -> tuple[Floats, Floats]:
    """Each row centred and of length 1, with 0 in its gaps, and what it was divided by."""
    seen = ~np.isnan(cells)
    filled = np.where(seen, cells, 0)
    size = np.abs(filled).max(1, keepdims=True) + 1e-300
    filled /= size
    filled -= seen * filled.sum(1, keepdims=True) / np.maximum(seen.sum(1, keepdims=True), 1)
    length = np.linalg.norm(filled, axis=1, keepdims=True) + 1e-300
    return filled / length, (size * length)[:, 0]


def _rounding(each: ColumnFacts) -> float:
    """The standard deviation of its rounding error, judged by its last decimal place."""
    some = each.seen[:: 1 + len(each.seen) // 50]
    for places in range(7):
        if (np.round(some, places) == some).all():
            return 10.0**-places / 12**0.5
    return 0.0


def linear(columns: Sequence[ColumnFacts], in_logs: bool = False) -> Reasons:
    """Copies, other units and totals, or in logs products and ratios: exact but for rounding."""
    if len(columns) < 2:
        return {}
    found: Reasons = {}
    cells = np.log(_cells(columns)) if in_logs else _cells(columns)
    for later, earlier in _close_pairs(_unit_rows(cells)[0]):
        pair = [columns[earlier], columns[later]]
        found |= _dependent(pair, cells[[earlier, later]], in_logs)
    # The fullest columns, as many as leave rows enough that have them all.
    gaps = np.isnan(cells)
    rest = [at for at in np.argsort(gaps.sum(1), kind="stable") if columns[at] not in found]
    complete = (~np.logical_or.accumulate(gaps[rest])).sum(1)
    kept = sorted(rest[: int((complete >= 2 * np.arange(len(rest)) + _FEWEST_ROWS).sum())])
    if 2 < len(kept) <= _MOST_SUMMED:
        found |= _dependent([columns[at] for at in kept], cells[kept], in_logs)
    return found


def _close_pairs(units: Floats) -> Iterator[tuple[int, int]]:
    """Each column that is all but parallel to an earlier one, with the first such."""
    for first in range(0, len(units), _COLUMNS_AT_ONCE):
        stop = first + _COLUMNS_AT_ONCE
        close = np.tril(np.abs(units[first:stop] @ units[:stop].T) > 0.9998, first - 1)
        for at in np.flatnonzero(close.any(1)).tolist():
            yield first + at, int(close[at].argmax())


def _dependent(columns: list[ColumnFacts], cells: Floats, in_logs: bool) -> Reasons:
    """Regresses each column on those before it, by Gram-Schmidt."""
    cells = cells[:, ~np.isnan(cells).any(0)]
    found: Reasons = {}
    if cells.shape[1] < _FEWEST_ROWS:
        return found
    units, lengths = _unit_rows(cells)
    # An error in x is one of error / x in its log.
    slopes = np.sqrt(np.exp(-2 * cells.clip(-300)).mean(1)) if in_logs else np.ones(len(cells))
    basis, recipes = np.zeros(units.shape), np.zeros((len(units),) * 2)  # basis = recipes @ units
    for at, unit in enumerate(units):
        along = basis[:at] @ unit
        residual, recipe = unit - along @ basis[:at], np.eye(1, len(units), at)[0]
        recipe -= along @ recipes[:at]
        if not unit.any():  # constant in these rows
            continue
        if (left := float(np.linalg.norm(residual))) < 0.02:
            parts = np.flatnonzero(np.abs(recipe) > max(left, 1e-6))
            errors = [_rounding(columns[x]) * slopes[x] * recipe[x] / lengths[x] for x in parts]
            if left <= max(1e-6, 1.3 * float(np.linalg.norm(errors)) * len(unit) ** 0.5):
                members = [columns[part] for part in parts]
                if len(members) > 1 and _beyond_chance(members):
                    weights = None if in_logs else recipe[parts] / lengths[parts]
                    column, reason = _explained(members, weights, found)
                    found[column] = reason
                continue
        basis[at], recipes[at] = residual / left, recipe / left
    return found


def _beyond_chance(members: Sequence[ColumnFacts]) -> bool:
    """Columns that are nearly always one value agree by chance."""
    usual = max(each.commonest_share for each in members)
    return (1 - usual) * min(len(members[0].seen), _ROWS) >= 10


def _explained(
    members: list[ColumnFacts], weights: Floats | None, gone: Reasons
) -> tuple[ColumnFacts, str]:
    """Of columns whose weighted sum is constant, the one to do without, and why."""
    if weights is None:
        return members[-1], f"follows from {listed((each.name for each in members[:-1]), 4)}"
    alone = [side for side in (weights > 0, weights < 0) if side.sum() == 1]
    # With a part that can be negative, the last is likelier a difference than another a total.
    summed = len(members) > 2 and all(each.low >= 0 and each not in gone for each in members)
    at = int(alone[0].argmax()) if alone and summed else len(members) - 1
    others = listed((each.name for each in members if each is not members[at]), 4)
    ratios = -np.delete(weights, at) / weights[at]
    if np.allclose(ratios, 1, atol=0.01):
        return members[at], f"{'a copy' if len(members) == 2 else 'the total'} of {others}"
    return members[at], f"follows from {others}"


def monotone(columns: Sequence[ColumnFacts]) -> Reasons:
    """Such as a log or a square beside its source: both put the rows in the very same order."""
    # Two columns that only grow down the rows agree in order without one following from the other.
    columns = [x for x in columns if x.distinct >= 15 and x.steps.min() < 0 < x.steps.max()]
    firsts: dict[bytes, ColumnFacts] = {}
    found = {}
    for each, cells in zip(columns, _cells(columns) if columns else (), strict=True):
        order = np.argsort(cells, kind="stable").tobytes()
        if (first := firsts.setdefault(order, each)) is not each:
            found[each] = f"follows from {first.name}"
    return found


def rank_correlations(columns: Sequence[ColumnFacts]) -> Floats:
    """Their sizes, below the diagonal."""
    cells = _cells(columns)
    seen = ~np.isnan(cells)
    ranks = seen * (cells.argsort(1).argsort(1) - (seen.sum(1, keepdims=True) - 1) / 2)
    ranks /= np.linalg.norm(ranks, axis=1, keepdims=True) + 1e-300
    return np.abs(np.tril(ranks @ ranks.T, -1))


def near_copies(columns: Sequence[ColumnFacts]) -> list[ColumnFacts]:
    """Those that put the rows in nearly the order of an earlier one."""
    columns = [x for x in columns if x.distinct > 20 and x.commonest_share < 0.2][:_MOST_SUMMED]
    if len(columns) < 2:
        return []
    close, kept = rank_correlations(columns) > 0.9, np.ones(len(columns), bool)
    for at in range(len(columns)):
        kept[at] = not (close[at] & kept).any()
    return [each for each, own in zip(columns, kept, strict=True) if not own]


def relabelled(categories: Sequence[ColumnFacts]) -> Reasons:
    """Categories that part the rows in just the same way, as a code and its name do."""
    firsts: dict[bytes, ColumnFacts] = {}
    found = {}
    for each, cells in zip(categories, _cells(categories) if categories else (), strict=True):
        _, places, codes = np.unique(cells, return_index=True, return_inverse=True)
        first = firsts.setdefault(places[codes].tobytes(), each)
        if first is not each and _beyond_chance([first, each]):
            found[each] = f"a copy of {first.name}"
    return found


def binned(categories: Sequence[ColumnFacts], numbers: Sequence[ColumnFacts]) -> Reasons:
    """Categories that are bands of a number, as an age group is of age."""
    categories = [each for each in categories if _beyond_chance([each])]
    if not 0 < len(categories) * len(numbers) <= _MOST_PAIRS:
        return {}
    found: Reasons = {}
    levels = _cells(categories)
    bands = np.array([len(np.unique(cells)) for cells in levels])
    for number, cells in zip(numbers, _cells(numbers), strict=True):
        along = np.nan_to_num(levels[:, np.argsort(cells)], nan=np.inf)
        unbroken = (along[:, 1:] != along[:, :-1]).sum(1) == bands - 1
        if number.filled_share == 1 and number.steps.min() < 0 < number.steps.max():
            found |= {categories[at]: f"bands of {number.name}" for at in np.flatnonzero(unbroken)}
    return found
