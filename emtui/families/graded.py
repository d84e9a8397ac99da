"""Samejima's graded responses: P(above level j) = σ(z_j), z_j = a x (ability − threshold j).

A level's chance, σ(z_j) − σ(z_j+1), is also σ(z_j) σ(−z_j+1) (1 − exp(−gap)), where the gap is
z_j − z_j+1. So Q is a logistic fit between each two neighbouring levels, plus a term in each gap.
"""

from collections.abc import Collection
from functools import partial

import numpy as np

from emtui.core.arrays import Flags, Floats
from emtui.core.data import Data
from emtui.engine.params import Block
from emtui.engine.spaces import Params
from emtui.families.family import Totals
from emtui.families.items import STEEPEST, ItemFamily, log_sigmoid, sigmoid
from emtui.families.newton import Derivatives, by_differences, maximise
from emtui.families.thresholds import NARROWEST, WIDEST, Thresholds, cuts
from emtui.options import Options


class Graded(ItemFamily):
    """Newton's method moves a point for each item: its a, then its thresholds' free coordinates."""

    coarseness = 0.8

    def __init__(self, data: Data, k: int, options: Options) -> None:
        counts = [len(data.levels[column]) - 1 for column in data.columns]
        self._space = space = Thresholds(counts)
        axes = (data.columns, [str(rank + 1) for rank in range(max(counts))])
        super().__init__(data, Block("thresholds", "b", space, axes, sum(counts), "threshold"))
        self._levels = np.insert(space.real, 0, True, 1)  # items x levels: those that exist
        self.width = self.work = 1 + int(self._levels.sum())

    def _point(self, thresholds: Floats, slopes: Floats) -> Floats:
        return np.concatenate([slopes[..., None], self._space.to_free(thresholds, slopes)], -1)

    def _logits(self, point: Floats, abilities: Floats) -> Floats:
        """... x abilities x items x thresholds."""
        point = point[..., None, :, :]
        return point[..., :1] * abilities[:, None, None] - cuts(point[..., 1:])

    def _log_chances(self, point: Floats, abilities: Floats) -> Floats:
        z, real = self._logits(point, abilities), self._space.real
        logs, log_above = np.zeros((*z.shape[:-1], z.shape[-1] + 1)), log_sigmoid(z)
        logs[..., 1:] = log_above
        logs[..., :-1] += (log_above - z) * real
        logs[..., 1:-1] += np.log(-np.expm1(-np.exp(point[..., None, :, 2:]))) * real[:, 1:]
        return logs

    def above(self, params: Params, abilities: Floats) -> Floats:
        point = self._point(params["thresholds"], params["discriminations"])
        return sigmoid(self._logits(point, abilities)) * self._space.real

    def features(self, values: Floats) -> list[Flags]:
        items, levels = np.nonzero(self._levels)
        return [values[items] == levels[:, None]]

    def coefficients(self, params: Params) -> list[Floats]:
        point = self._point(params["thresholds"], params["discriminations"])
        return [self._log_chances(point, self.nodes)[:, self._levels]]

    def m_step(self, statistics: Totals, params: Params, fixed: Collection[str]) -> Params:
        """For each item, an ordinal logistic regression of expected answers on ability."""
        thresholds, slopes = params["thresholds"], params["discriminations"]
        counts = np.zeros((len(self.nodes), *self._levels.shape))
        counts[:, self._levels] = statistics.features
        free = np.insert(self._space.real, 0, "discriminations" not in fixed, 1)

        def height(point: Floats) -> Floats:
            return np.einsum("qil,...qil->...i", counts, self._log_chances(point, self.nodes))

        def turned(slope: Floats) -> Floats:
            return height(self._point(thresholds, slope[..., 0]))

        if "thresholds" in fixed:
            derivatives, limits = partial(by_differences, turned), (-STEEPEST, STEEPEST)
            slopes = maximise(turned, derivatives, slopes[:, None], free[:, :1], limits)[:, 0]
            return {"thresholds": thresholds, "discriminations": slopes}
        gaps = free.shape[1] - 2
        low = np.array([-STEEPEST, -np.inf, *[NARROWEST] * gaps])
        high = np.array([STEEPEST, np.inf, *[WIDEST] * gaps])
        point = maximise(
            height,
            lambda point: Derivatives(height(point), *self._derivatives(counts, point)),
            self._point(thresholds, slopes),
            free,
            (low, high),
        )
        thresholds = self._space.from_free(point[:, 1:], point[:, 0])
        return {"thresholds": thresholds, "discriminations": point[:, 0]}

    def _derivatives(self, counts: Floats, point: Floats) -> tuple[Floats, Floats]:
        """Q's gradient and Hessian, less the terms of the latter that vanish at the peak."""
        real, p = self._space.real, sigmoid(self._logits(point, self.nodes))
        either = (counts[..., 1:] + counts[..., :-1]) * real
        residual, variance = counts[..., 1:] - either * p, either * p * (1 - p)
        gaps, x = np.exp(point[:, 2:]), self.nodes
        # Items x cuts x coordinates: how far each cut moves with the first, and with each log gap.
        moves = np.tri(real.shape[1]) * np.insert(gaps, 0, 1, 1)[:, None]
        gradient, hessian = np.empty(point.shape), np.empty((*point.shape, point.shape[1]))
        gradient[:, 0], hessian[:, 0, 0] = x @ residual.sum(2), -(x**2) @ variance.sum(2)
        gradient[:, 1:] = -np.einsum("ij,ijk->ik", residual.sum(0), moves)
        cross = np.einsum("ij,ijk->ik", np.einsum("q,qij->ij", x, variance), moves)
        hessian[:, 0, 1:] = hessian[:, 1:, 0] = cross
        hessian[:, 1:, 1:] = -(moves.mT * variance.sum(0)[:, None]) @ moves
        inner, pull = counts[..., 1:-1].sum(0) * real[:, 1:], gaps / np.expm1(gaps)
        gradient[:, 2:] += inner * pull
        at = np.arange(2, point.shape[1])
        hessian[:, at, at] -= inner * pull * (pull + gaps)
        return gradient, hessian

    def placed(self, values: Floats, slopes: Floats) -> Params:
        levels = np.arange(self._levels.shape[1])
        counts = ((values[:, None] == levels[:, None]).sum(2) + 0.5) * self._levels
        below = counts.cumsum(1)[:, :-1]
        odds = np.where(self._space.real, below / (counts.sum(1)[:, None] - below).clip(0.5), 1)
        return {"thresholds": 1.2 * np.log(odds) / slopes[:, None], "discriminations": slopes}
