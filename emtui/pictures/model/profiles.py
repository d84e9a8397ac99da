"""Chances of levels in each group, and of right answers at each ability."""

from typing import NamedTuple

import numpy as np

from emtui.core.views import Chart, Mark, Series, Ticks, letter
from emtui.families.items import probability_right
from emtui.pictures import data_summary
from emtui.pictures.memo import remembered
from emtui.pictures.model.groups import Subject
from emtui.pictures.model.handle_ids import entry_grip
from emtui.problem.problem import Problem

LEVELS_A_PAGE, ITEMS_A_PAGE = 14, 6

_MOST_LETTERED = 6  # groups with a letter at every level
_ABILITIES = np.linspace(-4, 4, 65)


class Level(NamedTuple):
    place: int  # in a group's row of chances
    name: str
    frequency: float


def levels(problem: Problem) -> list[Level]:
    """Those worth a place. Of a column with two, the second says it all."""

    def found() -> list[Level]:
        data, chosen, first = data_summary.data_of(problem), [], 0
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

    return remembered(problem, "levels", found)


def _ticks(shown: list[Level]) -> Ticks:
    return tuple((float(at), each.name[:8]) for at, each in enumerate(shown))


def profile_chart(subject: Subject, page: int) -> Chart:
    problem = subject.problem
    shown = levels(problem)[page * LEVELS_A_PAGE :][:LEVELS_A_PAGE]
    block, x = data_summary.grouped(problem).family.blocks[0].name, np.arange(len(shown)) * 1.0
    places, overall = [each.place for each in shown], np.array([each.frequency for each in shown])
    series, marks = [Series("bars", x, overall, "faint", "all rows")], []
    for group, chances in enumerate(subject.params[block][:, places]):
        series.append(Series("line", x, chances, group, letter(group)))
        lettered = range(len(x)) if problem.k <= _MOST_LETTERED else [int(chances.argmax())]
        marks += [
            Mark(
                x[at],
                chances[at],
                letter(group),
                group,
                "",
                entry_grip(block, y=[group, places[at]]),
            )
            for at in lettered
        ]
    title, span = "Model: chance of each level", (-0.5, len(x) - 0.5)
    return Chart(
        title, tuple(series), tuple(marks), span, (0, 1), x_ticks=_ticks(shown), whole_x=True
    )


def lanes_chart(subject: Subject) -> Chart:
    """One column's commonest levels as bars, in a lane for each group with A on top."""
    problem, shown = subject.problem, levels(subject.problem)
    block, x = data_summary.grouped(problem).family.blocks[0].name, np.arange(len(shown)) * 1.0
    places = [each.place for each in shown]
    tallest = min(1.0, 2 * max(each.frequency for each in shown))
    floors = 1.15 * tallest * np.arange(problem.k)[::-1]
    series, marks = [], []
    for group, chances in enumerate(subject.params[block][:, places]):
        floor, heights = float(floors[group]), chances.clip(max=tallest)
        strokes = (x[:, None] + np.linspace(-0.25, 0.25, 2 + 40 // len(x)))[..., None]
        ends = floor + heights[:, None, None] * np.array([0, 1, np.nan])
        across, up = (each.ravel() for each in np.broadcast_arrays(strokes, ends))
        series.append(Series("line", across, up, group))
        at = int(chances.argmax())
        grip = entry_grip(block, y=[group, places[at]], floor=floor)
        marks.append(Mark(at, floor + heights[at], letter(group), group, handle=grip))
    return Chart(
        f"Model: chance of each {data_summary.data_of(problem).columns[0]}, 0 to {tallest:.2g}",
        tuple(series),
        tuple(marks),
        (-0.5, len(x) - 0.5),
        (0, floors[0] + 1.05 * tallest),
        x_ticks=_ticks(shown),
        y_ticks=tuple((float(floor), letter(group)) for group, floor in enumerate(floors)),
    )


def items_chart(subject: Subject, page: int) -> Chart:
    params, names = subject.params, data_summary.data_of(subject.problem).columns
    items = range(len(names))[page * ITEMS_A_PAGE :][:ITEMS_A_PAGE]
    curves, series, marks = probability_right(params, _ABILITIES).T, [], []
    for tone, item in enumerate(items):
        name = letter(tone) if len(names) > 9 else str(item + 1)
        series.append(Series("line", _ABILITIES, curves[item], tone, f"{name} {names[item]}"))
        x = float(params["difficulties"][item].clip(-4, 4))
        y = float(np.interp(x, _ABILITIES, curves[item]))
        marks.append(Mark(x, y, name, tone, handle=entry_grip("difficulties", [item])))
    part = f", items {items[0] + 1}-{items[-1] + 1}" if len(items) < len(names) else ""
    return Chart(
        f"Model: chance of a right answer{part}",
        tuple(series),
        tuple(marks),
        (-4, 4),
        (0, 1),
        "ability",
    )
