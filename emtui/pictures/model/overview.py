"""Columns of unlike kinds on one scale from 0 to 1, a line each, with every group's place on it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Chart
from emtui.pictures.data_summary import data_of, mass_of, most_telling, sampled_rows, seen
from emtui.pictures.memo import once
from emtui.pictures.model.dot_plots import LINES_A_PAGE, Dots, dot_plot
from emtui.pictures.model.groups import Subject, densities, moments
from emtui.problem.names import TRUTHS
from emtui.problem.problem import Problem

_MOST_LEVELS, _MOST_ROWS, _LONGEST = 3, 2000, 11


class Line(NamedTuple):
    name: str
    column: int
    value: float | None  # a level or a point mass, whose chance is shown; else the mean's rank is


@once
def _cells(problem: Problem, column: int) -> Floats:
    return np.sort(seen(data_of(problem).values[column, sampled_rows(problem, _MOST_ROWS)]))


def _lines_of(problem: Problem, column: int) -> Iterator[Line]:
    data = data_of(problem)
    name, cells = data.columns[column], _cells(problem, column)
    if levels := data.levels.get(name):
        counts = np.bincount(cells.astype(int), minlength=len(levels))
        commonest = np.sort(np.argsort(-counts, kind="stable")[:_MOST_LEVELS]).tolist()
        for level in commonest[len(levels) == 2 :]:  # of two levels, the second says it all
            own, room = levels[level], _LONGEST - len(levels[level]) - 1
            speaks = room < 3 or (len(own) > 3 and not own.isdigit() and own.lower() not in TRUTHS)
            yield Line(own if speaks else f"{name[:room]}={own}", column, level)
        return
    yield Line(name[:_LONGEST], column, None)
    if (mass := mass_of(problem, column)) is not None:
        yield Line(f"{name[: _LONGEST - 3]}={mass:g}", column, mass)


@once
def lines(problem: Problem) -> list[Line]:
    columns = most_telling(problem, np.arange(len(data_of(problem).columns)))
    return [line for column in columns for line in _lines_of(problem, column)]


def _places(subject: Subject, line: Line) -> tuple[Floats, float]:
    """Of each group, and of all the rows."""
    problem, cells = subject.problem, _cells(subject.problem, line.column)
    if line.value is not None:
        chances = densities(problem, subject.params, line.column, np.array([line.value * 1.0]))
        return chances[:, 0], float(np.sum(cells == line.value)) / max(len(cells), 1)
    values, counts = np.unique(cells if len(cells) else [0.0], return_counts=True)
    ranks = (counts.cumsum() - counts / 2) / counts.sum()
    means = moments(problem, subject.params, line.column)[0]
    return np.interp(means, values, ranks), float(
        np.interp(values @ counts / counts.sum(), values, ranks)
    )


def overview_chart(subject: Subject, page: int) -> Chart:
    shown = lines(subject.problem)[page * LINES_A_PAGE :][:LINES_A_PAGE]
    dots = [Dots(line.name, *_places(subject, line)) for line in shown]
    return dot_plot("Model: groups by column", dots, "rank or chance")
