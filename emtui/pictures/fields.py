"""The columns of the table of rows. Each makes its cells only for the rows on show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from emtui.arrays import Floats, Ints
from emtui.data import Data
from emtui.engine.model import Inference
from emtui.models.problem import Problem
from emtui.pictures.words import digits_to_show, tally
from emtui.pictures.working import contributions, counted_name
from emtui.table import Column
from emtui.text import number
from emtui.views import Cell, Heading, Shares, letter

Cells = Sequence[str | Cell | Shares]

# The order in which columns give way to a narrow pane, last to first.
SHARES, STEP, MODELLED, FURTHER_SHARES, OTHER = 1, 2, 3, 5, 6

_MOST_COLUMNS, _MOST_SHARES, _LONGEST_TEXT = 12, 20, 80
_UNKNOWN = Cell("?", "faint")


@dataclass(frozen=True, eq=False)
class Page:
    rows: Ints
    now: Inference | None  # None before the first E step
    before: Inference | None  # at the E step before, when the change is shown


@dataclass(frozen=True)
class Field:
    heading: Heading
    cells: Callable[[Page], Cells]
    total: str = ""


def _inferred(heading: Heading, cells: Callable[[Inference], Cells], total: str = "") -> Field:
    return Field(
        heading, lambda page: cells(page.now) if page.now else [_UNKNOWN] * len(page.rows), total
    )


def row_numbers(problem: Problem) -> Field:
    table = problem.table
    heading = Heading("row", width=len(str(table.row_number(len(table) - 1))))
    return Field(heading, lambda page: [str(table.row_number(row)) for row in page.rows], "sum")


def _spelt(column: Column, value: float, digits: int) -> str:
    if column.levels is not None or np.isnan(value) or (value.is_integer() and abs(value) < 1e12):
        return column.name_of(value)[:_LONGEST_TEXT]
    return f"{value:.{digits}g}"


def _digits(values: Floats) -> int:
    """Enough to tell values apart, even on a large offset."""
    known = values[np.isfinite(values)]
    return (
        max(5, digits_to_show(float(np.abs(known).max()), float(np.ptp(known)) / 1000))
        if len(known)
        else 5
    )


def _plain(column: Column, spare: int) -> Field:
    some = column.values[:: 1 + len(column.values) // 40]
    digits = _digits(some)
    width = min(max(len(_spelt(column, value, digits)) for value in some.tolist()), 24)
    heading = Heading(
        column.name, "right" if column.levels is None else "left", spare=spare, width=width
    )
    return Field(
        heading,
        lambda page: [_spelt(column, value, digits) for value in column.values[page.rows].tolist()],
    )


def _modelled(problem: Problem, data: Data, line: int, column: Column, spare: int) -> Field:
    """With its trials, and with a missing cell's filled-in value and spread."""
    plain, levels = _plain(column, spare), data.levels.get(column.name)
    has_trials = problem.kind.needs == "trials"

    def filled_in(value: float, spread: float) -> Cell:
        if np.isnan(value):
            return _UNKNOWN
        if levels is not None:
            return Cell(f"?{levels[int(value)]} {spread:.0%}", "accent")
        text = number(value, digits_to_show(value, spread))
        return Cell(f"?{text}" + ("" if np.isnan(spread) else f"±{number(spread, 2)}"), "accent")

    def cells(page: Page) -> Cells:
        texts = list(plain.cells(page))
        if has_trials:
            texts = [
                f"{text}/{trials:.0f}"
                for text, trials in zip(texts, data.values[-1, page.rows], strict=True)
            ]
        for at in np.flatnonzero(np.isnan(data.values[line, page.rows])):
            texts[at] = _UNKNOWN
            if page.now and page.now.filled is not None and page.now.spread is not None:
                texts[at] = filled_in(page.now.filled[line, at], page.now.spread[line, at])
        return texts

    return Field(plain.heading, cells)


def data_fields(problem: Problem) -> tuple[list[Field], list[Field]]:
    """The columns that the model sees, and the row's others."""
    data, options = problem.data, problem.options
    columns = {column.name: column for column in problem.table.columns}
    if not isinstance(data, Data):
        text = columns.pop(options.text or "", None)
        opening = _commonest_words(problem) if text is None else _plain(text, 0)
        return [opening], _others(columns, options.columns or ())
    lines = list(range(min(len(data.columns), _MOST_COLUMNS)))
    if problem.kind.needs == "target":
        lines.insert(0, len(data.columns))
    # With one group there are no shares to show, and the filled-in cells are the point.
    rank = SHARES if problem.k == 1 else MODELLED
    fields = [
        _modelled(problem, data, line, columns[data.names[line]], rank * bool(place))
        for place, line in enumerate(lines)
    ]
    if problem.kind.structure == "irt":
        fields = [_answers(data)]
    if options.row_weights in columns:
        fields.append(_plain(columns.pop(str(options.row_weights)), STEP))
    return fields, _others(columns, data.names)


def _others(columns: dict[str, Column], modelled: Sequence[str]) -> list[Field]:
    taken = set(modelled)
    others = [column for name, column in columns.items() if name not in taken]
    return [_plain(column, OTHER) for column in others[:_MOST_COLUMNS]]


def _answers(data: Data) -> Field:
    def cells(page: Page) -> Cells:
        codes = np.nan_to_num(data.values[:_LONGEST_TEXT, page.rows], nan=2).astype(int)
        return ["".join("01?"[code] for code in row) for row in codes.T]

    return Field(Heading("answers", "left"), cells)


def _commonest_words(problem: Problem) -> Field:
    corpus = problem.data
    assert not isinstance(corpus, Data)
    counts, words = corpus.counts, corpus.words

    def of(row: int) -> str:
        span = slice(counts.indptr[row], counts.indptr[row + 1])
        best = counts.indices[span][np.argsort(-counts.data[span], kind="stable")[:8]]
        return " ".join(words[word] for word in best)

    return Field(Heading("words", "left", width=24), lambda page: [of(row) for row in page.rows])


def ability_fields() -> list[Field]:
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


def share_fields(problem: Problem, sizes: Floats | None) -> list[Field]:
    k, structure, fields = problem.k, problem.kind.structure, []
    known = problem.data.labels if isinstance(problem.data, Data) else None
    form = ".0f" if structure == "kmeans" else ".2f"

    def shares(group: int, now: Inference) -> Cells:
        return [
            Cell(f"{share:{form}}", "faint" if share < 0.005 else "main")
            for share in now.shares[:, group]
        ]

    def likeliest(page: Page) -> Cells:
        groups = np.full(len(page.rows), -1)
        if page.now and page.now.labels is not None:
            groups = page.now.labels
        given = np.full(len(page.rows), -1) if known is None else known[page.rows]
        return [
            Cell(f"{letter(label)} known", label)
            if label >= 0
            else Cell(letter(group), group)
            if group >= 0
            else _UNKNOWN
            for group, label in zip(groups.tolist(), given.tolist(), strict=True)
        ]

    if k > 4 or known is not None or structure in ("hmm", "kmeans"):
        name = {"hmm": "path", "lda": "topic"}.get(structure, "group")
        fields.append(Field(Heading(name, "left", width=0 if known is None else 7), likeliest))
    if k > 4 and structure != "kmeans":
        fields.append(
            _inferred(
                Heading("r", width=4), lambda now: [f"{top:.2f}" for top in now.shares.max(1)]
            )
        )
    spare = FURTHER_SHARES if k > 4 or structure == "lda" else 0
    for group in range(min(k, _MOST_SHARES)):
        heading = Heading(f"r({letter(group)})", tone=group, spare=spare)
        total = "" if sizes is None else f"{sizes[group]:{form if sizes.max() < 1e4 else '.0f'}}"
        fields.append(_inferred(heading, partial(shares, group), total))

    def bars(page: Page) -> Cells:
        if page.now is None:
            return [Shares(())] * len(page.rows)
        return [Shares(tuple(row)) for row in page.now.shares.tolist()]

    if structure != "kmeans":
        fields.append(
            Field(Heading("share", "left", spare=0 if structure == "lda" else SHARES), bars)
        )
    return fields


def change_field(problem: Problem) -> Field:
    """Of the ability, of r(A) between two groups, or else of the share that rose most."""

    def cells(page: Page) -> Cells:
        assert page.now and page.before
        now, before = page.now, page.before
        moves = now.shares - before.shares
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

    return Field(Heading("change", spare=STEP, width=6 + (problem.k > 2)), cells)


def count_fields(problem: Problem, totals: Floats) -> list[Field]:
    """Each group's part of the first column: the terms of the M step's sum."""
    name = counted_name(problem)

    def cells(group: int, page: Page) -> Cells:
        assert page.now
        parts = contributions(problem, page.rows) * page.now.shares[:, group]
        return ["" if np.isnan(part) else spelt(part) for part in parts]

    def spelt(value: float) -> str:
        return tally(value) if np.abs(totals).max() >= 0.1 else number(value, 3)

    return [
        Field(
            Heading(f"{letter(group)} {name[:8]}", tone=group, spare=MODELLED + 1),
            partial(cells, group),
            spelt(total),
        )
        for group, total in enumerate(totals)
    ]
