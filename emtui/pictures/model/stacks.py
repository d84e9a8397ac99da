"""A histogram's bars, divided among the groups by their rows' responsibilities."""

from collections.abc import Callable, Sequence

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.views import Series
from emtui.pictures.data_summary import Histogram
from emtui.pictures.memo import once

_MOST_A_BAR = 300


@once
def _members(bars: Histogram) -> Ints:
    """The rows of each bar; of a tall one, a sample."""
    counted = (bars.bins >= 0) & (True if bars.weights is None else bars.weights > 0)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(counted))
    bins = bars.bins[rows]
    return np.sort(
        np.concatenate([rows[bins == at][:_MOST_A_BAR] for at in range(len(bars.middles))])
    )


def stacked(
    bars: Histogram,
    responsibilities: Callable[[Ints], Floats | None],
    names: Sequence[str] = (),
    dim: bool = False,
) -> list[Series]:
    """A series for each group, from the floor up; one plain series if no row is shared out."""
    rows = _members(bars)
    if not len(rows) or (shares := responsibilities(rows)) is None:
        return [Series("bars", bars.middles, bars.heights, "faint", "data")]
    weights = 1.0 if bars.weights is None else bars.weights[rows]
    sums = np.array(
        [np.bincount(bars.bins[rows], each * weights, len(bars.middles)) for each in shares.T]
    )
    tops = sums.cumsum(0) / np.maximum(sums.sum(0), 1e-300) * bars.heights
    bases = np.vstack([np.zeros(len(bars.middles)), tops[:-1]])
    return [
        Series("bars", bars.middles, top, group, names[group] if names else "", base=base, dim=dim)
        for group, (top, base) in enumerate(zip(tops, bases, strict=True))
    ]
