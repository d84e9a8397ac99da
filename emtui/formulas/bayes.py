"""Bayes' rule for one row, and the sum over rows that makes log L."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import mul

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.expressions import Expression, Repeated, Term, log, total_of
from emtui.core.views import letter
from emtui.formulas.layout import Equation, Item, Sentence
from emtui.pictures.scene import Scene
from emtui.pictures.words import score_text

MOST_PARTS = 8  # of a sum, that are ever spelt out
_FARTHEST = 200.0  # a log beyond which a product of factors could leave floating point


@dataclass(frozen=True, eq=False)
class Joint:
    """For each hidden value z, a product of factors. In a symbol, {z} stands for its name."""

    logs: dict[str, Floats]  # of each factor, by its symbol
    name: Callable[[int], str] = letter

    @property
    def heights(self) -> Floats:
        return np.sum([*self.logs.values()], 0)

    @property
    def best(self) -> int:
        return int(self.heights.argmax())

    def _shift(self, logs: Floats) -> float:
        """What is taken from a factor's logs, to bring it within reach."""
        height = logs[self.best]
        return float(np.round(height)) if _FARTHEST < abs(height) < np.inf else 0.0

    @property
    def shift(self) -> float:
        return sum(map(self._shift, self.logs.values()))

    def of(self, z: int) -> Expression:
        factors: list[Expression] = [
            Term(symbol.replace("{z}", self.name(z)), np.exp(logs[z] - self._shift(logs)))
            for symbol, logs in self.logs.items()
        ]
        return reduce(mul, factors)

    def total(self) -> Expression:
        """Over every hidden value: in order if they are few, or else the largest first."""
        heights = self.heights - self.shift
        order = np.argsort(-heights, kind="stable") if len(heights) > 3 else np.arange(len(heights))
        first, rest = order[:MOST_PARTS].tolist(), np.exp(heights[order[MOST_PARTS:]])
        symbol = "Σ " + "·".join(self.logs).replace("{z}", "z")
        return Repeated("+", symbol, tuple(map(self.of, first)), rest.sum(), len(rest))

    def scaling(self) -> list[Item]:
        text = (
            f"The products are too extreme to print, so each is divided by exp({self.shift:.0f})."
        )
        return [Sentence(text, 1)] if self.shift else []


def shares(joint: Joint, responsibilities: Floats) -> list[Item]:
    """The likeliest value's, and with room the next ones'."""
    order, whole = np.argsort(-responsibilities, kind="stable")[:3].tolist(), joint.total()
    equations = [
        Equation(f"r({joint.name(z)})", joint.of(z) / whole, responsibilities[z], z, rank)
        for z, rank in zip(order, (0, 7, 8), strict=False)
    ]
    return [equations[0], *(each for each in equations[1:] if each.holds), *joint.scaling()]


def winner(joint: Joint, responsibilities: Floats, who: str) -> list[Item]:
    """A hard E step."""
    won, heights = int(responsibilities.argmax()), np.exp(joint.heights - joint.shift)
    order = sorted(range(len(heights)), key=lambda z: (z != won, -heights[z]))[:3]
    scores = [
        Equation(f"score({joint.name(z)})", joint.of(z), heights[z], z, rank)
        for z, rank in zip(order, (0, 0.6, 3), strict=False)
    ]
    verdict = f"The highest takes all of {who}: r({joint.name(won)}) = 1."
    return [*scores, Sentence(verdict, 0.7, "main"), *joint.scaling()]


def own_term(joint: Joint, name: str) -> list[Item]:
    """One row's term of log L."""
    formula = log(joint.total())
    if joint.shift:
        formula = formula + Term("shift", joint.shift)
    height = float(np.logaddexp.reduce(joint.heights))
    return [Equation(f"log P({name})", formula, height, rank=0.6), *joint.scaling()]


def log_likelihood(scene: Scene, symbol: str, logs: Sequence[float] | Floats) -> Equation:
    """From the log densities of the `first_rows`."""
    whole = scene.frame.log_likelihood
    assert whole is not None
    return Equation("log L", over_rows(scene, symbol, logs, whole), whole, write=score_text)


def over_rows(
    scene: Scene, symbol: str, values: Sequence[float] | Floats, whole: float
) -> Expression:
    """A sum over all rows, from the values of the `first_rows`, each as often as its weight."""
    weights, rows = scene.problem.data.weights, first_rows(scene)
    counts = np.ones(len(rows)) if weights is None else weights[rows]
    parts = [
        Term("", value) if count == 1 else Term("", count) * Term("", value)
        for count, value in zip(counts, values, strict=True)
        if np.isfinite(value)
    ]
    used = len(scene.problem.table) if weights is None else int(np.count_nonzero(weights))
    return total_of(symbol, parts, whole, used)


def first_rows(scene: Scene) -> Ints:
    """The first few that are used."""
    weights, count = scene.problem.data.weights, len(scene.problem.table)
    rows = np.arange(min(count, MOST_PARTS)) if weights is None else np.flatnonzero(weights[:1000])
    return rows[:MOST_PARTS]
