"""Amounts with mean shape x scale, and variance shape x scale²."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.special import digamma, gammaincc, gammaln, zeta

from emtui.core.arrays import Floats
from emtui.core.data import Data
from emtui.core.expressions import Expression, Term, Update, applied, exp
from emtui.engine.spaces import Log, Params, log
from emtui.families.amounts import SMALLEST, Amounts
from emtui.families.columnwise import Sufficient
from emtui.families.family import Totals
from emtui.options import Options

_LEAST_SHAPE, _MOST_SHAPE = 1e-4, 1e8  # beyond this, rounding in log Γ swamps the density
_NEWTON_STEPS = 4  # from either first guess, to the last digit


class Gamma(Amounts, Sufficient):
    """log p = shape x log(x / scale) − x / scale − log Γ(shape) − log x."""

    calls = 8e-5
    method = "Each shape and scale match their group's weighted mean, and its mean of the logs."

    def __init__(self, data: Data, k: int, options: Options) -> None:
        super().__init__(data, k, options)
        self.floor = self.floor.clip(1 / _MOST_SHAPE, 1)
        self.add_block("scales", "θ", Log(SMALLEST**2), "scale")
        self.add_block("shapes", "α", Log(_LEAST_SHAPE, 1 / self.floor), "shape")

    def usual(self) -> Sequence[Floats]:
        shapes = 1 / (self.logs.spread**2).clip(self.floor, 1)
        return self.middle / shapes, shapes

    def sufficient(self, x: Floats) -> list[Floats]:
        return [relative := x / self.middle[:, None], np.log(relative)]

    def natural(self, *tables: Floats) -> list[Floats]:
        scales, shapes = tables
        rates = self.middle / scales
        return [shapes * np.log(rates) - gammaln(shapes), -rates, shapes]

    def constant(self, values: Floats) -> Floats:
        return -np.nansum(np.log(values), 0)

    def estimate(
        self, averages: Sequence[Floats], old: Sequence[Floats], fixed: Collection[str]
    ) -> Sequence[Floats]:
        """scale = mean / shape, where ψ(shape) = the mean of log(x / scale)."""
        means, logs = averages
        if free := "scales" not in fixed:  # the first guesses are Minka's (2002)
            gap = np.maximum(np.log(means) - logs, self.floor / 4)
            wanted, shapes = -gap, (3 - gap + np.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)
        else:
            wanted = logs - np.log(old[0] / self.middle)
            shapes = np.where(wanted > -2.22, np.exp(wanted) + 0.5, -1 / (wanted - digamma(1)))
        for _ in range(_NEWTON_STEPS):
            miss = digamma(shapes) - free * np.log(shapes) - wanted
            shapes = shapes * np.exp(-miss / (shapes * zeta(2, shapes) - free))
        shapes = old[1] if "shapes" in fixed else shapes.clip(_LEAST_SHAPE, 1 / self.floor)
        return means * self.middle / shapes, shapes

    def formula(self, x: Term, /, *parameters: Term) -> Expression:
        scale, shape = parameters
        return (x / scale) ** shape * exp(-(x / scale)) / (x * applied("Γ", shape))

    def updates(self, statistics: Totals, params: Params, group: int) -> list[Update]:
        rows, total, logs = statistics.features[group, :: self.d]
        (scale, shape), name = self.parameters(params, group, 0), self._columns[0]
        size, at = Term("Σ r", rows), self.first(group)
        mean_log = Term(f"Σ r·log({name})", logs + rows * np.log(self.middle[0])) / size
        expected = applied("ψ", shape) + applied("log", scale)
        return [
            Update("scales", at, Term(f"Σ r·{name}", total * self.middle[0]) / (shape * size)),
            Update("shapes", at, mean_log - expected, solved=True),
        ]

    def rank(self, params: Params) -> Floats:
        return self.moments(*self.tables(params))[0][:, 0]

    def log_survival(self, x: Floats, /, *tables: Floats) -> Floats:
        return log(gammaincc(tables[1], x / tables[0]))

    def variance_of_logs(self, *tables: Floats) -> Floats:
        return 1 / tables[1]

    def moments(self, *tables: Floats) -> tuple[Floats, Floats]:
        scales, shapes = tables
        return shapes * scales, shapes * scales**2

    def sample(self, rng: np.random.Generator, /, *tables: Floats) -> Floats:
        return rng.gamma(tables[1], tables[0]).clip(SMALLEST)
