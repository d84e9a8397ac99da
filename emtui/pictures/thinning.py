"""Which rows to draw when there are too many: some for the bulk, and the extremes."""

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.pictures.data_summary import data_of, plotted, sampled_rows, used_rows
from emtui.pictures.memo import once
from emtui.problem.problem import Problem

_MOST_STEPS = 5000
_SERIES_STRETCHES, _SCATTER_STRETCHES = 1000, 12
_OUTERMOST = 10


@once
def series_rows(problem: Problem) -> Ints:
    """A chain's rows, one sequence after another."""
    data = data_of(problem)
    return np.arange(len(data)) if data.sequence is None else data.sequence.argsort(kind="stable")


@once
def series_places(problem: Problem, column: int) -> Ints:
    """Places among `series_rows`, from 0."""
    values = plotted(problem, column, series_rows(problem))
    places = np.arange(len(values))
    even = np.append(places[:: 1 + len(places) // _MOST_STEPS], places[-1])
    return np.union1d(even, _extremes(places * 1.0, values, _SERIES_STRETCHES))


@once
def scatter_rows(problem: Problem, across: int, up: int) -> Ints:
    rows = used_rows(problem)
    x, y = (plotted(problem, column, rows) for column in (across, up))
    edge = np.append(_extremes(x, y, _SCATTER_STRETCHES), _extremes(y, x, _SCATTER_STRETCHES))
    return np.union1d(sampled_rows(problem), rows[edge])


def _extremes(along: Floats, values: Floats, stretches: int) -> Ints:
    """Indices of the least and greatest of `values` in each equal stretch of `along`."""
    known = np.flatnonzero(~np.isnan(along) & ~np.isnan(values))
    if len(known) <= 2 * _OUTERMOST:
        return known
    along, values = along[known], values[known]
    stretch = np.digitize(along, np.linspace(along.min(), along.max(), stretches + 1)[1:-1])
    found = []
    for signed in (values, -values):
        least = np.full(stretches, np.inf)
        np.minimum.at(least, stretch, signed)
        tied = np.flatnonzero(signed == least[stretch])
        found.append(tied[np.unique(stretch[tied], return_index=True)[1]])
        # The worst days come together, so one stretch may hold several of them.
        found.append(np.argpartition(signed, _OUTERMOST)[:_OUTERMOST])
    return known[np.concatenate(found)]
