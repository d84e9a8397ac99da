"""Where a row's density stands among the fitted rows', and among those the model would produce."""

import math
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.engine.parallel import arithmetic
from emtui.engine.spaces import Params
from emtui.models.grouped import Grouped
from emtui.problem.by_row import by_row
from emtui.problem.comparable import comparable, lacking
from emtui.problem.problem import Problem

_MOST_LISTED = 20
_MOST_SAMPLED = 30_000
_SHARES = np.concatenate([[0], np.geomspace(1e-5, 0.02, 50), np.linspace(0.0225, 1, 392)])
_DECIMALS = 7  # so that equal rows tie, in whatever order their terms were added
_LEAST_DRAWN, _MOST_DRAWN, _CELLS_AT_ONCE = 500, 3000, 300_000
_TAIL = 0.02  # of the draws
_NO_LIMIT = -1e300
_FALSE_ALARMS = 0.01  # expected in a table that the model itself produced


@dataclass(frozen=True, eq=False)
class Densities:
    """Quantiles of the fitted rows' log densities, which place new rows without them."""

    quantiles: Floats  # rising
    below: Floats  # the percentage of the rows under each
    up_to: Floats  # and with those equal to it
    unusual_below: float

    def percentiles(self, logs: Floats) -> Floats:
        """Of `comparable` log densities."""
        logs, step = logs.round(_DECIMALS), 0.5 * 10.0**-_DECIMALS
        places = np.column_stack([self.quantiles, self.quantiles + step]).ravel()
        found = np.interp(logs, places, np.column_stack([self.below, self.up_to]).ravel())
        return np.where(np.isnan(logs), np.nan, found)


def fitted_densities(problem: Problem, params: Params) -> Densities | None:
    """None if the model has no density."""
    if not problem.model.has_density or (logs := by_row(problem, params).log_density) is None:
        return None
    rows, weights = _sample(problem), problem.data.weights
    found = comparable(problem, params, logs[rows], rows).round(_DECIMALS)
    if not (kept := np.isfinite(found)).any():
        return None
    values, places = np.unique(found[kept], return_inverse=True)
    masses = np.bincount(places, None if weights is None else weights[rows[kept]])
    up_to = masses.cumsum() / masses.cumsum()[-1]
    below = np.append(0, up_to[:-1])
    at = np.unique(up_to.searchsorted(_SHARES)) if len(values) > len(_SHARES) else slice(None)
    drawn = problem.model.trusted  # a user's model cannot make up rows
    limit = _unusual_below(cast(Grouped, problem.model), params) if drawn else _NO_LIMIT
    return Densities(values[at], (100 * below[at]).round(6), (100 * up_to[at]).round(6), limit)


def unusual_keys(problem: Problem, params: Params, densities: Densities | None) -> dict[str, Any]:
    """`unusual_rows` and `n_unusual`, as a result has them."""
    if densities is None or not problem.model.trusted:
        return {}
    rows = _unusual_rows(problem, params, densities)
    numbers = [int(problem.table.row_number(row)) for row in rows[:_MOST_LISTED].tolist()]
    return {"unusual_rows": numbers, "n_unusual": len(rows)}


def _unusual_rows(problem: Problem, params: Params, densities: Densities) -> Ints:
    """Indices of the rows that count, the most unusual first."""
    logs, weights = cast(Floats, by_row(problem, params).log_density), problem.data.weights
    possible = _possibly_below(problem, params, logs, densities.unusual_below)
    rows = np.flatnonzero(possible if weights is None else possible & (weights > 0))
    found = comparable(problem, params, logs[rows], rows)
    order = found.argsort(kind="stable")
    return rows[order[found[order] < densities.unusual_below]]


def _sample(problem: Problem, most: int = _MOST_SAMPLED) -> Ints:
    weights = problem.data.weights
    rows = np.arange(len(problem.data)) if weights is None else np.flatnonzero(weights)
    if len(rows) <= most:
        return rows
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), most, replace=False))]


def _possibly_below(problem: Problem, params: Params, logs: Floats, limit: float) -> Flags:
    """Patterns of missing cells are dear to price, so a linear estimate rules most rows out."""
    if (missing := lacking(problem)) is None:
        return logs < limit
    if len(rows := _sample(problem, 2000 + 4 * len(missing))) > len(logs) / 4:
        return ~np.isnan(logs)
    credits = np.nan_to_num(comparable(problem, params, np.zeros(len(rows)), rows))
    with arithmetic():
        each = np.linalg.lstsq(design := missing[:, rows].T * 1.0, credits)[0]
    margin = 2 + 2 * np.abs(design @ each - credits).max()
    guessed = logs + sum(map(np.multiply, each, missing, strict=True))
    return (guessed < limit + margin) | missing[~design.any(0)].any(0)


def _unusual_below(model: Grouped, params: Params) -> float:
    """The log density that the model's own rows next to never fall under.

    That is too far out to simulate, so the tail of some draws is carried on as an exponential.
    It thins by at most a factor of e for each unit of log density, as a normal's does in the end.
    """
    rng, at_once = np.random.default_rng(0), 1 + _CELLS_AT_ONCE // len(model.data.values)
    count = min(_MOST_DRAWN, max(_LEAST_DRAWN, at_once))
    sizes = map(len, np.array_split(range(count), -(-count // at_once)))
    logs = np.concatenate([_drawn_logs(model, params, size, rng) for size in sizes])
    tail = np.sort(logs[np.isfinite(logs)])[: 1 + int(_TAIL * count)]
    if not len(tail):
        return _NO_LIMIT
    chance = _FALSE_ALARMS / max(model.weight, 100)
    return float(tail[-1] - max(1, tail[-1] - tail.mean()) * math.log(_TAIL / chance))


def _drawn_logs(model: Grouped, params: Params, count: int, rng: np.random.Generator) -> Floats:
    like = model.surveyed.take(rng.integers(len(model.surveyed), size=count))
    alone = replace(like, weights=None, labels=None, sequence=None, steps=None, initial=None)
    with arithmetic():
        drawn = model.on_rows(replace(alone, values=model.draw(params, count, rng)[0]), 1)
        return cast(Floats, drawn.infer(params, filling=False).log_density)
