"""Kernels for log p(row) = Σ over seen cells of height − steepness x (x − μ)²."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from emtui.core.arrays import Floats
from emtui.engine.spaces import ratio
from emtui.families.family import CANCELLED, Kernel, product


class ColumnMoments(NamedTuple):
    """responsibility-weighted sums over seen cells, groups x columns, measured from `anchor`."""

    sizes: Floats
    seen: Floats
    first: Floats
    second: Floats
    anchor: Floats

    def squares(self, means: Floats) -> Floats:
        """Σ responsibility x (x − mean)²."""
        shift = means - self.anchor
        return self.second * (1 + CANCELLED) - shift * (2 * self.first - shift * self.seen)

    def means(self, otherwise: Floats) -> Floats:
        return self.anchor + ratio(self.first, self.seen, otherwise - self.anchor)


class ColumnRows:
    """A batch of rows. If `spherical`, the columns share a variance and so one sum of squares."""

    def __init__(self, values: Floats, centre: Floats, has_missing: bool, spherical: bool) -> None:
        self.values, self._centre, self._spherical = values, centre, spherical
        self.seen = ~np.isnan(values) if has_missing else None

    @cached_property
    def features(self) -> Floats:
        """1, x, x², then whether each cell was seen."""
        d, n = self.values.shape
        features = np.empty((feature_count(d, self.seen is not None, self._spherical), n))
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


def feature_count(d: int, has_missing: bool, spherical: bool) -> int:
    return 1 + (3 * d if has_missing else d + 1 if spherical else 2 * d)


class Terms(NamedTuple):
    """Each groups x columns, but for the offsets."""

    means: Floats
    steepness: Floats
    height: Floats
    offsets: Floats


class ExpandedSquares(Kernel):
    """Multiplies the square out, so that each step is one matrix product."""

    def __init__(self, terms: Terms, centre: Floats, has_missing: bool, spherical: bool) -> None:
        shift = terms.means - centre
        slope = terms.steepness * shift
        level = terms.height - slope * shift
        if has_missing:
            parts = [terms.offsets[..., None], 2 * slope, -terms.steepness, level]
        else:
            constant = (terms.offsets + level.sum(-1))[..., None]
            parts = [constant, 2 * slope, -terms.steepness[..., : 1 if spherical else None]]
        self._coefficients = np.concatenate(parts, -1)
        self._centre, self._has_missing, self._spherical = centre, has_missing, spherical

    def log_density(self, prepared: ColumnRows) -> Floats:
        return product(self._coefficients, prepared.features)

    def sums(self, prepared: ColumnRows, responsibilities: Floats) -> Floats:
        return product(responsibilities, prepared.features.T)

    def statistics(self, sums: Floats) -> ColumnMoments:
        d = len(self._centre)
        first, second = sums[..., 1 : 1 + d], sums[..., 1 + d : 1 + 2 * d]
        seen = sums[..., -d:] if self._has_missing else sums[..., :1].repeat(d, -1)
        if self._spherical and not self._has_missing:
            second = second / d  # only the total over columns is read, so any split of it will do
        return ColumnMoments(
            sums[..., 0], seen, first, second, np.zeros(first.shape) + self._centre
        )


class DirectSquares(Kernel):
    """Subtracts each mean first, which keeps every digit however far apart the groups lie."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms

    def prepare(self, packed: ColumnRows) -> tuple[Floats, Floats, Floats]:
        gaps = packed.values - self._terms.means[..., None]
        if packed.seen is None:
            return gaps, gaps * gaps, np.ones(packed.values.shape)
        gaps[..., ~packed.seen] = 0
        return gaps, gaps * gaps, packed.seen * 1.0

    def log_density(self, prepared: tuple[Floats, Floats, Floats]) -> Floats:
        _, squares, seen = prepared
        terms = self._terms
        falls = np.einsum("...d,...dn->...n", terms.steepness, squares)
        return product(terms.height, seen) + terms.offsets[..., None] - falls

    def sums(self, prepared: tuple[Floats, Floats, Floats], responsibilities: Floats) -> Floats:
        gaps, squares, seen = prepared
        moments = [(power @ responsibilities[..., None])[..., 0] for power in (gaps, squares)]
        return np.concatenate(
            [responsibilities.sum(-1, keepdims=True), responsibilities @ seen.T, *moments], -1
        )

    def statistics(self, sums: Floats) -> ColumnMoments:
        seen, first, second = np.split(sums[..., 1:], 3, -1)
        return ColumnMoments(sums[..., 0], seen, first, second, self._terms.means)
