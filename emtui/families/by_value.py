"""An E step and a numerical M step for any columnwise family, from its `log_density` alone.

Each formula is worked out once for each distinct value of a column, however many rows hold it.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.data import Data
from emtui.engine.spaces import Params
from emtui.families.columnwise import Columnwise
from emtui.families.family import Kernel
from emtui.families.newton import Derivatives, by_differences, maximise
from emtui.families.numerical import Keeping, Kept, Numerical, enough

_SURVEYED_ROWS = 2000


class Distinct:
    """A batch's distinct values, in lines of one length. A column with many takes several lines."""

    def __init__(self, cells: Floats) -> None:
        found = [np.unique(column, return_inverse=True) for column in cells]
        lengths = np.array([len(own) for own, _ in found])
        even = lengths.mean() > 0.7 * lengths.max()
        length = lengths.max() if even else int(lengths.mean() / 4) + 1
        lines = -(-lengths // length)
        self._columns = np.arange(len(cells)).repeat(lines)
        self._first_lines = lines.cumsum() - lines
        values = np.full((lines.sum(), length), np.nan)
        for first, (own, _) in zip(self._first_lines * length, found, strict=True):
            values.flat[first : first + len(own)] = own
        self.seen = ~np.isnan(values)
        self.values = np.where(self.seen, values, np.nan_to_num(values[:, :1], nan=1))
        self.places = np.array([at for _, at in found]) + length * self._first_lines[:, None]
        order = np.argsort(self.places, None, kind="stable")
        self._rows = order % cells.shape[1]
        self._slots, self._firsts = np.unique(self.places.ravel()[order], return_index=True)

    def at_values(self, formula: Callable[..., Any], tables: Sequence[Floats]) -> Any:
        return formula(self.values, *(table.take(self._columns, -1)[..., None] for table in tables))

    def by_column(self, terms: Floats, counts: Floats) -> Floats:
        return np.add.reduceat(np.vecdot(counts, terms), self._first_lines, -1)

    def by_row(self, terms: Floats) -> Floats:
        """Sums over columns, with nothing for a missing cell."""
        flat = (terms * self.seen).reshape(*terms.shape[:-2], -1)
        return flat.take(self.places, -1).sum(-2)

    def counts(self, responsibilities: Floats) -> Floats:
        """Σ responsibility over the rows that hold each value."""
        groups = responsibilities.shape[:-1]
        counts = np.zeros((*groups, self.values.size))
        in_order = responsibilities.take(self._rows, -1)
        counts[..., self._slots] = np.add.reduceat(in_order, self._firsts, -1)
        return counts.reshape(*groups, *self.values.shape) * self.seen


class _Kernel(Keeping):
    def __init__(
        self, density: Callable[..., Floats], tables: Sequence[Floats], offsets: Floats
    ) -> None:
        self._density, self._tables, self._offsets = density, tables, offsets

    def log_density(self, prepared: Distinct) -> Floats:
        terms = prepared.at_values(self._density, self._tables)
        return prepared.by_row(terms) + self._offsets[..., None]

    def sums(self, prepared: Distinct, responsibilities: Floats) -> Kept:
        return Kept(responsibilities.sum(-1), [(prepared, prepared.counts(responsibilities))])


def summed(
    statistics: Kept, formulas: Callable[..., Sequence[Floats]], tables: Sequence[Floats] = ()
) -> Sequence[Floats]:
    """Σ responsibility x each of `formulas(x, *tables)`, for each group and column."""

    def of_batch(batch: Distinct, counts: Floats) -> tuple[Floats, ...]:
        return tuple(batch.by_column(terms, counts) for terms in batch.at_values(formulas, tables))

    return statistics.total(of_batch)


class ByValue(Numerical, Columnwise):
    dear = True
    calls = 3e-4

    def reckon(self, data: Data) -> None:
        """Sets the sizes that batches and budgets go by, once the blocks are added."""
        some = data.values[: self.d, :: 1 + len(data) // _SURVEYED_ROWS]
        distinct = sum(len(np.unique(column)) for column in some) / some.shape[1]
        evaluations = 3 + len(self.blocks) * (len(self.blocks) + 1)
        self.width = 4 * self.d
        self.work = self.width + round(self.k * (2 * self.d + evaluations * distinct))
        self.terms = round(40 * self.d + 130 * evaluations * distinct)
        if self.discrete:  # rows that repeat may be folded, but every value stays
            self.overhead = 2.5e-7 * self.k * min(distinct * some.shape[1], 100 * self.d)

    def pack(self, values: Floats) -> Distinct:
        return Distinct(values)

    def kernel(self, params: Params, offsets: Floats) -> Kernel:
        return _Kernel(self.log_density, self.tables(params), offsets)

    def _heights(self, statistics: Kept, tables: Sequence[Floats]) -> Floats:
        """Q, for each group and column."""
        return summed(statistics, lambda *given: [self.log_density(*given)], tables)[0]

    def q_function(self, statistics: Kept, params: Params) -> float:
        return float(self._heights(statistics, self.tables(params)).sum())

    def derivatives(self, statistics: Kept, tables: Sequence[Floats]) -> Derivatives | None:
        """Of Q in the Newton coordinates of the blocks that move, if differences will not do."""
        return None

    def m_step(self, statistics: Kept, params: Params, fixed: Collection[str]) -> Params:
        """Newton's method, for each group and column."""
        old = self.tables(params)
        spaces = {at: x.space for at, x in enumerate(self.blocks) if x.name not in fixed}
        if not spaces:
            return self.params(old)

        def tables(point: Floats) -> list[Floats]:
            moved = {at: spaces[at].from_newton(point[..., i]) for i, at in enumerate(spaces)}
            return [moved.get(at, table) for at, table in enumerate(old)]

        def height(point: Floats) -> Floats:
            return self._heights(statistics, tables(point))

        def derivatives(point: Floats) -> Derivatives:
            here = tables(point)
            known = self.derivatives(statistics, here)
            return known or by_differences(height, point, np.minimum(self.narrowness(*here), 1))

        start = np.stack([space.to_newton(old[at]) for at, space in spaces.items()], -1)
        low, high = np.empty((2, self.d, len(spaces)))
        for i, space in enumerate(spaces.values()):
            low[:, i], high[:, i] = space.newton_limits
        gain = enough(statistics.sizes[..., None], self.is_rough)
        return self.params(tables(maximise(height, derivatives, start, True, (low, high), gain)))
