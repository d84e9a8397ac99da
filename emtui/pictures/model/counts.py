"""Counts as equal bars, with the rows that the model expects in each as a mark."""

from dataclasses import replace

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.text import counted
from emtui.core.views import Chart, Series, letter
from emtui.pictures.data_summary import (
    Histogram,
    as_rates,
    axis_name,
    binned,
    data_of,
    histogram,
    mass_of,
    plotted,
    row_trials,
    sampled_rows,
)
from emtui.pictures.memo import once
from emtui.pictures.model.groups import Subject, densities, mean_marks, moments, portions
from emtui.pictures.model.histograms import over_bars, rows_drawn
from emtui.pictures.model.stacks import stacked
from emtui.problem.problem import Problem

_MOST_TRIALS, _MOST_COUNTS = 16, 400
_SPREADS = np.linspace(-6, 6, 49)
_FILLED = 0.85  # of a band's height, so that a gap parts it from the next


@once
def _trials(problem: Problem) -> tuple[Floats, Floats]:
    """The numbers of trials, or some that stand for them all, and how common each is."""
    if (trials := row_trials(problem)) is None:
        return np.array([np.inf]), np.ones(1)
    rows, weights = sampled_rows(problem, 2000), data_of(problem).weights
    rows = rows[trials[rows] > 0]
    values, places = np.unique(trials[rows], return_inverse=True)
    parts = np.bincount(places, None if weights is None else weights[rows])
    if len(values) > _MOST_TRIALS:
        middles = (np.arange(_MOST_TRIALS) + 0.5) / _MOST_TRIALS * parts.sum()
        values, parts = values[np.searchsorted(parts.cumsum(), middles)], np.ones(_MOST_TRIALS)
    return values, parts / parts.sum()


def _chances(subject: Subject, column: int, bars: Histogram) -> Floats:
    """Groups x bars: the chance that a row of the group falls in the bar."""
    problem, total = subject.problem, np.zeros((subject.problem.k, len(bars.middles)))
    means, spreads = moments(problem, subject.params, column)
    near = np.nan_to_num(means[:20, None] + spreads[:20, None] * _SPREADS).clip(*bars.span)
    places = np.append(np.linspace(*bars.span, _MOST_COUNTS), near)
    for trials, part in zip(*_trials(problem), strict=True):
        per = trials if as_rates(problem) else 1.0
        # Every count, if there are few; else each stands for those around it.
        counts = np.unique((places * per).round().clip(0, trials))
        widths = np.gradient(counts) if len(counts) > 1 else 1.0
        chances = densities(problem, subject.params, column, counts, trials) * widths
        chances[:, counts == mass_of(problem, column)] = 0
        bins = np.floor((counts / per - bars.span[0]) / bars.width)
        total += part * chances @ (bins[:, None] == np.arange(len(bars.middles)))
    return total


def expected_marks(bars: Histogram, expected: Floats) -> Series:
    """Left out where there is neither a row nor much chance of one, and held within the chart."""
    shown = (bars.heights > 0) | (expected > bars.top / 100)
    heights = expected[shown].clip(max=bars.top)
    return Series("points", bars.middles[shown], heights, "main", "expected", "◆")


def counts_chart(subject: Subject, column: int) -> Chart:
    problem, bars, shares = subject.problem, histogram(subject.problem, column), portions(subject)
    chances = shares @ _chances(subject, column, bars)
    names = [*map(letter, range(problem.k)), *problem.model.further_groups]
    if problem.model.further_groups:  # the zero class, on top of the groups' own zeros
        chances[np.abs(bars.middles) < bars.width / 2] += 1 - shares.sum()
    series = stacked(bars, subject.responsibilities, names)
    series.append(expected_marks(bars, chances * rows_drawn(subject, column)))
    marks = mean_marks(subject, column, np.full(problem.k, bars.top))
    return over_bars(subject, column, series, marks)


@once
def _set_bars(problem: Problem, column: int) -> Histogram:
    """Over all that could happen, which a few rows do not cover."""
    values, weights, most = (
        plotted(problem, column),
        data_of(problem).weights,
        _trials(problem)[0][-1],
    )
    if as_rates(problem):
        tenths = binned((10 * values).round(), weights, (0, 10), True, 10)
        return replace(
            tenths, middles=tenths.middles / 10, width=0.1, span=(-0.05, 1.05), whole=False
        )
    return binned(values, weights, (0, most), True, most)


def coins_chart(subject: Subject, column: int) -> Chart:
    """A band for each group's chances, over one for the few rows, each divided among the groups."""
    problem, bars, k = subject.problem, _set_bars(subject.problem, column), subject.problem.k
    chances, floors = _chances(subject, column, bars), np.arange(k, 0, -1.0)
    heights = _FILLED * chances / chances.max()
    series = [
        Series(
            "bars",
            bars.middles,
            floor + heights[group],
            group,
            base=np.full(len(bars.middles), floor),
        )
        for group, floor in enumerate(floors)
    ]
    short = replace(bars, heights=0.7 * bars.heights / bars.heights.max())
    series += [replace(each, label="") for each in stacked(short, subject.responsibilities)]
    marks = mean_marks(subject, column, floors + _FILLED / 4)
    group_noun, row_noun = problem.spec.structure.group_noun, problem.spec.structure.row_noun
    ticks = [(floor + 0.3, f"{group_noun} {letter(group)}") for group, floor in enumerate(floors)]
    ticks.append((0.3, counted(round(bars.heights.sum()), row_noun)))
    name = axis_name(problem, column)
    title = f"Model: {name} that each {group_noun} tends to give"
    label = name if as_rates(problem) else f"{name} in {_trials(problem)[0][0]:.0f}"
    spans = bars.span, (0, k + 1)
    return Chart(
        title, tuple(series), tuple(marks), *spans, label, y_ticks=tuple(ticks), whole_x=bars.whole
    )
