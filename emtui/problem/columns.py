"""First step from a table to a problem: what each column is, whatever the model."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.table import Column, Table
from emtui.problem.names import as_names

_ID = re.compile(
    r"(?i:(.*[_ .-])?id|idx|index|row([_ ]?(num|number|names?))?|unnamed: \d+)|.*[a-z]I[Dd]"
)
_DATE = re.compile(r"\d{4}[-/Q]\d")
_TIME = re.compile(r"year|month|week|day|date|time|timestamp", re.I)
_SAMPLED_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class ColumnFacts:
    """Each is worked out at most once, and only if it is asked for."""

    table: Table
    column: Column

    @property
    def is_text(self) -> bool:
        return self.column.levels is not None

    @cached_property
    def seen(self) -> Floats:
        """Enough of the cells to judge a column by. Fitting checks them all."""
        values = self.column.values
        some = values[:: 1 + len(values) // _SAMPLED_ROWS]
        seen = some[~np.isnan(some)]
        return seen if len(seen) > 100 else values[~np.isnan(values)]

    @cached_property
    def distinct(self) -> int:
        return len(np.unique(self.seen))

    @cached_property
    def count_fraction(self) -> float:
        """Of the cells, those that are whole and not negative."""
        seen = self.seen
        return float(((seen >= 0) & (seen == np.floor(seen))).mean()) if len(seen) else 0.0

    @cached_property
    def is_constant(self) -> bool:
        return bool(np.nanmin(self.column.values) == np.nanmax(self.column.values))

    @property
    def is_one_name(self) -> bool:
        """3.1 and 3.10 are one number but two names, as are long ids that round to one float."""
        if self.is_text or not self.is_constant:
            return self.is_constant
        return len(as_names(self.table, [self.column])[0].levels or ()) == 1

    @cached_property
    def identifies(self) -> str:
        """How it only tells rows apart: by whole numbers under such a name, or rising by one."""
        name, values = self.column.name, self.column.values
        if len(values) < 3 or self.count_fraction < 1:
            return ""
        if _ID.fullmatch(name):
            repeats = name.lower() == "index" and len(np.unique(values)) < len(values)
            return "" if repeats else "identifiers"
        rising = values[-1] - values[0] == len(values) - 1 and (np.diff(values) == 1).all()
        return "row numbers" if rising else ""

    @property
    def is_prose(self) -> bool:
        texts = (self.column.levels or ())[:200]
        return len(texts) > 1 and sum(len(text.split()) for text in texts) >= 5 * len(texts)

    @property
    def time_direction(self) -> int:
        """1 for dates or years that rise from row to row, -1 if they fall, and otherwise 0."""
        name, levels = self.column.name, self.column.levels
        dated = all(map(_DATE.match, levels[:50])) if levels else _TIME.fullmatch(name)
        if len(self.table) <= 20 or not dated:
            return 0
        steps = np.diff(self.column.values)  # levels are sorted, so such dates are in order too
        return int((steps > 0).all()) - int((steps < 0).all())
