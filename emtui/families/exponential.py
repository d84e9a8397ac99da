"""Waiting times with a constant rate."""

from collections.abc import Collection, Sequence

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.data import Data
from emtui.core.errors import Notice
from emtui.core.expressions import Expression, Term, Update, exp
from emtui.engine.spaces import Log, Params
from emtui.families.amounts import SMALLEST, Amounts
from emtui.families.columnwise import Sufficient
from emtui.families.family import Totals
from emtui.options import Options


class Exponential(Amounts, Sufficient):
    """log p = log λ − λ x."""

    least_rows = 1.5
    takes_zero = True

    def __init__(self, data: Data, k: int, options: Options) -> None:
        super().__init__(data, k, options)
        values = data.values[: self.d]
        # Only a group of zeros can be ten times quicker than the shortest time above zero.
        self._quickest = 10 / np.where(values > 0, values, self.middle[:, None]).min(1)
        self.add_block("rates", "λ", Log(SMALLEST, self._quickest), "rate")

    def usual(self) -> Sequence[Floats]:
        return [1 / self.middle]

    def sufficient(self, x: Floats) -> list[Floats]:
        return [x]

    def natural(self, *tables: Floats) -> list[Floats]:
        return [np.log(tables[0]), -tables[0]]

    def estimate(
        self, averages: Sequence[Floats], old: Sequence[Floats], fixed: Collection[str]
    ) -> Sequence[Floats]:
        """λ = 1 / the mean time."""
        return [np.minimum(1 / averages[0], self._quickest)]

    def log_survival(self, x: Floats, /, *tables: Floats) -> Floats:
        return -tables[0] * x

    def formula(self, x: Term, /, *parameters: Term) -> Expression:
        return parameters[0] * self.survival_formula(x, *parameters)

    def survival_formula(self, x: Term, /, *parameters: Term) -> Expression:
        return exp(-(parameters[0] * x))

    def updates(self, statistics: Totals, params: Params, group: int) -> list[Update]:
        rows, time = statistics.features[group, :: self.d]
        rate = Term("Σ r", rows) / Term(f"Σ r·{self._columns[0]}", time)
        return [Update("rates", self.first(group), rate)]

    def narrowness(self, *tables: Floats) -> Floats:
        return np.ones(tables[0].shape)

    def collapsed(self, params: Params, sizes: Floats) -> Collection[int]:
        stopped = (self.tables(params)[0] > 0.999 * self._quickest).any(1)
        return np.flatnonzero(stopped & (sizes > 1e-3)).tolist()

    def notices(self, params: Params) -> list[Notice]:
        return []

    def moments(self, *tables: Floats) -> tuple[Floats, Floats]:
        return 1 / tables[0], tables[0] ** -2.0

    def sample(self, rng: np.random.Generator, /, *tables: Floats) -> Floats:
        return rng.exponential(1 / tables[0])
