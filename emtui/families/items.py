"""Right and wrong answers: P(right) = 1 / (1 + exp(−discrimination x (ability − difficulty))).

Its "groups" are fixed abilities, the nodes of a quadrature rule for a standard normal.
"""

from collections.abc import Collection

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.data import Data
from emtui.core.errors import Notice
from emtui.core.text import listed
from emtui.engine.params import Block
from emtui.engine.spaces import SHARED, Params, Space
from emtui.families.family import Linear, Totals
from emtui.options import Options

# Steeper than this, an item is a step between neighbouring nodes, and the data cannot say more.
_STEEPEST = 20.0
_RUNAWAY = 10.0


class _Discriminations(Space):
    limits = (-_STEEPEST, _STEEPEST)

    def __init__(self, count: int, common: bool) -> None:
        self._count, self._common = count, common

    def read(self, shown: Floats) -> Floats:
        if self._common and np.ptp(shown):
            raise ValueError("must be the same for every item; or use --model irt-2pl")
        return super().read(shown)

    def edited(self, shown: Floats, at: tuple[int, ...], number: float) -> Floats:
        return np.full(shown.shape, number) if self._common else super().edited(shown, at, number)

    def listed(self, shape: tuple[int, ...]) -> Flags:
        return np.arange(self._count) < (1 if self._common else self._count)

    def encode(self, value: Floats, params: Params) -> Floats:
        return value[:1] if self._common else value

    def decode(self, free: Floats, params: Params) -> Floats:
        return np.resize(free.clip(*self.limits), self._count)

    def on_boundary(self, value: Floats, free: Floats, least: float) -> Flags:
        return np.abs(free) > _RUNAWAY

    def owners(self, free: Floats) -> Ints:
        return np.array([SHARED]) if self._common else super().owners(free)


class _Difficulties(Space):
    """Moves as discrimination x difficulty, which stays finite as an item goes flat."""

    def encode(self, value: Floats, params: Params) -> Floats:
        return value * _nonzero(params["discriminations"])

    def decode(self, free: Floats, params: Params) -> Floats:
        return free / _nonzero(params["discriminations"])

    def on_boundary(self, value: Floats, free: Floats, least: float) -> Flags:
        return np.abs(free) > 3 * _RUNAWAY - np.log(least)


def _nonzero(slopes: Floats) -> Floats:
    return np.where(np.abs(slopes) < 1e-12, 1e-12, slopes)


def probability_right(params: Params, abilities: Floats) -> Floats:
    """Abilities x items."""
    return 0.5 + 0.5 * np.tanh(_logits(params, abilities) / 2)


def _logits(params: Params, abilities: Floats) -> Floats:
    return params["discriminations"] * (abilities[:, None] - params["difficulties"])


class Items(Linear):
    common = False  # one discrimination for all items
    discrete = True

    def __init__(self, data: Data, k: int, options: Options) -> None:
        values = data.values
        wrong_code = (values != 0) & (values != 1) & ~np.isnan(values)
        data.refuse(
            wrong_code, "is not an answer; write 1 for right, 0 for wrong, or leave it empty"
        )
        self._data, self.k, self.d = data, k, len(data.columns)
        self.width = self.work = 1 + 2 * self.d
        # Evenly spaced nodes beat Gauss-Hermite once a long test narrows each person's ability.
        spacing = min(0.25, 1.4 / np.sqrt(self.d))
        self.nodes = np.linspace(-6, 6, 2 * round(6 / spacing) + 1)
        slopes, count = _Discriminations(self.d, self.common), 1 if self.common else self.d
        self.blocks = (
            Block("difficulties", "b", _Difficulties(), (data.columns,), self.d, "difficulty"),
            Block("discriminations", "a", slopes, (data.columns,), count, "discrimination"),
        )

    def features(self, values: Floats) -> list[Floats]:
        return [(values == 1) * 1.0, (values == 0) * 1.0]

    def coefficients(self, params: Params) -> list[Floats]:
        logits = _logits(params, self.nodes)
        log_wrong = -np.maximum(logits, 0) - np.log1p(np.exp(-np.abs(logits)))
        return [logits + log_wrong, log_wrong]

    def m_step(self, statistics: Totals, params: Params, fixed: Collection[str]) -> Params:
        """For each item, a logistic regression of expected answers on ability."""
        right, wrong = np.split(statistics.features, 2, 1)

        def by_item(trial: Params) -> Floats:
            log_right, log_wrong = self.coefficients(trial)
            return self._pooled((right * log_right + wrong * log_wrong).sum(0))

        height = by_item(params)
        for _ in range(10):
            lengths = np.ones(self.d)
            step = self._newton(right, right + wrong, params, fixed)
            for _ in range(20):
                trial = self._moved(params, lengths * step, fixed)
                reached = by_item(trial)
                if not (fell := reached < height - 1e-12 * np.abs(height)).any():
                    break
                lengths[fell] /= 4
            params, height = trial, reached
            if np.abs(lengths * step).max() < 1e-3:  # the error is now about the square of this
                break
        return {block.name: params[block.name] for block in self.blocks}

    def _pooled(self, by_item: Floats) -> Floats:
        return np.full(self.d, by_item.sum()) if self.common else by_item

    def _newton(
        self, right: Floats, asked: Floats, params: Params, fixed: Collection[str]
    ) -> Floats:
        """The Newton step −H⁻¹ g in each item's slope and intercept, the intercept eliminated."""
        p = probability_right(params, self.nodes)
        residual, variance = right - asked * p, asked * p * (1 - p)
        # A held difficulty is the point that the curve turns about.
        x = self.nodes[:, None] - (params["difficulties"] if "difficulties" in fixed else 0)
        gradient, slope_gradient = residual.sum(0), (residual * x).sum(0)
        inverse_hessian = ("difficulties" not in fixed) / (variance.sum(0) + 1e-9)
        cross, step = (variance * x).sum(0), np.zeros(self.d)
        if "discriminations" not in fixed:
            hessian = self._pooled((variance * x**2).sum(0) - cross**2 * inverse_hessian) + 1e-9
            step = self._pooled(slope_gradient - cross * gradient * inverse_hessian) / hessian
            old = params["discriminations"]
            step = (old + step).clip(-_STEEPEST, _STEEPEST) - old
        return np.array([step, (gradient - cross * step) * inverse_hessian])

    def _moved(self, params: Params, step: Floats, fixed: Collection[str]) -> Params:
        slopes, difficulties = params["discriminations"], params["difficulties"]
        if "difficulties" not in fixed:
            difficulties = (slopes * difficulties - step[1]) / _nonzero(slopes + step[0])
        return {"difficulties": difficulties, "discriminations": slopes + step[0]}

    def neutral(self) -> Params:
        return {"difficulties": np.zeros(self.d), "discriminations": np.ones(self.d)}

    def draw(self, params: Params, groups: Ints, like: Floats, rng: np.random.Generator) -> Floats:
        return (rng.random(like.shape) < probability_right(params, self.nodes)[groups].T) * 1.0

    def fill(
        self, params: Params, values: Floats, responsibilities: Floats
    ) -> tuple[Floats, Floats]:
        probabilities = probability_right(params, self.nodes).T @ responsibilities
        return probabilities, np.sqrt((probabilities * (1 - probabilities)).clip(0))

    def notices(self, params: Params) -> list[Notice]:
        names, values = np.array(self._data.columns), self._data.used.values
        constant = np.fmin.reduce(values, 1) == np.fmax.reduce(values, 1)
        steep = ~constant & (np.abs(params["discriminations"]) > _RUNAWAY)
        flat = ~constant & (np.abs(params["difficulties"]) > 50)
        causes = [
            (constant, "everyone gave the same answer, so there is no finite difficulty"),
            (flat, "the answers do not follow ability, so there is no finite difficulty"),
            (steep, "the answers split people perfectly, so there is no finite discrimination"),
        ]
        remedy = "Leave it out with --columns, or add more people."
        return [
            Notice("no-finite-estimate", f"Item {listed(names[items])}: {cause}. {remedy}")
            for items, cause in causes
            if items.any()
        ]


class LikeItems(Items):
    common = True
