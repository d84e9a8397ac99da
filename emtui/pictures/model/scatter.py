"""Rows as points in two columns, under each group's ellipse, centre or line."""

from typing import Any

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Chart, Mark, Series, Span, letter
from emtui.engine.spaces import Params
from emtui.pictures import data_summary
from emtui.pictures.data_summary import (
    as_rates,
    axis_name,
    data_of,
    extent,
    padded,
    plotted,
    scatter_rows,
)
from emtui.pictures.model.groups import Subject, moments
from emtui.pictures.model.handle_ids import handle_id
from emtui.pictures.parameters import name_in_role
from emtui.problem.problem import Problem

_TURN = np.linspace(0, 2 * np.pi, 49)
_MOST_FILLED, _FEW = 60, 50


def _span(problem: Problem, column: int) -> Span:
    return padded(extent(problem, column), 0.1)


def _points(subject: Subject, across: int, up: int) -> list[Series]:
    problem, rows = subject.problem, scatter_rows(subject.problem, across, up)
    x, y = (plotted(problem, column, rows) for column in (across, up))
    shares = subject.responsibilities(rows)
    series = [
        Series("points", x, y, "faint", marker="•" * (len(x) <= _FEW), responsibilities=shares)
    ]
    edge_x, edge_y = x.clip(*_span(problem, across)), y.clip(*_span(problem, up))
    if (wild := np.abs(x - edge_x) + np.abs(y - edge_y) > 0).any():
        series.append(Series("points", edge_x[wild], edge_y[wild], "accent", "off the chart", "!"))
    incomplete = rows[np.isnan(x) | np.isnan(y)][:_MOST_FILLED]
    if len(incomplete) and subject.q_params is not None and not as_rates(problem):
        x, y = (subject.filled(column, incomplete) for column in (across, up))
        series.append(Series("points", x, y, "accent", "filled in", "?"))
    return series


def _chart(
    subject: Subject, across: int, up: int, series: list[Series], marks: list[Mark]
) -> Chart:
    problem = subject.problem
    x_name, y_name = (axis_name(problem, column) for column in (across, up))
    spans = _span(problem, across), _span(problem, up)
    return Chart(
        f"Model: {y_name} by {x_name}", tuple(series), tuple(marks), *spans, x_name, y_name
    )


def _with_centres(
    subject: Subject, across: int, up: int, centres: Floats, curves: list[Series], marks: list[Mark]
) -> Chart:
    dots, *flagged = _points(subject, across, up)
    under = [curve for curve in curves if curve.dim]
    series = [*under, dots, *(curve for curve in curves if not curve.dim), *flagged]
    if subject.truth:
        true = (moments(subject.problem, subject.truth, column)[0] for column in (across, up))
        marks = marks + [Mark(x, y, "×", "accent", "true mean") for x, y in zip(*true, strict=True)]
    letters = [
        Mark(x, y, letter(group), group, handle=handle_id("centre", group, across, up))
        for group, (x, y) in enumerate(centres)
    ]
    return _chart(subject, across, up, series, [*marks, *letters])


def pair_chart(subject: Subject, across: int, up: int) -> Chart:
    """Each ellipse is two of its group's own standard deviations out, whatever the family."""
    problem, params = subject.problem, subject.params
    (x, x_sd), (y, y_sd) = (moments(problem, params, column) for column in (across, up))
    # One standard deviation along x moves the mean of y by ρ of its own.
    correlations = (moments(problem, params, up, {across: x + x_sd})[0] - y) / y_sd
    lags = np.arccos(np.nan_to_num(correlations).clip(-1, 1))
    xs = x[:, None] + 2 * x_sd[:, None] * np.cos(_TURN)
    ys = y[:, None] + 2 * y_sd[:, None] * np.cos(_TURN - lags[:, None])
    # They give way to the rows' colours, once the rows have any.
    dim = subject.q_params is not None and problem.k > 1
    ellipses = [
        Series("line", xs[at], ys[at], at, f"{letter(at)} 2σ", dim=dim) for at in range(problem.k)
    ]
    return _with_centres(subject, across, up, np.column_stack([x, y]), ellipses, [])


def trails_chart(subject: Subject, across: int, up: int) -> Chart:
    """Each centre of k-means, with the path that it has taken."""
    name = name_in_role(subject.problem, "location")
    trails = np.array([each[name][:, [across, up]] for each in (*subject.trail, subject.params)])
    series = [Series("line", x, y, "main", "trail") for x, y in trails.transpose(1, 2, 0)]
    starts = [Mark(x, y, "○", group) for group, (x, y) in enumerate(trails[0]) if subject.trail]
    return _with_centres(subject, across, up, trails[-1], series, starts)


def usual_rows(problem: Problem, predictor: int, at: Floats) -> Floats:
    """Predictors x places, with the others held at their means."""
    data = data_of(problem)
    values = data.values[: len(data.columns), data_summary.sampled_rows(problem)]
    rows = np.tile(np.nansum(values, 1) / (~np.isnan(values)).sum(1).clip(1), (len(at), 1)).T
    rows[predictor] = at
    return rows


def height_of_one(problem: Problem) -> float:
    """Where charts place a mean of 1 a trial."""
    return 1.0 if as_rates(problem) else data_summary.usual_trials(problem).max(initial=1)


def predicted(problem: Problem, params: Params, predictors: Floats) -> Floats:
    """Groups x rows: the target's mean, as charts place it."""
    family: Any = data_summary.grouped(problem).family
    return family.predictions(params, predictors) * height_of_one(problem)


def lines_chart(subject: Subject, predictor: int) -> Chart:
    problem = subject.problem
    target, span = data_of(problem).column_of("target"), extent(problem, predictor)
    at = np.append(span, np.linspace(*padded(span, 0.1), 48))
    curves = predicted(problem, subject.params, usual_rows(problem, predictor, at))
    series, marks = _points(subject, predictor, target), []
    for group, heights in enumerate(curves):
        series.append(Series("line", at[2:], heights[2:], group, letter(group)))
        marks += [
            Mark(x, y, letter(group), group, handle=handle_id("line", group, predictor, pivot))
            for x, y, pivot in zip(span, heights, span[::-1], strict=False)
        ]
    return _chart(subject, predictor, target, series, marks)
