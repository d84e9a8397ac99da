"""Starts for any family: share a few rows out by some rough rule, then take an M step."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.data import Data
from emtui.engine.spaces import Params
from emtui.families.family import Family
from emtui.models.batches import mask_by_labels, soft_responsibilities

Random = np.random.Generator
_MOST_DECORRELATED = 500  # dimensions; the cost grows as their cube


class Starter:
    """Kinds of start matter more than their number: each finds groups that the others miss."""

    def __init__(self, family: Family, data: Data, k: int) -> None:
        self._family, self._data, self._k = family, data, k
        self._packed = family.pack(data.values)
        self._weights = np.ones(len(data)) if data.weights is None else data.weights
        self._few = 2 * (len(data.values) + 1) if not family.discrete else 4

    @cached_property
    def _points(self) -> Floats:
        points = self._family.embed(self._data.values)
        seen = ~np.isnan(points)
        means = np.nansum(points, 1, keepdims=True) / seen.sum(1, keepdims=True).clip(1)
        return np.where(seen, points - means, 0)

    def responsibilities(self, rng: Random, turn: int) -> Floats:
        if turn == 0 and (labels := self._data.labels) is not None and labels.max() == self._k - 1:
            return np.full((self._k, len(labels)), 1e-6)  # so that the known rows decide
        kinds: list[Callable[[Random], Floats]]
        kinds = [self._clusters, self._seeds, self._patches, self._slices, self._handfuls]
        return kinds[turn % len(kinds)](rng)

    def fit(self, responsibilities: Floats) -> tuple[Params, Floats]:
        """The family's parameters for these responsibilities, and the shares as they were used."""
        if self._family.discrete:  # a probability that starts at zero stays there
            responsibilities = responsibilities + 0.02 * np.average(
                responsibilities, 1, self._weights, keepdims=True
            )
        if (labels := self._data.labels) is not None:
            responsibilities = np.where(
                labels >= 0, labels == np.arange(self._k)[:, None], responsibilities
            )
        responsibilities = responsibilities * self._weights
        params = self._family.neutral()
        # A second step regains the digits lost by measuring narrow groups from far away.
        for _ in range(1 if self._family.discrete else 2):
            kernel = self._family.kernel(params, np.zeros(self._k))
            sums = kernel.sums(kernel.prepare(self._packed), responsibilities)
            params = self._family.m_step(kernel.statistics(sums), params, ())
        return params, responsibilities

    def posterior(self, params: Params, log_weights: Floats) -> tuple[Floats, Floats]:
        """Shares and log p(row), were the rows independent."""
        kernel = self._family.kernel(params, log_weights)
        responsibilities = kernel.log_density(kernel.prepare(self._packed))
        if self._data.labels is not None:
            mask_by_labels(responsibilities, self._data.labels)
        return responsibilities, soft_responsibilities(responsibilities, None)

    def moved(self, rng: Random, params: Params, log_weights: Floats) -> Floats:
        """Responsibilities after one group gives up its rows and splits or patches another."""
        k = self._k
        sizes = np.exp(log_weights)
        mover = int(rng.integers(k)) if rng.random() < 0.7 else int(sizes.argmin())
        responsibilities, _ = self.posterior(
            params, np.where(np.arange(k) == mover, -1e250, log_weights)
        )
        if (draw := rng.random()) < 0.25:
            taken = self._strays(rng, params, log_weights)
        elif draw < 0.5:
            taken = self._patch(rng, int(rng.choice([self._few, len(self._data) // (4 * k)])))
        else:
            host = responsibilities[self._pick(rng, np.sqrt(responsibilities @ self._weights))]
            ends = self._points[:, [self._pick(rng, host * self._weights) for _ in range(2)]]
            along = (ends[:, 0] - ends[:, 1]) @ self._points
            taken = (along > np.average(along, weights=host + 1e-300)) * host
        responsibilities *= 1 - taken
        responsibilities[mover] = taken
        return responsibilities

    def _strays(self, rng: Random, params: Params, log_weights: Floats) -> Floats:
        """One of the rows that a fit explains worst, and its neighbours."""
        fitness, constant = (
            self.posterior(params, log_weights)[1],
            self._family.constant(self._data.values),
        )
        worst = np.argsort(fitness if constant is None else fitness + constant)
        stray = worst[int((1 + len(worst) / 10) ** rng.random()) - 1]
        return self._closest(self._distances(self._points[:, [stray]])[0], 2 * self._few)

    def softened(self, rng: Random, turn: int) -> Floats:
        """Groups that overlap widely and only lean towards their own rows."""
        responsibilities = self.responsibilities(rng, turn)
        return 0.6 * responsibilities + 0.4 * responsibilities.mean(1, keepdims=True)

    def _seeds(self, rng: Random) -> Floats:
        """Each row goes to the nearest of k well-spread rows (k-means++)."""
        return self._nearest(self._spread_out(rng, 1))

    def _clusters(self, rng: Random) -> Floats:
        """Greedy k-means++, then k-means."""
        responsibilities = self._nearest(self._spread_out(rng, 2 + int(np.log(self._k))))
        for _ in range(10):
            weighted = responsibilities * self._weights
            old, responsibilities = (
                responsibilities,
                self._nearest(self._points @ weighted.T / (weighted.sum(1) + 1e-300)),
            )
            if (old == responsibilities).all():
                break
        return responsibilities

    def _patches(self, rng: Random) -> Floats:
        """Small groups around random rows, inside one wide group."""
        size = max(3 * self._few // 2, len(self._data) // (5 * self._k))
        patches = [self._patch(rng, size) for _ in range(self._k - 1)]
        return np.array([1 - 0.9 * np.max([np.zeros(len(self._data)), *patches], 0), *patches])

    def _slices(self, rng: Random) -> Floats:
        """Slabs across a random direction of the decorrelated data: parallel groups and lines."""
        direction = rng.normal(size=len(self._points))
        if rng.random() < 0.5:
            direction *= rng.random(len(direction)) < 1.5 / len(direction)
        along = (direction + 1e-3 * rng.normal(size=len(direction))) @ (
            self._decorrelated if rng.random() < 0.5 else self._points
        )
        cuts = np.quantile(along, np.cumsum(rng.dirichlet(np.full(self._k, 4.0)))[:-1].clip(0, 1))
        return self._one_hot(np.searchsorted(cuts, along))

    def _handfuls(self, rng: Random) -> Floats:
        """Each group fits a handful of random rows, which may all lie on one narrow group."""
        responsibilities = np.zeros((self._k, len(self._data)))
        for group in responsibilities:
            size = min(int(rng.integers(self._few // 2, self._few + 1)), len(group))
            group[rng.choice(len(group), size, replace=False)] = len(group) / size / self._k
        return responsibilities / self._weights

    @cached_property
    def _decorrelated(self) -> Floats:
        if len(self._points) > _MOST_DECORRELATED:
            return self._points
        variances, axes = np.linalg.eigh(self._points @ self._points.T)
        return (axes / np.sqrt(variances.clip(1e-6 * variances[-1] + 1e-300))).T @ self._points

    def _patch(self, rng: Random, size: int) -> Floats:
        """The rows nearest a random row, or likeliest under a fit to a handful, such as a line."""
        if self._family.discrete or rng.random() < 0.5:
            distances = self._distances(self._points[:, [self._pick(rng, self._weights)]])[0]
        else:
            kernel = self._family.kernel(self.fit(self._handfuls(rng))[0], np.zeros(self._k))
            distances = -kernel.log_density(kernel.prepare(self._packed))[0]
        return self._closest(distances, size)

    def _closest(self, distances: Floats, size: int) -> Floats:
        size = min(max(size, self._few), len(distances) // 2)
        return (distances <= np.partition(distances, size)[size]) * 1.0

    def _spread_out(self, rng: Random, tries: int) -> Floats:
        chosen = [self._pick(rng, self._weights)]
        nearest = self._distances(self._points[:, chosen])[0]
        for _ in range(self._k - 1):
            candidates = [self._pick(rng, nearest * self._weights) for _ in range(tries)]
            after = np.minimum(nearest, self._distances(self._points[:, candidates]))
            best = int((after @ self._weights).argmin())
            nearest = after[best]
            chosen.append(candidates[best])
        return self._points[:, chosen]

    @cached_property
    def _lengths(self) -> Floats:
        return np.einsum("dn,dn->n", self._points, self._points)

    def _distances(self, centres: Floats) -> Floats:
        squares = (centres * centres).sum(0)[:, None] - 2 * centres.T @ self._points + self._lengths
        return np.maximum(squares, 0, out=squares)

    def _nearest(self, centres: Floats) -> Floats:
        return self._one_hot(self._distances(centres).argmin(0))

    def _one_hot(self, groups: Ints) -> Floats:
        return (groups == np.arange(self._k)[:, None]) * 1.0

    @staticmethod
    def _pick(rng: Random, odds: Floats) -> int:
        cumulative = np.cumsum(odds)
        if not cumulative[-1] > 0:
            return int(rng.integers(len(odds)))
        return min(int(np.searchsorted(cumulative, rng.random() * cumulative[-1])), len(odds) - 1)
