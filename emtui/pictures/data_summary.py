"""What pictures need to know of the data. None of it depends on the fit, so axes hold still.

Of too many rows, some are drawn for the bulk, and then the extremes.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from emtui.catalog import Kind
from emtui.core.arrays import Floats, Ints
from emtui.core.data import Data
from emtui.core.views import Span
from emtui.models.grouped import Grouped
from emtui.pictures.memo import once
from emtui.problem.problem import Problem

_MOST_POINTS, _MOST_SAMPLED = 400, 20_000
# Bars are whole cells wide, and with a few more for margins these fill the usual panes.
_MOST_BARS, _MOST_WHOLE_BARS = 23, 45
_MOST_STEPS = 5000
_SERIES_STRETCHES, _SCATTER_STRETCHES = 1000, 12
_OUTERMOST = 10


@dataclass(frozen=True, eq=False)
class Histogram:
    middles: Floats
    heights: Floats  # rows' worth
    width: float
    span: Span
    whole: bool  # its axis has only whole numbers
    top: float  # of its chart
    least: float  # of the values
    bins: NDArray[np.int8]  # each row's bar, or -1
    weights: Floats | None  # of the rows


def grouped(problem: Problem) -> Grouped:
    assert isinstance(problem.model, Grouped)
    return problem.model


def data_of(problem: Problem) -> Data:
    return grouped(problem).data


def used_rows(problem: Problem) -> Ints:
    data = data_of(problem)
    return np.arange(len(data)) if data.weights is None else np.flatnonzero(data.weights)


@once
def sampled_rows(problem: Problem, most: int = _MOST_POINTS) -> Ints:
    """Used rows in order, drawn at random since every nth may follow a pattern in the file."""
    rows = used_rows(problem)
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def seen(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def target_column(problem: Problem) -> int | None:
    """The column that the others predict, if there is one."""
    data = data_of(problem)
    return data.column_of("target") if "target" in data.roles else None


def row_trials(problem: Problem) -> Floats | None:
    """Each row's number of trials, if its counts are out of some."""
    data = data_of(problem)
    return data.values[data.column_of("trials")] if "trials" in data.roles else None


def cells_of(problem: Problem, column: int) -> str:
    """What a column holds, as the catalog puts it."""
    data = data_of(problem)
    return (
        Kind.named(kind).cells
        if (kind := data.kinds.get(data.names[column]))
        else problem.spec.cells
    )


def mass_of(problem: Problem, column: int) -> float | None:
    """The value at which a column has a point mass, if it has one."""
    data = data_of(problem)
    return Kind.named(kind).mass_at if (kind := data.kinds.get(data.names[column])) else None


def is_explained(problem: Problem, column: int) -> bool:
    """Whether the model gives the column a density, as it does not a predictor."""
    data = data_of(problem)
    return column in range(len(data.values))[data.explained]


@once
def usual_trials(problem: Problem) -> Floats:
    """The one number of trials, or a few that stand for them all. Empty without trials."""
    if (trials := row_trials(problem)) is None:
        return np.zeros(0)
    trials = trials[sampled_rows(problem, _MOST_SAMPLED)]
    trials = np.sort(trials[trials > 0])
    if not len(trials) or trials[0] == trials[-1]:
        return trials[:1] if len(trials) else np.ones(1)
    return trials[np.linspace(0, len(trials) - 1, 7).round().astype(int)]


def as_rates(problem: Problem) -> bool:
    """Counts out of different trials can only be compared as fractions."""
    return len(usual_trials(problem)) > 1


def plotted(problem: Problem, column: int, rows: Ints | slice = slice(None)) -> Floats:
    """One column of the data, as charts place it."""
    values, trials = data_of(problem).values[column, rows], row_trials(problem)
    if trials is None or not (as_rates(problem) and is_explained(problem, column)):
        return values
    return values / np.where(trials[rows] > 0, trials[rows], np.nan)


def axis_name(problem: Problem, column: int) -> str:
    data = data_of(problem)
    per_trial = as_rates(problem) and is_explained(problem, column)
    return data.names[column] + (f" / {data.roles['trials']}" if per_trial else "")


@once
def extent(problem: Problem, column: int) -> Span:
    """From least to most, without a few wild values that would squash the rest into one cell."""
    some = plotted(problem, column, sampled_rows(problem, _MOST_SAMPLED))
    return extent_of(some, plotted(problem, column, used_rows(problem)))


def extent_of(some: Floats, values: Floats) -> Span:
    if not len(some := np.sort(seen(some))):
        return 0.0, 1.0
    low, high = some[len(some) // 50], some[-1 - len(some) // 50]
    reach = 3 * (high - low) or np.inf
    values = values[(values >= low - reach) & (values <= high + reach)]
    return float(values.min()), float(values.max())


def padded(span: Span, part: float = 0.08) -> Span:
    margin = part * (span[1] - span[0]) or abs(span[0]) / 10 or 1.0
    return span[0] - margin, span[1] + margin


@once
def histogram(problem: Problem, column: int) -> Histogram:
    values, span, trials = plotted(problem, column), extent(problem, column), usual_trials(problem)
    if (mass := mass_of(problem, column)) is not None:  # its bar would dwarf the others
        values = np.where(values == mass, np.nan, values)
        span = extent_of(values[sampled_rows(problem, _MOST_SAMPLED)], values)
    whole = cells_of(problem, column) == "count" and not as_rates(problem)
    return binned(values, data_of(problem).weights, span, whole, trials.min(initial=np.inf))


def binned(
    values: Floats, weights: Floats | None, span: Span, whole: bool, trials: float = np.inf
) -> Histogram:
    """Bars over a span. Small whole numbers get one each, from 0 to the trials if there are any."""
    rows = len(values) if weights is None else np.count_nonzero(weights)
    (low, high), count = span, int(np.clip(2 * np.sqrt(rows), 8, _MOST_BARS))
    least = low
    if whole:
        if trials < _MOST_WHOLE_BARS:
            low, high = 0.0, float(trials)
        elif high < _MOST_WHOLE_BARS:
            low, high = 0.0, high + 1
        width = 1.0 if high - low < _MOST_WHOLE_BARS else float(np.ceil((high - low) / count))
        first, count = low - 0.5, int((high - low) // width) + 1
    else:
        span = padded((low, high))
        width = _even_width(seen(values[:_MOST_SAMPLED]), (span[1] - span[0]) / count)
        first = low - width * (np.ceil((low - span[0]) / width) + 0.001)
        count = int((span[1] - first) / width) + 1
    places = np.floor((values - first) / width)
    inside = (places >= 0) & (places < count)
    bins = np.where(inside, places, -1).astype(np.int8)
    heights = np.bincount(bins[inside], None if weights is None else weights[inside], count) * 1.0
    middles, span = first + width * (np.arange(count) + 0.5), (first, first + count * width)
    top = 1.25 * heights.max() or 1.0
    return Histogram(middles, heights, float(width), span, whole, top, least, bins, weights)


def _even_width(values: Floats, width: float) -> float:
    """A whole number of the data's rounding steps, or some bars would catch one step more."""
    step = np.diff(np.unique(values)).min(initial=np.inf)
    return float(step * np.ceil(width / step)) if width / 10 < step < 4 * width else width


def most_telling(problem: Problem, columns: Ints) -> list[int]:
    """First, once a fit has ranked them; otherwise they stay in this order."""
    places, names = {name: at for at, name in enumerate(problem.telling)}, data_of(problem).names
    return sorted(columns.tolist(), key=lambda at: places.get(names[at], len(places)))


@once
def informative_columns(problem: Problem, most: int) -> list[int]:
    """Columns most likely to show groups or missing cells, by Sarle's coefficient of bimodality."""
    data = data_of(problem)
    values = data.values[: len(data.columns), sampled_rows(problem, 2000)]
    known = ~np.isnan(values)
    counts = known.sum(1, keepdims=True).clip(1)
    z = np.nan_to_num(values - np.nansum(values, 1, keepdims=True) / counts)
    z /= np.abs(z).max(1, keepdims=True) + 1e-300
    second, third, fourth = ((z**power / counts).sum(1) + 1e-100 for power in (2, 3, 4))
    scores = (third**2 / second + second**2) / fourth + ~known.all(1)
    order = most_telling(problem, np.argsort(-np.where(second > 1e-99, scores, -1), kind="stable"))
    numbers = (at for at in order if data.columns[at] not in data.levels)
    # Two values are as bimodal as can be, and show the least.
    return sorted(numbers, key=lambda at: len(np.unique(values[at, known[at]])) < 3)[:most]


@once
def series_rows(problem: Problem) -> Ints:
    """A chain's rows, one sequence after another."""
    return data_of(problem).series()[0]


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
