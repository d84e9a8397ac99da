"""Counts that spread more than Poisson counts do: variance = mean + mean² / size."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.special import digamma, gammaln

from emtui.core.arrays import Floats
from emtui.core.data import Data
from emtui.core.expressions import Expression, Term, Update, applied
from emtui.engine.spaces import Params, Positive, Tail, log, ratio
from emtui.families.by_value import ByValue, summed
from emtui.families.counts import CountFamily
from emtui.families.newton import Derivatives
from emtui.families.numerical import Kept
from emtui.options import Options

_SIZES = 1e-4, 1e6  # at the top it is a Poisson, for any mean under some thousands
_LARGE = 2000.0  # a size from which the next term of the series is under 1e-12


def _log_rising(x: Floats, r: Floats) -> Floats:
    """log Γ(x + r) − log Γ(r) − x log r, by Stirling's series where those would cancel."""
    logs = gammaln(x + r) - gammaln(r) - x * np.log(r)
    if r.max() > _LARGE:
        series = (x + r - 0.5) * np.log1p(x / r) - x - x / (12 * r * (x + r))
        return np.where(r > _LARGE, series, logs)
    return logs


def _trigamma(x: Floats) -> Floats:
    """By its series, three steps up. Six digits do for a curvature, and SciPy's is far slower."""
    y = 1 / (x + 3)
    series = y + y * y * (1 / 2 + y * (1 / 6 - y * y * (1 / 30 - y * y / 42)))
    return 1 / x**2 + 1 / (x + 1) ** 2 + 1 / (x + 2) ** 2 + series


class NegativeBinomial(ByValue, CountFamily):
    """log p = log C(x + r − 1, x) − r log(1 + μ / r) + x log(μ / (μ + r)), for size r."""

    def __init__(self, data: Data, k: int, options: Options) -> None:
        super().__init__(data, k)
        self._usual = np.nansum(data.values, 1) / len(data) + 1e-3
        self.add_block("means", "μ", Positive(), "mean")
        self.add_block("sizes", "r", Tail(*_SIZES), "size")
        self.reckon(data)

    def usual(self) -> Sequence[Floats | float]:
        return self._usual, 2.0

    def log_density(self, x: Floats, /, *tables: Floats) -> Floats:
        means, sizes = tables
        return _log_rising(x, sizes) + x * log(means) - (x + sizes) * np.log1p(means / sizes)

    def m_step(self, statistics: Kept, params: Params, fixed: Collection[str]) -> Params:
        """The mean is the weighted mean, whatever the size. The size has no formula."""
        means, sizes = self.tables(params)
        if "means" not in fixed:
            sums = summed(statistics, lambda x: (x, np.ones_like(x)))
            means = ratio(sums[0], sums[1], means)
        return super().m_step(statistics, self.params([means, sizes]), {*fixed, "means"})

    def derivatives(self, statistics: Kept, tables: Sequence[Floats]) -> Derivatives:
        """In log size. Differences would drown in rounding as it nears a Poisson."""

        def terms(x: Floats, means: Floats, r: Floats) -> tuple[Floats, ...]:
            excess = (x - means) / (means + r)
            first = r * (digamma(x + r) - digamma(r) - np.log1p(means / r) - excess)
            second = _trigamma(x + r) - _trigamma(r) + (means / r + excess) / (means + r)
            return self.log_density(x, means, r), first, first + r * r * second

        height, gradient, hessian = summed(statistics, terms, tables)
        return Derivatives(height, gradient[..., None], hessian[..., None, None])

    def formula(self, x: Term, /, *parameters: Term) -> Expression:
        mean, size = parameters
        orders = applied("C", x + size - 1, x)
        return orders * (mean / (mean + size)) ** x * (1 + mean / size) ** -size

    def updates(self, statistics: Kept, params: Params, group: int) -> list[Update]:
        total, rows = summed(statistics, lambda x: (x, np.ones_like(x)))
        return [self.mean_update("means", group, total[group, 0], rows[group, 0])]

    def moments(self, *tables: Floats) -> tuple[Floats, Floats]:
        means, sizes = tables
        return means, means + means**2 / sizes

    def sample(self, rng: np.random.Generator, /, *tables: Floats) -> Floats:
        means, sizes = tables
        return self.poisson(rng, rng.gamma(sizes, means / sizes))
