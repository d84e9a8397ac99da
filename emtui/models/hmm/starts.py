"""A hidden Markov model's first transitions, as starts x states x states."""

import numpy as np

from emtui.core.arrays import Floats
from emtui.engine.spaces import Simplex
from emtui.models.starts.partitions import Random

STICKY = 0.7  # the part of a sticky start's transitions that is staying put


def observed_transitions(responsibilities: Floats, stickiness: Floats) -> Floats:
    """As the responsibilities follow one another, blended with even ones and with staying put."""
    k, stay = responsibilities.shape[1], stickiness[:, None, None]
    states = responsibilities / (responsibilities.sum(1, keepdims=True) + 1e-300)
    seen = Simplex([k]).normalised(states[..., :-1] @ states[..., 1:].mT, np.full((k, k), 1 / k))
    return (1 - stay) * (0.9 * seen + 0.1 / k) + stay * np.eye(k)


def random_transitions(rng: Random, k: int, stickiness: Floats) -> Floats:
    rows, stay = rng.dirichlet(np.full(k, 0.7), (len(stickiness), k)), stickiness[:, None, None]
    return Simplex([k]).inward((1 - stay) * rows + stay * np.eye(k))
