"""The ordered thresholds of graded items, as items x thresholds with 0 where an item has fewer.

A cut is discrimination x threshold. An item's cuts always rise, so its thresholds fall where its
discrimination is negative. The free coordinates are the first cut and the logs of the gaps.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.engine.spaces import Params, Space
from emtui.families.items import nonzero

NARROWEST, WIDEST = -20.0, 6.0  # logs of a gap


def cuts(free: Floats) -> Floats:
    gaps = np.exp(free[..., 1:].clip(NARROWEST, WIDEST))
    return np.concatenate([free[..., :1], gaps], -1).cumsum(-1)


class Thresholds(Space):
    def __init__(self, counts: Sequence[int]) -> None:
        self.real: Flags = np.arange(max(counts)) < np.array(counts)[:, None]

    def to_free(self, thresholds: Floats, slopes: Floats) -> Floats:
        """Sorted, so that a discrimination may be given either sign whatever the thresholds."""
        rising = np.sort(np.where(self.real, nonzero(slopes)[..., None] * thresholds, np.nan))
        gaps = np.log(np.diff(rising).clip(np.exp(NARROWEST), np.exp(WIDEST)))
        return np.where(self.real, np.concatenate([rising[..., :1], gaps], -1), 0)

    def from_free(self, free: Floats, slopes: Floats) -> Floats:
        return np.where(self.real, cuts(free) / nonzero(slopes)[:, None], 0)

    def encode(self, value: Floats, params: Params) -> Floats:
        return self.to_free(value, params["discriminations"])[self.real]

    def decode(self, free: Floats, params: Params) -> Floats:
        return self.from_free(self._padded(free), params["discriminations"])

    def _padded(self, numbers: Floats) -> Floats:
        padded = np.zeros(self.real.shape)
        padded[self.real] = numbers
        return padded

    def published(self, shown: Floats) -> Any:
        """An array, or a list of them if the items differ in length."""
        rows = [row[real] for row, real in zip(shown, self.real, strict=True)]
        return np.array(rows) if self.real.all() else rows

    def spread(self, numbers: Floats, shape: tuple[int, ...]) -> Floats:
        """Each item's in turn, or one item's worth for them all."""
        if numbers.size == self.real.sum():
            return self._padded(numbers)
        whole = np.resize(numbers, shape) if numbers.size == shape[1] else numbers.reshape(shape)
        return np.where(self.real, whole, 0)

    def read(self, shown: Floats) -> Floats:
        steps, absent = np.diff(shown), ~self.real[:, 1:]
        ordered = ((steps > 0) | absent).all(1) | ((steps < 0) | absent).all(1)
        if not ordered.all():
            raise ValueError(
                f"must all rise or all fall within an item; put those of item "
                f"{ordered.argmin() + 1} in order"
            )
        return shown

    def listed(self, shape: tuple[int, ...]) -> Flags:
        return self.real

    def on_boundary(self, value: Floats, free: Floats, least: float) -> Flags:
        """A level that nobody chose has no width, or lies out of anyone's reach."""
        first = np.nonzero(self.real)[1] == 0
        return np.where(first, np.abs(free) > 30 - np.log(least), free < np.log(least))

    def owners(self, free: Floats) -> Ints:
        return np.nonzero(self.real)[0]
