"""Generalised linear models: a count whose mean follows a line, η = intercept + coefficients · x.

With m trials, log p = y η − m b(η) + a constant, where b′ is the mean of one trial.
"""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.data import Data
from emtui.core.errors import Notice
from emtui.core.expressions import Expression, Term, Update, applied, exp
from emtui.core.text import listed
from emtui.engine.params import GROUPS, Block
from emtui.engine.spaces import Params
from emtui.families.counts import CountFamily, log_factorial, refuse_other_than_counts
from emtui.families.family import Kernel, blend, product, standardised
from emtui.families.lines import LinearPredictor
from emtui.families.newton import Derivatives, maximise
from emtui.families.numerical import Keeping, Kept, Numerical, enough
from emtui.options import Options

_HIGHEST = 300.0  # η, so that its exp stays finite


class _Rows:
    """All 0 for a row that misses a cell, which then says nothing."""

    def __init__(self, design: Floats, counts: Floats, trials: Floats) -> None:
        self.x, self.y, self.m = design, counts, trials
        if (lacking := np.isnan(design.sum(0) + counts + trials)).any():
            self.x, self.y, self.m = (np.where(lacking, 0, x) for x in (design, counts, trials))

    @cached_property
    def reach(self) -> Floats:
        return np.abs(self.x).max(1)

    @cached_property
    def _pairs(self) -> Floats:
        return (self.x[:, None] * self.x).reshape(len(self.x) ** 2, -1).T

    def squares(self, weights: Floats) -> Floats:
        """Σ weight x xᵀ. Keeping the products pays only if many groups share them."""
        if weights.size < self.x.size:
            return product(weights[..., None, :] * self.x, self.x.T)
        return product(weights, self._pairs).reshape(*weights.shape[:-1], len(self.x), -1)


class _Kernel(Keeping):
    def __init__(self, family: _Linked, lines: Floats, offsets: Floats) -> None:
        self._family, self._lines, self._offsets = family, lines, offsets

    def log_density(self, prepared: _Rows) -> Floats:
        return self._family.terms_of(prepared, self._lines) + self._offsets[..., None]


class _Linked(Numerical):
    dear = True
    calls = 2.5e-4
    method = "Each curve is a regression by Newton's method, with its group's shares as weights."
    _perfectly: str  # what a predictor does when its coefficient has no finite estimate

    def __init__(self, data: Data, k: int, options: Options) -> None:
        self.k, self._lines, p = k, LinearPredictor(data), len(data.columns)
        self._target = data.column_of("target")
        self._trials = data.column_of("trials") if "trials" in data.roles else None
        refuse_other_than_counts(data, np.arange(len(data.values)) >= p, "regression")
        self.width, self.work = (p + 2) ** 2, (p + 2) ** 2 + 12 * k
        self.terms, self.least_rows, self.overhead = 200 + 3 * self.width, p + 1.5, 2e-6 * k
        totals = np.nansum(self._counts(data.values), 1)
        self._usual = float(self.link((totals[0] + 0.5) / (totals[1] + 1)))
        heights, slopes = self._lines.spaces(self._usual)
        self.blocks = (
            Block("intercepts", "a", heights, (GROUPS,), k, "intercept", "intercept"),
            Block("coefficients", "b", slopes, (GROUPS, data.columns), k * p, "slope", "slope"),
        )

    def link(self, mean: Floats) -> Floats:
        raise NotImplementedError

    def cumulant(self, eta: Floats) -> Floats:
        """b(η)."""
        raise NotImplementedError

    def moments(self, eta: Floats) -> tuple[Floats, Floats]:
        """Of one trial: b′(η) and b″(η)."""
        raise NotImplementedError

    def sample(self, rng: np.random.Generator, means: Floats, trials: Floats) -> Floats:
        raise NotImplementedError

    def _counts(self, values: Floats) -> tuple[Floats, Floats]:
        trials = np.ones(values.shape[1]) if self._trials is None else values[self._trials]
        return values[self._target], trials

    def _whole_counts(self, values: Floats) -> Floats:
        return np.where(np.isnan(values.sum(0)), 0, self._counts(values))

    def pack(self, values: Floats) -> _Rows:
        return _Rows(self._lines.design(values), *self._counts(values))

    def kernel(self, params: Params, offsets: Floats) -> Kernel:
        return _Kernel(self, self._lines.of(params), offsets)

    def terms_of(self, rows: _Rows, lines: Floats) -> Floats:
        eta = product(lines, rows.x)
        return eta * rows.y - self.cumulant(eta) * rows.m

    def _heights(self, statistics: Kept, lines: Floats) -> Floats:
        return statistics.total(lambda rows, r: (np.vecdot(r, self.terms_of(rows, lines)),))[0]

    def q_function(self, statistics: Kept, params: Params) -> float:
        return float(self._heights(statistics, self._lines.of(params)).sum())

    def m_step(self, statistics: Kept, params: Params, fixed: Collection[str]) -> Params:
        """For each group, a regression weighted by responsibility: Newton's method, or IRLS."""
        old, ways = self._lines.of(params), self._lines.ways(fixed)

        def derivatives(point: Floats) -> Derivatives:
            def summed(rows: _Rows, r: Floats) -> tuple[Floats, ...]:
                means, variances = self.moments(product(old + point @ ways.T, rows.x))
                residuals = r * (rows.y - rows.m * means)
                return product(residuals, rows.x.T), rows.squares(r * rows.m * variances)

            gradient, curvature = statistics.total(summed)
            return Derivatives(None, gradient @ ways, -ways.T @ curvature @ ways)

        best = maximise(
            lambda point: self._heights(statistics, old + point @ ways.T),
            derivatives,
            np.zeros((*old.shape[:-1], ways.shape[1])),
            enough=enough(statistics.sizes, self.is_rough),
            reach=np.max([rows.reach for rows, _ in statistics.batches], 0) @ np.abs(ways),
        )
        return self._lines.moved(params, best @ ways.T, fixed)

    def neutral(self) -> Params:
        slopes = np.zeros((self.k, self._lines.p))
        return {"intercepts": np.full(self.k, self._usual), "coefficients": slopes}

    def embed(self, values: Floats) -> Floats:
        counts, trials = self._counts(values)
        linked = self.link((counts + 0.5) / (trials + 1))
        return standardised(np.vstack([values[: self._lines.p], linked]))

    def formula(self, y: Term, trials: Term, line: Expression) -> Expression:
        raise NotImplementedError

    def row_formula(self, params: Params, group: int, cells: Floats) -> Expression:
        y, trials = (each[0] for each in self._counts(cells[:, None]))
        line = self._lines.formula(params, group, cells)
        return self.formula(Term("y", y), Term("n", trials), line)

    def updates(self, statistics: Kept, params: Params, group: int) -> list[Update]:
        """At the peak, the fitted counts ŷ add up as the seen ones do."""
        line = self._lines.of(params)[group]

        def summed(rows: _Rows, r: Floats) -> tuple[Floats, ...]:
            fitted = rows.m * self.moments(line @ rows.x)[0]
            return rows.x @ (r[group] * rows.y), rows.x @ (r[group] * fitted)

        seen, fitted = statistics.total(summed)
        level = Term("Σ r·y", seen[0]) - Term("Σ r·ŷ", fitted[0])
        tilts = [
            Term("Σ r·x·y", x @ seen) - Term("Σ r·x·ŷ", x @ fitted) for x in self._lines.raw[:1]
        ]
        return [
            Update("intercepts", (group,), level, solved=True),
            *(Update("coefficients", (group, 0), tilt, solved=True) for tilt in tilts),
        ]

    def predictions(self, params: Params, values: Floats) -> Floats:
        """Groups x rows: the mean of one trial."""
        return self.moments(self._lines.heights(params, values))[0]

    def draw(self, params: Params, groups: Ints, like: Floats, rng: np.random.Generator) -> Floats:
        means, drawn = self.predictions(params, like)[groups, np.arange(len(groups))], like.copy()
        trials = self._counts(like)[1]
        whole = ~np.isnan(means + trials)
        drawn[self._target] = np.nan
        drawn[self._target, whole] = self.sample(rng, means[whole], trials[whole])
        return drawn

    def fill(
        self, params: Params, values: Floats, responsibilities: Floats
    ) -> tuple[Floats, Floats]:
        """Only the target can be filled in."""
        filled, spread = np.full((2, *values.shape), np.nan)
        moments = np.array(self.moments(self._lines.heights(params, values)))
        means, variances = moments[:, :, None] * self._counts(values)[1]
        filled[self._target], spread[self._target] = blend(means, variances, responsibilities)
        return filled, spread

    def notices(self, params: Params) -> list[Notice]:
        notices = self._lines.notices("--columns")
        if steep := self._lines.runaways(params):
            message = (
                f"In some group, {listed(steep)} {self._perfectly}, so its coefficient has no "
                "finite estimate. Lower k, or leave it out with --columns."
            )
            notices.append(Notice("no-finite-estimate", message))
        return notices


class PoissonRegression(_Linked):
    """b(η) = exp η."""

    _perfectly = "marks out rows whose counts are all 0"

    def link(self, mean: Floats) -> Floats:
        return np.log(mean)

    def formula(self, y: Term, trials: Term, line: Expression) -> Expression:
        return exp(y * line - exp(line)) / applied("!", y)

    def cumulant(self, eta: Floats) -> Floats:
        return np.exp(eta.clip(max=_HIGHEST))

    def moments(self, eta: Floats) -> tuple[Floats, Floats]:
        return (means := self.cumulant(eta)), means

    def constant(self, values: Floats) -> Floats:
        return -log_factorial(self._whole_counts(values)[0])

    def sample(self, rng: np.random.Generator, means: Floats, trials: Floats) -> Floats:
        return CountFamily.poisson(rng, means)


class LogisticRegression(_Linked):
    """b(η) = log(1 + exp η)."""

    _perfectly = "parts the successes from the failures perfectly"

    def __init__(self, data: Data, k: int, options: Options) -> None:
        at, over = data.column_of("target"), np.zeros(data.values.shape, bool)
        given = "trials" in data.roles
        over[at] = data.values[at] > (data.values[data.column_of("trials")] if given else 1)
        remedy = "fix it or check --trials" if given else "write 0 or 1, or give --trials"
        data.refuse(over, f"is more than the row's trials; {remedy}", "poisson-regression")
        super().__init__(data, k, options)
        self._worded = data.roles["target"] in data.levels

    def link(self, mean: Floats) -> Floats:
        return np.log(mean / (1 - mean))

    def fill(
        self, params: Params, values: Floats, responsibilities: Floats
    ) -> tuple[Floats, Floats]:
        """A target in words gets the likelier one and its chance, as any level does."""
        filled, spread = super().fill(params, values, responsibilities)
        if not self._worded:
            return filled, spread
        return filled.round(), np.maximum(filled, 1 - filled)

    def formula(self, y: Term, trials: Term, line: Expression) -> Expression:
        return applied("C", trials, y) * exp(y * line) / (1 + exp(line)) ** trials

    def cumulant(self, eta: Floats) -> Floats:
        return np.maximum(eta, 0) + np.log(1 + np.exp(-np.abs(eta)))  # quicker than log1p

    def moments(self, eta: Floats) -> tuple[Floats, Floats]:
        odds = np.exp(eta.clip(-_HIGHEST, _HIGHEST))
        return (means := odds / (1 + odds)), means / (1 + odds)

    def constant(self, values: Floats) -> Floats:
        y, m = self._whole_counts(values)
        return log_factorial(m) - log_factorial(y) - log_factorial(m - y)

    def sample(self, rng: np.random.Generator, means: Floats, trials: Floats) -> Floats:
        return rng.binomial(trials.astype(np.int64), means) * 1.0
