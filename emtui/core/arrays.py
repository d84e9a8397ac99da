"""Names for the array types, and a view that several layers take of them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
AnyFloats = NDArray[np.floating[Any]]  # in single or double precision
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def diagonals(spreads: Floats) -> Floats:
    """Each group's variances, whether it has those alone or a covariance matrix."""
    return spreads.diagonal(0, 1, 2) if spreads.ndim == 3 else spreads
