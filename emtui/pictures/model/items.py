"""Each item's answers against ability, and how much the test tells of each ability."""

from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Chart, Mark, Series
from emtui.models.irt import ItemResponse
from emtui.pictures.data_summary import data_of
from emtui.pictures.model.groups import Subject
from emtui.pictures.model.handle_ids import handle_id
from emtui.pictures.model.picture import Picture, pages
from emtui.pictures.scene import Scene
from emtui.problem.problem import Problem

_ITEMS_A_PAGE, _MOST_ITEMS, _LONGEST = 6, 48, 12
_ABILITIES, _SPAN = np.linspace(-4, 4, 65), (-4, 4)
_HEIGHTS = {"answer": "right answers", "rating": "expected rating"}
_WORKED = {
    "answer": "Each item's curve is a logistic fit of its answers to these abilities.",
    "rating": "Each item's curves are an ordinal logistic fit of its ratings to these abilities.",
}


def of_items(problem: Problem) -> list[Picture]:
    """An item of two levels needs no picture of its own: one curve says it all."""
    names = data_of(problem).columns
    first, *others = pages(items_chart, len(names), _ITEMS_A_PAGE)
    graded = [at for at, name in enumerate(names) if len(problem.levels.get(name, ())) > 2]
    each = [Picture(partial(levels_chart, item=at), reported=True) for at in graded[:_MOST_ITEMS]]
    return [first, Picture(information_chart, reported=True), *others, *each]


def worked(scene: Scene) -> list[str]:
    return [_WORKED[scene.problem.spec.cells]]


def _model(subject: Subject) -> ItemResponse:
    return cast(ItemResponse, subject.problem.model)


def _places(subject: Subject, item: int) -> list[tuple[float, str]]:
    """Where each of an item's curves crosses one half, and the handle that drags it."""
    block = _model(subject).blocks[0]
    values = subject.params[block.name].clip(*_SPAN)
    entries = [[item, *at] for at in np.argwhere(block.space.listed(values.shape)[item]).tolist()]
    return [(values.item(*at), handle_id("entry", block.name, 0.0, at, None)) for at in entries]


def _tagged(subject: Subject, item: int, curve: Floats) -> tuple[Series, Mark]:
    """An item's curve, and a dot at its difficulty or its middle threshold."""
    places, tone = _places(subject, item), item % _ITEMS_A_PAGE
    x, handle = places[len(places) // 2]
    mark = Mark(x, float(np.interp(x, _ABILITIES, curve)), "●", tone, handle=handle)
    return Series("line", _ABILITIES, curve, tone), mark


def _names(subject: Subject, curves: dict[int, Floats]) -> list[Mark]:
    """Each at its own height on its curve, since like items cross one half at one place."""
    names, marks = data_of(subject.problem).columns, []
    heights = np.linspace(0.92, 0.08, len(curves))
    leftmost_first = sorted(curves, key=lambda item: -curves[item].mean())
    for item, height in zip(leftmost_first, heights.tolist(), strict=True):
        nearest = int(np.abs(curves[item] - height).argmin())
        name = (
            f"{names[item][:_LONGEST]} "  # the space keeps a name of one letter from being a symbol
        )
        marks.append(Mark(_ABILITIES[nearest], curves[item][nearest], name, item % _ITEMS_A_PAGE))
    return marks


def items_chart(subject: Subject, page: int) -> Chart:
    """Expected answers, from each item's lowest level at 0 to its highest at 1."""
    names = data_of(subject.problem).columns
    items = range(len(names))[page * _ITEMS_A_PAGE :][:_ITEMS_A_PAGE]
    ranks = _model(subject).items.above(subject.params, _ABILITIES).sum(-1).T
    curves = {item: ranks[item] / len(_places(subject, item)) for item in items}
    series, marks = zip(*(_tagged(subject, *each) for each in curves.items()), strict=True)
    part = f", items {items[0] + 1}-{items[-1] + 1}" if len(items) < len(names) else ""
    cells = subject.problem.spec.cells
    title, ticks = f"Model: {_HEIGHTS[cells]}{part}", {"rating": _scale(subject.problem)}.get(cells)
    marks += tuple(_names(subject, curves))
    return Chart(title, series, marks, _SPAN, (0, 1), "ability", y_ticks=ticks)


def _scale(problem: Problem) -> tuple[tuple[float, str], ...]:
    """The items' own levels, if they share a few short ones."""
    scales = set(problem.levels.values())
    if len(scales) == 1 and len(levels := scales.pop()) <= 7 and max(map(len, levels)) <= 6:
        return tuple((rank / (len(levels) - 1), level) for rank, level in enumerate(levels))
    return ((0.0, "lowest"), (1.0, "highest"))


def levels_chart(subject: Subject, item: int) -> Chart:
    """The chance of each of one item's levels, with its thresholds along the top."""
    name = data_of(subject.problem).columns[item]
    curves = _model(subject).items.chances(subject.params, _ABILITIES)[:, item].T
    series, marks = [], []
    for rank, level in enumerate(subject.problem.levels[name]):
        series.append(Series("line", _ABILITIES, curves[rank], rank))
        peak = int(curves[rank, 4:-4].argmax()) + 4
        highest = 0.7 if rank else 0.85  # so that long names at the two ends do not meet
        marks.append(Mark(_ABILITIES[peak], min(curves[rank, peak], highest), level, rank))
    label = f"thresholds of {name}"  # in the legend, since a narrow pane has no room for the title
    marks += [Mark(x, 1, "▼", "accent", label, handle) for x, handle in _places(subject, item)]
    title = f"Model: chance of each rating of {name}"
    return Chart(title, tuple(series), tuple(marks), _SPAN, (0, 1), "ability")


def information_chart(subject: Subject) -> Chart:
    """The test's information, which is the sum of its items', over that of the first few."""
    by_item = _model(subject).items.information(subject.params, _ABILITIES).T
    first = enumerate(by_item[:_ITEMS_A_PAGE])
    series, marks = zip(*(_tagged(subject, *each) for each in first), strict=True)
    named = zip(marks, data_of(subject.problem).columns, strict=False)
    marks = tuple(replace(mark, text=f"● {name[:_LONGEST]}") for mark, name in named)
    test = Series("line", _ABILITIES, by_item.sum(0), "main", "all items")
    top = 1.15 * 2 ** (np.ceil(2 * np.log2(max(test.y.max(), 0.1))) / 2)  # steps hold the axis
    words = f"reliability {_model(subject).reliability(subject.params):.2f}"
    marks = (Mark(_SPAN[0], top, words, "accent"), *marks)
    return Chart("Model: test information", (test, *series), marks, _SPAN, (0, top), "ability")
