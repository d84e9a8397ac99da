"""Probabilities of levels in each group."""

from typing import NamedTuple

import numpy as np

from emtui.core.views import Chart, Mark, Series, letter
from emtui.pictures.data_summary import data_of, grouped
from emtui.pictures.memo import once
from emtui.pictures.model.dot_plots import LINES_A_PAGE, Dots, dot_plot
from emtui.pictures.model.groups import Subject
from emtui.pictures.model.handle_ids import handle_id
from emtui.pictures.parameters import set_apart
from emtui.problem.problem import Problem

_MOST_LEVELS = 14  # of one column


class Level(NamedTuple):
    place: int  # in a group's row of probabilities
    name: str
    frequency: float


@once
def levels(problem: Problem) -> list[Level]:
    """Those worth a place. Of a column with two, the second says it all."""
    data, chosen, first = data_of(problem), [], 0
    for column, values in zip(data.columns, data.values, strict=False):
        names, known = data.levels[column], ~np.isnan(values)
        weights = None if data.weights is None else data.weights[known]
        counts = np.bincount(values[known].astype(int), weights, len(names))
        kept = np.sort(np.argsort(-counts, kind="stable")[:_MOST_LEVELS]).tolist()
        binary = len(names) == 2 and len(data.columns) > 1
        for index in kept[binary:]:
            name = names[index]
            if len(data.columns) > 1 and (name.isdigit() or name.lower() in ("yes", "true")):
                name = column if binary and not name.isdigit() else f"{column}={name}"
            chosen.append(Level(first + index, name, counts[index] / (counts.sum() or 1)))
        first += len(names)
    return chosen


def profile_chart(subject: Subject, page: int) -> Chart:
    block, groups = grouped(subject.problem).family.blocks[0].name, range(subject.problem.k)

    def dots(level: Level) -> Dots:
        handles = [handle_id("entry", block, 0.0, [group, level.place], None) for group in groups]
        return Dots(level.name, subject.params[block][:, level.place], level.frequency, handles)

    shown = levels(subject.problem)[page * LINES_A_PAGE :][:LINES_A_PAGE]
    return dot_plot("Model: chance of each level", [*map(dots, shown)], "chance")


def level_bars_chart(subject: Subject) -> Chart:
    """One column's commonest levels as bars, in a band for each group with A on top."""
    problem, shown = subject.problem, levels(subject.problem)
    block, x = grouped(problem).family.blocks[0].name, np.arange(len(shown)) * 1.0
    places = [each.place for each in shown]
    tallest = min(1.0, 2 * max(each.frequency for each in shown))
    floors = 1.3 * tallest * np.arange(problem.k)[::-1]
    series, marks, lift = [], [], 0.15 * tallest  # a letter on its own bar could not be seen
    for group, probabilities in enumerate(subject.params[block][:, places]):
        floor, heights = float(floors[group]), probabilities.clip(max=tallest)
        series.append(Series("bars", x, floor + heights, group, base=np.full(len(x), floor)))
        at = int(probabilities.argmax())
        handle = handle_id("entry", block, floor + lift, None, [group, places[at]])
        marks.append(Mark(at, floor + lift + heights[at], letter(group), group, handle=handle))
    title = f"Model: each {data_of(problem).columns[0]}"
    label = f"chance, 0 to {tallest:.2g}"
    ticks = tuple((float(floor), letter(group)) for group, floor in enumerate(floors))
    names = tuple((float(at), set_apart(each.name)[:8]) for at, each in enumerate(shown))
    spans = (-0.5, len(shown) - 0.5), (0, floors[0] + 1.2 * tallest)
    return Chart(
        title,
        tuple(series),
        tuple(marks),
        *spans,
        "",
        label,
        x_ticks=names,
        y_ticks=ticks,
        whole_x=True,
    )
