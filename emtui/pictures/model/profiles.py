"""Probabilities of levels in each group."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from emtui.core.views import Chart, Mark, Series, letter
from emtui.pictures.data_summary import data_of, grouped
from emtui.pictures.memo import once
from emtui.pictures.model.groups import Subject
from emtui.pictures.model.handle_ids import handle_id
from emtui.pictures.parameters import set_apart
from emtui.problem.problem import Problem

LEVELS_A_PAGE = 14

_MOST_LETTERED = 6  # groups with a letter at every level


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
        kept = np.sort(np.argsort(-counts, kind="stable")[:LEVELS_A_PAGE]).tolist()
        binary = len(names) == 2 and len(data.columns) > 1
        for index in kept[binary:]:
            name = names[index]
            if len(data.columns) > 1 and (name.isdigit() or name.lower() in ("yes", "true")):
                name = column if binary else f"{column}={name}"
            chosen.append(Level(first + index, name, counts[index] / (counts.sum() or 1)))
        first += len(names)
    return chosen


def _chart(title: str, shown: list[Level], series: list[Series], marks: list[Mark]) -> Chart:
    ticks = tuple((float(at), set_apart(each.name)[:8]) for at, each in enumerate(shown))
    return Chart(title, tuple(series), tuple(marks), (-0.5, len(shown) - 0.5), x_ticks=ticks)


def profile_chart(subject: Subject, page: int) -> Chart:
    problem = subject.problem
    shown = levels(problem)[page * LEVELS_A_PAGE :][:LEVELS_A_PAGE]
    block, x = grouped(problem).family.blocks[0].name, np.arange(len(shown)) * 1.0
    places, overall = [each.place for each in shown], np.array([each.frequency for each in shown])
    series, marks = [Series("bars", x, overall, "faint", "all rows")], []
    for group, probabilities in enumerate(subject.params[block][:, places]):
        series.append(Series("line", x, probabilities, group, letter(group)))
        lettered = range(len(x)) if problem.k <= _MOST_LETTERED else [int(probabilities.argmax())]
        for at in lettered:
            handle = handle_id("entry", block, 0.0, None, [group, places[at]])
            marks.append(Mark(x[at], probabilities[at], letter(group), group, handle=handle))
    chart = _chart("Model: chance of each level", shown, series, marks)
    return replace(
        chart, y_range=(0, 1), x_label="column" if _all_binary(problem) else "level", whole_x=True
    )


def _all_binary(problem: Problem) -> bool:
    return {each.name for each in levels(problem)} <= set(data_of(problem).columns)


def level_bars_chart(subject: Subject) -> Chart:
    """One column's commonest levels as bars, in a band for each group with A on top."""
    problem, shown = subject.problem, levels(subject.problem)
    block, x = grouped(problem).family.blocks[0].name, np.arange(len(shown)) * 1.0
    places = [each.place for each in shown]
    tallest = min(1.0, 2 * max(each.frequency for each in shown))
    floors = 1.15 * tallest * np.arange(problem.k)[::-1]
    series, marks = [], []
    for group, probabilities in enumerate(subject.params[block][:, places]):
        floor, heights = float(floors[group]), probabilities.clip(max=tallest)
        series.append(Series("bars", x, floor + heights, group, base=np.full(len(x), floor)))
        at = int(probabilities.argmax())
        handle = handle_id("entry", block, floor, None, [group, places[at]])
        marks.append(Mark(at, floor + heights[at], letter(group), group, handle=handle))
    title = f"Model: chance of each {data_of(problem).columns[0]}, 0 to {tallest:.2g}"
    ticks = tuple((float(floor), letter(group)) for group, floor in enumerate(floors))
    top = floors[0] + 1.05 * tallest
    return replace(
        _chart(title, shown, series, marks), y_range=(0, top), y_ticks=ticks, whole_x=True
    )
