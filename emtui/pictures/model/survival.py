"""Censored times: the share that outlasts each time, by the data and by the fit."""

from typing import cast

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Chart, Mark, Series, letter
from emtui.families.censored import Censored
from emtui.pictures.curves import thinned
from emtui.pictures.data_summary import data_of, grouped
from emtui.pictures.memo import once
from emtui.pictures.model.groups import Subject, moments, portions
from emtui.pictures.model.handle_ids import handle_id
from emtui.problem.problem import Problem

_MOST_STEPS = 400


@once
def kaplan_meier(problem: Problem) -> tuple[Floats, Floats]:
    """Each distinct time, and the product up to it of 1 − events / rows at risk."""
    rows = data_of(problem).used
    whole = ~np.isnan(rows.values).any(0)
    weights = np.ones(whole.sum()) if rows.weights is None else rows.weights[whole]
    times, places = np.unique(rows.values[0, whole], return_inverse=True)
    at_risk = np.bincount(places, weights)[::-1].cumsum()[::-1]
    lasting = np.cumprod(1 - np.bincount(places, weights * rows.values[1, whole]) / at_risk)
    kept = thinned(len(times), _MOST_STEPS)
    return times[kept], lasting[kept]


def survival_chart(subject: Subject) -> Chart:
    problem, (times, lasting) = subject.problem, kaplan_meier(subject.problem)
    end, name = 1.03 * times.max(initial=0) or 1.0, data_of(problem).columns[0]
    at = end * np.linspace(0.01, 1, 120) ** 2  # closer together where curves fall fastest
    curves = cast(Censored, grouped(problem).family).survival(subject.params, at)
    steps = np.append(0, times.repeat(2)), np.append(1, lasting).repeat(2)[:-1]
    series = [Series("line", *steps, "faint", "data (Kaplan-Meier)")]
    series += [Series("dotted", at, portions(subject) @ curves, "main", "all groups")] * (
        problem.k > 1
    )
    marks = []
    for group, mean in enumerate(moments(problem, subject.params, 0)[0]):
        series.append(Series("line", at, curves[group], group))
        x, handle = min(mean, 0.95 * end), handle_id("centre", group, 0, None)
        marks.append(Mark(x, np.interp(x, at, curves[group]), letter(group), group, handle=handle))
    title = f"Model: share that outlasts {name}"
    return Chart(title, tuple(series), tuple(marks), (0, end), (0, 1), name)
