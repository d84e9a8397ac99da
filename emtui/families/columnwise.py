"""Families whose columns are independent within a group, each with the same few parameters.

Such a family writes its formulas for `tables`: one array for each block, groups x columns.
"""

from collections.abc import Collection, Sequence

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.data import Data
from emtui.core.expressions import Expression, Term, Update
from emtui.core.views import letter
from emtui.engine.params import GROUPS, Block, Role
from emtui.engine.spaces import Params, Space
from emtui.families.family import Family, Linear, Totals, blend


class Columnwise(Family):
    def __init__(self, data: Data, k: int) -> None:
        self.k, self.d, self._columns = k, len(data.columns), data.columns
        # A lone column's block is a plain list, unless it stands beside other kinds.
        self._flat = self.d == 1 and not data.kinds
        self.blocks: tuple[Block, ...] = ()

    def add_block(
        self, name: str, symbol: str, space: Space, label: str, role: Role = "other"
    ) -> None:
        """The first one places the groups, and they are sorted by it."""
        axes = (GROUPS,) if self._flat else (GROUPS, self._columns)
        self.blocks += (Block(name, symbol, space, axes, self.k * self.d, label, role),)

    def tables(self, params: Params) -> list[Floats]:
        found = [params[block.name] for block in self.blocks]
        return [each[..., None] for each in found] if self._flat else found

    def params(self, tables: Sequence[Floats]) -> Params:
        pairs = zip(self.blocks, tables, strict=True)
        return {block.name: table[..., 0] if self._flat else table for block, table in pairs}

    def usual(self) -> Sequence[Floats | float]:
        """For each block, a value that suits each whole column."""
        raise NotImplementedError

    def log_density(self, x: Floats, /, *tables: Floats) -> Floats:
        """Of columns x values, without `constant`. The tables have an axis for the values."""
        raise NotImplementedError

    def moments(self, *tables: Floats) -> tuple[Floats, Floats]:
        """The mean and the variance."""
        raise NotImplementedError

    def sample(self, rng: np.random.Generator, /, *tables: Floats) -> Floats:
        """A value for each entry."""
        raise NotImplementedError

    def narrowness(self, *tables: Floats) -> Floats | float:
        """How little its free coordinates can move before the density changes much."""
        return 1.0

    def formula(self, x: Term, /, *parameters: Term) -> Expression | None:
        """The density of one cell."""
        return None

    def parameters(self, params: Params, group: int, column: int) -> list[Term]:
        pairs = zip(self.blocks, self.tables(params), strict=True)
        return [Term(x.symbol + letter(group), table[group, column]) for x, table in pairs]

    def cell_formula(
        self, params: Params, group: int, cells: Floats, column: int
    ) -> Expression | None:
        return self.formula(Term("x", cells[column]), *self.parameters(params, group, column))

    def first(self, group: int) -> tuple[int, ...]:
        """Where in a block a group's first column is."""
        return (group,) if self._flat else (group, 0)

    def mean_update(self, block: str, group: int, total: float, rows: float) -> Update:
        """The responsibility-weighted mean of the first column."""
        mean = Term(f"Σ r·{self._columns[0]}", total) / Term("Σ r", rows)
        return Update(block, self.first(group), mean, column=0)

    def neutral(self) -> Params:
        return self.params([np.zeros((self.k, self.d)) + each for each in self.usual()])

    def draw(self, params: Params, groups: Ints, like: Floats, rng: np.random.Generator) -> Floats:
        return self.sample(rng, *(table[groups].T for table in self.tables(params))) * 1.0

    def fill(
        self, params: Params, values: Floats, responsibilities: Floats
    ) -> tuple[Floats, Floats]:
        means, variances = self.moments(*self.tables(params))
        return blend(means[..., None], variances[..., None], responsibilities)


class Sufficient(Columnwise, Linear):
    """log p(cell) = Σ natural x sufficient(cell), and the M step needs only their averages."""

    def sufficient(self, x: Floats) -> list[Floats]:
        """Functions of a cell."""
        raise NotImplementedError

    def natural(self, *tables: Floats) -> list[Floats]:
        """The term that no cell enters, and then the factor of each of `sufficient`."""
        raise NotImplementedError

    def estimate(
        self, averages: Sequence[Floats], old: Sequence[Floats], fixed: Collection[str]
    ) -> Sequence[Floats]:
        """The tables at the peak, from the responsibility-weighted mean of each `sufficient`."""
        raise NotImplementedError

    def features(self, values: Floats) -> list[Floats]:
        seen = ~np.isnan(values)
        return [seen * 1.0, *(np.where(seen, each, 0) for each in self.sufficient(values))]

    def coefficients(self, params: Params) -> list[Floats]:
        return self.natural(*self.tables(params))

    def log_density(self, x: Floats, /, *tables: Floats) -> Floats:
        level, *factors = (each[..., None] for each in self.natural(*(y[..., 0] for y in tables)))
        return sum(map(np.multiply, factors, self.sufficient(x), strict=True), level)

    def m_step(self, statistics: Totals, params: Params, fixed: Collection[str]) -> Params:
        sums, old = statistics.features, self.tables(params)
        seen, *totals = (sums[..., at : at + self.d] for at in range(0, sums.shape[-1], self.d))
        with np.errstate(all="ignore"):
            new = self.estimate([total / seen for total in totals], old, fixed)
        moved = (seen > 1e-200) & np.isfinite(sum(new))  # a group with no data keeps what it had
        return self.params(
            [
                before if block.name in fixed else np.where(moved, after, before)
                for block, before, after in zip(self.blocks, old, new, strict=True)
            ]
        )
