"""Counts as equal bars, with the rows that the model expects in each as a mark."""

from dataclasses import replace

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.text import counted
from emtui.core.views import Chart, Mark, Series, letter
from emtui.pictures.data_summary import (
    Histogram,
    as_rates,
    axis_name,
    binned,
    data_of,
    grouped,
    histogram,
    mass_of,
    plotted,
    row_trials,
    sampled_rows,
    used_rows,
)
from emtui.pictures.memo import once
from emtui.pictures.model.groups import Subject, densities, mean_marks, moments, portions
from emtui.pictures.model.histograms import over_bars, rows_drawn
from emtui.pictures.model.stacks import stacked
from emtui.pictures.story import nouns_of
from emtui.problem.problem import Problem

_MOST_TRIALS, _MOST_COUNTS = 16, 400
_SPREADS = np.linspace(-6, 6, 49)
_FILLED, _LIFT = 0.65, 0.15  # of a band's height: its bars, and the way up to the words over them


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
    """Left out along the floor, where they would hide short bars."""
    shown = (bars.heights > bars.top / 10) | (expected > bars.top / 200)
    return Series("points", bars.middles[shown], expected[shown], "main", "expected", "◆")


def counts_chart(subject: Subject, column: int) -> Chart:
    problem, bars, shares = subject.problem, histogram(subject.problem, column), portions(subject)
    chances = shares @ _chances(subject, column, bars)
    names = [""] * problem.k + [f"{name} class" for name in problem.model.further_groups]
    if problem.model.further_groups:  # the zero class, on top of the groups' own zeros
        chances[np.abs(bars.middles) < bars.width / 2] += 1 - shares.sum()
    series = stacked(bars, subject.responsibilities, names)
    series.append(expected_marks(bars, chances * rows_drawn(subject, column)))
    letters = mean_marks(subject, column, np.full(problem.k, bars.top))
    marks = [replace(mark, label=mark.label or "mean") for mark in letters]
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


def _bias_marks(subject: Subject, column: int, heights: Floats) -> list[Mark]:
    """A pointer over each group's mean, with its chance of a success in one trial."""
    problem, block = subject.problem, grouped(subject.problem).family.blocks[0]
    per = 1.0 if as_rates(problem) else _trials(problem)[0][0]

    def worded(mark: Mark) -> Mark:
        return replace(mark, text=f"▼ {block.symbol}{mark.text} {mark.x / per:.2f}")

    return [worded(x) if x.handle else x for x in mean_marks(subject, column, heights)]


def _row_marks(problem: Problem, bars: Histogram, heights: Floats) -> list[Mark]:
    """Over a bar that is one row, its number in the table."""
    rows = [row for row in used_rows(problem).tolist() if bars.bins[row] >= 0]
    lone = [row for row in rows if bars.heights[bars.bins[row]] == 1]
    numbered = ((bars.bins[row], str(problem.table.row_number(row))) for row in lone)
    return [Mark(bars.middles[at], heights[at] + _LIFT, text, "faint") for at, text in numbered]


def coins_chart(subject: Subject, column: int) -> Chart:
    """A band for each group's chances, over one for the few rows, each divided among the groups."""
    problem, bars, k = subject.problem, _set_bars(subject.problem, column), subject.problem.k
    chances, floors = _chances(subject, column, bars), np.arange(k, 0, -1.0)
    bases = floors[:, None] + 0 * chances
    tops = bases + _FILLED * np.where(chances > 1e-3, chances / chances.max(), 0)
    series = [Series("bars", bars.middles, tops[at], at, base=bases[at]) for at in range(k)]
    short = replace(bars, heights=0.8 * _FILLED * bars.heights / (bars.heights.max() or 1))
    series += [replace(each, label="") for each in stacked(short, subject.responsibilities)]
    marks = _bias_marks(subject, column, floors + _FILLED + _LIFT)
    marks += _row_marks(problem, bars, short.heights)
    nouns, name = nouns_of(problem), axis_name(problem, column)
    ticks = [(floor + 0.25, f"{nouns.group} {letter(at)}") for at, floor in enumerate(floors)]
    ticks.append((0.25, counted(round(bars.heights.sum()), nouns.row)))
    chart = Chart(
        f"Model: {name} by {nouns.group}",
        tuple(series),
        tuple(marks),
        bars.span,
        (0, k + 1),
        name if as_rates(problem) else f"{name} in {_trials(problem)[0][0]:.0f}",
    )
    return replace(chart, y_ticks=tuple(ticks), whole_x=bars.whole)
