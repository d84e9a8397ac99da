"""Binomial and Poisson counts, with columns independent within a group."""

import math
from collections.abc import Collection

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.data import Data
from emtui.engine.params import GROUPS, Block
from emtui.engine.spaces import Params, Positive, Probability, log, ratio
from emtui.families.family import Linear, Totals, blend, standardised
from emtui.options import Options

_LARGEST_COUNT = 1e12  # beyond this, rounding in count x log(rate) swamps the log-likelihood


class _Counts(Linear):
    """One parameter for each group and column: a plain list when there is one column."""

    discrete = True

    def __init__(self, data: Data, k: int) -> None:
        values = data.values
        data.refuse(values < 0, "is negative, so it is not a count; fix it or choose another model")
        data.refuse(
            values > np.floor(values), "is not a whole number; fix it or choose a Gaussian model"
        )
        data.refuse(values > _LARGEST_COUNT, "is over the limit of 1e12; choose a Gaussian model")
        self.k, self.d = k, len(data.columns)
        self.width = self.work = 1 + 2 * self.d
        self._axes = (GROUPS, data.columns) if self.d > 1 else (GROUPS,)

    def _table(self, params: Params) -> Floats:
        return params[self.blocks[0].name] if self.d > 1 else params[self.blocks[0].name][..., None]

    def _params(self, table: Floats) -> Params:
        return {self.blocks[0].name: table if self.d > 1 else table[..., 0]}

    def neutral(self) -> Params:
        return self._params(np.full((self.k, self.d), 0.5))


class Binomial(_Counts):
    """log p = heads log θ + tails log(1 − θ) + log C(trials, heads)."""

    def __init__(self, data: Data, k: int, options: Options) -> None:
        super().__init__(data, k)
        self._trials = data.column_of("trials")
        heads, trials = self._split(data.values)
        data.refuse(
            heads > trials,
            f"is more than the row's trials ({data.roles['trials']}); fix it or check --trials",
        )
        self.outcomes = (float(np.fmax.reduce(trials)) + 1) ** min(self.d, 20)
        self.blocks = (
            Block("probabilities", "θ", Probability(), self._axes, k * self.d, "probability"),
        )

    def _split(self, values: Floats) -> tuple[Floats, Floats]:
        return values[: self.d], values[self._trials]

    def features(self, values: Floats) -> list[Floats]:
        heads, trials = self._split(values)
        tails = trials - heads
        seen = ~np.isnan(tails)
        return [np.where(seen, heads, 0), np.where(seen, tails, 0)]

    def coefficients(self, params: Params) -> list[Floats]:
        probabilities = self._table(params)
        return [log(probabilities), np.log1p(-probabilities.clip(max=1 - 1e-16))]

    def constant(self, values: Floats) -> Floats:
        heads, tails = self.features(values)
        return (log_factorial(heads + tails) - log_factorial(heads) - log_factorial(tails)).sum(0)

    def m_step(self, statistics: Totals, params: Params, fixed: Collection[str]) -> Params:
        """θ = expected heads / expected flips."""
        heads, tails = statistics.features[..., : self.d], statistics.features[..., self.d :]
        old = self._table(params)
        return self._params(old if "probabilities" in fixed else ratio(heads, heads + tails, old))

    def embed(self, values: Floats) -> Floats:
        heads, trials = self._split(values)
        return standardised(np.arcsin(np.sqrt((heads + 0.375) / (trials + 0.75))))

    def draw(self, params: Params, groups: Ints, like: Floats, rng: np.random.Generator) -> Floats:
        trials = np.nan_to_num(like[self._trials]).astype(np.int64)
        return np.vstack([rng.binomial(trials, self._table(params)[groups].T), trials]) * 1.0

    def fill(
        self, params: Params, values: Floats, responsibilities: Floats
    ) -> tuple[Floats, Floats]:
        theta, trials = self._table(params)[:, :, None], values[self._trials]
        return blend(theta * trials, theta * (1 - theta) * trials, responsibilities)


class Poisson(_Counts):
    """log p = count log λ − λ − log count!."""

    def __init__(self, data: Data, k: int, options: Options) -> None:
        super().__init__(data, k)
        self.blocks = (Block("rates", "λ", Positive(), self._axes, k * self.d, "rate"),)

    def features(self, values: Floats) -> list[Floats]:
        seen = ~np.isnan(values)
        return [np.where(seen, values, 0), seen * 1.0]

    def coefficients(self, params: Params) -> list[Floats]:
        rates = self._table(params)
        return [log(rates), -rates]

    def constant(self, values: Floats) -> Floats:
        return -log_factorial(np.nan_to_num(values)).sum(0)

    def m_step(self, statistics: Totals, params: Params, fixed: Collection[str]) -> Params:
        """λ = expected total count / expected rows."""
        counts, rows = statistics.features[..., : self.d], statistics.features[..., self.d :]
        old = self._table(params)
        return self._params(old if "rates" in fixed else ratio(counts, rows, old))

    def embed(self, values: Floats) -> Floats:
        return standardised(np.sqrt(values))

    def draw(self, params: Params, groups: Ints, like: Floats, rng: np.random.Generator) -> Floats:
        return rng.poisson(self._table(params)[groups].T.clip(max=_LARGEST_COUNT / 2)) * 1.0

    def fill(
        self, params: Params, values: Floats, responsibilities: Floats
    ) -> tuple[Floats, Floats]:
        rates = self._table(params)[:, :, None]
        return blend(rates, rates, responsibilities)


def log_factorial(counts: Floats) -> Floats:
    """Without SciPy, whose import takes longer than a small fit."""
    distinct = np.unique(counts)
    logs = np.array([math.lgamma(count + 1) for count in distinct.tolist()])
    return logs[np.searchsorted(distinct, counts)]
