"""Test items: what all have in common, and those that are answered right or wrong.

Their "groups" are fixed abilities, the nodes of a quadrature rule for a standard normal.
"""

from collections.abc import Collection

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.data import Data
from emtui.core.errors import Notice
from emtui.core.expressions import Expression, Term, Update, exp
from emtui.core.text import listed
from emtui.engine.params import Block
from emtui.engine.spaces import SHARED, Params, Space
from emtui.families.family import Linear, Totals
from emtui.options import Options

# Steeper than this, an item is a step between neighbouring nodes, and the data cannot say more.
STEEPEST = 20.0
_RUNAWAY = 10.0


class _Discriminations(Space):
    limits = (-STEEPEST, STEEPEST)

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
        return value * nonzero(params["discriminations"])

    def decode(self, free: Floats, params: Params) -> Floats:
        return free / nonzero(params["discriminations"])

    def on_boundary(self, value: Floats, free: Floats, least: float) -> Flags:
        return np.abs(free) > 3 * _RUNAWAY - np.log(least)


def nonzero(slopes: Floats) -> Floats:
    return np.where(np.abs(slopes) < 1e-12, 1e-12, slopes)


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def log_sigmoid(logits: Floats) -> Floats:
    return np.minimum(logits, 0) - np.log1p(np.exp(-np.abs(logits)))


def _logits(params: Params, abilities: Floats) -> Floats:
    return params["discriminations"] * (abilities[:, None] - params["difficulties"])


class ItemFamily(Linear):
    """Items whose chance of an answer above each level is a logistic curve in ability."""

    common = False  # one discrimination for all items
    discrete = True
    method = "Each item's curve is a logistic regression on ability, weighted by r."
    coarseness = 1.4  # spacing of the nodes x √items; finer where an item tells more

    def __init__(self, data: Data, places: Block) -> None:
        """`places` holds the abilities at which the curves cross one half."""
        self._data, self.d = data, len(data.columns)
        # Evenly spaced nodes beat Gauss-Hermite once a long test narrows each person's ability.
        spacing = min(0.25, self.coarseness / np.sqrt(self.d))
        self.nodes = np.linspace(-6, 6, 2 * round(6 / spacing) + 1)
        slopes, count = _Discriminations(self.d, self.common), 1 if self.common else self.d
        self.blocks = (
            places,
            Block("discriminations", "a", slopes, (data.columns,), count, "discrimination"),
        )

    def above(self, params: Params, abilities: Floats) -> Floats:
        """P(answer > level): abilities x items x levels but the last, and 0 past an item's own."""
        raise NotImplementedError

    def placed(self, values: Floats, slopes: Floats) -> Params:
        """Parameters with those discriminations that give each answer about its share of rows."""
        raise NotImplementedError

    def chances(self, params: Params, abilities: Floats) -> Floats:
        """P(answer = level): abilities x items x levels."""
        return -np.diff(self.above(params, abilities), prepend=1, append=0)

    def cell_formula(self, params: Params, group: int, cells: Floats, column: int) -> Expression:
        """The curve of answers above the level before, less that of answers above this one."""
        name, level = self.blocks[0].name, int(cells[column])
        listed = self.blocks[0].space.listed(params[name].shape)
        places = params[name][column, ...][listed[column, ...]]
        slope = Term("a", params["discriminations"][column])
        ability = Term("ability", self.nodes[group])

        def above(at: int) -> Expression:
            place = Term(f"b{at + 1}" if len(places) > 1 else "b", places[at])
            return 1 / (1 + exp(slope * (place - ability)))

        if level == len(places):
            return above(level - 1)
        return (above(level - 1) if level else 1) - above(level)

    def information(self, params: Params, abilities: Floats) -> Floats:
        """Fisher's, Σ over levels of P x (d log P / d ability)²: abilities x items."""
        above = np.pad(self.above(params, abilities), [(0, 0), (0, 0), (1, 1)])
        above[..., 0] = 1
        scores = 1 - above[..., :-1] - above[..., 1:]
        return params["discriminations"] ** 2 * (-np.diff(above) * scores**2).sum(-1)

    def neutral(self) -> Params:
        return self.placed(np.empty((self.d, 0)), np.ones(self.d))

    def draw(self, params: Params, groups: Ints, like: Floats, rng: np.random.Generator) -> Floats:
        luck, curves = rng.random(like.shape), self.above(params, self.nodes).T
        return sum((luck < curve[:, groups] for curve in curves), np.zeros(like.shape))

    def fill(
        self, params: Params, values: Floats, responsibilities: Floats
    ) -> tuple[Floats, Floats]:
        """The likeliest level, and its probability."""
        blended = self.chances(params, self.nodes).T @ responsibilities
        return blended.argmax(0) * 1.0, blended.max(0)

    def notices(self, params: Params) -> list[Notice]:
        names, values, places = np.array(self._data.columns), self._data.used.values, self.blocks[0]
        constant = np.fmin.reduce(values, 1) == np.fmax.reduce(values, 1)
        steep = ~constant & (np.abs(params["discriminations"]) > _RUNAWAY)
        flat = ~constant & (np.abs(params[places.name]).reshape(self.d, -1).max(1) > 50)
        causes = [
            (constant, f"everyone gave the same answer, so there is no finite {places.label}"),
            (flat, f"the answers do not follow ability, so there is no finite {places.label}"),
            (steep, "the answers split people perfectly, so there is no finite discrimination"),
        ]
        remedy = "Leave it out with --columns, or add more people."
        return [
            Notice("no-finite-estimate", f"Item {listed(names[items])}: {cause}. {remedy}")
            for items, cause in causes
            if items.any()
        ]


class Items(ItemFamily):
    """P(right) = 1 / (1 + exp(−discrimination x (ability − difficulty)))."""

    def __init__(self, data: Data, k: int, options: Options) -> None:
        d = len(data.columns)
        places = Block("difficulties", "b", _Difficulties(), (data.columns,), d, "difficulty")
        super().__init__(data, places)
        self.width = self.work = 1 + 2 * d

    def above(self, params: Params, abilities: Floats) -> Floats:
        return sigmoid(_logits(params, abilities))[..., None]

    def features(self, values: Floats) -> list[Floats]:
        return [(values == 1) * 1.0, (values == 0) * 1.0]

    def coefficients(self, params: Params) -> list[Floats]:
        logits = _logits(params, self.nodes)
        log_wrong = log_sigmoid(-logits)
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

    def updates(self, statistics: Totals, params: Params, group: int) -> list[Update]:
        """At the peak, an item's curve expects as many right answers as were given."""
        right, wrong = np.split(statistics.features, 2, 1)
        expected = (right + wrong) * sigmoid(_logits(params, self.nodes))
        level = Term("Σ r·right", right[:, group].sum())
        tilt, fitted = (self._pooled(self.nodes @ each)[group] for each in (right, expected))
        balances = {
            "difficulties": level - Term("Σ r·P(right)", expected[:, group].sum()),
            "discriminations": Term("Σ r·ability·right", tilt)
            - Term("Σ r·ability·P(right)", fitted),
        }
        return [Update(name, (group,), each, solved=True) for name, each in balances.items()]

    def _pooled(self, by_item: Floats) -> Floats:
        return np.full(self.d, by_item.sum()) if self.common else by_item

    def _newton(
        self, right: Floats, asked: Floats, params: Params, fixed: Collection[str]
    ) -> Floats:
        """The Newton step −H⁻¹ g in each item's slope and intercept, the intercept eliminated."""
        p = sigmoid(_logits(params, self.nodes))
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
            step = (old + step).clip(-STEEPEST, STEEPEST) - old
        return np.array([step, (gradient - cross * step) * inverse_hessian])

    def _moved(self, params: Params, step: Floats, fixed: Collection[str]) -> Params:
        slopes, difficulties = params["discriminations"], params["difficulties"]
        if "difficulties" not in fixed:
            difficulties = (slopes * difficulties - step[1]) / nonzero(slopes + step[0])
        return {"difficulties": difficulties, "discriminations": slopes + step[0]}

    def placed(self, values: Floats, slopes: Floats) -> Params:
        right = (np.nansum(values, 1) + 0.5) / ((~np.isnan(values)).sum(1) + 1)
        return {"difficulties": 1.2 * np.log(1 / right - 1) / slopes, "discriminations": slopes}

    def fill(
        self, params: Params, values: Floats, responsibilities: Floats
    ) -> tuple[Floats, Floats]:
        """Among 0 and 1, the expected answer and its spread. Other codes are filled as levels."""
        level, chance = super().fill(params, values, responsibilities)
        coded = np.array([[name in self._data.levels] for name in self._data.columns])
        mean, spread = np.where(level, chance, 1 - chance), (chance * (1 - chance)).clip(0) ** 0.5
        return np.where(coded, level, mean), np.where(coded, chance, spread)


class LikeItems(Items):
    common = True
