"""A hidden Markov model's series over its states, and its transitions."""

from dataclasses import replace

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.table import Column
from emtui.core.text import number
from emtui.core.views import Bar, Cell, Chart, Grid, Heading, Mark, Row, Series, letter
from emtui.pictures import data_summary
from emtui.pictures.data_summary import series_places, series_rows
from emtui.pictures.model.groups import Subject, moments
from emtui.pictures.model.handle_ids import handle_id
from emtui.problem.lookup import lookup
from emtui.problem.problem import Problem
from emtui.problem.timeline import time_names

SHORT_SERIES = 120  # steps that can be read at once

_OPENING = 24  # so that each has a cell of its own in the smallest pane
_MOST_IN_RIBBON = 2000
_DATES, _LATEST_YEAR = 5, 3000
_PASSAGES, _PASSAGE = 6, 28


def steps_shown(problem: Problem, column: int, whole: bool) -> tuple[Ints, Ints]:
    """Steps along the series, from 1, and their rows. A long series shows its opening, or thins."""
    order = series_rows(problem)
    opening = not whole and len(order) > SHORT_SERIES
    places = np.arange(_OPENING) if opening else series_places(problem, column)
    return places + 1, order[places]


def _ribbon(subject: Subject, last: int, margin: int) -> Floats | None:
    """Each step's probabilities of the states, after a blank margin; averaged if there are many."""
    shares = subject.responsibilities(series_rows(subject.problem)[:last])
    if shares is None:
        return None
    shares = np.pad(shares, ((margin, 0), (0, 0)))
    edges = np.linspace(0, len(shares), min(len(shares), _MOST_IN_RIBBON) + 1).round().astype(int)
    return np.add.reduceat(shares, edges[:-1]) / np.diff(edges)[:, None]


def series_chart(subject: Subject, column: int, whole: bool = False) -> Chart:
    problem, data = subject.problem, data_summary.data_of(subject.problem)
    steps, rows = steps_shown(problem, column, whole)
    x, y, last = steps * 1.0, data_summary.plotted(problem, column, rows), int(steps[-1])
    heights = np.append(data_summary.seen(y), data_summary.extent(problem, column))
    margin = 1 + last // 20  # for the states' letters
    left, series, marks = 0.5 - margin, [], []
    if data_summary.target_column(problem) is None:
        for state, mean in enumerate(moments(problem, subject.params, column)[0]):
            level = np.array([left, last]), np.full(2, mean)
            series.append(Series("dashed", *level, state, f"{letter(state)} mean", dim=True))
            handle = handle_id("centre", state, None, column)
            marks.append(Mark(left, mean, letter(state), state, handle=handle))
    shares, marker = subject.responsibilities(rows), "•" * (len(x) <= SHORT_SERIES)
    series.append(Series("points", x, y, "faint", marker=marker, responsibilities=shares))
    opening = not whole and len(x) < len(data)
    title = f"Model: first {len(x)} steps" if opening else f"Model: {data.names[column]} and states"
    spans = (left, last + 0.5), data_summary.padded((heights.min(), heights.max()), 0.04)
    ribbon = _ribbon(subject, last, margin)
    chart = Chart(title, tuple(series), tuple(marks), *spans, "step", whole_x=True, ribbon=ribbon)
    chart = replace(chart, y_label=data.names[column]) if opening else chart
    return _dated(problem, chart, last)


def _dated(problem: Problem, chart: Chart, last: int) -> Chart:
    """With times for steps, where one series runs along the axis."""
    if not (time := problem.options.time) or problem.options.sequence:
        return replace(chart, x_label=f"step, by {time}") if time else chart
    rows = series_rows(problem)[:last]
    places = _tick_places(lookup(problem.table, time), rows)
    names = time_names(problem.table, time, rows[places])
    return replace(chart, x_label=time, x_ticks=tuple(zip(places + 1.0, names, strict=True)))


def _tick_places(time: Column | None, rows: Ints) -> Ints:
    """At round numbers, as years have, or else evenly spaced."""
    if time is not None and time.levels is None and time.values[rows].max() <= _LATEST_YEAR:
        times, firsts = np.unique(time.values[rows], return_index=True)
        for stride in (1, 2, 5, 10, 20, 25, 50, 100, 200, 500, 1000):
            if 2 < len(places := firsts[times % stride == 0]) <= _DATES:
                return places
    return np.unique(np.linspace(0, len(rows) - 1, _DATES).round().astype(int))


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
