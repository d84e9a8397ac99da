from itertools import product

import numpy as np

from emtui.models.starts.partitions import Points


def test_rounding_does_not_decide_a_start():
    """Discrete rows are often exactly as near to one centre as to another."""
    corners = np.array([*product((0.1, 0.7), repeat=4)]).T
    noise = np.random.default_rng(0).normal(0, 1e-15, (5, *corners.shape))
    first, *others = (
        Points(corners + each, np.ones(16)).clusters(np.random.default_rng(1), 8, 2)
        for each in noise
    )
    assert all((first == other).all() for other in others)
