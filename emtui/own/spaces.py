"""The five spaces that a model file can name in SPACES.

They never mend a value, so that a wrong step shows as it is, and `flaw` says what is wrong.
"""

import math
from dataclasses import dataclass

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.text import number
from emtui.engine import spaces
from emtui.engine.spaces import SHARED, Params, Space

_SLIGHT = 1e-6  # what rounding, or a guard against dividing by zero, does to a sum or a limit


class OwnSpace(Space):
    scalar = False  # kept as an array of one, but passed and published as a number

    def published(self, shown: Floats) -> Floats | float:
        return float(shown[0]) if self.scalar else np.array(shown)

    def owners(self, free: Floats) -> Ints:
        """Nothing is known of how the user's Q separates."""
        return np.full(free.shape, SHARED)

    def count(self, shape: tuple[int, ...]) -> int:
        return math.prod(shape)

    def flaw(self, value: Floats) -> str:
        """Completes "`name` ...", or is empty if the value is valid."""
        low, high = self.limits
        if not np.isfinite(value).all():
            return "is NaN" if np.isnan(value).any() else "is infinite"
        if value.min() < low:
            return f"is {number(value.min(), 3)}, but cannot be negative"
        return f"is {number(value.max(), 3)}, but cannot pass 1" * bool(
            value.max() > high + _SLIGHT
        )


@dataclass(frozen=True, eq=False)
class OwnReal(OwnSpace, spaces.Real):
    scalar: bool = False


class OwnPositive(OwnSpace, spaces.Positive):
    pass


class OwnProbability(OwnSpace, spaces.Probability):
    def encode(self, value: Floats, params: Params) -> Floats:
        return super().encode(np.minimum(value, 1), params)


class OwnSimplex(OwnSpace, spaces.Simplex):
    def count(self, shape: tuple[int, ...]) -> int:
        return math.prod(shape[:-1]) * (shape[-1] - 1)

    def flaw(self, value: Floats) -> str:
        totals = value.sum(-1)
        worst = totals.flat[np.abs(totals - 1).argmax()]
        if abs(worst - 1) > _SLIGHT and math.isfinite(worst):
            digits = 3 + max(0, -math.floor(math.log10(abs(worst - 1))) - 1)
            along = " along its last axis" * (value.ndim > 1)
            return f"sums to {number(worst, digits)}{along}, but must sum to 1"
        return super().flaw(value)


class OwnCovariance(OwnSpace):
    """Matrices along the last two axes. They move by the entries of their Cholesky factors."""

    def __init__(self, size: int) -> None:
        self._size, self._lower = size, (..., *np.tril_indices(size))

    def count(self, shape: tuple[int, ...]) -> int:
        return math.prod(shape[:-1]) * (shape[-1] + 1) // 2

    def flaw(self, value: Floats) -> str:
        if words := super().flaw(value):
            return words
        spreads = np.sqrt(np.abs(value.diagonal(0, -2, -1))) + 1e-150
        scaled = value / spreads[..., None] / spreads[..., None, :]
        if np.abs(scaled - scaled.mT).max() > _SLIGHT:
            return "is not symmetric"
        return "is not positive definite" * bool(np.linalg.eigvalsh(scaled).min() <= 1e-14)

    def read(self, shown: Floats) -> Floats:
        if words := self.flaw(shown):
            raise ValueError(words)
        return shown

    def edited(self, shown: Floats, at: tuple[int, ...], number: float) -> Floats:
        return super().edited(super().edited(shown, at, number), (*at[:-2], at[-1], at[-2]), number)

    def stride(self, shown: Floats, at: tuple[int, ...]) -> float:
        variances = shown[at[:-2]].diagonal()
        return math.sqrt(abs(variances[at[-2]] * variances[at[-1]])) / 10

    def positive(self, shape: tuple[int, ...]) -> Flags:
        return np.broadcast_to(np.eye(self._size, dtype=bool), shape)

    def listed(self, shape: tuple[int, ...]) -> Flags:
        return np.broadcast_to(np.tri(self._size, dtype=bool).T, shape)

    def encode(self, value: Floats, params: Params) -> Floats:
        try:
            return np.linalg.cholesky(value)[self._lower]
        except np.linalg.LinAlgError:
            return value[self._lower] * np.nan

    def decode(self, free: Floats, params: Params) -> Floats:
        factors = np.zeros((*free.shape[:-1], self._size, self._size))
        factors[self._lower] = free
        return factors @ factors.mT


NAMES = ("real", "positive", "probability", "simplex", "covariance")


def space_named(name: str, shape: tuple[int, ...], size: float) -> OwnSpace:
    """A ValueError completes "`name` ..."."""
    space: OwnSpace
    if 0 in shape:
        raise ValueError("is empty")
    match name:
        case "real":
            return OwnReal(np.zeros(()), np.array(size), scalar=not shape)
        case "positive":
            space = OwnPositive()
        case "probability":
            space = OwnProbability()
        case "simplex" if shape:
            space = OwnSimplex(shape[-1:])
        case "covariance" if len(shape) > 1 and shape[-1] == shape[-2]:
            space = OwnCovariance(shape[-1])
        case "simplex":
            raise ValueError("is one number, so it is a probability and not a simplex")
        case "covariance":
            raise ValueError("is a covariance, so it must be square; a variance is positive")
        case _:
            raise ValueError(f"has the space {name!r}; use one of {', '.join(NAMES)}")
    space.scalar = not shape
    return space
