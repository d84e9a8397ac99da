"""Kernels for log p(row) = Σ over seen cells of height − steepness x (x − μ)²."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from emtui.core.arrays import Floats
from emtui.engine.spaces import ratio
from emtui.families.family import CANCELLED, Kernel


class ColumnMoments(NamedTuple):
    """Share-weighted sums over seen cells, groups x columns, measured from `anchor`."""

    sizes: Floats
    seen: Floats
    first: Floats
    second: Floats
    anchor: Floats

    def squares(self, means: Floats) -> Floats:
        """Σ share x (x − mean)²."""
        shift = means - self.anchor
        return self.second * (1 + CANCELLED) - shift * (2 * self.first - shift * self.seen)

    def means(self, otherwise: Floats) -> Floats:
        return self.anchor + ratio(self.first, self.seen, otherwise - self.anchor)


class ColumnRows:
    """A block of rows. With `round`, all columns share a steepness and so one sum of squares."""

    def __init__(self, values: Floats, centre: Floats, holes: bool, round: bool) -> None:
        self.values, self._centre, self._round = values, centre, round
        self.seen = ~np.isnan(values) if holes else None

    @cached_property
    def features(self) -> Floats:
        """1, x, x², then whether each cell was seen."""
        d, n = self.values.shape
        features = np.empty((feature_count(d, self.seen is not None, self._round), n))
        features[0] = 1
        x = np.subtract(self.values, self._centre[:, None], out=features[1 : 1 + d])
        if self.seen is not None:
            x[~self.seen] = 0
            features[-d:] = self.seen
        if len(features) == d + 2 and d > 1:
            np.einsum("dn,dn->n", x, x, out=features[-1])
        else:
            np.multiply(x, x, out=features[1 + d : 1 + 2 * d])
        return features


def feature_count(d: int, holes: bool, round: bool) -> int:
    return 1 + (3 * d if holes else d + 1 if round else 2 * d)


class Terms(NamedTuple):
    """Each groups x columns, but for the offsets."""

    means: Floats
    steepness: Floats
    height: Floats
    offsets: Floats


class ExpandedSquares(Kernel):
    """Multiplies the square out, so that each step is one matrix product."""

    def __init__(self, terms: Terms, centre: Floats, holes: bool, round: bool) -> None:
        shift = terms.means - centre
        slope = terms.steepness * shift
        level = terms.height - slope * shift
        if holes:
            parts = [terms.offsets[:, None], 2 * slope, -terms.steepness, level]
        else:
            constant = (terms.offsets + level.sum(1))[:, None]
            parts = [constant, 2 * slope, -terms.steepness[:, : 1 if round else None]]
        self._coefficients = np.concatenate(parts, 1)
        self._centre, self._holes, self._round = centre, holes, round

    def log_density(self, prepared: ColumnRows) -> Floats:
        return self._coefficients @ prepared.features

    def sums(self, prepared: ColumnRows, shares: Floats) -> Floats:
        return shares @ prepared.features.T

    def statistics(self, sums: Floats) -> ColumnMoments:
        d = len(self._centre)
        first, second = sums[:, 1 : 1 + d], sums[:, 1 + d : 1 + 2 * d]
        if self._holes:
            return ColumnMoments(sums[:, 0], sums[:, -d:], first, second, self._centre)
        # A round family reads only the total over columns, so any split of it will do.
        second = second / d if self._round else second
        return ColumnMoments(sums[:, 0], sums[:, :1].repeat(d, 1), first, second, self._centre)


class DirectSquares(Kernel):
    """Subtracts each mean first, which keeps every digit however far apart the groups lie."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms

    def prepare(self, packed: ColumnRows) -> tuple[Floats, Floats, Floats]:
        gaps = packed.values - self._terms.means[:, :, None]
        if packed.seen is None:
            return gaps, gaps * gaps, np.ones(packed.values.shape)
        gaps[:, ~packed.seen] = 0
        return gaps, gaps * gaps, packed.seen * 1.0

    def log_density(self, prepared: tuple[Floats, Floats, Floats]) -> Floats:
        _, squares, seen = prepared
        terms = self._terms
        falls = np.einsum("kd,kdn->kn", terms.steepness, squares)
        return terms.height @ seen + terms.offsets[:, None] - falls

    def sums(self, prepared: tuple[Floats, Floats, Floats], shares: Floats) -> Floats:
        gaps, squares, seen = prepared
        moments = [(power @ shares[:, :, None])[:, :, 0] for power in (gaps, squares)]
        return np.concatenate([shares.sum(1, keepdims=True), shares @ seen.T, *moments], 1)

    def statistics(self, sums: Floats) -> ColumnMoments:
        seen, first, second = np.split(sums[:, 1:], 3, 1)
        return ColumnMoments(sums[:, 0], seen, first, second, self._terms.means)
