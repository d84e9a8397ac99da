"""E steps for a chain whose q treats the steps as independent, and so leaves a gap."""

from typing import NamedTuple

import numpy as np

from emtui.core.arrays import Flags, Floats
from emtui.engine.spaces import log
from emtui.models.batches import soft_responsibilities


class LogChain(NamedTuple):
    """Rows in order, a sequence after another."""

    scores: Floats  # log emissions, states x rows
    begins: Flags
    weights: Floats
    log_initial: Floats
    log_moves: Floats


def mean_field(series: LogChain, q: Floats) -> Floats:
    """Improves q(z) = Π q(z_t) until it settles. Steps two apart do not interact."""
    n = q.shape[1]
    padded = np.pad(q, ((0, 0), (1, 1)))
    follows = np.append(~series.begins[1:], False)
    for _ in range(200):
        change = 0.0
        for first in range(min(2, n)):
            before, now, after = (padded[:, first + shift : n + shift : 2] for shift in range(3))
            field = np.where(
                series.begins[first::2], series.log_initial[:, None], series.log_moves.T @ before
            )
            field += series.scores[:, first::2] + series.log_moves @ after * follows[first::2]
            soft_responsibilities(field, None)
            change = max(change, np.abs(field - now).max())
            now[:] = field
        if change < 1e-7:
            break
    return padded[:, 1:-1]


def bound_and_moves(series: LogChain, q: Floats) -> tuple[float, Floats]:
    """The ELBO of such a q, and its expected count of each transition."""
    weighted = q * series.weights
    moves = q[:, :-1] @ (weighted * ~series.begins)[:, 1:].T
    bound = (
        np.vdot(weighted, series.scores - log(q))
        + weighted[:, series.begins].sum(1) @ series.log_initial
        + np.vdot(moves, series.log_moves)
    )
    return float(bound), moves
