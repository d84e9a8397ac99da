"""The table's columns that come from the data: as read, and with missing cells filled in."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from emtui.core.table import Column
from emtui.core.text import number
from emtui.core.views import Cell, Heading
from emtui.pictures.data_summary import data_of, is_explained, row_trials, target_column
from emtui.pictures.parameters import set_apart
from emtui.pictures.rows import fields
from emtui.pictures.rows.fields import UNKNOWN, Cells, RowColumn, VisibleRows
from emtui.pictures.story import nouns_of
from emtui.pictures.words import digits_to_show, figure
from emtui.problem.names import unrounded
from emtui.problem.problem import Problem

_MOST_COLUMNS, _LONGEST_TEXT = 12, 80

Sides = tuple[list[RowColumn], list[RowColumn]]  # left and right of what the E step infers


def row_numbers(problem: Problem) -> RowColumn:
    table, is_short = problem.table, len(nouns_of(problem).row) <= 4
    heading = Heading(
        nouns_of(problem).row if is_short else "row",
        width=len(str(table.row_number(len(table) - 1))),
    )
    return RowColumn(heading, lambda page: [str(table.row_number(row)) for row in page.rows], "sum")


def _speller(column: Column, some: list[float]) -> Callable[[float], str]:
    """Numbers get the decimals that `some` need, so that their points line up."""
    known = [value for value in some if np.isfinite(value)]
    if column.levels is not None or not known:
        return lambda value: column.name_of(value)[:_LONGEST_TEXT]
    largest = max(map(abs, known))
    digits = min(max(5, digits_to_show(largest, (max(known) - min(known)) / 1000)), 15)
    most = max(digits - len(f"{largest:.0f}"), 0)
    exact = (count for count in range(most) if all(round(x, count) == x for x in known))
    decimals = next(exact, most)
    fixed = 0.01 <= largest < 1e13

    def spelt(value: float) -> str:
        if np.isnan(value):
            return ""
        lossless = decimals == most or round(value, decimals) == value
        suits = fixed and abs(value) < 1e13 and lossless
        return f"{value:.{decimals}f}" if suits else f"{value:.{digits}g}"

    return spelt


def as_read(column: Column, spare: int) -> RowColumn:
    some = column.values[:: 1 + len(column.values) // 40].tolist()
    spelt = _speller(column, some)
    width = min(max(len(spelt(value)) for value in some), 24)
    align: Literal["left", "right"] = "right" if column.levels is None else "left"
    heading = Heading(set_apart(column.name), align, spare=spare, width=width)
    return RowColumn(heading, lambda page: list(map(spelt, column.values[page.rows].tolist())))


def _modelled(problem: Problem, column: int, spare: int) -> RowColumn:
    """As the model sees it, with its trials and a missing cell's filled-in value and spread."""
    data, trials = data_of(problem), row_trials(problem) if is_explained(problem, column) else None
    levels = data.levels.get(name := data.names[column])
    plain = as_read(Column(name, data.values[column], levels), spare)

    def filled_in(value: float, spread: float) -> Cell:
        if np.isnan(value):
            return UNKNOWN
        if levels is not None:
            return Cell(f"?{levels[int(value)]} {spread:.0%}", "accent")
        text = figure(value, spread)
        return Cell(f"?{text}" + ("" if np.isnan(spread) else f"±{number(spread, 2)}"), "accent")

    def cells(page: VisibleRows) -> Cells:
        texts = list(plain.cells(page))
        if trials is not None:
            texts = [f"{text}/{of:.0f}" for text, of in zip(texts, trials[page.rows], strict=True)]
        for at in np.flatnonzero(np.isnan(data.values[column, page.rows])):
            texts[at] = UNKNOWN
            if page.now and page.now.filled is not None and page.now.spread is not None:
                texts[at] = filled_in(page.now.filled[column, at], page.now.spread[column, at])
        return texts

    return RowColumn(plain.heading, cells)


def _by_name(problem: Problem) -> dict[str, Column]:
    return {column.name: column for column in problem.table.columns}


def _others(problem: Problem, *shown: str | None) -> list[RowColumn]:
    taken = set(shown)
    others = [column for column in problem.table.columns if column.name not in taken]
    return [
        as_read(each, fields.OTHER) for each in unrounded(problem.table, others[:_MOST_COLUMNS])
    ]


def _with_weights(problem: Problem, modelled: list[RowColumn]) -> Sides:
    options, columns = problem.options, _by_name(problem)
    names = [name for name in (options.event, options.row_weights) if name in columns]
    beside = [as_read(columns[str(name)], fields.STEP) for name in names]
    return [*modelled, *beside], _others(problem, *names, *data_of(problem).names)


def of_cells(problem: Problem) -> Sides:
    columns = list(range(min(len(data_of(problem).columns), _MOST_COLUMNS)))
    if (target := target_column(problem)) is not None:
        columns.insert(0, target)
    # With one group there are no responsibilities to show, and the filled-in cells are the point.
    spare = fields.BARS if problem.k == 1 else fields.MODELLED
    modelled = [_modelled(problem, at, spare if place else 0) for place, at in enumerate(columns)]
    return _with_weights(problem, modelled)


def of_answers(problem: Problem) -> Sides:
    """A character for each item: its own, or else 0 and 1, or a rating's rank from 1."""
    data = data_of(problem)
    scales = [data.levels.get(name, ("0", "1")) for name in data.columns[:_LONGEST_TEXT]]
    ranked = [len(x) for x in scales if len(x) > 2 and max(map(len, x)) > 1]
    if max(ranked, default=0) > 9:
        return of_cells(problem)
    plain = ["01" if len(x) == 2 else "123456789" for x in scales]
    symbols = [
        (*(x if max(map(len, x)) == 1 else y), "?") for x, y in zip(scales, plain, strict=True)
    ]

    def cells(page: VisibleRows) -> Cells:
        codes = np.nan_to_num(data.values[:_LONGEST_TEXT, page.rows], nan=-1).astype(int)
        return ["".join(own[at] for own, at in zip(symbols, row, strict=True)) for row in codes.T]

    return _with_weights(
        problem, [RowColumn(Heading("ranks" if ranked else "answers", "left"), cells)]
    )


def of_documents(problem: Problem) -> Sides:
    """The text is wide, so it goes on the right."""
    options = problem.options
    text = _by_name(problem).get(options.text or "")
    opening = _commonest_words(problem.data) if text is None else as_read(text, 0)
    return [], [opening, *_others(problem, options.text, *options.columns or ())]


def _commonest_words(corpus: Any) -> RowColumn:
    counts, words = corpus.counts, corpus.words

    def of(row: int) -> str:
        span = slice(counts.indptr[row], counts.indptr[row + 1])
        best = counts.indices[span][np.argsort(-counts.data[span], kind="stable")[:8]]
        return " ".join(words[word] for word in best)

    heading = Heading("words", "left", width=24)
    return RowColumn(heading, lambda page: [of(row) for row in page.rows])
