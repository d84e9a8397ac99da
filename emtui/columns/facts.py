"""The measures of one column that the rules read."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.table import Column

SAMPLED_ROWS = 10_000
_LARGEST_WHOLE = 1e20  # every float past 2^53 is whole, but only ids are written out so long


@lru_cache(8)
def sample_rows(count: int, most: int) -> Ints:
    """In order, and always the same. An even stride could keep step with a cycle in the rows."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


@dataclass(frozen=True, eq=False)
class ColumnFacts:
    """Each is worked out at most once, and only if it is asked for."""

    column: Column
    rows: Ints | None = None  # to judge it by, where weights make some rows count more

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_text(self) -> bool:
        return self.column.levels is not None

    @cached_property
    def seen(self) -> Floats:
        """Enough of the cells to judge a column by, sorted. Fitting checks them all."""
        values = self.column.values
        some = values[sample_rows(len(values), SAMPLED_ROWS) if self.rows is None else self.rows]
        if len(seen := some[~np.isnan(some)]) <= 100 and self.rows is None:
            seen = values[~np.isnan(values)]
        return np.sort(seen)

    @cached_property
    def steps(self) -> Floats:
        """From each filled cell to the next, among the first rows."""
        head = self.column.values[:SAMPLED_ROWS]
        return np.diff(head[~np.isnan(head)])

    @cached_property
    def _firsts(self) -> Ints:
        return np.flatnonzero(np.append(len(self.seen) > 0, self.seen[1:] != self.seen[:-1]))

    @property
    def values(self) -> Floats:
        """The different ones, in order."""
        return self.seen[self._firsts]

    @cached_property
    def counts(self) -> Ints:
        """Of each of `values`."""
        return np.diff(self._firsts, append=len(self.seen))

    @property
    def distinct(self) -> int:
        return len(self._firsts)

    @property
    def all_differ(self) -> bool:
        return self.distinct == len(self.seen)

    @property
    def commonest_share(self) -> float:
        return float(self.counts.max() / len(self.seen)) if len(self.seen) else 1.0

    @cached_property
    def filled_share(self) -> float:
        values = self.column.values
        return 1 - float(np.isnan(values[sample_rows(len(values), SAMPLED_ROWS)]).mean())

    @cached_property
    def low(self) -> float:
        """Of all the cells, since one that a family cannot take would stop the fit."""
        return float(np.fmin.reduce(self.column.values))

    @cached_property
    def high(self) -> float:
        return float(np.fmax.reduce(self.column.values))

    @cached_property
    def count_share(self) -> float:
        """Of the cells, those that are whole and not negative."""
        seen = self.seen
        counts = (seen >= 0) & (seen < _LARGEST_WHOLE) & (seen == np.floor(seen))
        return float(counts.mean()) if len(seen) else 0.0

    @property
    def is_whole(self) -> bool:
        """Numbers that are all whole and not negative."""
        return not self.is_text and self.count_share == 1 and self.low >= 0

    def quantiles(self, *shares: float) -> Floats:
        return self.seen[np.round(np.array(shares) * (len(self.seen) - 1)).astype(np.intp)]
