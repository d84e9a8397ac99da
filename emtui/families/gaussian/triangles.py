"""Stacks of covariance matrices, each given by a root R with Σ = R Rᵀ.

Forming Σ is quick but loses twice the digits, so it is done only where that leaves enough.
"""

import numpy as np

from emtui.core.arrays import Floats

_SAFE = 1e-7  # the least variance over the largest, down to which nine digits are left


def inverse(lower: Floats) -> Floats:
    """Of lower triangles. Transposed they need no pivoting, which would mix unlike scales."""
    return np.linalg.inv(lower.mT).mT


def squares(roots: Floats) -> Floats:
    """The diagonal of Σ."""
    return np.vecdot(roots, roots)


def volumes(lower: Floats) -> Floats:
    """The d-th root of |L|, shaped to multiply the matrices."""
    logs = np.log(lower.diagonal(0, -2, -1))
    return np.exp(logs.sum(-1) / logs.shape[-1])[..., None, None]


def cholesky_of(roots: Floats) -> Floats:
    """The lower triangular root."""
    matrices = roots @ roots.mT
    try:
        factors = np.linalg.cholesky(matrices)
        if (factors.diagonal(0, -2, -1) ** 2 > _SAFE * matrices.diagonal(0, -2, -1)).all():
            return factors
    except np.linalg.LinAlgError:
        pass
    factors = np.linalg.qr(roots.mT).R.mT
    factors = factors * np.copysign(1, factors.diagonal(0, -2, -1))[..., None, :]
    # A direction that rounding has lost keeps a width, so that the factor has an inverse.
    lost = factors.diagonal(0, -2, -1) == 0
    widths = 1e-17 * np.abs(factors).max(-1) + 1e-300
    return factors + (lost * widths)[..., None] * np.eye(factors.shape[-1])


def principal(roots: Floats) -> tuple[Floats, Floats]:
    """The variances along Σ's principal axes, least first, and those axes as columns."""
    variances, axes = np.linalg.eigh(roots @ roots.mT)
    if (variances[..., 0] > _SAFE * variances[..., -1]).all():
        return variances, axes
    axes, widths, _ = np.linalg.svd(roots, full_matrices=False)
    return widths[..., ::-1] ** 2 + 1e-300, axes[..., ::-1]
