"""The columns of the table of rows. Each makes its cells only for the rows on show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.data import Data
from emtui.core.text import number
from emtui.core.views import Cell, Heading, Shares, letter
from emtui.engine.model import Inference
from emtui.pictures.rows.working import contributions, counted_name
from emtui.pictures.words import tally
from emtui.problem.problem import Problem

Cells = Sequence[str | Cell | Shares]

# The order in which columns give way to a narrow pane, last to first.
SHARES, STEP, MODELLED, FURTHER_SHARES, OTHER = 1, 2, 3, 5, 6

MOST_SIDE_BY_SIDE = 4  # groups whose shares always show

_MOST_SHARES = 20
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


def ability_fields() -> list[RowColumn]:
    def abilities(now: Inference) -> Cells:
        pairs = zip(now.measures["ability"], now.measures["ability_sd"], strict=True)
        return [f"{ability:+.2f} ± {spread:.2f}" for ability, spread in pairs]

    def scales(now: Inference) -> Cells:
        places = (now.measures["ability"] * 2).round().clip(-5, 5).astype(int) + 5
        return [Cell("·" * at + "●" + "·" * (10 - at), "accent") for at in places]

    return [
        _inferred(Heading("ability ± sd", width=12), abilities),
        _inferred(Heading("low    high", "left", spare=MODELLED, width=11), scales),
    ]


def share_fields(problem: Problem, sizes: Floats | None) -> list[RowColumn]:
    k, structure, fields = problem.k, problem.spec.structure.name, []
    known = problem.data.labels if isinstance(problem.data, Data) else None
    form = ".0f" if structure == "kmeans" else ".2f"

    def shares(group: int, now: Inference) -> Cells:
        return [
            Cell(f"{share:{form}}", "faint" if share < 0.005 else "main")
            for share in now.responsibilities[:, group]
        ]

    def likeliest(page: VisibleRows) -> Cells:
        groups = np.full(len(page.rows), -1)
        if page.now and page.now.labels is not None:
            groups = page.now.labels
        given = np.full(len(page.rows), -1) if known is None else known[page.rows]
        return [
            Cell(f"{letter(label)} known", label)
            if label >= 0
            else Cell(letter(group), group)
            if group >= 0
            else UNKNOWN
            for group, label in zip(groups.tolist(), given.tolist(), strict=True)
        ]

    if k > MOST_SIDE_BY_SIDE or known is not None or structure in ("hmm", "kmeans"):
        name = {"hmm": "path", "lda": "topic"}.get(structure, "group")
        fields.append(RowColumn(Heading(name, "left", width=0 if known is None else 7), likeliest))
    if k > MOST_SIDE_BY_SIDE and structure != "kmeans":
        fields.append(
            _inferred(
                Heading("r", width=4),
                lambda now: [f"{top:.2f}" for top in now.responsibilities.max(1)],
            )
        )
    spare = FURTHER_SHARES if k > MOST_SIDE_BY_SIDE or structure == "lda" else 0
    for group in range(min(k, _MOST_SHARES)):
        heading = Heading(f"r({letter(group)})", tone=group, spare=spare)
        total = "" if sizes is None else f"{sizes[group]:{form if sizes.max() < 1e4 else '.0f'}}"
        fields.append(_inferred(heading, partial(shares, group), total))

    def bars(page: VisibleRows) -> Cells:
        if page.now is None:
            return [Shares(())] * len(page.rows)
        return [Shares(tuple(row)) for row in page.now.responsibilities.tolist()]

    if structure != "kmeans":
        fields.append(
            RowColumn(Heading("share", "left", spare=0 if structure == "lda" else SHARES), bars)
        )
    return fields


def change_field(problem: Problem) -> RowColumn:
    """Of the ability, of r(A) between two groups, or else of the share that rose most."""

    def cells(page: VisibleRows) -> Cells:
        assert page.now and page.before
        now, before = page.now, page.before
        moves = now.responsibilities - before.responsibilities
        groups = moves.argmax(1) if problem.k > 2 else np.zeros(len(moves), int)
        sizes = moves[np.arange(len(moves)), groups]
        if now.measures:
            sizes = now.measures["ability"] - before.measures["ability"]
        names = [f"{letter(group)} " * (problem.k > 2) for group in groups]
        return [
            Cell(f"{name}{size:+.2f}", "accent" if abs(size) >= 0.1 else "main")
            if abs(size) >= 0.005
            else Cell("·", "faint")
            for name, size in zip(names, sizes, strict=True)
        ]

    return RowColumn(Heading("change", spare=STEP, width=6 + (problem.k > 2)), cells)


def count_fields(problem: Problem, totals: Floats) -> list[RowColumn]:
    """Each group's part of the first column: the terms of the M step's sum."""
    name = counted_name(problem)

    def cells(group: int, page: VisibleRows) -> Cells:
        assert page.now
        parts = contributions(problem, page.rows) * page.now.responsibilities[:, group]
        return ["" if np.isnan(part) else spelt(part) for part in parts]

    def spelt(value: float) -> str:
        return tally(value) if np.abs(totals).max() >= 0.1 else number(value, 3)

    return [
        RowColumn(
            Heading(f"{letter(group)} {name[:8]}", tone=group, spare=MODELLED + 1),
            partial(cells, group),
            spelt(total),
        )
        for group, total in enumerate(totals)
    ]
