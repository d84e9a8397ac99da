"""Columns by the names that the user gives them."""

import difflib
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from weakref import WeakKeyDictionary

from emtui.core.errors import InputError
from emtui.core.parsing import ListedName
from emtui.core.table import Column, Table, unguarded
from emtui.core.text import listed
from emtui.options import flag

_indexes: WeakKeyDictionary[Table, dict[str, Column]] = WeakKeyDictionary()


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", unguarded(name)).casefold()


def lookup(table: Table, name: str) -> Column | None:
    """Forgives case if nothing matches exactly."""
    if (index := _indexes.get(table)) is None:
        index = {_plain(column.name): column for column in reversed(table.columns)}
        _indexes[table] = index = index | {column.name: column for column in table.columns}
    return index.get(name) or index.get(_plain(name))


def find(table: Table, names: Sequence[str], option: str, faulty: bool = False) -> list[Column]:
    """Refuses a name that the table lacks, and unless `faulty` will do, a column with a fault."""
    wanted: list[str] = []
    for whole, pieces in groupby(names, lambda x: x.whole if isinstance(x, ListedName) else ""):
        wanted += [whole] if whole and lookup(table, whole) else pieces
    found = []
    for name in wanted:
        if (column := lookup(table, name)) is None:
            near = difflib.get_close_matches(name, table.names, 1)
            remedy = f"did you mean {near[0]}?" if near else f"it has {listed(table.names, 12)}"
            absent = f"{table.name} has no column {name} ({flag(option)})"
            raise InputError(f"{absent}; {remedy}", option=option)
        found.append(column if faulty else sound(column))
    return found


def sound(column: Column) -> Column:
    if column.fault is not None:
        raise column.fault
    return column
