"""The quick kernel for Gaussian rows with missing cells, by the precision matrix P = Σ⁻¹.

With v = x − μ set to 0 in a row's missing cells M, and g = P v, those cells have conditional
covariance C = (P_MM)⁻¹ and conditional mean μ_M − C g_M. That is worked out once for each M.
"""

from typing import NamedTuple

import numpy as np

from emtui.core.arrays import Floats
from emtui.families.family import Kernel
from emtui.families.gaussian.whitening import HALF_LOG_TAU, Moments, Rows, Whitening

# P loses digits as a column's variance inflation grows; up to here, under 1e-9 a row.
MOST_INFLATION = 1e6


class Completed(NamedTuple):
    gaps: Floats  # (1, x − μ) with conditional means in the missing cells: groups x (1 + d) x rows
    log_density: Floats
    covariances: list[Floats]  # C for each of `rows.by_count`: groups x m x m x its patterns
    rows: Rows


class Conditional(Kernel):
    def __init__(self, whitening: Whitening) -> None:
        self._given = whitening
        # Every start's groups lie along one axis here.
        self._anchor, whiten = (each.reshape(-1, *each.shape[-2:]) for each in whitening[:2])
        self._means = self._anchor[:, :, :1].copy()
        self._means[:, 0] = 0
        self._whiten = whiten.copy()  # of (1, x − μ)
        self._whiten[:, 1:, 0] = 0
        self._precision = self._whiten.mT @ self._whiten

    @property
    def inflation(self) -> float:
        """The most that a column's variance exceeds its variance given the others."""
        variances = np.square(self._anchor[:, 1:, 1:]).sum(2)
        return float((variances * self._precision.diagonal(0, 1, 2)[:, 1:]).max())

    def prepare(self, packed: Rows) -> Completed:
        k, size, _ = self._means.shape
        gaps = packed.points - self._means
        cells = gaps.reshape(k, -1)
        for same in packed.by_count:
            cells[:, same.cells] = 0
        slopes = self._precision @ gaps
        twice = np.einsum("kdn,kdn->kn", slopes, gaps)  # −2 log p, but for a constant
        covariances: list[Floats] = []
        for same in packed.by_count:
            covariance = self._precision.reshape(k, -1).take(same.pairs(size), 1)
            log_determinant = _invert(covariance).repeat(same.repeats, -1)
            slope = slopes.reshape(k, -1).take(same.cells, 1)
            shift = np.einsum("kijn,kjn->kin", covariance.repeat(same.repeats, -1), slope)
            cells[:, same.cells] = -shift
            log_determinant -= 2 * HALF_LOG_TAU * len(same.cells)
            twice[:, same.rows] += log_determinant - np.einsum("kin,kin->kn", shift, slope)
            covariances.append(covariance)
        heights = self._given.heights
        log_density = heights - 0.5 * twice.reshape(*heights.shape[:-1], -1)
        return Completed(gaps, log_density, covariances, packed)

    def log_density(self, prepared: Completed) -> Floats:
        return prepared.log_density.copy()

    def sums(self, prepared: Completed, responsibilities: Floats) -> Floats:
        responsibilities = responsibilities.reshape(len(self._means), -1)
        sums = (prepared.gaps * responsibilities[:, None]) @ prepared.gaps.mT
        for same, covariance in zip(prepared.rows.by_count, prepared.covariances, strict=True):
            shares = np.add.reduceat(responsibilities.take(same.rows, 1), same.firsts, 1)
            weighted = covariance * shares[:, None, None]
            pairs = same.pairs(sums.shape[1]).ravel()
            for total, own in zip(sums.reshape(len(sums), -1), weighted, strict=True):
                total += np.bincount(pairs, own.ravel(), len(total))
        return sums

    def statistics(self, sums: Floats) -> Moments:
        whitened = (self._whiten @ sums @ self._whiten.mT).reshape(self._given.anchor.shape)
        return Moments(whitened[..., 0, 0], whitened, self._given.anchor)


def _invert(matrices: Floats) -> Floats:
    """Gauss-Jordan in place on groups x m x m x patterns. Returns the log determinants.

    LAPACK takes small matrices one at a time, at ten times the cost, but wins on a few large ones.
    """
    if matrices.shape[1] > max(matrices.shape[-1] // 4, 4):
        each = np.moveaxis(matrices, -1, 1)
        logs, each[:] = np.linalg.slogdet(each)[1], np.linalg.inv(each)
        return logs
    logs = np.zeros(matrices[:, 0, 0].shape)
    for j in range(matrices.shape[1]):
        column = matrices[:, :, j].copy()
        logs += np.log(column[:, j])
        matrices[:, :, j] = 0
        matrices[:, j, j] = 1
        row = matrices[:, j] / column[:, j, None]
        matrices -= column[:, :, None] * row[:, None]
        matrices[:, j] = row
    return logs
