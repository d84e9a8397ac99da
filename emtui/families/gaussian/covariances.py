"""How covariances are kept. Users see k whole matrices, unless those would be vast."""

from dataclasses import dataclass

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.engine.spaces import SHARED, Params, Space, Variance
from emtui.families.gaussian.whitening import inverse


def _matrices(numbers: Floats, shape: tuple[int, ...]) -> Floats:
    """From whole matrices, their diagonals, one matrix for all, a variance each, or one."""
    k, d, _ = shape
    if numbers.size != k * d * d and numbers.size in (k * d, k, 1):
        return np.broadcast_to(numbers.reshape(min(k, numbers.size), -1, 1) * np.eye(d), shape)
    return np.broadcast_to(numbers.reshape(-1, d, d), shape)


@dataclass(frozen=True, eq=False)
class Variances(Variance):
    """Groups x columns."""

    spherical: bool

    def read(self, shown: Floats) -> Floats:
        if self.spherical and np.ptp(shown, axis=1).any():
            raise ValueError("must be the same in every column; or use --covariance diag")
        return super().read(shown)

    def edited(self, shown: Floats, at: tuple[int, ...], number: float) -> Floats:
        return super().edited(shown, at[:1] if self.spherical else at, number)

    def listed(self, shape: tuple[int, ...]) -> Flags:
        return np.broadcast_to(np.arange(shape[1]) < (1 if self.spherical else shape[1]), shape)

    def encode(self, value: Floats, params: Params) -> Floats:
        return super().encode(value, params)[..., : 1 if self.spherical else None]


class Diagonals(Variances):
    """The same, shown as whole matrices."""

    def show(self, value: Floats) -> Floats:
        return value[:, :, None] * np.eye(value.shape[1])

    def spread(self, numbers: Floats, shape: tuple[int, ...]) -> Floats:
        return _matrices(numbers, shape)

    def read(self, shown: Floats) -> Floats:
        value = shown.diagonal(axis1=1, axis2=2).copy()
        if (shown != self.show(value)).any():
            raise ValueError("must be diagonal; zero the other entries or use --covariance full")
        return super().read(value)

    def edited(self, shown: Floats, at: tuple[int, ...], number: float) -> Floats:
        return self.show(super().edited(shown.diagonal(axis1=1, axis2=2), at[:2], number))

    def listed(self, shape: tuple[int, ...]) -> Flags:
        return super().listed(shape[:2])[:, :, None] & np.eye(shape[1], dtype=bool)


class Factors(Space):
    """Lower Cholesky factors L, with Σ = L Lᵀ. Σ itself would lose twice the digits."""

    def __init__(self, k: int, spread: Floats, floor: Floats, tied: bool) -> None:
        self._k, self._tied = k, tied
        self._rows, self._columns = np.tril_indices(len(spread))
        self._diagonal = self._rows == self._columns
        self._scale = spread[self._rows]
        self.least = np.sqrt(floor)[:, None]

    def widths(self, factors: Floats) -> Floats:
        """Standard deviations along the principal axes, in units of the floor's."""
        return np.linalg.svd(factors / self.least, compute_uv=False)

    def floored(self, roots: Floats) -> Floats:
        """Factors of R Rᵀ with its eigenvalues raised to the floor: the constrained maximum."""
        axes, widths, _ = np.linalg.svd(roots / self.least, full_matrices=False)
        lower = np.linalg.qr((axes * np.maximum(widths, 1)[..., None, :]).mT).R.mT
        return lower * np.sign(lower.diagonal(0, -2, -1))[..., None, :] * self.least

    def valid(self, factors: Floats) -> Floats:
        """`floored` in place, unless a cheap bound shows that every eigenvalue clears the floor."""
        near = np.square(inverse(factors / self.least)).sum((-2, -1)) > 1
        if near.any():
            factors[near] = self.floored(factors[near])
        return factors

    def show(self, value: Floats) -> Floats:
        return value @ value.mT

    def spread(self, numbers: Floats, shape: tuple[int, ...]) -> Floats:
        return _matrices(numbers, shape)

    def read(self, shown: Floats) -> Floats:
        if not np.allclose(shown, shown.mT, rtol=1e-6, atol=0):
            raise ValueError("must be symmetric")
        if self._tied and not np.allclose(shown, shown[0], rtol=1e-12, atol=0):
            raise ValueError("must be the same for every group; or use --covariance full")
        try:
            factors = np.linalg.cholesky(shown)
        except np.linalg.LinAlgError:
            raise ValueError(
                "must be positive definite; raise the variances or shrink the entries between them"
            ) from None
        if self.widths(factors).min() < 0.99:
            raise ValueError("lies under the variance floor; widen it, or lower --variance-floor")
        return factors

    def edited(self, shown: Floats, at: tuple[int, ...], number: float) -> Floats:
        shown = shown.copy()
        matrices, (row, column) = shown if self._tied else shown[at[0], None], at[1:]
        if row == column and number > 0:  # keep the correlations, so that it stays valid
            stretch = np.sqrt(number / matrices[0, row, row])
            matrices[:, row] *= stretch
            matrices[:, :, row] *= stretch
        matrices[:, row, column] = matrices[:, column, row] = number
        return shown

    def stride(self, shown: Floats, at: tuple[int, ...]) -> float:
        group, row, column = at
        return float(np.sqrt(shown[group, row, row]) * np.sqrt(shown[group, column, column])) / 10

    def positive(self, shape: tuple[int, ...]) -> Flags:
        return np.broadcast_to(np.eye(shape[1], dtype=bool), shape)

    def listed(self, shape: tuple[int, ...]) -> Flags:
        listed = np.zeros(shape, bool)
        listed[: 1 if self._tied else None, self._columns, self._rows] = True
        return listed

    def encode(self, value: Floats, params: Params) -> Floats:
        free = value[..., : 1 if self._tied else None, self._rows, self._columns] / self._scale
        return np.log(free, out=free, where=self._diagonal)

    def decode(self, free: Floats, params: Params) -> Floats:
        entries = np.where(self._diagonal, np.exp(free.clip(-200, 200)), free)
        factors = np.zeros((*free.shape[:-2], self._k, len(self.least), len(self.least)))
        factors[..., self._rows, self._columns] = entries * self._scale
        return self.valid(factors)

    def on_boundary(self, value: Floats, free: Floats, least: float) -> Flags:
        floored = self.widths(value[: len(free)]).min(1, keepdims=True) < 1 + 1e-6
        return np.broadcast_to(floored, free.shape)

    def owners(self, free: Floats) -> Ints:
        return np.full(free.shape, SHARED) if self._tied else super().owners(free)
