"""One column's histogram under each group's curve."""

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.text import counted
from emtui.core.views import Chart, Mark, Series, Span, letter
from emtui.pictures import data_summary
from emtui.pictures.data_summary import (
    as_rates,
    axis_name,
    cells_of,
    histogram,
    mass_of,
    usual_trials,
)
from emtui.pictures.model.groups import Subject, densities, moments, portions
from emtui.pictures.model.handle_ids import handle_id
from emtui.pictures.parameters import name_in_role

_SPREADS = np.linspace(-4, 4, 25)


def _curves(subject: Subject, column: int, span: Span) -> tuple[Floats, Floats]:
    """Places and densities: even steps, and more around each group, lest a narrow one be missed."""
    problem = subject.problem
    means, spreads = moments(problem, subject.params, column)
    near = means[:20, None] + spreads[:20, None] * _SPREADS
    at = np.append(np.linspace(*span, 100), near[(near > span[0]) & (near < span[1])])
    bars, located = histogram(problem, column), name_in_role(problem, "location")
    if as_rates(problem):
        at = at.clip(0, 1)
    elif bars.whole:
        at = at.round().clip(0, usual_trials(problem).min(initial=np.inf))
    elif bars.least >= 0 and (cells_of(problem, column) == "amount" or not located):
        at = at.clip(bars.least / 2)  # the family may have no density below zero
    at = at[at != mass_of(problem, column)]
    at = np.unique(at)
    return at, densities(problem, subject.params, column, at)


def _letters(subject: Subject, column: int, at: Floats, curves: Floats) -> list[Mark]:
    marks = []
    for group, mean in enumerate(moments(subject.problem, subject.params, column)[0]):
        y, handle = np.interp(mean, at, curves[group]), handle_id("centre", group, column, None)
        marks.append(Mark(mean, float(y), letter(group), group, handle=handle))
    return marks


def _over_bars(subject: Subject, column: int, series: list[Series], marks: list[Mark]) -> Chart:
    bars, name = histogram(subject.problem, column), axis_name(subject.problem, column)
    drawn = Series("bars", bars.middles, bars.heights, "faint", "data"), *series
    title, y_range = f"Model: rows by {name}", (0, bars.top)
    if (mass := mass_of(subject.problem, column)) is not None:
        title += f", but for those at {mass:g}"
    return Chart(title, drawn, tuple(marks), bars.span, y_range, name, whole_x=bars.whole)


def histogram_chart(subject: Subject, column: int) -> Chart:
    problem, bars = subject.problem, histogram(subject.problem, column)
    at, curves = _curves(subject, column, bars.span)
    shares, rows = portions(subject), bars.heights.sum()
    if (mass := mass_of(problem, column)) is not None:
        values, weights = data_summary.plotted(problem, column), problem.data.weights
        rows += np.sum((values == mass) * (1 if weights is None else weights))
    curves = (shares * rows * bars.width)[:, None] * curves
    total, series = curves.sum(0), []
    if problem.model.further_groups:  # the zero class, on top of the groups' own zeros
        total[at == 0] += (1 - shares.sum()) * rows
        series.append(
            Series("points", at[at == 0], total[at == 0], problem.k, "with zero class", "0")
        )
    series = [Series("dotted", at, total, "main", "all groups")] * (len(curves) > 1) + series
    # Tails are left out, or the last group would paint the whole floor.
    high = np.pad(curves > bars.top / 200, ((0, 0), (1, 1)))
    visible = np.where(high[:, :-2] | high[:, 1:-1] | high[:, 2:], curves, np.nan)
    series += [Series("line", at, curve, group) for group, curve in enumerate(visible)]
    return _over_bars(subject, column, series, _letters(subject, column, at, curves))


def centres_chart(subject: Subject, column: int) -> Chart:
    """k-means has no density, so each centre is a stick."""
    heights = np.full((subject.problem.k, 1), 0.95 * histogram(subject.problem, column).top)
    marks = _letters(subject, column, np.zeros(1), heights)
    series = [Series("sticks", np.array([mark.x]), heights[0], mark.tone) for mark in marks]
    return _over_bars(subject, column, series, marks)


def coins_chart(subject: Subject, column: int) -> Chart:
    """Each group's probabilities, over the few rows in the letter of the group they lean to."""
    problem, rates = subject.problem, as_rates(subject.problem)
    trials, rows = usual_trials(problem), data_summary.sampled_rows(problem)
    span = (-0.04, 1.04) if rates else (-0.04 * trials[0], 1.04 * trials[0])
    at, curves = _curves(subject, column, span)
    top = 1.45 * np.sqrt(trials.mean()) if rates else min(1.45 / np.sqrt(trials[0]), 1.05)
    series = tuple(
        Series("dashed" if group % 2 else "line", at, curve, group, letter(group))
        for group, curve in enumerate(curves)
    )
    values, labels = data_summary.plotted(problem, column, rows), subject.labels(rows).tolist()
    marks = [
        Mark(x, 0, "○", "main", "a row") if group < 0 else Mark(x, 0, letter(group).lower(), group)
        for x, group in zip(values, labels, strict=True)
    ]
    marks += _letters(subject, column, at, curves)
    name = axis_name(problem, column)
    title = f"Model: chance of {name}" + ("" if rates else f" in {counted(trials[0], 'trial')}")
    return Chart(title, series, tuple(marks), span, (0, top), name, whole_x=not rates)
