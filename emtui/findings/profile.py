"""How each usable column differs from group to group, and how much it tells them apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from emtui.columns.column_types import JudgedColumn
from emtui.columns.transforms import IN_TIME
from emtui.core.arrays import Floats, Ints
from emtui.core.table import Column
from emtui.engine.spaces import ratio
from emtui.problem.levels import caseless, in_order
from emtui.problem.lookup import lookup
from emtui.problem.preparation import prepared
from emtui.problem.problem import Problem


@dataclass(frozen=True, eq=False)
class Profiled:
    """A column's cells as numbers, or as indices into its levels."""

    column: Column
    modelled: bool


def usable_columns(problem: Problem) -> list[Profiled]:
    """In the table's units; but a change from row to row is what a model of changes sees."""
    options, data = problem.options, problem.data
    table = prepared(problem.table, problem.preparation)
    fitted = dict(zip(data.names, getattr(data, "values", ()), strict=True))
    names, found = [options.target, *(options.columns or ()), *(options.covariates or ())], []
    for name in dict.fromkeys(filter(None, names if fitted else ())):
        changes = {*(options.transform or {}).get(name, ())} & {*IN_TIME}
        if name in fitted and (changes or name in data.levels):
            found.append(Profiled(Column(name, fitted[name], data.levels.get(name)), True))
        elif column := lookup(table, name):
            found.append(Profiled(in_order(caseless(column)), True))
    beside = (lookup(table, name) for name in problem.described)
    return found + [Profiled(_tidy(x), False) for x in beside if x and x.fault is None]


def _tidy(column: Column) -> Column:
    """A few numbers that repeat are levels."""
    if column.levels is not None or not (judged := JudgedColumn(column)).holds_levels:
        return in_order(caseless(column))
    values = np.unique(column.values[~np.isnan(column.values)])
    if len(values) > judged.distinct:  # its sample missed some
        return column
    codes = np.where(np.isnan(column.values), np.nan, values.searchsorted(column.values))
    return replace(column, values=codes, levels=tuple(map(column.name_of, values)))


def profile(columns: Sequence[Profiled], rows: Ints, shares: Floats) -> list[dict[str, Any]]:
    """Most telling first. `shares` is groups x `rows`: responsibility x the row's weight."""
    entries = []
    for each in columns:
        cells, levels = each.column.values[rows], each.column.levels
        seen = ~np.isnan(cells)
        cells, own = (cells, shares) if seen.all() else (cells[seen], shares[:, seen])
        found = _of_numbers(cells, own) if levels is None else _of_levels(cells, own, levels)
        entries.append({"column": each.column.name, "modelled": each.modelled, **found})
    return sorted(entries, key=lambda entry: -entry["strength"])


def _explained(cells: Floats, shares: Floats) -> float:
    """η²: the part of the variance that lies between the groups' means."""
    weights, sizes = shares.sum(0), shares.sum(1)
    centred = cells - cells @ weights / (weights.sum() or 1.0)
    between = ratio((shares @ centred) ** 2, sizes, 0.0).sum()
    return float(min(between / (centred**2 @ weights + 1e-300), 1))


def _of_numbers(cells: Floats, shares: Floats) -> dict[str, Any]:
    """Ranks see past a long tail. Distances from the median see groups that differ in spread."""
    sizes, (values, places, counts) = shares.sum(1), np.unique(cells, False, True, True)
    middle = float(np.median(values[places])) if len(cells) else 0.0
    unit = float(np.abs(values - middle).max(initial=0)) or 1.0  # so that squares stay finite
    x, ranks = (cells - middle) / unit, (counts.cumsum() - counts / 2)[places]
    means = ratio(shares @ x, sizes, np.nan)
    sds = np.sqrt((ratio(shares @ x**2, sizes, np.nan) - means**2).clip(0))
    by_mean = max(_explained(x, shares), _explained(ranks, shares))
    by_spread = _explained(np.abs(x), shares)
    return {
        "strength": max(by_mean, by_spread),
        "by_group": _finite(middle + unit * means),
        "sd_by_group": _finite(unit * sds),
        "differs_in": "spread" if by_spread > 2 * by_mean else "mean",
    }


def _finite(values: Floats) -> list[float | None]:
    return [value if np.isfinite(value) else None for value in values.tolist()]


def _of_levels(cells: Floats, shares: Floats, levels: Sequence[str]) -> dict[str, Any]:
    """Cramér's V², which for two levels is η² again.

    Less what each further level adds by chance, or a column of rare names would tell the most.
    """
    codes = cells.astype(np.intp)
    counts: Floats = np.array([np.bincount(codes, own, len(levels)) for own in shares], float)
    sizes, totals = counts.sum(1, keepdims=True), counts.sum(0)
    groups, kinds = (np.count_nonzero(each > 1e-200) for each in (sizes, totals))
    most, chance = min(groups, kinds) - 1, (groups - 1) * (kinds - 2) / max(totals.sum() - 1, 1)
    squares = (ratio(counts, sizes, 0.0) * ratio(counts, totals, 0.0)).sum() - 1 - chance
    return {
        "strength": float(np.clip(squares / most, 0, 1)) if most > 0 else 0.0,
        "by_group": [dict(zip(levels, x, strict=True)) for x in ratio(counts, sizes, 0.0).tolist()],
    }


def cross_table(column: Column, labels: Ints, weights: Floats, groups: int) -> dict[str, Any]:
    """Rows of each level by their likeliest group, and Hubert and Arabie's adjusted Rand index."""
    levels, seen = column.levels or (), ~np.isnan(column.values)
    cells = np.where(seen, column.values, 0).astype(np.intp) * groups + labels
    counts = np.bincount(cells, weights * seen, len(levels) * groups).reshape(-1, groups)
    both, by_level, by_group, pairs = (
        float(np.sum(each * (each - 1)))
        for each in (counts, counts.sum(1), counts.sum(0), counts.sum())
    )
    chance = by_level * by_group / (pairs or 1.0)
    index = (both - chance) / ((by_level + by_group) / 2 - chance or 1.0)
    table = dict(zip(levels, counts.tolist(), strict=True))
    return {"column": column.name, "adjusted_rand": index, "rows": table}
