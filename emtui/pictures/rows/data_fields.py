"""The table's columns that come from the data: as read, and with missing cells filled in."""

from collections.abc import Callable, Sequence

import numpy as np

from emtui.core.data import Data
from emtui.core.table import Column, Table
from emtui.core.text import number
from emtui.core.views import Cell, Heading
from emtui.pictures.rows.fields import (
    MODELLED,
    OTHER,
    SHARES,
    STEP,
    UNKNOWN,
    Cells,
    RowColumn,
    VisibleRows,
)
from emtui.pictures.words import digits_to_show, figure
from emtui.problem.names import unrounded
from emtui.problem.problem import Problem

_MOST_COLUMNS, _LONGEST_TEXT = 12, 80


def row_numbers(problem: Problem) -> RowColumn:
    table = problem.table
    heading = Heading("row", width=len(str(table.row_number(len(table) - 1))))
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
        suits = (
            fixed and abs(value) < 1e13 and (decimals == most or round(value, decimals) == value)
        )
        return f"{value:.{decimals}f}" if suits else f"{value:.{digits}g}"

    return spelt


def _plain(column: Column, spare: int) -> RowColumn:
    some = column.values[:: 1 + len(column.values) // 40].tolist()
    spelt = _speller(column, some)
    width = min(max(len(spelt(value)) for value in some), 24)
    heading = Heading(
        column.name, "right" if column.levels is None else "left", spare=spare, width=width
    )
    return RowColumn(heading, lambda page: list(map(spelt, column.values[page.rows].tolist())))


def _modelled(problem: Problem, data: Data, line: int, column: Column, spare: int) -> RowColumn:
    """With its trials, and with a missing cell's filled-in value and spread."""
    plain, levels = _plain(column, spare), data.levels.get(column.name)
    has_trials = problem.spec.needs == "trials"

    def filled_in(value: float, spread: float) -> Cell:
        if np.isnan(value):
            return UNKNOWN
        if levels is not None:
            return Cell(f"?{levels[int(value)]} {spread:.0%}", "accent")
        text = figure(value, spread)
        return Cell(f"?{text}" + ("" if np.isnan(spread) else f"±{number(spread, 2)}"), "accent")

    def cells(page: VisibleRows) -> Cells:
        texts = list(plain.cells(page))
        if has_trials:
            texts = [
                f"{text}/{trials:.0f}"
                for text, trials in zip(texts, data.values[-1, page.rows], strict=True)
            ]
        for at in np.flatnonzero(np.isnan(data.values[line, page.rows])):
            texts[at] = UNKNOWN
            if page.now and page.now.filled is not None and page.now.spread is not None:
                texts[at] = filled_in(page.now.filled[line, at], page.now.spread[line, at])
        return texts

    return RowColumn(plain.heading, cells)


def data_fields(problem: Problem) -> tuple[list[RowColumn], list[RowColumn]]:
    """The columns that the model sees, and the row's others."""
    data, options = problem.data, problem.options
    columns = {column.name: column for column in problem.table.columns}
    if not isinstance(data, Data):
        text = columns.pop(options.text or "", None)
        opening = _commonest_words(problem) if text is None else _plain(text, 0)
        return [opening], _others(problem.table, columns, options.columns or ())
    lines = list(range(min(len(data.columns), _MOST_COLUMNS)))
    if problem.spec.needs == "target":
        lines.insert(0, len(data.columns))
    # With one group there are no shares to show, and the filled-in cells are the point.
    rank = SHARES if problem.k == 1 else MODELLED
    if problem.spec.structure.name == "irt":
        fields = [_answers(data)]
    else:
        fields = [
            _modelled(problem, data, line, columns[data.names[line]], rank if place else 0)
            for place, line in enumerate(lines)
        ]
    if options.row_weights in columns:
        fields.append(_plain(columns.pop(str(options.row_weights)), STEP))
    return fields, _others(problem.table, columns, data.names)


def _others(table: Table, columns: dict[str, Column], modelled: Sequence[str]) -> list[RowColumn]:
    taken = set(modelled)
    others = [column for name, column in columns.items() if name not in taken]
    return [_plain(column, OTHER) for column in unrounded(table, others[:_MOST_COLUMNS])]


def _answers(data: Data) -> RowColumn:
    def cells(page: VisibleRows) -> Cells:
        codes = np.nan_to_num(data.values[:_LONGEST_TEXT, page.rows], nan=2).astype(int)
        return ["".join("01?"[code] for code in row) for row in codes.T]

    return RowColumn(Heading("answers", "left"), cells)


def _commonest_words(problem: Problem) -> RowColumn:
    corpus = problem.data
    assert not isinstance(corpus, Data)
    counts, words = corpus.counts, corpus.words

    def of(row: int) -> str:
        span = slice(counts.indptr[row], counts.indptr[row + 1])
        best = counts.indices[span][np.argsort(-counts.data[span], kind="stable")[:8]]
        return " ".join(words[word] for word in best)

    return RowColumn(
        Heading("words", "left", width=24), lambda page: [of(row) for row in page.rows]
    )
