"""A hidden Markov model's series over its states, and its transitions."""

from dataclasses import replace

import numpy as np

from emtui.core.arrays import Ints
from emtui.core.text import number
from emtui.core.views import Bar, Cell, Chart, Grid, Heading, Mark, Row, Series, Tone, letter
from emtui.pictures import data_summary
from emtui.pictures.data_summary import series_places, series_rows
from emtui.pictures.model.groups import Subject, moments
from emtui.pictures.model.handle_ids import handle_id
from emtui.problem.problem import Problem
from emtui.problem.timeline import time_names

SHORT_SERIES = 120  # steps that can be read at once

_OPENING, _DATES = 32, 5
_PASSAGES, _PASSAGE = 6, 28


def steps_shown(problem: Problem, column: int, whole: bool) -> tuple[Ints, Ints]:
    """Steps along the series, from 1, and their rows. A long series shows its opening, or thins."""
    order = series_rows(problem)
    opening = not whole and len(order) > SHORT_SERIES
    places = np.arange(_OPENING) if opening else series_places(problem, column)
    return places + 1, order[places]


def series_chart(subject: Subject, column: int, whole: bool = False) -> Chart:
    problem, data = subject.problem, data_summary.data_of(subject.problem)
    steps, rows = steps_shown(problem, column, whole)
    x, y, states = steps * 1.0, data_summary.plotted(problem, column, rows), subject.labels(rows)
    heights = np.append(data_summary.seen(y), data_summary.extent(problem, column))
    low, high = data_summary.padded((heights.min(), heights.max()), 0.04)
    floor, left = low - 0.16 * (high - low), 1 - 0.06 * x[-1]
    series, marks = [], []
    if len(x) <= _OPENING:
        sequence = np.zeros(len(x)) if data.sequence is None else data.sequence[rows]
        breaks = np.flatnonzero(np.diff(sequence)) + 1
        across, up = np.insert([x, y], breaks, np.nan, 1)
        series.append(Series("line", across, up, "faint"))
    if data_summary.target_column(problem) is None:
        for state, mean in enumerate(moments(problem, subject.params, column)[0]):
            level = np.array([left, x[-1]]), np.full(2, mean)
            series.append(Series("dashed", *level, state, f"{letter(state)} mean"))
            handle = handle_id("centre", state, None, column)
            marks.append(Mark(left, mean, letter(state), state, handle=handle))
    # Read off at even places, so that a few steps still make an unbroken ribbon.
    along = np.linspace(0.5, x[-1] + 0.5, 400)
    ribbon = subject.labels(series_rows(problem)[along.round().clip(1, x[-1]).astype(int) - 1])
    for state in np.union1d(states, ribbon).tolist():
        tone: Tone = "faint" if state < 0 else state
        own, stretch = states == state, along[ribbon == state]
        series.append(Series("points", x[own], y[own], tone, marker="•" * (len(x) <= SHORT_SERIES)))
        marker = "·" if state < 0 else letter(state)[-1]
        series.append(Series("points", stretch, np.full(len(stretch), floor), tone, marker=marker))
    part = f"first {len(x)} steps of " if not whole and len(x) < len(data) else ""
    title = f"Model: {part}{data.names[column]} and states"
    spans = (left, x[-1] + 0.5), (floor, high)
    chart = Chart(title, tuple(series), tuple(marks), *spans, "step", whole_x=True)
    return _dated(problem, chart, int(steps[-1]))


def _dated(problem: Problem, chart: Chart, last: int) -> Chart:
    """With times for steps, where one series runs along the axis."""
    if not (time := problem.options.time) or problem.options.sequence:
        return replace(chart, x_label=f"step, by {time}") if time else chart
    steps = np.unique(np.linspace(1, last, _DATES).round().astype(int))
    names = time_names(problem.table, time, series_rows(problem)[steps - 1])
    return replace(chart, x_label=time, x_ticks=tuple(zip(steps * 1.0, names, strict=True)))


def symbols_grid(subject: Subject) -> Grid:
    """The opening symbols, each on the line of its state."""
    problem, data = subject.problem, data_summary.data_of(subject.problem)
    rows = series_rows(problem)[: _PASSAGES * _PASSAGE]
    names, states = data.levels[data.columns[0]], subject.labels(rows).tolist()
    initials = [name.strip()[:1] or "_" for name in names]
    # Where initials would be ambiguous, as in 200 and 204, the names are written out.
    words = initials if len(set(initials)) == len(names) else [f"{name[:6]} " for name in names]
    symbols = ["?" if np.isnan(value) else words[int(value)] for value in data.values[0, rows]]
    length = max(_PASSAGE // max(map(len, symbols)), 1)
    lines: list[Row] = []
    for first in range(0, min(len(rows), _PASSAGES * length), length):
        passage = list(zip(symbols, states, strict=True))[first : first + length]
        lines.append([str(first + 1), "".join(symbol for symbol, _ in passage)])
        for state in sorted({state for _, state in passage} - {-1}):
            own = "".join(symbol if at == state else " " * len(symbol) for symbol, at in passage)
            lines.append([Cell(letter(state), state), Cell(own, state)])
    headings = [Heading("step"), Heading(data.columns[0], "left")]
    return Grid.of("Model: the opening steps by state", headings, lines)


def transitions_grid(subject: Subject) -> Grid:
    k, transitions = subject.problem.k, subject.params["transitions"]
    headings = [
        Heading("from", "left"),
        *(Heading(f"→{letter(to)}", tone=to, spare=to if k > 4 else 0) for to in range(k)),
        Heading("next", "left", spare=1 if k <= 4 else 0),
        Heading("stay"),
    ]

    def row(state: int) -> Row:
        probabilities = transitions[state].tolist()
        leaving = 1 - probabilities[state]
        stay = number(1 / leaving, 3) if leaving > 1e-6 else "for ever"
        cells = (f"{probability:.3f}" for probability in probabilities)
        return [Cell(letter(state), state), *cells, Bar(tuple(probabilities)), stay]

    notes = ["stay is the mean number of steps before leaving."]
    return Grid.of("Model: transitions", headings, [row(state) for state in range(k)], notes)
