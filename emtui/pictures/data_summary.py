"""What pictures need to know of the data. None of it depends on the fit, so axes hold still."""

from dataclasses import dataclass

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.data import Data
from emtui.core.views import Span
from emtui.models.grouped import Grouped
from emtui.pictures.memo import remembered
from emtui.problem.problem import Problem

_MOST_POINTS, _MOST_SURVEYED = 400, 20_000
_MOST_WHOLE_BARS = 45


@dataclass(frozen=True, eq=False)
class Histogram:
    middles: Floats
    heights: Floats  # rows' worth
    width: float
    span: Span


def grouped(problem: Problem) -> Grouped:
    assert isinstance(problem.model, Grouped)
    return problem.model


def data_of(problem: Problem) -> Data:
    return grouped(problem).data


def used_rows(problem: Problem) -> Ints:
    data = data_of(problem)
    return np.arange(len(data)) if data.weights is None else np.flatnonzero(data.weights)


def sampled_rows(problem: Problem, most: int = _MOST_POINTS) -> Ints:
    """Used rows in order, drawn at random since every nth may follow a pattern in the file."""

    def drawn() -> Ints:
        rows = used_rows(problem)
        if len(rows) <= most:
            return rows
        return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))

    return remembered(problem, "rows", drawn, most, keep=4)


def seen(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def usual_trials(problem: Problem) -> Floats:
    """The one number of trials, or a few that stand for them all. Empty without trials."""

    def found() -> Floats:
        trials = data_of(problem).values[-1, sampled_rows(problem, _MOST_SURVEYED)]
        trials = np.sort(trials[trials > 0])
        if not len(trials) or trials[0] == trials[-1]:
            return trials[:1] if len(trials) else np.ones(1)
        return trials[np.linspace(0, len(trials) - 1, 7).round().astype(int)]

    return remembered(problem, "trials", found) if problem.spec.needs == "trials" else np.zeros(0)


def as_rates(problem: Problem) -> bool:
    """Counts out of different trials can only be compared as fractions."""
    return len(usual_trials(problem)) > 1


def plotted(problem: Problem, line: int, rows: Ints | slice = slice(None)) -> Floats:
    """One line of the data, as charts place it."""
    values = data_of(problem).values
    if not as_rates(problem):
        return values[line, rows]
    return values[line, rows] / np.where(values[-1, rows] > 0, values[-1, rows], np.nan)


def axis_name(problem: Problem, line: int) -> str:
    data = data_of(problem)
    return data.names[line] + (f" / {data.roles['trials']}" if as_rates(problem) else "")


def extent(problem: Problem, line: int) -> Span:
    """From least to most, without a few wild values that would squash the rest into one cell."""

    def measured() -> Span:
        values = np.sort(seen(plotted(problem, line, sampled_rows(problem, _MOST_SURVEYED))))
        if not len(values):
            return 0.0, 1.0
        low, high = values[len(values) // 50], values[-1 - len(values) // 50]
        reach = 3 * (high - low) or np.inf
        values = plotted(problem, line, used_rows(problem))
        values = values[(values >= low - reach) & (values <= high + reach)]
        return float(values.min()), float(values.max())

    return remembered(problem, "extent", measured, line, keep=16)


def padded(span: Span, part: float = 0.08) -> Span:
    margin = part * (span[1] - span[0]) or abs(span[0]) / 10 or 1.0
    return span[0] - margin, span[1] + margin


def histogram(problem: Problem, line: int) -> Histogram:
    return remembered(problem, "histogram", lambda: _histogram(problem, line), line, keep=8)


def _histogram(problem: Problem, line: int) -> Histogram:
    data, (low, high) = data_of(problem), extent(problem, line)
    count = int(np.clip(2 * np.sqrt(len(data.used)), 8, 32))
    values, trials = plotted(problem, line), usual_trials(problem)
    if problem.spec.cells == "count" and not as_rates(problem):
        if len(trials) and trials[0] < _MOST_WHOLE_BARS:
            low, high = 0.0, float(trials[0])
        elif high < _MOST_WHOLE_BARS:
            low, high = 0.0, high + 1
        width = 1.0 if high - low < _MOST_WHOLE_BARS else float(np.ceil((high - low) / count))
        first, count = low - 0.5, int((high - low) // width) + 1
        span = (first, first + count * width)
    else:
        span = padded((low, high))
        width = _even_width(seen(values[:_MOST_SURVEYED]), (span[1] - span[0]) / count)
        first = low - width * (np.ceil((low - span[0]) / width) + 0.001)
        count = int((span[1] - first) / width) + 1
    bins = np.floor((values - first) / width)
    inside = (bins >= 0) & (bins < count)
    weights = None if data.weights is None else data.weights[inside]
    heights = np.bincount(bins[inside].astype(int), weights, count) * 1.0
    return Histogram(first + width * (np.arange(count) + 0.5), heights, float(width), span)


def _even_width(values: Floats, width: float) -> float:
    """A whole number of the data's rounding steps, or some bars would catch one step more."""
    step = np.diff(np.unique(values)).min(initial=np.inf)
    return float(step * max(round(width / step), 1)) if width / 10 < step < 4 * width else width


def telling_columns(problem: Problem, most: int) -> list[int]:
    """Columns most likely to show groups or holes, by Sarle's coefficient of bimodality."""

    def ranked() -> list[int]:
        data = data_of(problem)
        values = data.values[: len(data.columns), sampled_rows(problem, 2000)]
        known = ~np.isnan(values)
        counts = known.sum(1, keepdims=True).clip(1)
        z = np.nan_to_num(values - np.nansum(values, 1, keepdims=True) / counts)
        z /= np.abs(z).max(1, keepdims=True) + 1e-300
        second, third, fourth = ((z**power / counts).sum(1) + 1e-100 for power in (2, 3, 4))
        scores = (third**2 / second + second**2) / fourth + ~known.all(1)
        return np.argsort(-np.where(second > 1e-99, scores, -1), kind="stable").tolist()

    return remembered(problem, "columns", ranked)[:most]
