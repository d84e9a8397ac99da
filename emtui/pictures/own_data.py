"""A user's rows, coloured by their responsibilities, under the density that log_joint gives."""

from contextlib import suppress
from functools import partial

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.views import Chart, Series, View
from emtui.engine.spaces import Params
from emtui.own.code import CodeError
from emtui.pictures.curves import thinned
from emtui.pictures.data_summary import Histogram, binned, extent_of, padded, seen
from emtui.pictures.model.counts import expected_marks
from emtui.pictures.model.groups import Subject
from emtui.pictures.model.histograms import group_curves
from emtui.pictures.model.picture import Picture
from emtui.pictures.model.stacks import stacked
from emtui.pictures.own_expected import (
    by_row,
    expected_at,
    own_model,
    responsibilities_at,
    steps_of,
)
from emtui.problem.problem import Problem

_MOST_COLUMNS, _MOST_TRIED, _MOST_POINTS = 4, 12, 600
_FEW_VALUES, _PLACES, _PROBES = 12, 1000, 20


def of_data(problem: Problem, params: Params) -> list[Picture]:
    """`params` are any at which the model can be called."""
    steps, parts = steps_of(problem), expected_at(problem, params)
    numbers = {
        name: cells
        for name, cells in steps.data.items()
        if name in (problem.options.columns or ())
        and cells.dtype.kind == "f"
        and np.isfinite(cells).any()
    }
    varied = [name for name, cells in numbers.items() if len(np.unique(cells)) > _FEW_VALUES]
    if not steps.has_joint:
        shown = [name for name, values in by_row(problem, parts).items() if values.shape[1] == 1]
        pairs = [(name, part) for name in varied[:1] for part in shown[:_MOST_COLUMNS]]
        return [Picture(partial(_expected_chart, name=name, part=part)) for name, part in pairs]
    if not problem.model.has_density:
        return []
    for name in list(numbers)[:_MOST_TRIED]:
        if _is_all_that_matters(problem, params, name):
            return [_histogram(name, numbers[name], with_density=True)]
    pictures = [_histogram(name, numbers[name]) for name in [*numbers][:_MOST_COLUMNS]]
    if len(varied) > 1:
        return [Picture(partial(_scatter_chart, across=varied[0], up=varied[1])), *pictures]
    if len(numbers) > 2 and not varied:  # answers or verdicts, of which no one says much
        return [_histogram(f"sum of {len(numbers)} columns", np.nansum([*numbers.values()], 0))]
    return pictures


def _is_all_that_matters(problem: Problem, params: Params, name: str) -> bool:
    steps, values = steps_of(problem), seen(steps_of(problem).data[name])
    with suppress(CodeError):
        alone = steps.log_joint(params, {name: values})
        return len(alone) == len(values) and np.array_equal(alone, steps.log_joint(params))
    return False


def _histogram(name: str, values: Floats, with_density: bool = False) -> Picture:
    known = values[np.isfinite(values)]
    whole = bool((known == known.round()).all() and known.min() >= 0)
    bars = binned(values, None, extent_of(known, known), whole)
    return Picture(partial(_histogram_chart, name=name, bars=bars, with_density=with_density))


def joint_density(
    problem: Problem, params: Params, name: str, bars: Histogram
) -> tuple[Floats, Floats] | None:
    """Places, and hidden values x places. None unless log_joint is seen to be a density there."""
    steps, (low, high) = steps_of(problem), bars.span
    wide = np.linspace(low - 3 * (high - low), high + 3 * (high - low), _PLACES)
    at = np.append(np.linspace(low, high, _PLACES), wide)
    at = np.unique(at.round() if bars.whole else at)
    probes = seen(steps.data[name])[:_PROBES]
    try:
        logs = steps.log_joint(params, {name: np.append(probes, at)})
    except CodeError:
        return None
    # A row's value must not depend on the other rows, as it would after standardising.
    alike = steps.log_joint(params)[: len(probes)]
    if logs.shape != (len(probes) + len(at), alike.shape[1]):
        return None
    if not np.allclose(logs[: len(probes)], alike, equal_nan=True):
        return None
    joint = np.nan_to_num(np.exp(logs[len(probes) :].T))
    # A formula for amounts may mean nothing below zero, and one that drops constants is no density.
    for kept in (at > -np.inf, at >= min(bars.least, 0)):
        if abs(joint[:, kept].sum(0) @ np.gradient(at)[kept] - 1) < 0.05:
            return at[kept], joint[:, kept]
    return None


def _shares(subject: Subject, rows: Ints) -> Floats | None:
    """A wrong E step may give anything, and a colour needs shares from 0 to 1."""
    if subject.q_params is None:
        return None
    return np.nan_to_num(responsibilities_at(subject.problem, subject.q_params)[rows]).clip(0, 1)


def _histogram_chart(subject: Subject, name: str, bars: Histogram, with_density: bool) -> Chart:
    problem = subject.problem
    density = joint_density(problem, subject.params, name, bars) if with_density else None
    curved = density is not None and not bars.whole
    series = stacked(bars, partial(_shares, subject), own_model(problem).hidden, dim=curved)
    if density is not None:
        at, joint = density
        inside, rows = (at >= bars.span[0]) & (at < bars.span[1]), bars.heights.sum()
        if bars.whole:
            chances = joint.sum(0) * np.gradient(at)
            sums = np.histogram(at, len(bars.middles), bars.span, weights=chances)[0]
            series.append(expected_marks(bars, rows * sums))
        else:
            series += group_curves(at[inside], rows * bars.width * joint[:, inside], bars.top)
    spans = bars.span, (0, bars.top)
    return Chart(f"Model: rows by {name}", tuple(series), (), *spans, name, whole_x=bars.whole)


def _scatter_chart(subject: Subject, across: str, up: str) -> Chart:
    data = steps_of(subject.problem).data
    rows = thinned(len(data[across]), _MOST_POINTS)
    x, y, shares = data[across][rows], data[up][rows], _shares(subject, rows)
    points = Series("points", x, y, "faint", responsibilities=shares)
    return Chart(f"Model: {up} by {across}", (points,), x_label=across)


def _expected_chart(subject: Subject, name: str, part: str) -> View:
    """Until there has been an E step, there are only the rows as they were seen."""
    problem, cells = subject.problem, steps_of(subject.problem).data[name]
    if subject.q_params is None:
        return _histogram(name, cells).draw(subject)
    rows = thinned(len(cells), _MOST_POINTS)
    values = by_row(problem, expected_at(problem, subject.q_params))[part][rows, 0]
    label = f"expected {part or ' '.join(steps_of(problem).code.hidden(1)) or 'value'}"
    series = (Series("points", cells[rows], values, "accent", label, "•"),)
    span = padded(extent_of(cells, cells))
    return Chart(f"Model: {label} by {name}", series, x_range=span, x_label=name)
