"""Where a block of parameters lives: its valid values, and free coordinates for moving among them.

Any point in free coordinates decodes to a valid value, so acceleration, the bound chart and
standard errors can all move in straight lines. Probabilities and rates use square roots, not
logits: zero is then an ordinary point, and one on its way there does not swamp the others.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints

Params = Mapping[str, Floats]

SHARED = -1  # the owner of a coordinate that every group uses
_NUDGE_INWARD = 1e-3


def log(probabilities: Floats) -> Floats:
    """Finite at zero, so that 0 log 0 is 0."""
    return np.log(np.maximum(probabilities, 1e-300))


def ratio(top: Floats, bottom: Floats, otherwise: Floats | float) -> Floats:
    """top / bottom, but a group with no data behind it keeps what it had."""
    usable = bottom > 1e-200
    if usable.all():
        return top / bottom
    return np.where(usable, top / np.where(usable, bottom, 1.0), otherwise)


class Space:
    """Any real numbers. Subclasses restrict them."""

    limits = (-np.inf, np.inf)  # of shown values
    newton_limits: tuple[Floats | float, Floats | float] = (-np.inf, np.inf)

    def show(self, value: Floats) -> Floats:
        """The value as users know it."""
        return value

    def published(self, shown: Floats) -> Any:
        """A shown value, or anything shaped like one, as it stands in a result."""
        return np.array(shown)

    def read(self, shown: Floats) -> Floats:
        """The inverse of `show`. A ValueError says what is wrong with the value."""
        low, high = self.limits
        if ((shown < low) | (shown > high)).any():
            span = f"at least {low:g}" if high == np.inf else f"from {low:g} to {high:g}"
            raise ValueError(f"must be {span}")
        return shown

    def spread(self, numbers: Floats, shape: tuple[int, ...]) -> Floats:
        """Typed numbers in the shown shape. One number serves for all."""
        return np.full(shape, numbers[0]) if numbers.size == 1 else numbers.reshape(shape)

    def edited(self, shown: Floats, at: tuple[int, ...], number: float) -> Floats:
        """A shown value with one entry set, and any that depend on it brought into line."""
        shown = shown.copy()
        shown[at] = number
        return shown

    def stride(self, shown: Floats, at: tuple[int, ...]) -> float:
        """A small but visible change in one shown entry."""
        return 0.1

    def positive(self, shape: tuple[int, ...]) -> Flags:
        """Which shown entries cannot be negative."""
        return np.full(shape, self.limits[0] == 0)

    def listed(self, shape: tuple[int, ...]) -> Flags:
        """Which shown entries say something that the others do not."""
        return np.ones(shape, bool)

    def encode(self, value: Floats, params: Params) -> Floats:
        return value

    def decode(self, free: Floats, params: Params) -> Floats:
        return free

    def to_newton(self, value: Floats) -> Floats:
        """Coordinates for a numerical M step, which keeps them within `newton_limits`."""
        return self.encode(value, {})

    def from_newton(self, point: Floats) -> Floats:
        """Carried on past the limits, so that slopes there can be taken."""
        return self.decode(point, {})

    def inward(self, value: Floats) -> Floats:
        """Moved off any boundary, which EM could never leave."""
        return value

    def on_boundary(self, value: Floats, free: Floats, least: float) -> Flags:
        """Which free coordinates sit on the space's edge. A probability under `least` is zero."""
        return np.zeros(free.shape, bool)

    def redundant(self, free: Floats) -> Flags:
        """Free coordinates that can stay put, because the others reach every nearby value."""
        return np.zeros(free.shape, bool)

    def owners(self, free: Floats) -> Ints:
        """Coordinates with different owners sit in separate terms of the M step's objective."""
        return np.indices(free.shape)[0, ...]


@dataclass(frozen=True, eq=False)
class Real(Space):
    """Numbers in the data's units."""

    centre: Floats
    scale: Floats

    def stride(self, shown: Floats, at: tuple[int, ...]) -> float:
        return float(np.broadcast_to(self.scale, shown.shape)[at]) / 10

    def encode(self, value: Floats, params: Params) -> Floats:
        return (value - self.centre) / self.scale

    def decode(self, free: Floats, params: Params) -> Floats:
        return free * self.scale + self.centre


class Positive(Space):
    limits = (0.0, np.inf)

    def stride(self, shown: Floats, at: tuple[int, ...]) -> float:
        return float(shown[at]) / 10 or 0.1

    def encode(self, value: Floats, params: Params) -> Floats:
        return np.sqrt(value)

    def decode(self, free: Floats, params: Params) -> Floats:
        return free * free

    def inward(self, value: Floats) -> Floats:
        return np.maximum(value, _NUDGE_INWARD * min(1.0, value.max()))

    def on_boundary(self, value: Floats, free: Floats, least: float) -> Flags:
        return value < least * min(1.0, value.max()) + 1e-300


class Log(Space):
    """Numbers above zero that move by their logs, within bounds that may differ by column."""

    limits = (0.0, np.inf)

    def __init__(self, low: Floats | float, high: Floats | float = 1e280) -> None:
        self._low, self._high = low, np.maximum(high, low)
        self.newton_limits = np.log(low), np.log(self._high)

    def read(self, shown: Floats) -> Floats:
        if (shown < self._low * (1 - 1e-9)).any():
            raise ValueError(f"must be at least {np.max(self._low):.3g}")
        if (shown > self._high * (1 + 1e-9)).any():
            raise ValueError(f"must be at most {np.min(self._high):.3g}")
        return shown

    def stride(self, shown: Floats, at: tuple[int, ...]) -> float:
        return float(shown[at]) / 10

    def to_newton(self, value: Floats) -> Floats:
        return np.log(value)

    def from_newton(self, point: Floats) -> Floats:
        return np.exp(point)

    def encode(self, value: Floats, params: Params) -> Floats:
        return np.log(value)

    def decode(self, free: Floats, params: Params) -> Floats:
        return np.exp(free.clip(*self.newton_limits))

    def on_boundary(self, value: Floats, free: Floats, least: float) -> Flags:
        return (value < self._low * (1 + 1e-6)) | (value > self._high * (1 - 1e-6))


class Tail(Log):
    """A size or degrees of freedom. Moving by 1 / √value, the thin-tailed limit is not far off."""

    def encode(self, value: Floats, params: Params) -> Floats:
        return value**-0.5

    def decode(self, free: Floats, params: Params) -> Floats:
        return (1 / (free * free + 1e-300)).clip(self._low, self._high)


class Common(Space):
    """One number for all k groups, kept once for each so that it needs no handling of its own."""

    def __init__(self, inner: Space, k: int) -> None:
        self._inner, self._k, self.limits = inner, k, inner.limits

    def published(self, shown: Floats) -> float:
        return float(shown[0])

    def read(self, shown: Floats) -> Floats:
        if np.ptp(shown):
            raise ValueError("must be one number, for every group")
        return self._inner.read(shown)

    def edited(self, shown: Floats, at: tuple[int, ...], number: float) -> Floats:
        return np.full(shown.shape, number)

    def stride(self, shown: Floats, at: tuple[int, ...]) -> float:
        return self._inner.stride(shown, at)

    def listed(self, shape: tuple[int, ...]) -> Flags:
        return np.arange(self._k) == 0

    def encode(self, value: Floats, params: Params) -> Floats:
        return self._inner.encode(value[..., :1], params)

    def decode(self, free: Floats, params: Params) -> Floats:
        return self._inner.decode(free, params).repeat(self._k, -1)

    def inward(self, value: Floats) -> Floats:
        return self._inner.inward(value)

    def on_boundary(self, value: Floats, free: Floats, least: float) -> Flags:
        return self._inner.on_boundary(value[:1], free, least)

    def owners(self, free: Floats) -> Ints:
        return np.array([SHARED])


class Probability(Space):
    limits = (0.0, 1.0)

    def stride(self, shown: Floats, at: tuple[int, ...]) -> float:
        return 0.01

    def encode(self, value: Floats, params: Params) -> Floats:
        return np.arcsin(np.sqrt(value))

    def decode(self, free: Floats, params: Params) -> Floats:
        return np.sin(free) ** 2

    def inward(self, value: Floats) -> Floats:
        edge = _NUDGE_INWARD * min(value.max(), 1 - value.min())
        return np.clip(value, edge, 1 - edge)

    def on_boundary(self, value: Floats, free: Floats, least: float) -> Flags:
        return np.minimum(value, 1 - value) < least


class Simplex(Probability):
    """Probabilities along the last axis, cut into runs of the given lengths that each sum to 1."""

    def __init__(self, lengths: Sequence[int]) -> None:
        self.lengths = np.array(lengths)
        self._firsts = np.cumsum(self.lengths) - self.lengths
        self._run = np.repeat(np.arange(len(lengths)), lengths)

    def totals(self, value: Floats) -> Floats:
        if len(self.lengths) == 1:
            return value.sum(-1, keepdims=True)
        return np.add.reduceat(value, self._firsts, axis=-1)[..., self._run]

    def normalised(self, counts: Floats, otherwise: Floats) -> Floats:
        return ratio(counts, self.totals(counts), otherwise)

    def read(self, shown: Floats) -> Floats:
        totals = self.totals(super().read(shown))
        miss = np.abs(totals - 1)
        if miss.max() > 0.0201:  # thirds typed as 0.33 pass
            raise ValueError(f"must sum to 1, not {totals.flat[miss.argmax()]:g}")
        return shown if miss.max() < 1e-12 else shown / totals

    def edited(self, shown: Floats, at: tuple[int, ...], number: float) -> Floats:
        shown = super().edited(shown, at, number)
        others = self._run == self._run[at[-1]]
        others[at[-1]] = False
        row = shown[at[:-1]]
        rest = row[others] + 1e-300
        row[others] = rest / rest.sum() * max(1 - number, 0)
        return shown

    def encode(self, value: Floats, params: Params) -> Floats:
        return np.sqrt(value)

    def decode(self, free: Floats, params: Params) -> Floats:
        squares = free * free + 1e-300 * (free != 0)  # what the user ruled out stays so
        return squares / self.totals(squares)

    def inward(self, value: Floats) -> Floats:
        raised = np.maximum(value, _NUDGE_INWARD / self.lengths[self._run])
        return raised / self.totals(raised)

    def redundant(self, free: Floats) -> Flags:
        largest = np.zeros(free.shape, bool)
        for first, length in zip(self._firsts, self.lengths, strict=True):
            at = first + free[..., first : first + length].argmax(-1, keepdims=True)
            np.put_along_axis(largest, at, True, -1)
        return largest

    def owners(self, free: Floats) -> Ints:
        rows = np.arange(free.size // free.shape[-1]).reshape(*free.shape[:-1], 1)
        return SHARED - 1 - (rows * len(self.lengths) + self._run)


@dataclass(frozen=True, eq=False)
class Variance(Space):
    """Variances no smaller than a floor."""

    floor: Floats
    limits = (0.0, np.inf)

    def read(self, shown: Floats) -> Floats:
        if (shown < self.floor * (1 - 1e-9)).any():
            raise ValueError(
                f"must be at least the variance floor, {np.max(self.floor):.3g}; "
                "raise them, or lower --variance-floor"
            )
        return shown

    def stride(self, shown: Floats, at: tuple[int, ...]) -> float:
        return float(shown[at]) / 10

    def encode(self, value: Floats, params: Params) -> Floats:
        return 0.5 * np.log(value / self.floor)

    def decode(self, free: Floats, params: Params) -> Floats:
        return self.floor * np.exp(2 * free.clip(0, 340))

    def on_boundary(self, value: Floats, free: Floats, least: float) -> Flags:
        return free < 1e-9
