"""Rows as points in two columns, under each group's ellipse, centre or line."""

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Chart, Mark, Series, Span, letter
from emtui.engine.spaces import Params
from emtui.pictures import data_summary
from emtui.pictures.model.groups import Subject, covariances, moments
from emtui.pictures.model.handle_ids import centre_grip, line_grip
from emtui.pictures.scene import inferred
from emtui.pictures.thinning import scatter_rows
from emtui.problem.problem import Problem

_TURN = np.linspace(0, 2 * np.pi, 49)
_MOST_FILLED = 60


def _span(problem: Problem, line: int) -> Span:
    return data_summary.padded(data_summary.extent(problem, line), 0.1)


def _points(subject: Subject, across: int, up: int) -> list[Series]:
    problem, rows = subject.problem, scatter_rows(subject.problem, across, up)
    x, y = (data_summary.plotted(problem, line, rows) for line in (across, up))
    labels = subject.labels(rows)
    series = [
        Series(
            "points",
            x[labels == group],
            y[labels == group],
            "faint" if group < 0 or problem.k == 1 else group,
        )
        for group in np.unique(labels).tolist()
    ]
    edge_x, edge_y = x.clip(*_span(problem, across)), y.clip(*_span(problem, up))
    if (wild := np.abs(x - edge_x) + np.abs(y - edge_y) > 0).any():
        series.append(Series("points", edge_x[wild], edge_y[wild], "accent", "off the chart", "!"))
    holes = np.flatnonzero(np.isnan(x) | np.isnan(y))[:_MOST_FILLED]
    if len(holes) and subject.q_params is not None and not data_summary.as_rates(problem):
        filled = inferred(problem, subject.q_params, rows[holes]).filled
        if filled is not None:
            x, y = (
                np.where(np.isnan(own[holes]), filled[line], own[holes])
                for own, line in ((x, across), (y, up))
            )
            series.append(Series("points", x, y, "accent", "filled in", "?"))
    return series


def _chart(
    subject: Subject, across: int, up: int, series: list[Series], marks: list[Mark]
) -> Chart:
    problem = subject.problem
    names = [data_summary.axis_name(problem, line) for line in (across, up)]
    x_range, y_range = _span(problem, across), _span(problem, up)
    return Chart(
        f"Model: {names[1]} by {names[0]}", tuple(series), tuple(marks), x_range, y_range, names[0]
    )


def _ellipse(spreads: Floats, correlation: float) -> Floats:
    """Two standard deviations out, around the origin."""
    lag = np.arccos(np.clip(correlation, -1, 1))
    return 2 * spreads[:, None] * np.array([np.cos(_TURN), np.cos(_TURN - lag)])


def pair_chart(subject: Subject, across: int, up: int) -> Chart:
    problem, lines = subject.problem, [across, up]

    def located(params: Params) -> Floats:
        """Means then spreads, each groups x the two columns."""
        return np.array([moments(problem, params, line) for line in lines]).transpose(1, 2, 0)

    (centres, spreads), bells = located(subject.params), covariances(problem, subject.params, lines)
    series, marks = _points(subject, across, up), []
    if problem.spec.structure.name == "kmeans":
        trails = np.array([*(located(params)[0] for params in subject.trail), centres])
        series += [Series("line", x, y, "main", "trail") for x, y in trails.transpose(1, 2, 0)]
        marks += [Mark(x, y, "○", group) for group, (x, y) in enumerate(trails[0]) if subject.trail]
    else:
        for group, (centre, spread) in enumerate(zip(centres, spreads, strict=True)):
            correlation = 0.0 if bells is None else bells[group, 0, 1] / spread[0] / spread[1]
            x, y = centre[:, None] + _ellipse(spread, correlation)
            series.append(Series("line", x, y, group, f"{letter(group)} 2σ"))
    series.sort(key=lambda each: bool(each.marker))
    marks += [
        Mark(x, y, letter(group), group, handle=centre_grip(group, across, up))
        for group, (x, y) in enumerate(centres)
    ]
    return _chart(subject, across, up, series, marks)


def line_heights(problem: Problem, params: Params, predictor: int, at: Floats) -> Floats:
    """Groups x places, with the other predictors held at their means."""
    values = data_summary.data_of(problem).values[:-1, data_summary.sampled_rows(problem)]
    means = np.nansum(values, 1) / (~np.isnan(values)).sum(1).clip(1)
    slopes = params["coefficients"]
    middle = params["intercepts"] + slopes @ means
    return middle[:, None] + slopes[:, predictor, None] * (at - means[predictor])


def lines_chart(subject: Subject, predictor: int) -> Chart:
    problem = subject.problem
    target, span = (
        len(data_summary.data_of(problem).columns),
        data_summary.extent(problem, predictor),
    )
    at = np.array([*data_summary.padded(span, 0.1), *span])
    series, marks = _points(subject, predictor, target), []
    for group, heights in enumerate(line_heights(problem, subject.params, predictor, at)):
        series.append(Series("line", at[:2], heights[:2], group, letter(group)))
        marks += [
            Mark(x, y, letter(group), group, handle=line_grip(group, predictor, pivot))
            for x, y, pivot in zip(span, heights[2:], span[::-1], strict=True)
        ]
    return _chart(subject, predictor, target, series, marks)
