"""Log densities of rows with missing cells, on the scale of whole rows.

Such a row has fewer terms, so its density is high or low by the units of the cells that it lacks.
It is credited with what those cells add on average, in rows drawn from the model.
"""

from typing import cast

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.data import Data
from emtui.engine.parallel import arithmetic
from emtui.engine.spaces import Params
from emtui.models import batches
from emtui.models.grouped import Grouped
from emtui.problem.problem import Problem

# Wider rows have more patterns to price, and spread so widely that a rougher credit serves.
_NARROW, _DRAWN_IF_NARROW, _DRAWN_IF_WIDE = 8, 200, 16
_CELLS_AT_ONCE = 500_000


def lacking(problem: Problem) -> Flags | None:
    """Columns x rows, of the cells that have a density. None if there are no gaps to price."""
    data = cast(Data, problem.data)
    if not (data.has_missing and problem.model.trusted):
        return None

    def found() -> Flags:
        """Without its predictors or trials, a row's cells have no density either."""
        missing = np.isnan(data.values)
        return missing[data.explained] | np.delete(missing, data.explained, 0).any(0)

    return data.derived("lacking", found)


def comparable(problem: Problem, params: Params, logs: Floats, rows: Ints | None = None) -> Floats:
    """`logs` is of those rows. A row with no cell to judge gets NaN."""
    if (missing := lacking(problem)) is None:
        return logs
    missing = missing if rows is None else missing[:, rows]
    found = np.where(missing.all(0), np.nan, logs)
    if len(partial := np.flatnonzero(missing.any(0) & ~np.isnan(found))):
        packed = np.ascontiguousarray(np.packbits(missing[:, partial], 0).T)
        keys = packed.view(f"V{packed.shape[1]}").ravel()
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        with arithmetic():
            credits = _credits(cast(Grouped, problem.model), params, missing[:, partial[firsts]])
        found[partial] += credits[places]
    return found


def _credits(model: Grouped, params: Params, patterns: Flags) -> Floats:
    """For each pattern, the mean of log p(missing cells | seen cells)."""
    count = _DRAWN_IF_NARROW if len(patterns) <= _NARROW else _DRAWN_IF_WIDE
    used, rng = (model.surveyed if model.weight else model.data).values, np.random.default_rng(0)
    like = used[:, np.linspace(0, used.shape[1] - 1, count).astype(np.intp)]
    drawn = model.family.draw(params, model.hidden(params, count, rng), like, rng)

    def mean_log_density(values: Floats) -> Floats:
        scores = model.log_densities(params, values, model.log_weights(params))
        logs = model.with_constant(batches.soft_responsibilities(scores, None), values)
        return logs.reshape(-1, count).mean(1)

    def masked(some: Flags) -> Floats:
        values = np.tile(drawn, some.shape[1])
        values[model.data.explained][some.repeat(count, 1)] = np.nan
        return values

    order = patterns.sum(0).argsort(kind="stable")  # rows that miss as many cells share steps
    size, seen = 1 + _CELLS_AT_ONCE // drawn.size, np.empty(len(order))
    for part in np.split(order, range(size, len(order), size)):
        seen[part] = mean_log_density(masked(patterns[:, part]))
    return np.nan_to_num(mean_log_density(drawn) - seen)
