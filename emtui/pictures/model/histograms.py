"""One column's histogram under each group's curve."""

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Chart, Mark, Series
from emtui.pictures.data_summary import axis_name, cells_of, histogram, mass_of, plotted
from emtui.pictures.model.groups import Subject, densities, mean_marks, moments, portions
from emtui.pictures.model.stacks import stacked
from emtui.pictures.parameters import name_in_role

_SPREADS = np.linspace(-4, 4, 25)


def _places(subject: Subject, column: int) -> Floats:
    """Even steps, and more around each group, lest a narrow one be missed."""
    problem, bars = subject.problem, histogram(subject.problem, column)
    means, spreads = moments(problem, subject.params, column)
    near, (low, high) = means[:20, None] + spreads[:20, None] * _SPREADS, bars.span
    at = np.append(np.linspace(low, high, 100), near[(near > low) & (near < high)])
    located = name_in_role(problem, "location")
    if bars.least >= 0 and (cells_of(problem, column) == "amount" or not located):
        at = at.clip(bars.least / 2)  # the family may have no density below zero
    return np.unique(at[at != mass_of(problem, column)])


def rows_drawn(subject: Subject, column: int) -> float:
    """Rows' worth in a column's bars, and at the point mass that they leave out."""
    problem, rows = subject.problem, histogram(subject.problem, column).heights.sum()
    if (mass := mass_of(problem, column)) is None:
        return float(rows)
    weights = problem.data.weights
    return rows + np.sum((plotted(problem, column) == mass) * (1 if weights is None else weights))


def over_bars(subject: Subject, column: int, series: list[Series], marks: list[Mark]) -> Chart:
    bars, name = histogram(subject.problem, column), axis_name(subject.problem, column)
    title, y_range = f"Model: rows by {name}", (0, bars.top)
    if (mass := mass_of(subject.problem, column)) is not None:
        title += f", but for those at {mass:g}"
    return Chart(title, tuple(series), tuple(marks), bars.span, y_range, name, whole_x=bars.whole)


def group_curves(at: Floats, curves: Floats, top: float) -> list[Series]:
    """Each group's curve over their sum, without tails: the last group would paint the floor."""
    total = [Series("dotted", at, curves.sum(0), "main", "all groups")] * (len(curves) > 1)
    high = np.pad(curves > top / 200, ((0, 0), (1, 1)))
    visible = np.where(high[:, :-2] | high[:, 1:-1] | high[:, 2:], curves, np.nan)
    return total + [Series("line", at, curve, group) for group, curve in enumerate(visible)]


def histogram_chart(subject: Subject, column: int) -> Chart:
    problem, bars, at = (
        subject.problem,
        histogram(subject.problem, column),
        _places(subject, column),
    )
    sizes = portions(subject) * rows_drawn(subject, column) * bars.width
    curves = sizes[:, None] * densities(problem, subject.params, column, at)
    means = moments(problem, subject.params, column)[0]
    heights = np.array(
        [np.interp(mean, at, curve) for mean, curve in zip(means, curves, strict=True)]
    )
    series = stacked(bars, subject.responsibilities, dim=True) + group_curves(at, curves, bars.top)
    return over_bars(subject, column, series, mean_marks(subject, column, heights))


def centres_chart(subject: Subject, column: int) -> Chart:
    """k-means has no density, so each centre is a stick."""
    bars = histogram(subject.problem, column)
    marks = mean_marks(subject, column, np.full(subject.problem.k, 0.95 * bars.top))
    sticks = [Series("sticks", np.array([x.x]), np.array([x.y]), x.tone) for x in marks if x.handle]
    return over_bars(
        subject, column, stacked(bars, subject.responsibilities, dim=True) + sticks, marks
    )
