"""Binomial and Poisson counts, with columns independent within a group."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.data import Data
from emtui.core.expressions import Expression, Term, Update, applied, exp
from emtui.engine.spaces import Params, Positive, Probability, log, ratio
from emtui.families.columnwise import Columnwise
from emtui.families.family import Linear, Totals, blend, standardised
from emtui.options import Options

_LARGEST_COUNT = 1e12  # beyond this, rounding in count x log(rate) swamps the log-likelihood


def refuse_other_than_counts(data: Data, columns: Flags, instead: str) -> None:
    values, flags = data.values[columns], np.zeros(data.values.shape, bool)
    for wrong, reason in [
        (values < 0, "is negative, so it is not a count"),
        (values > np.floor(values), "is not a whole number"),
        (values > _LARGEST_COUNT, "is over the limit of 1e12"),
    ]:
        flags[columns] = wrong
        data.refuse(flags, reason, instead)


class CountFamily(Columnwise):
    discrete = True

    def __init__(self, data: Data, k: int) -> None:
        super().__init__(data, k)
        refuse_other_than_counts(data, np.ones(len(data.values), bool), "gaussian")
        self.width = self.work = 1 + 2 * self.d

    def usual(self) -> Sequence[Floats | float]:
        return [0.5]

    def constant(self, values: Floats) -> Floats:
        return -log_factorial(np.nan_to_num(values)).sum(0)

    def embed(self, values: Floats) -> Floats:
        return standardised(np.sqrt(values))

    @staticmethod
    def poisson(rng: np.random.Generator, rates: Floats) -> Floats:
        return rng.poisson(rates.clip(max=_LARGEST_COUNT / 2)) * 1.0


class Binomial(CountFamily, Linear):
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
        self._names, self.textbook = data.names, "coins" * (self.d == 1)
        self.add_block("probabilities", "θ", Probability(), "probability")

    def _split(self, values: Floats) -> tuple[Floats, Floats]:
        return values[: self.d], values[self._trials]

    def features(self, values: Floats) -> list[Floats]:
        heads, trials = self._split(values)
        tails = trials - heads
        seen = ~np.isnan(tails)
        return [np.where(seen, heads, 0), np.where(seen, tails, 0)]

    def coefficients(self, params: Params) -> list[Floats]:
        probabilities = self.tables(params)[0]
        return [log(probabilities), np.log1p(-probabilities.clip(max=1 - 1e-16))]

    def constant(self, values: Floats) -> Floats:
        heads, tails = self.features(values)
        return (log_factorial(heads + tails) - log_factorial(heads) - log_factorial(tails)).sum(0)

    def m_step(self, statistics: Totals, params: Params, fixed: Collection[str]) -> Params:
        """θ = expected heads / expected flips."""
        heads, tails = statistics.features[..., : self.d], statistics.features[..., self.d :]
        old = self.tables(params)[0]
        return self.params([old if "probabilities" in fixed else ratio(heads, heads + tails, old)])

    def cell_formula(self, params: Params, group: int, cells: Floats, column: int) -> Expression:
        x, n = Term("x", cells[column]), Term("n", cells[self._trials])
        (theta,) = self.parameters(params, group, column)
        return applied("C", n, x) * theta**x * (1 - theta) ** (n - x)

    def updates(self, statistics: Totals, params: Params, group: int) -> list[Update]:
        heads, tails = statistics.features[group, :: self.d]
        name, trials = self._names[0], self._names[self._trials]
        flips = Term(f"Σ r·{'n' if trials.isdecimal() else trials}", heads + tails)
        share = Term(f"Σ r·{name}", heads) / flips
        return [Update("probabilities", self.first(group), share, column=0)]

    def embed(self, values: Floats) -> Floats:
        heads, trials = self._split(values)
        return standardised(np.arcsin(np.sqrt((heads + 0.375) / (trials + 0.75))))

    def draw(self, params: Params, groups: Ints, like: Floats, rng: np.random.Generator) -> Floats:
        trials = np.nan_to_num(like[self._trials]).astype(np.int64)
        return np.vstack([rng.binomial(trials, self.tables(params)[0][groups].T), trials]) * 1.0

    def fill(
        self, params: Params, values: Floats, responsibilities: Floats
    ) -> tuple[Floats, Floats]:
        theta, trials = self.tables(params)[0][:, :, None], values[self._trials]
        return blend(theta * trials, theta * (1 - theta) * trials, responsibilities)


class Poisson(CountFamily, Linear):
    """log p = count log λ − λ − log count!."""

    def __init__(self, data: Data, k: int, options: Options) -> None:
        super().__init__(data, k)
        self.add_block("rates", "λ", Positive(), "rate")

    def features(self, values: Floats) -> list[Floats]:
        seen = ~np.isnan(values)
        return [np.where(seen, values, 0), seen * 1.0]

    def coefficients(self, params: Params) -> list[Floats]:
        rates = self.tables(params)[0]
        return [log(rates), -rates]

    def m_step(self, statistics: Totals, params: Params, fixed: Collection[str]) -> Params:
        """λ = expected total count / expected rows."""
        counts, rows = statistics.features[..., : self.d], statistics.features[..., self.d :]
        old = self.tables(params)[0]
        return self.params([old if "rates" in fixed else ratio(counts, rows, old)])

    def formula(self, x: Term, /, *parameters: Term) -> Expression:
        return parameters[0] ** x * exp(-parameters[0]) / applied("!", x)

    def updates(self, statistics: Totals, params: Params, group: int) -> list[Update]:
        return [self.mean_update("rates", group, *statistics.features[group, :: self.d])]

    def moments(self, *tables: Floats) -> tuple[Floats, Floats]:
        return tables[0], tables[0]

    def sample(self, rng: np.random.Generator, /, *tables: Floats) -> Floats:
        return self.poisson(rng, tables[0])


def log_factorial(counts: Floats) -> Floats:
    """Without SciPy, whose import takes longer than a small fit."""
    if counts.min(initial=0) >= 0 and (most := counts.max(initial=0)) < counts.size / 50:
        logs = np.array([math.lgamma(count + 1) for count in range(int(most) + 1)])
        return logs[counts.astype(np.intp)]
    distinct = np.unique(counts)
    logs = np.array([math.lgamma(count + 1) for count in distinct.tolist()])
    return logs[np.searchsorted(distinct, counts)]
