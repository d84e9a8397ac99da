"""One round of EM for two groups, as it comes out on paper: rounded at every step."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from emtui import textbook
from emtui.core.arrays import Floats

DECIMALS = 4
Values = tuple[Floats, ...]  # in the order of textbook.py, so the weights come first


@dataclass(frozen=True, eq=False)
class PaperRound:
    """Each array has a row for each x. Those of two axes have a column for each group."""

    x: Floats
    joint: Floats
    responsibilities: Floats
    logs: Floats
    values: Values  # after the M step
    new_joint: Floats
    new_logs: Floats
    bounds: Floats

    @property
    def heights(self) -> Floats:
        """The old log L, the bound after the M step, and the new log L."""
        return np.array([self.logs.sum(), self.bounds.sum(), self.new_logs.sum()])


def on_paper(values: Floats) -> Floats:
    """A half goes up, as at school; NumPy would take it to the even digit."""
    return np.sign(values) * np.floor(np.abs(values) * 10**DECIMALS + 0.5 + 1e-7) / 10**DECIMALS


Rounding = Callable[[Floats], Floats]


def coins_round(heads: Floats, flips: int, theta: Floats, rounded: Rounding) -> PaperRound:
    weights, x = np.full(2, 0.5), heads[:, None]
    ways = np.array([[math.comb(flips, int(each))] for each in heads])

    def joint(weights: Floats, theta: Floats) -> Floats:
        return weights * ways * theta**x * (1 - theta) ** (flips - x)

    def m_step(responsibilities: Floats) -> Values:
        return weights, textbook.coins_m_step(x, np.full_like(x, flips), responsibilities)[1]

    return _round(heads, (weights, theta), joint, m_step, rounded)


def bells_round(points: Floats, means: Floats, variance: float, rounded: Rounding) -> PaperRound:
    x = points[:, None]

    def joint(weights: Floats, means: Floats, variances: Floats) -> Floats:
        return weights * textbook.normal_densities(x, means[:, None], variances[:, None, None])

    def m_step(responsibilities: Floats) -> Values:
        weights, means, _ = map(np.ravel, textbook.gaussian_m_step(x, responsibilities))
        squares = (responsibilities * (x - rounded(means)) ** 2).sum(0)  # about the written means
        return weights, means, rounded(squares) / responsibilities.sum(0)

    return _round(points, (np.full(2, 0.5), means, np.full(2, variance)), joint, m_step, rounded)


def _round(
    x: Floats,
    start: Values,
    joint_at: Callable[..., Floats],
    m_step: Callable[[Floats], Values],
    rounded: Rounding,
) -> PaperRound:
    joint = rounded(joint_at(*start))
    first = rounded(joint[:, 0] / joint.sum(1))
    responsibilities = np.column_stack([first, 1 - first])
    values = tuple(map(rounded, m_step(responsibilities)))
    new_joint = rounded(joint_at(*values))
    logs, new_logs = (rounded(np.log(each.sum(1))) for each in (joint, new_joint))
    bounds = rounded(np.array([*map(textbook.elbo, new_joint, responsibilities, strict=True)]))
    return PaperRound(x, joint, responsibilities, logs, values, new_joint, new_logs, bounds)
