"""Missing cells of a column that is never negative, under groups that could be."""

import math
from typing import NamedTuple

import numpy as np

from emtui.core.arrays import Floats

_erfc = np.vectorize(math.erfc, [float])  # SciPy's would cost its import
_BEYOND_DOUBT, _MOST_SDS = -8.5, 30.0  # from the mean up to 0; erfc underflows at 38


class Normals(NamedTuple):
    """Each group's distribution of some columns' cells, were they missing."""

    columns: list[int]
    means: Floats  # groups x those columns x rows, or x 1
    variances: Floats


def above_zero(means: Floats, variances: Floats, responsibilities: Floats) -> tuple[Floats, Floats]:
    """Mean and standard deviation of a mixture of normals, groups x cells, cut at 0."""
    sds = np.sqrt(variances)
    cuts = (-means / sds).clip(max=_MOST_SDS)
    near, kept = cuts > _BEYOND_DOUBT, np.ones(cuts.shape)
    kept[near] = _erfc(cuts[near] / math.sqrt(2)) / 2
    cuts = cuts.clip(min=_BEYOND_DOUBT)
    hazards = near * np.exp(-(cuts**2) / 2) / math.sqrt(2 * math.pi) / kept
    means = np.where(near, sds * (hazards - cuts), means)
    variances = variances * (1 + hazards * (cuts - hazards))
    shares = responsibilities * kept  # a group that is mostly under 0 is now less likely
    shares /= shares.sum(0)
    mean = (shares * means).sum(0)
    return mean, np.sqrt((shares * (variances + (means - mean) ** 2)).sum(0))
