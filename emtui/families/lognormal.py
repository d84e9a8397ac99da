"""Amounts whose logs are normal. The density is that of the amount, not of its log."""

from collections.abc import Collection, Sequence

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.data import Data
from emtui.core.expressions import PI, Expression, Term, Update, applied, exp, sqrt
from emtui.engine.spaces import Log, Params, Real
from emtui.families.amounts import Amounts
from emtui.families.columnwise import Sufficient
from emtui.families.family import Totals
from emtui.options import Options


class Lognormal(Amounts, Sufficient):
    """log p = −log x − log(σ √2π) − (log x − μ)² / 2σ²."""

    method = "Each group takes the mean and the sd of the logs, with its shares as weights."

    def __init__(self, data: Data, k: int, options: Options) -> None:
        super().__init__(data, k, options)
        self.add_block("log_means", "μ", Real(self.logs.centre, self.logs.spread), "mean of log")
        self.add_block("log_sds", "σ", Log(np.sqrt(self.floor)), "sd of log")

    def usual(self) -> Sequence[Floats]:
        return self.logs.centre, self.logs.spread

    def sufficient(self, x: Floats) -> list[Floats]:
        logs = np.log(x / self.middle[:, None])
        return [logs, logs * logs]

    def natural(self, *tables: Floats) -> list[Floats]:
        means, sds = tables
        shifts = means - self.logs.centre
        slopes = shifts / sds**2
        return [-np.log(sds) - slopes * shifts / 2, slopes, -0.5 / sds**2]

    def constant(self, values: Floats) -> Floats:
        return -np.nansum(np.log(values * np.sqrt(2 * np.pi)), 0)

    def estimate(
        self, averages: Sequence[Floats], old: Sequence[Floats], fixed: Collection[str]
    ) -> Sequence[Floats]:
        """The mean and the standard deviation of the logs."""
        first, second = averages
        shifts = old[0] - self.logs.centre if "log_means" in fixed else first
        variances = second - shifts * (2 * first - shifts)
        return shifts + self.logs.centre, np.sqrt(np.maximum(variances, self.floor))

    def formula(self, x: Term, /, *parameters: Term) -> Expression:
        mean, sd = parameters
        return exp(-((applied("log", x) - mean) ** 2 / (2 * sd**2))) / (x * sd * sqrt(2 * PI))

    def updates(self, statistics: Totals, params: Params, group: int) -> list[Update]:
        rows, first, second = statistics.features[group, :: self.d]
        centre, mean = self.logs.centre[0], self.parameters(params, group, 0)[0]
        shift, logs, size = mean.value - centre, f"log({self._columns[0]})", Term("Σ r", rows)
        total = Term(f"Σ r·{logs}", first + rows * centre)
        squares = Term(
            f"Σ r·({logs} − {mean.symbol})²", second - shift * (2 * first - shift * rows)
        )
        return [
            Update("log_means", self.first(group), total / size),
            Update("log_sds", self.first(group), sqrt(squares / size)),
        ]

    def log_survival(self, x: Floats, /, *tables: Floats) -> Floats:
        from scipy.special import log_ndtr  # whose import takes longer than a small fit

        return log_ndtr((tables[0] - np.log(x)) / tables[1])

    def variance_of_logs(self, *tables: Floats) -> Floats:
        return tables[1] ** 2

    def narrowness(self, *tables: Floats) -> Floats:
        return tables[1] / self.logs.spread

    def moments(self, *tables: Floats) -> tuple[Floats, Floats]:
        means = np.exp(tables[0] + tables[1] ** 2 / 2)
        return means, means**2 * np.expm1(tables[1] ** 2)

    def sample(self, rng: np.random.Generator, /, *tables: Floats) -> Floats:
        return rng.lognormal(tables[0], tables[1])
