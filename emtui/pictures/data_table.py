"""The rows as they were read, with the modelled columns first."""

from functools import lru_cache
from typing import Literal

from emtui.catalog import ROLES
from emtui.core.table import Column, Table
from emtui.core.text import counted
from emtui.core.views import Cell, Grid, Heading, Row
from emtui.problem.names import unrounded
from emtui.problem.problem import Problem

_MOST_COLUMNS = 30


def _used(problem: Problem | None) -> list[str]:
    if problem is None:
        return []
    options = problem.options
    roles = filter(None, (getattr(options, role) for role in ROLES))
    return [*(options.columns or ()), *roles, *(options.covariates or ())]


@lru_cache(1)
def data_grid(table: Table, problem: Problem | None) -> Grid:
    """Columns that the model leaves alone come last, and are the first to give way."""
    places = {name: at for at, name in enumerate(_used(problem))}
    ordered = sorted(table.columns, key=lambda column: places.get(column.name, len(places)))
    columns = unrounded(table, ordered[:_MOST_COLUMNS])

    def heading(at: int, column: Column) -> Heading:
        idle = bool(places) and column.name not in places
        align: Literal["left", "right"] = "left" if column.levels else "right"
        return Heading(column.name, align, "faint" if idle else "main", spare=at, shortest=7)

    def rows(first: int, stop: int) -> list[Row]:
        return [
            [f"{table.row_number(index):,}", *(_cell(column, index) for column in columns)]
            if index < len(table)
            else [Cell("+", "faint"), Cell("add", "faint")]
            for index in range(first, stop)
        ]

    headings = [heading(*each) for each in enumerate(columns)] or [Heading("")]
    title = f"Data: {counted(len(table), 'row')}"
    return Grid(title, (Heading(""), *headings), len(table) + 1, rows)


def _cell(column: Column, index: int) -> str | Cell:
    value = column.values[index]
    if not (text := column.name_of(value)):
        return Cell("NA", "faint")
    return text[:200] if column.levels or len(text) <= 9 else f"{value:.6g}"
