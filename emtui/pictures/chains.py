"""A hidden Markov model's series over its states, and its transitions."""

from typing import cast

import numpy as np

from emtui.arrays import Ints
from emtui.models.hmm import HiddenMarkov
from emtui.models.problem import Problem
from emtui.pictures import survey
from emtui.pictures.grips import centre_grip
from emtui.pictures.groups import Subject, moments
from emtui.text import number
from emtui.views import Cell, Chart, Grid, Heading, Mark, Row, Series, Shares, letter

SHORT_SERIES = 120  # steps that can be read at once

_OPENING, _OPENING_SYMBOLS, _MOST_STEPS = 40, 28, 1200


def steps_shown(problem: Problem, whole: bool) -> tuple[Ints, Ints]:
    """Steps along the series, from 1, and their rows. A long series shows its opening, or thins."""
    order = cast(HiddenMarkov, problem.model).order
    if problem.kind.cells == "level":
        places = np.arange(min(len(order), _OPENING_SYMBOLS))
    elif whole or len(order) <= SHORT_SERIES:
        places = np.arange(0, len(order), 1 + len(order) // _MOST_STEPS)
    else:
        places = np.arange(_OPENING)
    return places + 1, order[places]


def _title(problem: Problem, name: str, steps: Ints) -> str:
    opening = len(steps) <= _OPENING and len(problem.table) > SHORT_SERIES
    return f"Model: {name} and states" + (f", first {len(steps)} steps" if opening else "")


def series_chart(subject: Subject, line: int, whole: bool = False) -> Chart:
    problem, data = subject.problem, survey.data_of(subject.problem)
    steps, rows = steps_shown(problem, whole)
    x, y, states = steps * 1.0, survey.plotted(problem, line, rows), subject.labels(rows)
    low, high = survey.padded(survey.extent(problem, line), 0.04)
    floor, left = low - 0.16 * (high - low), 1 - 0.05 * x[-1]
    means = moments(problem, subject.params, line)[0]
    series, marks = [], []
    if len(x) <= SHORT_SERIES:
        breaks = [] if data.sequence is None else np.flatnonzero(np.diff(data.sequence[rows])) + 1
        series.append(
            Series("line", np.insert(x, breaks, np.nan), np.insert(y, breaks, np.nan), "faint")
        )
    for state, mean in enumerate(means):
        series.append(
            Series(
                "dashed", np.array([left, x[-1]]), np.full(2, mean), state, f"{letter(state)} mean"
            )
        )
        marks.append(Mark(left, mean, letter(state), state, handle=centre_grip(state, y=line)))
    for state in np.unique(states).tolist():
        own = states == state
        tone, marker = ("faint", "·") if state < 0 else (state, letter(state)[-1])
        series.append(Series("points", x[own], y[own], tone))
        series.append(Series("points", x[own], np.full(own.sum(), floor), tone, marker=marker))
    title = _title(problem, data.columns[line], steps)
    return Chart(
        title, tuple(series), tuple(marks), (left, x[-1] + 0.5), (floor, high), "step", whole_x=True
    )


def symbols_chart(subject: Subject) -> Chart:
    """The opening symbols, each on the line of its state."""
    problem, data = subject.problem, survey.data_of(subject.problem)
    steps, rows = steps_shown(problem, False)
    names, states = data.levels[data.columns[0]], subject.labels(rows).tolist()
    marks = []
    for step, value, state in zip(steps.tolist(), data.values[0, rows], states, strict=True):
        symbol = "?" if np.isnan(value) else names[int(value)].strip()[:1] or "_"
        marks.append(Mark(step, 1, symbol))
        if state >= 0:
            marks.append(Mark(step, -state, symbol, state))
    return Chart(
        _title(problem, data.columns[0], steps),
        marks=tuple(marks),
        x_range=(0.5, len(steps) + 0.5),
        y_range=(0.5 - problem.k, 1.5),
        x_label="step",
        y_ticks=((1.0, "seen"), *((-1.0 * state, letter(state)) for state in range(problem.k))),
        whole_x=True,
    )


def transitions_grid(subject: Subject) -> Grid:
    k, transitions = subject.problem.k, subject.params["transitions"]
    headings = [
        Heading("from", "left"),
        *(Heading(f"→{letter(to)}", tone=to, spare=to if k > 4 else 0) for to in range(k)),
        Heading("next", "left", spare=1 if k <= 4 else 0),
        Heading("stay"),
    ]

    def row(state: int) -> Row:
        chances = transitions[state].tolist()
        leaving = 1 - chances[state]
        stay = number(1 / leaving, 3) if leaving > 1e-6 else "for ever"
        return [
            Cell(letter(state), state),
            *(f"{p:.3f}" for p in chances),
            Shares(tuple(chances)),
            stay,
        ]

    notes = ["stay is the mean number of steps before leaving."]
    return Grid.of("Model: transitions", headings, [row(state) for state in range(k)], notes)
