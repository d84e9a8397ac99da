"""How covariances are kept. Users see k whole matrices, unless those would be vast."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.shapes import Shape
from emtui.core.text import listed
from emtui.engine.spaces import SHARED, Params, Space, Variance
from emtui.families.gaussian.shaping import nearest_factors, nearest_variances
from emtui.families.gaussian.triangles import cholesky_of, inverse, principal


def _matrices(numbers: Floats, shape: tuple[int, ...]) -> Floats:
    """From whole matrices, their diagonals, one matrix for all, a variance each, or one."""
    k, d, _ = shape
    if numbers.size != k * d * d and numbers.size in (k * d, k, 1):
        return np.broadcast_to(numbers.reshape(min(k, numbers.size), -1, 1) * np.eye(d), shape)
    return np.broadcast_to(numbers.reshape(-1, d, d), shape)


def _of_shape(shape: Shape, given: Floats, nearest: Floats, scale: Floats) -> None:
    """Refuses covariances that are further from the shape than typing four digits explains."""
    if (np.abs(given - nearest) > 2e-3 * scale).any():
        parts = zip(shape, Shape._fields, strict=True)
        shared = listed(name for letter, name in parts if letter == "E")
        rules = [f"be equal in {shared} for every group"] * bool(shared)
        rules += ["be the same in every column"] * (shape.proportions == "I")
        other = "diag" if shape.orientation == "I" else "full"
        raise ValueError(f"must {' and '.join(rules)}; or use --covariance {other}")


def _beyond_count(space: Space, free: Floats, count: int) -> Flags:
    """Where `decode` projects onto a shape, all but `count` coordinates that span it."""
    from scipy.linalg import qr

    nudged = free + 1e-6 * np.eye(free.size).reshape(-1, *free.shape)
    moves = (space.encode(space.decode(nudged, {}), {}) - free).reshape(free.size, -1)
    spanning = qr(moves.T, mode="r", pivoting=True)[1][:count]
    return ~np.isin(np.arange(free.size), spanning).reshape(free.shape)


def _above_floor(shape: Shape, narrowest: Floats) -> Floats:
    """What to multiply each group by, from its least width over the floor's."""
    narrowest = narrowest.min(-1, keepdims=True) if shape.volume == "E" else narrowest
    return 1 / np.minimum(narrowest, 1)


@dataclass(frozen=True, eq=False)
class Variances(Variance):
    """Groups x columns."""

    shape: Shape
    k: int

    def _distinct[Cell: np.generic](self, value: NDArray[Cell]) -> NDArray[Cell]:
        """Without the copies that the shape makes of a group or a column."""
        groups, columns = "V" in self.shape, self.shape.proportions != "I"
        return value[..., : None if groups else 1, : None if columns else 1]

    def nearest(self, value: Floats) -> Floats:
        value = nearest_variances(self.shape, value)
        return value * _above_floor(self.shape, (value / self.floor).min(-1))[..., None]

    def read(self, shown: Floats) -> Floats:
        if self.shape[:2] == ("V", "V"):
            return super().read(shown)
        nearest = self.nearest(super().read(shown))
        _of_shape(self.shape, shown, nearest, nearest)
        return shown if np.allclose(shown, nearest, rtol=1e-12, atol=0) else nearest

    def edited(self, shown: Floats, at: tuple[int, ...], number: float) -> Floats:
        distinct = self._distinct(shown)
        place = tuple(index % size for index, size in zip(at, distinct.shape, strict=True))
        shown = super().edited(distinct, place, number) + 0 * shown
        if self.shape.coupled and number > 0:
            shown = nearest_variances(self.shape, shown)
            shown *= number / shown[at]
        return shown

    def listed(self, shape: tuple[int, ...]) -> Flags:
        listed = np.zeros(shape, bool)
        self._distinct(listed)[:] = True
        return listed

    def encode(self, value: Floats, params: Params) -> Floats:
        return self._distinct(super().encode(value, params))

    def decode(self, free: Floats, params: Params) -> Floats:
        value = super().decode(free, params)
        if self.shape.coupled:
            return self.nearest(value)
        return value if "V" in self.shape else value.repeat(self.k, -2)

    def redundant(self, free: Floats) -> Flags:
        if self.shape.coupled:
            return _beyond_count(self, free, self.shape.parameters(*free.shape))
        return super().redundant(free)

    def owners(self, free: Floats) -> Ints:
        return np.full(free.shape, SHARED) if "E" in self.shape else super().owners(free)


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

    def __init__(self, k: int, spread: Floats, floor: Floats, shape: Shape) -> None:
        self._k, self._shape, self._tied = k, shape, "V" not in shape
        self._rows, self._columns = np.tril_indices(len(spread))
        self._diagonal = self._rows == self._columns
        self._scale = spread[self._rows]
        self.least = np.sqrt(floor)[:, None]

    def widths(self, factors: Floats) -> Floats:
        """Standard deviations along the principal axes, in units of the floor's."""
        return np.linalg.svd(factors / self.least, compute_uv=False)

    def floored(self, roots: Floats) -> Floats:
        """Factors of R Rᵀ with its eigenvalues raised to the floor: the constrained maximum."""
        variances, axes = principal(roots / self.least)
        return cholesky_of(axes * np.sqrt(np.maximum(variances, 1))[..., None, :]) * self.least

    def near_floor(self, roots: Floats) -> Flags:
        """A cheap bound on lower triangles: any other group clears the floor in all directions."""
        return np.square(inverse(roots / self.least)).sum((-2, -1)) > 1

    def valid(self, factors: Floats) -> Floats:
        """`floored`, in place."""
        if (near := self.near_floor(factors)).any():
            factors[near] = self.floored(factors[near])
        return factors

    def nearest(self, roots: Floats) -> Floats:
        """Of a coupled shape, scaled up where they would lie under the floor."""
        factors = nearest_factors(self._shape, roots)
        return factors * _above_floor(self._shape, self.narrowest(factors))[..., None, None]

    def narrowest(self, factors: Floats) -> Floats:
        """Each group's least width over the floor's, or 1 for one that surely clears it."""
        least = np.ones(factors.shape[:-2])
        if (near := self.near_floor(factors)).any():
            least[near] = self.widths(factors[near])[..., -1]
        return least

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
        if not self._shape.coupled:
            return factors
        widths, nearest = np.sqrt(shown.diagonal(0, 1, 2)), self.nearest(factors)
        _of_shape(self._shape, shown, self.show(nearest), widths[:, None] * widths[..., None])
        return nearest

    def edited(self, shown: Floats, at: tuple[int, ...], number: float) -> Floats:
        shown = shown.copy()
        matrices, (row, column) = shown if self._tied else shown[at[0], None], at[1:]
        if row == column and number > 0:  # keep the correlations, so that it stays valid
            stretch = np.sqrt(number / matrices[0, row, row])
            matrices[:, row] *= stretch
            matrices[:, :, row] *= stretch
        matrices[:, row, column] = matrices[:, column, row] = number
        if self._shape.coupled:
            with suppress(np.linalg.LinAlgError):  # `read` says what is wrong
                shown = self.show(self.nearest(np.linalg.cholesky(shown)))
                shown *= number / shown[at] if row == column else 1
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
        return self.nearest(factors) if self._shape.coupled else self.valid(factors)

    def redundant(self, free: Floats) -> Flags:
        if self._shape.coupled:
            return _beyond_count(self, free, self._shape.parameters(self._k, len(self.least)))
        return super().redundant(free)

    def on_boundary(self, value: Floats, free: Floats, least: float) -> Flags:
        floored = self.widths(value[: len(free)]).min(1, keepdims=True) < 1 + 1e-6
        return np.broadcast_to(floored, free.shape)

    def owners(self, free: Floats) -> Ints:
        return np.full(free.shape, SHARED) if "E" in self._shape else super().owners(free)
