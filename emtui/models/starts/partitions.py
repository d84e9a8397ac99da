"""Rough ways to share rows among groups, each as starts x groups x rows.

Kinds of start matter more than their number: each finds groups that the others miss.
"""

from functools import cached_property

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.families.family import product
from emtui.models.batches import hard_responsibilities

Random = np.random.Generator

_LLOYD_ROUNDS = 8  # k-means has mostly settled by then, and EM does the rest
_MOST_DECORRELATED = 500  # dimensions; the cost grows as their cube


class Points:
    """Rows as points, dimensions x rows, centred and with a missing coordinate at the centre."""

    def __init__(self, embedded: Floats, weights: Floats) -> None:
        seen = ~np.isnan(embedded)
        means = np.nansum(embedded, 1, keepdims=True) / seen.sum(1, keepdims=True).clip(1)
        self.coordinates, self.weights = np.where(seen, embedded - means, 0), weights
        self._lengths = np.einsum("dn,dn->n", self.coordinates, self.coordinates)

    @cached_property
    def decorrelated(self) -> Points:
        """Groups that lie side by side across a strong correlation are far apart here."""
        if len(self.coordinates) > _MOST_DECORRELATED:
            return self
        variances, axes = np.linalg.eigh(self.coordinates @ self.coordinates.T)
        whiten = axes / np.sqrt(variances.clip(1e-6 * variances[-1] + 1e-300))
        return Points(whiten.T @ self.coordinates, self.weights)

    def distances(self, rows: Ints) -> Floats:
        """Squared, from each of some rows to every row."""
        squares = product(-2 * self.coordinates.T[rows], self.coordinates)
        squares += self._lengths
        squares += self._lengths[rows, None]
        return squares.clip(0, out=squares)

    def seeds(self, rng: Random, count: int, k: int, tries: int = 1) -> Floats:
        """Each row goes to the nearest of k well-spread rows (k-means++), greedy with `tries`."""
        chosen = [pick(rng, self.weights[None], count)[0]]
        nearest, each = self.distances(chosen[0]), np.arange(count)
        for _ in range(k - 1):
            candidates = pick(rng, nearest * self.weights, tries)
            after = np.minimum(nearest[:, None], self.distances(candidates))
            best = (after @ self.weights * _favouring_first(tries)).argmin(1)
            nearest = after[each, best]
            chosen.append(candidates[each, best])
        return self._nearest(self.coordinates.T[np.transpose(chosen)])

    def clusters(self, rng: Random, count: int, k: int) -> Floats:
        """Greedy k-means++, then k-means."""
        members = self.seeds(rng, count, k, 2 + int(np.log(k)))
        summed = np.vstack([self.weights, self.coordinates * self.weights]).T
        for _ in range(_LLOYD_ROUNDS):
            sums = product(members, summed)
            old, members = members, self._nearest(sums[..., 1:] / (sums[..., :1] + 1e-300))
            if (old == members).all():
                break
        return members

    def slices(self, rng: Random, count: int, k: int) -> Floats:
        """Slabs across a random direction, half of them along few axes, for parallel groups."""
        d, n = self.coordinates.shape
        direction, few = rng.normal(size=(count, d)), rng.random((count, 1)) < 0.5
        direction *= np.where(few & (rng.random((count, d)) > 1.5 / d), 1e-3, 1)
        plain, turned = (direction @ each.coordinates for each in (self, self.decorrelated))
        along = np.where(rng.random((count, 1)) < 0.5, plain, turned)
        parts = rng.dirichlet(np.full(k, 4.0), count).cumsum(1)[:, :-1]
        cuts = np.take_along_axis(np.sort(along), (parts * (n - 1)).astype(np.intp), 1)
        slab = (along[:, None] > cuts[..., None]).sum(1, np.int16, keepdims=True)
        return (slab == np.arange(k, dtype=np.int16)[:, None]) * 1.0

    def halves(self, rng: Random, hosts: Floats) -> Floats:
        """The part of each host, starts x rows, on one side of a cut between two of its rows."""
        ends = pick(rng, hosts * self.weights, 2)
        plain, turned = (
            np.subtract(*each.coordinates.T[ends.T]) @ each.coordinates
            for each in (self, self.decorrelated)
        )
        along = np.where(rng.random((len(hosts), 1)) < 0.5, plain, turned)
        middle = np.vecdot(along, hosts) / (hosts.sum(1) + 1e-300)
        return (along > middle[:, None]) * hosts

    def _nearest(self, centres: Floats) -> Floats:
        nearness = product(centres, self.coordinates)
        nearness -= (np.vecdot(centres, centres) * _favouring_first(centres.shape[-2]))[
            ..., None
        ] / 2
        hard_responsibilities(nearness, None)
        return nearness


def _favouring_first(count: int) -> Floats:
    """Factors that settle a tie, which rounding would settle differently on each processor."""
    return 1 + 1e-10 * np.arange(count)


def pick(rng: Random, odds: Floats, count: int) -> Ints:
    """Starts x count: indices drawn by each start's odds, or evenly if it has none."""
    starts, n = odds.shape
    cumulative = np.cumsum(odds + 1e-300, 1)
    # Laid end to end, each from 0 to 1, so that one search serves all.
    offsets = np.arange(starts)[:, None]
    ladder = (cumulative / cumulative[:, -1:] + offsets).ravel()
    return (ladder.searchsorted(rng.random((starts, count)) + offsets) - n * offsets).clip(0, n - 1)


def closest(distances: Floats, size: int) -> Floats:
    """1 for about that many rows, and at most half of them."""
    size = min(size, distances.shape[-1] // 2)
    return (distances <= np.partition(distances, size)[..., size, None]) * 1.0
