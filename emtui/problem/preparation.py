"""What was settled about a table's cells beyond the options. A fit keeps it for new rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from emtui.columns.indicators import folded
from emtui.columns.spacing import Spacing
from emtui.columns.transforms import Scale
from emtui.core import parsing
from emtui.core.table import Column, Table
from emtui.problem.lookup import find, lookup


@dataclass(frozen=True)
class Preparation:
    """The defaults leave a table as it is."""

    missing_codes: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # by column
    indicators: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # folded into each
    scales: Mapping[str, Scale] = field(default_factory=dict)  # of each standardised column
    weight_scale: float = 1.0
    spacing: Spacing | None = None  # of the times, if it is regular
    blank_steps: bool = False  # each blank line is a step in time
    described: tuple[str, ...] = ()  # usable columns that are not modelled
    nonnegative: tuple[str, ...] = ()  # columns of numbers in which no fitted cell was under 0
    early: bool = (
        False  # the fit was first saved in format 1, and tables are read as they were then
    )

    def keeping(self, words: Iterable[str]) -> Preparation:
        """With the numbers that these spell taken as values, and not as codes."""
        values = {*map(parsing.number, words)}
        codes = {x: tuple(sorted({*own} - values)) for x, own in self.missing_codes.items()}
        return replace(self, missing_codes=codes)

    def sources(self, names: Iterable[str]) -> list[str]:
        """The table's own columns that the named ones are made from."""
        return [source for name in names for source in self.indicators.get(name, [name])]


UNPREPARED = Preparation()


def prepared(table: Table, preparation: Preparation) -> Table:
    """With its codes missing and its indicators folded, as far as it has those columns."""
    codes = {lookup(table, name): own for name, own in preparation.missing_codes.items()}
    table = with_changed(table, {x: without_codes(x, codes[x]) for x in codes if x is not None})
    added = [
        folded(table, name, find(table, members, "columns"))
        for name, members in preparation.indicators.items()
        if name not in table.names and all(lookup(table, member) for member in members)
    ]
    return table.with_columns([*table.columns, *added]) if added else table


def without_codes(column: Column, codes: Iterable[float]) -> Column:
    if column.levels is not None:
        return column
    return replace(column, values=np.where(np.isin(column.values, [*codes]), np.nan, column.values))


def with_changed(table: Table, changed: Mapping[Column, Column]) -> Table:
    """Each in the place of its original, so that the source still spells its cells."""
    if not changed:
        return table
    return replace(table, columns=tuple(changed.get(each, each) for each in table.columns))
