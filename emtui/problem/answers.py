"""The answers to test items, as the numbers that an item response model reads."""

from collections.abc import Mapping, Sequence

from emtui.core.table import Column, Table
from emtui.problem.coding import Coded, coded, numbers

KnownLevels = Mapping[str, tuple[str, ...]]


def answers(table: Table, columns: Sequence[Column], known: KnownLevels) -> list[Coded]:
    return [(numbers(table, column, "columns"), ()) for column in columns]


def ratings(table: Table, columns: Sequence[Column], known: KnownLevels) -> list[Coded]:
    return [coded(table, column, known.get(column.name)) for column in columns]
