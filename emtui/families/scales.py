"""Each column's centre, spread and variance floor, and what counts as a collapse."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.data import Data
from emtui.core.errors import InputError, Notice
from emtui.core.text import listed

# Expanding (x − μ)² loses digits as (μ / σ)² grows; up to here the loss is under 1e-12 a row.
EXPANDABLE = 3e3
ROUGHLY_EXPANDABLE = 1e8  # the same for 1e-7 a row, so that one narrow group does not slow a stack

_RELATIVE_FLOOR = 1e-12  # a millionth of a column's extent: narrower than any real group
# A group that is nearly all at a point mass has a row or two left, and would shrink onto them.
_BESIDE_A_MASS = 1e-3  # of the variance of the column's other values
_LARGEST, _SMALLEST = 1e140, 1e-130  # so that squares and floors stay within floating point


@dataclass(frozen=True, eq=False)
class Scales:
    centre: Floats  # the median
    spread: Floats  # the standard deviation, but never under the floor
    extent: Floats  # a width that ignores outliers and the space between groups; 0 if constant
    floor: Floats  # the least variance
    judged: Flags  # a group that is too narrow in this column has collapsed


def measure(data: Data, relative_floor: float | None) -> Scales:
    return data.derived(("scales", relative_floor), lambda: _scales(data, relative_floor))


def _scales(data: Data, relative_floor: float | None) -> Scales:
    if max(np.fmax.reduce(data.values, None), -np.fmin.reduce(data.values, None)) > _LARGEST:
        data.refuse(np.abs(data.values) > _LARGEST, "is too large to square; rescale the column")
    used = data.used
    repeated = used.weights is not None and bool((used.weights >= 2).any())
    centre, spread, extent, floor = np.array(
        [_measure(column, repeated, relative_floor) for column in used.values]
    ).T
    beside_mass = np.array(["@" in data.kinds.get(name, "") for name in data.names])
    floor = np.maximum(floor, _BESIDE_A_MASS * spread**2 * beside_mass)
    scales = Scales(centre, spread, extent, floor, (extent > 0) & ~beside_mass)
    for name, width in zip(data.names, extent, strict=True):
        if 0 < width < _SMALLEST:
            raise InputError(f"column {name}: its values are too close to square; rescale it")
    return scales


def _measure(column: Floats, repeated: bool, relative_floor: float | None) -> tuple[float, ...]:
    """floor = max(1e-12 extent², step² / 12), with extent = median gap x number of gaps.

    The gaps lie between distinct values and the step is the least of them. step² / 12 is the
    variance of rounding, so it applies only when values repeat, and not under a given floor.
    """
    seen = np.sort(column)
    seen = seen[: np.searchsorted(seen, np.nan)]
    if not len(seen):
        seen = np.zeros(1)
    low, centre, high = seen[len(seen) * np.array([1, 2, 3]) // 4].tolist()
    count, mean = len(seen), float(seen.mean())
    variance = (
        sum(
            float(np.square(part - mean).sum())
            for part in np.array_split(seen, 1 + count // 100_000)
        )
        / count
    )
    gaps = np.subtract(seen[1:], seen[:-1], out=seen[:-1])
    gaps.sort()
    # Smaller gaps are arithmetic's leftovers: 0.1 + 0.2 is the value 0.3.
    gaps = gaps[np.searchsorted(gaps, 1e-15 * max(-low, high), "right") :]
    if not len(gaps):
        floor = _RELATIVE_FLOOR * (abs(centre) if abs(centre) > _SMALLEST else 1.0) ** 2
        return centre, floor**0.5, 0.0, floor
    extent = float(gaps[(len(gaps) - 1) // 2]) * len(gaps)
    floor = (relative_floor or _RELATIVE_FLOOR) * extent**2
    if relative_floor is None and (repeated or len(gaps) + 1 < count):
        floor = max(floor, float(gaps[0]) ** 2 / 12)
    return centre, max(variance, floor) ** 0.5, extent, floor


def collapsed(
    floored: Flags,
    sizes: Floats,
    dimensions: int,
    narrowness: Callable[[Ints, Floats], tuple[Floats, Floats]],
    distances: Callable[[int], Floats] | None = None,
) -> list[int]:
    """Groups on the floor, or too small and too narrow to believe.

    `narrowness(groups, weights)` is each one's least variance over that of the whole data, and
    over that of all groups averaged with its row of weights. `distances(group)` is how far its mean
    lies from each group, in that group's standard deviations.
    """
    few, found = 2 * (dimensions + 1), floored & (sizes > 1e-3)
    small = ~floored & (sizes > 1e-3) & (sizes < max(few, 20)) & (sizes.sum() - sizes > 1)
    if len(groups := np.flatnonzero(small)):
        others = np.where(np.arange(len(sizes)) == groups[:, None], 0, sizes)
        of_data, of_others = narrowness(groups, others / others.sum(1, keepdims=True))
        # These ratios part rows that line up by chance from the reference data's tight groups.
        found[groups] = tiny = (sizes[groups] < few) & (of_others < 0.01)
        for at in np.flatnonzero(~tiny & (of_data < 1e-3) & (of_others < 0.1)):
            # Chance lines a few rows up inside a wider group, not out on their own.
            group = int(groups[at])
            found[group] = (
                distances is None
                or distances(group)[others[at] > 1].min(initial=np.inf) <= 4 + dimensions**0.5
            )
    return np.flatnonzero(found).tolist()


def collapsed_columns(
    variances: Floats,
    floor: Floats,
    whole: Floats,
    judged: Flags,
    sizes: Floats,
    distances: Callable[[int], Floats] | None = None,
) -> list[int]:
    """`collapsed`, for columns that are independent. `whole` is the variance of each."""
    variances, whole = variances[:, judged], whole[judged]

    def narrowness(groups: Ints, others: Floats) -> tuple[Floats, Floats]:
        own = variances[groups]
        return (own / whole).min(1, initial=1), (own / (others @ variances)).min(1, initial=1)

    floored = (variances / floor[judged]).min(1, initial=2) <= 1 + 1e-9
    return collapsed(floored, sizes, 1, narrowness, distances)


def constant_notices(
    names: Sequence[str], extent: Floats | Flags, option: str = "--columns"
) -> list[Notice]:
    constant = [name for name, width in zip(names, extent, strict=True) if not width]
    message = (
        f"Column {listed(constant)} is constant: it cannot tell groups apart, and it has no "
        f"variance to estimate. Leave it out with {option}."
    )
    return [Notice("constant-column", message)] if constant else []
