"""What each column is, whatever the model."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from emtui.catalog import Kind
from emtui.columns import distributions
from emtui.columns.facts import SAMPLED_ROWS, ColumnFacts
from emtui.columns.hints import named
from emtui.columns.identifiers import (
    FEW_VALUES,
    counts_rows,
    holds_years,
    identifies,
    is_calendar_part,
    is_day_of_month,
    is_grid,
    is_time_of_day,
)
from emtui.core.table import Column, Table
from emtui.readers.dates import holds_dates

Usable = Literal["measurement", "amount", "count", "rating", "category"]
ColumnType = Usable | Literal["date", "identifier", "weight", "text", "constant", "empty"]

MOST_LEVELS = 20
TIMES_OF_DAY = "times of day"
_BY_CELLS: dict[str, Usable] = {"number": "measurement", "amount": "amount", "count": "count"}
_BY_CELLS |= {"level": "category"}
_LEADING_ZERO = re.compile(r"\s*0\d+\s*")
_SPELLED_ROWS = 200
_first_rows: WeakKeyDictionary[Table, list[Sequence[str]]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class JudgedColumn(ColumnFacts):
    table: Table | None = None  # that spells its cells

    @cached_property
    def family(self) -> Kind:
        """By its values alone, so that a column that the user insists on has one too."""
        return distributions.family(self)

    @property
    def type(self) -> ColumnType:
        return self._verdict[0]

    @property
    def unusable(self) -> str:
        """Why it can neither be modelled nor describe groups; empty if it can."""
        return self._verdict[1]

    @property
    def type_by_values(self) -> Usable:
        found = _BY_CELLS[self.family.cells] if self.family.mass_at is None else "amount"
        return "rating" if found == "category" and self.distinct > 3 and not self.is_text else found

    @property
    def holds_levels(self) -> bool:
        return self.type_by_values in ("category", "rating")

    @property
    def is_measured(self) -> bool:
        """With no value so common that a bell would close in on it, as a large count has none."""
        if self.holds_levels:
            return False
        plain = self.family.mass_at is None and self.type_by_values != "count"
        return plain or (self.distinct > 25 and self.commonest_share < 0.1)

    @property
    def is_trend(self) -> bool:
        """A named year or step, which can predict though it measures nothing."""
        if self.is_text or self.name.startswith("column ") or named(self.name, "id", "unit"):
            return False
        return self.type == "date" or counts_rows(self) or is_grid(self)

    @property
    def is_prose(self) -> bool:
        texts = (self.column.levels or ())[:200]
        return len(texts) > 1 and sum(len(text.split()) for text in texts) >= 5 * len(texts)

    @cached_property
    def _verdict(self) -> tuple[ColumnType, str]:
        if not len(self.seen):
            return "empty", "empty"
        if self.low == self.high:
            return "constant", "constant"
        if holds_dates(self.column) or (self.is_whole and named(self.name, "date")):
            return "date", "dates"
        return self._of_text() if self.is_text else self._of_numbers()

    def _of_text(self) -> tuple[ColumnType, str]:
        levels = len(self.column.levels or ())
        if self.is_prose and levels > len(self.seen) / 5:
            return "text", "text"
        if self.all_differ and levels > 4:
            return "identifier", "row names"
        if (
            levels > MOST_LEVELS
            and len({x.casefold() for x in self.column.levels or ()}) > MOST_LEVELS
        ):
            return "identifier", f"over {MOST_LEVELS} names"
        return "category", ""

    def _of_numbers(self) -> tuple[ColumnType, str]:
        if holds_years(self):
            return "date", "years"
        if is_calendar_part(self) or (is_day_of_month(self) and self._beside(is_calendar_part)):
            return "date", "parts of dates"
        if is_time_of_day(self) and self._beside(_is_dated):
            return "date", TIMES_OF_DAY
        if reason := identifies(self) or "codes that begin with 0" * self._has_leading_zeros():
            return "identifier", reason
        if self.low >= 0 and named(self.name, "weight"):
            return "weight", "weights, which --row-weights would use"
        return self.type_by_values, ""

    def _beside(self, sign: Callable[[ColumnFacts], bool]) -> bool:
        """Whether another column has a sign. Alone, a day or a time may be a duration."""
        columns = self.table.columns if self.table else ()
        return any(sign(ColumnFacts(each)) for each in columns if each is not self.column)

    def _has_leading_zeros(self) -> bool:
        """As postcodes do. The source is only looked at if a number is short enough to have one."""
        table = self.table
        if not (table and table.spelled and self.is_whole and self.distinct > FEW_VALUES):
            return False
        digits = len(f"{self.high:.0f}")
        short = np.flatnonzero(self.column.values[:_SPELLED_ROWS] < 10 ** (digits - 1))
        if digits < 4 or not len(short):
            return False
        if table not in _first_rows:
            _first_rows[table] = list(islice(table.rows(), _SPELLED_ROWS))
        cell = _first_rows[table][short[0]][table.names.index(self.name)]
        return bool(_LEADING_ZERO.fullmatch(cell))


def _is_dated(each: ColumnFacts) -> bool:
    return holds_dates(each.column) or is_calendar_part(each)


def judged(table: Table, weights: Column | None = None) -> list[JudgedColumn]:
    """With whole weights, each row counts as often as they say."""
    rows = None
    if weights is not None and weights.levels is None and not (weights.values % 1).any():
        totals = np.nan_to_num(weights.values).clip(0, 1e15).cumsum()
        count = int(min(totals[-1], SAMPLED_ROWS))
        if count > len(table):
            rows = np.searchsorted(totals, (np.arange(count) + 0.5) * totals[-1] / count)
    return [JudgedColumn(column, rows, table) for column in table.columns]
