"""The table's columns for what the E step infers. Each makes cells only for the rows on show.

A row's responsibility r(A) = P(group A | row, θ). The screen also calls it a share.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.text import number
from emtui.core.views import Bar, Cell, Heading, letter
from emtui.engine.model import Inference
from emtui.pictures.data_summary import data_of
from emtui.pictures.memo import once
from emtui.pictures.parameters import set_apart
from emtui.pictures.rows import working
from emtui.pictures.scene import Scene
from emtui.pictures.words import tally
from emtui.problem.problem import Problem

Cells = Sequence[str | Cell | Bar]

# The order in which columns give way to a narrow pane, last to first.
BARS, STEP, MODELLED, FURTHER_GROUPS, OTHER = 1, 2, 3, 5, 6

BAR_WIDTH = 10
MOST_SIDE_BY_SIDE = 4  # groups whose responsibilities always show

_MOST_GROUPS = 20
UNKNOWN = Cell("?", "faint")


@dataclass(frozen=True, eq=False)
class VisibleRows:
    rows: Ints
    now: Inference | None  # None before the first E step
    before: Inference | None  # at the E step before, when the change is shown


@dataclass(frozen=True)
class RowColumn:
    heading: Heading
    cells: Callable[[VisibleRows], Cells]
    total: str = ""


def _inferred(heading: Heading, cells: Callable[[Inference], Cells], total: str = "") -> RowColumn:
    return RowColumn(
        heading, lambda page: cells(page.now) if page.now else [UNKNOWN] * len(page.rows), total
    )


def ability_fields(scene: Scene) -> list[RowColumn]:
    def abilities(now: Inference) -> Cells:
        pairs = zip(now.measures["ability"], now.measures["ability_sd"], strict=True)
        return [f"{ability:+.2f} ± {spread:.2f}" for ability, spread in pairs]

    def scales(now: Inference) -> Cells:
        places = (now.measures["ability"] * 2).round().clip(-5, 5).astype(int) + 5
        return [Cell("·" * at + "●" + "·" * (10 - at), "accent") for at in places]

    return [
        _inferred(Heading("ability ± sd", width=12), abilities),
        _inferred(Heading("low    high", "left", spare=MODELLED, width=11), scales),
        *_change(scene, lambda inference: inference.measures["ability"][:, None]),
    ]


def group_fields(scene: Scene, likeliest: str = "") -> list[RowColumn]:
    """`likeliest` heads a column of each row's group, even where there are few groups."""
    if scene.problem.model.classes == 1:
        return []
    problem, many = scene.problem, scene.problem.k > MOST_SIDE_BY_SIDE
    named = likeliest or many or problem.model.labelled
    fields = [_likeliest(problem, likeliest or "group")] if named else []
    fields += [_LARGEST] * many
    fields += _responsibilities(scene, ".2f")
    return [*fields, _bars(BARS), *_change(scene), *_counts(scene)]


def centre_fields(scene: Scene) -> list[RowColumn]:
    """Responsibilities of 0 or 1 need no decimals and no bar."""
    if scene.problem.k == 1:
        return []
    likeliest, each = _likeliest(scene.problem, "group"), _responsibilities(scene, ".0f")
    return [likeliest, *each, *_change(scene), *_counts(scene)]


def topic_fields(scene: Scene) -> list[RowColumn]:
    if (problem := scene.problem).k == 1:
        return []
    largest = [_likeliest(problem, "topic"), _LARGEST] * (problem.k > MOST_SIDE_BY_SIDE)
    each = [
        _responsibility(problem, at, ".2f", FURTHER_GROUPS)
        for at in range(problem.k)[:_MOST_GROUPS]
    ]
    return [*largest, *each, _bars(0), *_change(scene)]


@once
def _names(problem: Problem) -> list[str]:
    return [*map(letter, range(problem.k)), *problem.model.further_groups]


def _likeliest(problem: Problem, name: str) -> RowColumn:
    known = data_of(problem).labels if problem.model.labelled else None

    def cell(page: VisibleRows, at: int) -> Cell:
        if known is not None and (label := int(known[page.rows[at]])) >= 0:
            return Cell(f"{letter(label)} known", label)
        group = -1 if page.now is None or page.now.labels is None else int(page.now.labels[at])
        return Cell(_names(problem)[group], group) if group >= 0 else UNKNOWN

    heading = Heading(name, "left", width=0 if known is None else 7)
    return RowColumn(heading, lambda page: [cell(page, at) for at in range(len(page.rows))])


_LARGEST = _inferred(
    Heading("r", width=4), lambda now: [f"{top:.2f}" for top in now.responsibilities.max(1)]
)


def _responsibility(
    problem: Problem, group: int, form: str, spare: int, total: str = ""
) -> RowColumn:
    def cells(now: Inference) -> Cells:
        own = now.responsibilities[:, group]
        return [Cell(f"{each:{form}}", "faint" if each < 0.005 else "main") for each in own]

    return _inferred(Heading(f"r({_names(problem)[group]})", tone=group, spare=spare), cells, total)


def _responsibilities(scene: Scene, form: str) -> list[RowColumn]:
    """A column for each group, over Σ responsibility once there has been an E step."""
    totals = [""] * (k := len(_names(scene.problem)))
    if scene.frame.round:
        sizes = scene.problem.model.sizes(scene.statistics)
        totals = [f"{size:{form if sizes.max() < 1e4 else '.0f'}}" for size in sizes]
    spare = FURTHER_GROUPS if k > MOST_SIDE_BY_SIDE else 0
    return [
        _responsibility(scene.problem, at, form, spare, totals[at])
        for at in range(k)[:_MOST_GROUPS]
    ]


def _bars(spare: int) -> RowColumn:
    def cells(page: VisibleRows) -> Cells:
        if page.now is None:
            return [""] * len(page.rows)
        return [Bar(tuple(row)) for row in page.now.responsibilities.tolist()]

    return RowColumn(Heading("share", "left", spare=spare, width=BAR_WIDTH), cells)


def shows_change(scene: Scene) -> bool:
    return scene.frame.step == "E" and scene.frame.round > 1 and scene.problem.model.classes > 1


def _change(
    scene: Scene, of: Callable[[Inference], Floats] = lambda inference: inference.responsibilities
) -> list[RowColumn]:
    """Since the E step before: of r(A) between two groups, or else of the one that rose most."""
    many = len(_names(scene.problem)) > 2

    def cells(page: VisibleRows) -> Cells:
        assert page.now and page.before
        moves = of(page.now) - of(page.before)
        groups = moves.argmax(1) if many else np.zeros(len(moves), int)
        sizes = moves[np.arange(len(moves)), groups]
        names = [f"{_names(scene.problem)[group]} " if many else "" for group in groups]
        return [
            Cell(f"{name}{size:+.2f}", "accent" if abs(size) >= 0.1 else "main")
            if abs(size) >= 0.005
            else Cell("·", "faint")
            for name, size in zip(names, sizes, strict=True)
        ]

    return [RowColumn(Heading("change", spare=STEP, width=6 + many), cells)] * shows_change(scene)


def _counts(scene: Scene) -> list[RowColumn]:
    """Responsibility x the first column, for each group: the terms of the M step's sum."""
    problem = scene.problem
    if scene.frame.step != "M" or problem.k > working.MOST_WORKED or not working.has_sums(problem):
        return []
    first, totals = data_of(problem).columns[0], working.sums(scene)[0]
    name = f"{first}={problem.levels[first][0]}" if first in problem.levels else first

    def cells(group: int, page: VisibleRows) -> Cells:
        assert page.now
        parts = working.contributions(problem, page.rows) * page.now.responsibilities[:, group]
        return ["" if np.isnan(part) else spelt(part) for part in parts]

    def spelt(value: float) -> str:
        return tally(round(value, 2) + 0.0) if np.abs(totals).max() >= 0.1 else number(value, 3)

    columns = []
    for group, total in enumerate(totals):
        heading = Heading(f"{letter(group)} {set_apart(name)[:8]}", tone=group, spare=MODELLED + 1)
        columns.append(RowColumn(heading, partial(cells, group), spelt(total)))
    return columns
