"""Starts for any family: rough responsibilities for a few rows, and then an M step.

Responsibilities here are starts x groups x rows, so that a wave is made at once.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from operator import add

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.data import Data
from emtui.engine.spaces import Params
from emtui.families.family import Family
from emtui.models import batches
from emtui.models.starts.partitions import Points, Random, closest, pick

_KINDS = 5
_SMOOTHING = 0.02  # of every row in every group, since a probability that starts at 0 stays there
# How a variation moves its group: onto the rows that fit worst, onto a patch, or else into a split.
_STRAYS, _PATCHES = 0.25, 0.5
_REFITS = 0.25  # the part of variations that move no group, but refit all to a few of their rows
_SMALLEST_MOVES = 0.3  # the part of variations that move the smallest group, and not just any


class Starter:
    def __init__(self, family: Family, data: Data, k: int) -> None:
        self._family, self._data, self._k = family.roughened(), data, k
        self._batches = batches.cut(
            family, data.values, batches.spans(family, len(data), k), dear=True
        )
        self._weights = np.ones(len(data)) if data.weights is None else data.weights
        self._few = 2 * (len(data.values) + 1) if not family.discrete else 4  # rows to fit a group

    @cached_property
    def _points(self) -> Points:
        return Points(self._family.embed(self._data.values), self._weights)

    def partitions(self, rng: Random, turns: Sequence[int]) -> Floats:
        """Successive turns give starts of different kinds."""
        k, points = self._k, self._points
        kinds: list[Callable[[Random, int, int], Floats]]
        kinds = [points.clusters, points.seeds, self._patches, points.slices, self._handfuls]
        made, at = np.empty((len(turns), k, len(self._data))), np.array(turns)
        for kind, make in enumerate(kinds):
            if count := int((own := at % _KINDS == kind).sum()):
                made[own] = make(rng, count, k)
        if (labels := self._data.labels) is not None and labels.max() == k - 1:
            made[at == 0] = 1e-6  # so that the known rows decide
        return made

    def fit(self, responsibilities: Floats) -> tuple[Params, Floats]:
        """The family's parameters for these responsibilities, and those as they were used."""
        family, used = self._family, responsibilities
        if family.discrete:
            used = used + _SMOOTHING * (used @ self._weights / self._weights.sum())[..., None]
        if (labels := self._data.labels) is not None:
            used = np.where(labels >= 0, labels == np.arange(self._k)[:, None], used)
        if self._data.weights is not None:
            used = used * self._weights
        neutral = family.neutral()
        params: Params = {name: x[None].repeat(len(used), 0) for name, x in neutral.items()}
        # Missing cells are filled from the parameters, so a second step forgets the neutral ones.
        for _ in range(1 + (self._data.has_missing and not family.discrete)):
            kernel = family.kernel(params, np.zeros(used.shape[:-1]))
            sums = (
                kernel.sums(kernel.prepare(batch.packed()), used[..., batch.rows])
                for batch in self._batches
            )
            params = family.m_step(kernel.statistics(reduce(add, sums)), params, ())
        eased = {x: params[x] + _SMOOTHING * (neutral[x] - params[x]) for x in family.eased}
        return {**params, **eased}, used

    def _log_joint(self, params: Params, log_weights: Floats) -> Floats:
        kernel = self._family.kernel(params, log_weights)
        parts = [kernel.log_density(kernel.prepare(batch.packed())) for batch in self._batches]
        logs = parts[0] if len(parts) == 1 else np.concatenate(parts, -1)
        if self._data.labels is not None:
            batches.mask_by_labels(logs, self._data.labels)
        return logs

    def posterior(self, params: Params, log_weights: Floats) -> Floats:
        """Groups x rows, were the rows independent."""
        batches.soft_responsibilities(logs := self._log_joint(params, log_weights), None)
        return logs

    def moved(self, rng: Random, params: Params, log_weights: Floats, count: int) -> Floats:
        """Responsibilities after one group gives up its rows and splits or patches another."""
        logs, k, each = self._log_joint(params, log_weights), self._k, np.arange(count)
        smallest = rng.random(count) < _SMALLEST_MOVES
        movers = np.where(smallest, log_weights.argmin(), rng.integers(k, size=count))
        made = logs[None].repeat(count, 0)
        made[each, movers] = -1e250
        batches.soft_responsibilities(made, None)
        taken = self._taken(rng, made, batches.soft_responsibilities(logs, None))
        made *= 1 - taken[:, None]
        made[each, movers] = taken
        # Neighbouring peaks differ in a few rows, and a refit to some of the rows falls among them.
        refits = rng.random(count) < _REFITS
        kept = rng.random((refits.sum(), 1, logs.shape[1])) * logs.shape[1] < k * self._few
        made[refits] = logs * (kept + 1e-6)
        return made

    def grown(self, rng: Random, fewer: Floats, count: int) -> Floats:
        """From the responsibilities of one group fewer: each group split in turn, largest first."""
        made = np.empty((count, self._k, len(self._data)))
        hosts = np.resize(np.argsort(-(fewer @ self._weights)), count)
        made[:, -1] = self._points.halves(rng, fewer[hosts])
        made[:, :-1] = fewer
        made[np.arange(count), hosts] -= made[:, -1]
        return made

    def _taken(self, rng: Random, others: Floats, fitness: Floats) -> Floats:
        """Starts x rows: what a moved group takes from the others. `fitness` is log p(row)."""
        (count, _, n), points = others.shape, self._points
        hosts = pick(rng, np.sqrt(others @ self._weights), 1)[:, 0]
        taken, draws = points.halves(rng, others[np.arange(count), hosts]), rng.random(count)
        if strays := np.count_nonzero(own := draws < _STRAYS):
            constant = self._family.constant(self._data.values)
            worst = np.argsort(fitness if constant is None else fitness + constant)
            rows = worst[((1 + n / 10) ** rng.random(strays)).astype(np.intp) - 1]
            taken[own] = closest(points.distances(rows), 2 * self._few)
        if patches := int(np.sum(own := (draws >= _STRAYS) & (draws < _PATCHES))):
            distances = self._patch_distances(rng, patches, 1)[:, 0]
            small, large = (closest(distances, max(self._few, x)) for x in (0, n // (4 * self._k)))
            taken[own] = np.where(rng.random((patches, 1)) < 0.5, small, large)
        return taken

    def _patches(self, rng: Random, count: int, k: int) -> Floats:
        """Small groups around random rows, inside one wide group."""
        size = max(3 * self._few // 2, len(self._data) // (5 * k))
        made = closest(self._patch_distances(rng, count, k), size)
        made[:, 0] = 1 - 0.9 * made[:, 1:].max(1, initial=0)
        return made

    def _patch_distances(self, rng: Random, count: int, groups: int) -> Floats:
        """From a random row, or else by a fit to a handful of rows, which may find a line."""
        rows = pick(rng, self._weights[None], count * groups).reshape(count, groups)
        distances, fitted = self._points.distances(rows), rng.random((count, groups)) < 0.5
        if not self._family.discrete and fitted.any():
            params = self.fit(self._handfuls(rng, count, self._k))[0]
            logs = self._log_joint(params, np.zeros((count, self._k)))
            distances[fitted] = -logs[:, :groups][fitted]
        return distances

    def _handfuls(self, rng: Random, count: int, k: int) -> Floats:
        """Each group fits a handful of random rows, which may all lie on one narrow group."""
        n, few = len(self._data), self._few
        made, rows = np.zeros((count, k, n)), rng.integers(n, size=(count, k, few))
        spare = np.arange(few) >= rng.integers(few // 2, few + 1, (count, k, 1))
        np.put_along_axis(made, np.where(spare, rows[..., :1], rows), 1, -1)
        return made * (n / k / made.sum(-1, keepdims=True)) / self._weights


def softened(responsibilities: Floats) -> Floats:
    """Groups that overlap widely and only lean towards their own rows."""
    return 0.6 * responsibilities + 0.4 * responsibilities.mean(-1, keepdims=True)
