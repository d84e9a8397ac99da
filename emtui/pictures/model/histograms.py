"""One column's histogram under each group's curve."""

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.text import counted
from emtui.core.views import Chart, Mark, Series, Span, letter
from emtui.pictures import data_summary
from emtui.pictures.model.groups import Subject, densities, moments, portions
from emtui.pictures.model.handle_ids import centre_grip

FEW_SETS = 12  # so few rows of counts make no histogram, and are shown one by one

_SPREADS = np.linspace(-4, 4, 25)


def _places(subject: Subject, line: int, span: Span) -> Floats:
    """Even steps, and more around each group, so that no narrow bell falls between two."""
    problem = subject.problem
    means, spreads = moments(problem, subject.params, line)
    near = means[:20, None] + spreads[:20, None] * _SPREADS
    at = np.append(np.linspace(*span, 100), near[(near > span[0]) & (near < span[1])])
    if problem.spec.cells == "count":
        rates, trials = data_summary.as_rates(problem), data_summary.usual_trials(problem)
        most = 1 if rates else trials[0] if len(trials) else np.inf
        at = (at if rates else at.round()).clip(0, most)
    elif (least := data_summary.extent(problem, line)[0]) >= 0 and "means" not in subject.params:
        # The family may have no density below zero, as with waiting times.
        at = at.clip(least / 2)
    return np.unique(at)


def _letters(subject: Subject, line: int, at: Floats, curves: Floats) -> list[Mark]:
    means = moments(subject.problem, subject.params, line)[0]
    return [
        Mark(
            mean,
            float(np.interp(mean, at, curve)),
            letter(group),
            group,
            "",
            centre_grip(group, line),
        )
        for group, (mean, curve) in enumerate(zip(means, curves, strict=True))
    ]


def histogram_chart(subject: Subject, line: int) -> Chart:
    problem, params = subject.problem, subject.params
    bars = data_summary.histogram(problem, line)
    top = 1.25 * bars.heights.max() or 1.0
    series = [Series("bars", bars.middles, bars.heights, "faint", "data")]
    if problem.spec.structure.name == "kmeans":
        at, curves = np.array(bars.span), np.full((problem.k, 2), 0.95 * top)
        for group, centre in enumerate(moments(problem, params, line)[0]):
            series.append(Series("sticks", np.array([centre]), curves[group, :1], group))
    else:
        at = _places(subject, line, bars.span)
        sizes = portions(problem, params, subject.q_params) * bars.heights.sum() * bars.width
        curves = sizes[:, None] * densities(problem, params, line, at)
        if problem.k > 1:
            series.append(Series("dotted", at, curves.sum(0), "main", "all groups"))
        # Tails are left out, or the last group would paint the whole floor.
        high = np.pad(curves > top / 200, ((0, 0), (1, 1)))
        visible = np.where(high[:, :-2] | high[:, 1:-1] | high[:, 2:], curves, np.nan)
        series += [Series("line", at, curve, group) for group, curve in enumerate(visible)]
    name = data_summary.axis_name(problem, line)
    return Chart(
        f"Model: rows by {name}",
        tuple(series),
        tuple(_letters(subject, line, at, curves)),
        bars.span,
        (0, top),
        name,
        whole_x=problem.spec.cells == "count" and not data_summary.as_rates(problem),
    )


def coins_chart(subject: Subject, line: int) -> Chart:
    """Each group's own chances, over the few rows in the letter of the group they lean to."""
    problem, rates = subject.problem, data_summary.as_rates(subject.problem)
    trials, rows = data_summary.usual_trials(problem), data_summary.sampled_rows(problem)
    span = (-0.04, 1.04) if rates else (-0.04 * trials[0], 1.04 * trials[0])
    at = _places(subject, line, span)
    curves = densities(problem, subject.params, line, at)
    top = 1.45 * np.sqrt(trials.mean()) if rates else min(1.45 / np.sqrt(trials[0]), 1.05)
    series = [
        Series("dashed" if group % 2 else "line", at, curve, group, letter(group))
        for group, curve in enumerate(curves)
    ]
    marks = [
        Mark(x, 0, "○", "main", "a row") if group < 0 else Mark(x, 0, letter(group).lower(), group)
        for x, group in zip(
            data_summary.plotted(problem, line, rows), subject.labels(rows).tolist(), strict=True
        )
    ]
    name = data_summary.axis_name(problem, line)
    return Chart(
        f"Model: chance of {name}" + ("" if rates else f" in {counted(trials[0], 'trial')}"),
        tuple(series),
        (*marks, *_letters(subject, line, at, curves)),
        span,
        (0, top),
        name,
        whole_x=not rates,
    )
