"""Families with no sufficient statistics, whose M step goes back to the rows."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, Self

from emtui.core.arrays import Floats, Ints
from emtui.engine import parallel
from emtui.families.family import Family, Kernel
from emtui.families.newton import SETTLED

_ROUGH_GAIN = 0.02  # a row: once a Newton step gains less, the next round can do the rest


@dataclass(frozen=True, eq=False)
class Kept:
    """Batches of rows with their responsibilities. It adds and is indexed as sums are."""

    sizes: Floats
    batches: Sequence[tuple[Any, Floats]]

    def __add__(self, other: Kept) -> Kept:
        return Kept(self.sizes + other.sizes, [*self.batches, *other.batches])

    def __getitem__(self, starts: int | Ints) -> Kept:
        return Kept(self.sizes[starts], [(rows, each[starts]) for rows, each in self.batches])

    def total(self, summed: Callable[[Any, Floats], parallel.Sums]) -> parallel.Sums:
        return parallel.total(lambda batch: summed(*batch), self.batches)


class Keeping(Kernel):
    def sums(self, prepared: Any, responsibilities: Floats) -> Kept:
        return Kept(responsibilities.sum(-1), [(prepared, responsibilities)])

    def statistics(self, sums: Kept) -> Kept:
        return sums


def enough(sizes: Floats, rough: bool) -> Floats | float:
    """The gain at which Newton's method stops, for problems with so many rows."""
    return _ROUGH_GAIN * sizes if rough else SETTLED


class Numerical(Family):
    is_rough = False

    def roughened(self) -> Self:
        rough = copy(self)
        rough.is_rough = True
        return rough
