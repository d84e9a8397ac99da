"""Whether a cell is its column's one common value, such as a debt of 0.

A mixed model pairs this with a family for the other values, which sees that one as missing.
"""

from collections.abc import Collection, Sequence

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.data import Data
from emtui.core.expressions import Expression, Term, Update
from emtui.engine.spaces import Params, Probability, log
from emtui.families.columnwise import Sufficient
from emtui.families.family import Totals


class PointMasses(Sufficient):
    """On cells that are 1 at the common value and 0 elsewhere."""

    discrete = True

    def __init__(self, data: Data, k: int, values: Floats) -> None:
        super().__init__(data, k)
        self.width = self.work = 1 + 2 * self.d
        self._columns = tuple(map("{} = {:.15g}".format, data.columns, values, strict=True))
        self.add_block("point_masses", "π", Probability(), "share with")

    def usual(self) -> Sequence[float]:
        return [0.5]

    def sufficient(self, x: Floats) -> list[Floats]:
        return [x]

    def natural(self, *tables: Floats) -> list[Floats]:
        elsewhere = np.log1p(-tables[0].clip(max=1 - 1e-16))
        return [elsewhere, log(tables[0]) - elsewhere]

    def estimate(
        self, averages: Sequence[Floats], old: Sequence[Floats], fixed: Collection[str]
    ) -> Sequence[Floats]:
        return [averages[0].clip(0, 1)]

    def formula(self, x: Term, /, *parameters: Term) -> Expression:
        return parameters[0] if x.value else 1 - parameters[0]

    def updates(self, statistics: Totals, params: Params, group: int) -> list[Update]:
        rows, there = statistics.features[group, :: self.d]
        share = Term(f"Σ r where {self._columns[0]}", there) / Term("Σ r", rows)
        return [Update("point_masses", self.first(group), share)]

    def embed(self, values: Floats) -> Floats:
        return 2 * values

    def moments(self, *tables: Floats) -> tuple[Floats, Floats]:
        return tables[0], tables[0] * (1 - tables[0])

    def sample(self, rng: np.random.Generator, /, *tables: Floats) -> Floats:
        return rng.binomial(1, tables[0]) * 1.0
