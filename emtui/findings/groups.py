"""What the groups are: their columns, the categories that they match, and rows to look at."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.engine.parallel import arithmetic
from emtui.engine.spaces import Params
from emtui.findings.profile import Profiled, cross_table, profile, usable_columns
from emtui.problem.by_row import ByRow, by_row, responsibilities
from emtui.problem.problem import Problem

SURE = 0.8  # the least responsibility of a row that is not called unsure

_MOST_CELLS, _LEAST_ROWS, _MOST_ROWS = 2_000_000, 2000, 20_000  # that a profile reads
_MOST_TABLES, _MOST_LISTED = 3, 10


def of_groups(problem: Problem, params: Params) -> dict[str, Any]:
    each, weights = by_row(problem, params), row_weights(problem)
    unsure = np.flatnonzero((each.largest < SURE) & (weights > 0))
    least = unsure[smallest(each.largest[unsure], _MOST_LISTED)].tolist()
    return {
        **described(problem, params),
        "n_unsure": round(float(weights[unsure].sum())),
        "unsure_rows": list(map(problem.table.row_number, least)),
    }


def of_any_groups(problem: Problem, params: Params) -> dict[str, Any]:
    """A user's model may not share the table's rows among groups, or may do it wrongly."""
    shared = problem.model.has_density and np.isfinite(problem.model.doubts(params)).all()
    return of_groups(problem, params) if shared else {}


def row_weights(problem: Problem) -> Floats:
    data = problem.data
    weights = np.broadcast_to(1.0, len(data)) if data.weights is None else data.weights
    return weights * data.usable if len(data.left_out) else weights


def smallest(values: Floats, count: int) -> Ints:
    """Their indices, in order, without sorting the rest."""
    some = np.arange(len(values)) if len(values) <= count else values.argpartition(count)[:count]
    return some[np.lexsort((some, values[some]))]


def described(problem: Problem, params: Params) -> dict[str, Any]:
    each, weights, columns = by_row(problem, params), row_weights(problem), usable_columns(problem)
    classes, most = problem.model.classes, _MOST_CELLS // max(len(columns), 1)
    rows, factors = _some_rows(
        each.labels, weights, classes, min(max(most, _LEAST_ROWS), _MOST_ROWS)
    )
    shares = responsibilities(problem, params, rows).T * weights[rows] * factors
    with arithmetic():  # so that the digits do not depend on the number of cores
        entries = profile(columns, rows, shares)
    beside = {x.column.name: x.column for x in columns if x.column.levels and not x.modelled}
    names = [entry["column"] for entry in entries if entry["column"] in beside and classes > 1]
    tables = [cross_table(beside[x], each.labels, weights, classes) for x in names[:_MOST_TABLES]]
    typical = _typical(columns, entries, rows, each, classes)
    return {
        "profile": entries,
        "cross_tables": sorted(tables, key=lambda table: -table["adjusted_rand"]),
        "typical_rows": [row if row is None else problem.table.row_number(row) for row in typical],
    }


def _some_rows(labels: Ints, weights: Floats, classes: int, most: int) -> tuple[Ints, Floats]:
    """All, or about as many from each group, with the number of rows that each stands for."""
    if np.count_nonzero(used := weights > 0) <= most:
        return (rows := np.flatnonzero(used)), np.ones(len(rows))
    chances = (
        (most / classes / np.bincount(labels[used], None, classes).clip(1))
        .clip(max=1)
        .astype(np.float32)
    )
    draws = np.random.default_rng(0).random(len(labels), np.float32)
    rows = np.flatnonzero((draws < chances[labels]) & used)
    return rows, 1 / chances[labels[rows]].astype(float)


def _typical(
    columns: Sequence[Profiled],
    entries: Sequence[Mapping[str, Any]],
    rows: Ints,
    each: ByRow,
    classes: int,
) -> list[int | None]:
    """For each group, the sure row that is nearest its means and its commonest levels."""
    labels, by_name = each.labels[rows], {entry["column"]: entry for entry in entries}
    distances = 10 * (1 - each.largest[rows])
    for column in (x.column for x in columns if x.modelled):
        entry, cells = by_name[column.name], column.values[rows]
        if column.levels is None:
            means, sds = (
                np.array(entry[key], float)[labels] for key in ("by_group", "sd_by_group")
            )
            with np.errstate(all="ignore"):
                off = np.square((cells - means) / (sds + 1e-300))
        else:
            shares = np.array([[*own.values(), np.nan] for own in entry["by_group"]])
            off = 2 * (1 - shares[labels, np.nan_to_num(cells, nan=-1).astype(np.intp)])
        distances += np.nan_to_num(off, nan=2).clip(max=100)  # a missing cell is not typical
    members = (np.flatnonzero(labels == group) for group in range(classes))
    return [int(rows[own[distances[own].argmin()]]) if len(own) else None for own in members]
