"""New rows in which a cell that the fit cannot take counts as missing, and stops no other."""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from emtui.core.arrays import Ints
from emtui.core.errors import CellError, Notice
from emtui.core.table import Column, Table
from emtui.core.text import counted, listed
from emtui.problem.lookup import lookup
from emtui.problem.preparation import with_changed
from emtui.problem.problem import Problem

_MOST_WARNINGS = 8


def ignoring_refused(
    build: Callable[[Table], Problem], table: Table, takes: Callable[[Column], bool]
) -> Problem:
    """`takes` says which columns may lose a cell. The problem's table keeps them all."""
    rest, first = table, dict[str, CellError]()
    ignored: dict[str, Ints] = {}
    while True:
        try:
            problem = build(rest)
            break
        except CellError as error:
            column = lookup(rest, error.column)
            if column is None or not takes(column) or np.isnan(column.values[error.rows]).all():
                raise
            first.setdefault(column.name, error)
            ignored[column.name] = np.union1d(ignored.get(column.name, error.rows), error.rows)
            values = column.values.copy()
            values[error.rows] = np.nan
            rest = with_changed(rest, {column: replace(column, values=values)})
    if not ignored:
        return problem
    named = [_message(table, first[name], ignored[name]) for name in [*first][:_MOST_WARNINGS]]
    named += _rest([*first][_MOST_WARNINGS:])
    notices = (*(Notice("ignored-cells", message) for message in named), *problem.notices)
    return replace(problem, table=table, notices=notices, ignored=ignored)


def _message(table: Table, error: CellError, rows: Ints) -> str:
    others = rows[rows != error.rows[0]]
    numbers = listed(map(table.row_number, others[:5].tolist()), 5)
    where = f"{'first in ' * (len(others) > 5)}row{'s' * (len(others) > 1)} {numbers}"
    also = f", as {'were' if len(others) > 1 else 'was'} {counted(len(others), 'more cell')} there"
    return (
        f"{error.cause[0].upper()}{error.cause[1:]}. It was taken as missing"
        f"{f'{also} ({where})' * bool(len(others))}. Correct it, or fit again with such rows."
    )


def _rest(names: Collection[str]) -> list[str]:
    message = f"Cells of {listed(names)} were taken as missing too; --out marks their rows."
    return [message] * bool(names)
