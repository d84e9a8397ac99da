"""Kernels for Gaussians with whole covariance matrices.

Rows carry a leading 1, so that one matrix B = [[1, 0], [μ, L]] maps a group's standard normal
coordinates (1, z) to the data's (1, x), and A = B⁻¹ whitens a row.
"""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.families.family import Kernel, product
from emtui.families.gaussian.triangles import inverse

HALF_LOG_TAU = 0.5 * np.log(2 * np.pi)


class Moments(NamedTuple):
    sizes: Floats
    whitened: (
        Floats  # Σ responsibility x (1, z)(1, z)ᵀ for each group, in the coordinates of `anchor`
    )
    anchor: Floats  # B


class NthMissing(NamedTuple):
    """The j-th missing cell of every row that misses more than j."""

    rows: Ints | slice
    pattern: Ints  # of each of those rows
    column: Ints  # of each pattern that misses more than j; such patterns come first


class SameCount(NamedTuple):
    """The rows that miss m cells each, by which those are, with places in flattened arrays."""

    rows: Ints
    cells: Ints  # m x rows, in (1 + columns) x all rows
    places: Ints  # m x patterns, in (1 + columns)
    firsts: Ints  # of each pattern, among the rows
    repeats: Ints  # of each pattern

    def pairs(self, size: int) -> Ints:
        """m x m x patterns, in size x size. Not kept, since it can be far larger than the data."""
        return self.places[:, None] * size + self.places


class Rows:
    def __init__(self, values: Floats, centre: Floats) -> None:
        self._values, self._centre = values, centre[:, None]

    def _centred(self, places: int) -> Floats:
        packed = np.empty((places, self._values.shape[1]))
        packed[0] = 1
        np.subtract(self._values, self._centre, out=packed[1 : 1 + len(self._centre)])
        return packed

    @cached_property
    def points(self) -> Floats:
        """(1, x), with a missing cell at the centre."""
        return np.nan_to_num(self._centred(1 + len(self._centre)), copy=False)

    @cached_property
    def products(self) -> Floats:
        """The distinct entries of (1, x)(1, x)ᵀ, in the order of `_triangle`.

        Each place times the one 0, 1, 2, ... after it round a ring: one call, however many columns.
        """
        size, n = 1 + len(self._centre), self._values.shape[1]
        ring = self._centred(size + size // 2)
        ring[size:] = ring[: size // 2]
        turned = np.ndarray((1 + size // 2, size, n), float, ring, 0, (8 * n, 8 * n, 8))
        return (turned * ring[:size]).reshape(-1, n)[: size * (size + 1) // 2]

    @cached_property
    def by_count(self) -> list[SameCount]:
        missing = np.isnan(self._values)
        counts, found = missing.sum(0), []
        for count in np.unique(counts[counts > 0]):
            rows = np.flatnonzero(counts == count)
            places = 1 + np.nonzero(missing[:, rows].T)[1].reshape(-1, count).T
            order = np.lexsort(places)
            rows, places = rows[order], places.take(order, 1)
            firsts = np.flatnonzero(np.diff(places, prepend=0).any(0))
            cells, repeats = places * len(counts) + rows, np.diff(firsts, append=len(rows))
            found.append(SameCount(rows, cells, places.take(firsts, 1), firsts, repeats))
        return found

    @cached_property
    def nth_missing(self) -> list[NthMissing]:
        missing = np.isnan(self._values)
        if not missing.any():
            return []
        bits = np.ascontiguousarray(np.packbits(missing, 0).T)
        keys = bits.view(f"V{bits.shape[1]}")[:, 0]
        _, examples, pattern = np.unique(keys, return_index=True, return_inverse=True)
        counts = missing.sum(0)
        order = np.argsort(-counts[examples], kind="stable")
        examples, pattern = examples[order], np.argsort(order)[pattern]
        columns = np.argsort(~missing[:, examples], 0, kind="stable")
        nth_missing = []
        for j in range(counts.max()):
            rows = np.flatnonzero(counts > j)
            run = slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] < len(rows) else rows
            nth_missing.append(NthMissing(run, pattern[rows], columns[j, counts[examples] > j]))
        return nth_missing


class Whitening(NamedTuple):
    anchor: Floats  # B
    whiten: Floats  # A
    heights: Floats  # log p + |(1, z)|² / 2, groups x 1

    @staticmethod
    def of(shifts: Floats, factors: Floats, offsets: Floats | float) -> Whitening:
        d = shifts.shape[-1]
        anchor = np.zeros((*shifts.shape[:-1], d + 1, d + 1))
        anchor[..., 0, 0], anchor[..., 1:, 0], anchor[..., 1:, 1:] = 1, shifts, factors
        heights = offsets + (0.5 - d * HALF_LOG_TAU) - np.log(factors.diagonal(0, -2, -1)).sum(-1)
        return Whitening(anchor, inverse(anchor), heights[..., None])


class Whitened(NamedTuple):
    z: Floats  # (1, z), groups x (1 + columns) x rows
    # For each missing cell: its rows, their unknown direction, and their gain in log density.
    unknown: list[tuple[Ints | slice, Floats, Floats]]


class Direct(Kernel):
    """Whitens each row for each group: exact at any scale, and with missing cells.

    A missing cell leaves z free along a column of A. Projecting those directions out puts the
    cell at its conditional mean, and what was projected out is its conditional covariance.
    """

    def __init__(self, whitening: Whitening) -> None:
        self._anchor, self._whiten, self._heights = whitening

    def prepare(self, packed: Rows) -> Whitened:
        z = product(self._whiten, packed.points)
        basis: list[Floats] = []
        unknown = []
        for rows, pattern, column in packed.nth_missing:
            direction = self._whiten.take(1 + column, -1)
            if basis:
                earlier = np.array([each[..., : len(column)] for each in basis])
                for _ in range(2):  # Gram-Schmidt needs a second pass to stay orthogonal
                    overlap = np.einsum("j...dp,...dp->j...p", earlier, direction)
                    direction -= np.einsum("j...dp,j...p->...dp", earlier, overlap)
            length = np.sqrt(np.einsum("...dp,...dp->...p", direction, direction))
            basis.append(direction / length[..., None, :])
            each_row = basis[-1].take(pattern, -1)
            z[..., rows] -= (
                each_row * np.einsum("...dn,...dn->...n", each_row, z[..., rows])[..., None, :]
            )
            unknown.append((rows, each_row, (HALF_LOG_TAU - np.log(length)).take(pattern, -1)))
        return Whitened(z, unknown)

    def log_density(self, prepared: Whitened) -> Floats:
        density = np.einsum("...dn,...dn->...n", prepared.z, prepared.z)
        density *= -0.5
        density += self._heights
        for rows, _, gain in prepared.unknown:
            density[..., rows] += gain
        return density

    def at_centre(self, prepared: Whitened) -> Floats:
        """`log_density`, were each row's seen cells at the group's mean."""
        if not prepared.unknown:
            return self._heights - 0.5
        density = self._heights - np.full(prepared.z.shape[-1], 0.5)
        for rows, _, gain in prepared.unknown:
            density[..., rows] += gain
        return density

    def sums(self, prepared: Whitened, responsibilities: Floats) -> Floats:
        sums = (prepared.z * responsibilities[..., None, :]) @ prepared.z.mT
        for rows, direction, _ in prepared.unknown:
            sums += (direction * responsibilities[..., None, rows]) @ direction.mT
        return sums

    def statistics(self, sums: Floats) -> Moments:
        return Moments(sums[..., 0, 0], sums, self._anchor)


class Expanded(Kernel):
    """Multiplies |A x|² out, so that each step is one matrix product over complete rows."""

    def __init__(self, whitening: Whitening) -> None:
        self._anchor, self._whiten, heights = whitening
        entries, halves, self._square = _triangle(self._whiten.shape[-1])
        precision = (self._whiten.mT @ self._whiten).reshape(*heights.shape[:-1], -1)
        self._coefficients = precision.take(entries, -1) * halves
        self._coefficients[..., :1] += heights

    def log_density(self, prepared: Rows) -> Floats:
        return product(self._coefficients, prepared.products)

    def sums(self, prepared: Rows, responsibilities: Floats) -> Floats:
        return product(responsibilities, prepared.products.T)

    def statistics(self, sums: Floats) -> Moments:
        whitened = self._whiten @ sums.take(self._square, -1) @ self._whiten.mT
        return Moments(sums[..., 0], whitened, self._anchor)


@cache
def _triangle(size: int) -> tuple[Ints, Floats, Ints]:
    """Where a symmetric matrix's distinct entries lie, their factors in −xᵀ M x / 2, and which of
    them each entry is.
    """
    apart, rows = np.divmod(np.arange(size * (size + 1) // 2), size)
    columns = (rows + apart) % size
    square = np.empty((size, size), np.intp)
    square[rows, columns] = square[columns, rows] = np.arange(len(rows))
    return rows * size + columns, np.where(rows == columns, -0.5, -1.0), square
