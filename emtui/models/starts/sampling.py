"""A few rows that stand for many, on which starts are cheap to try."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.data import Data

_BLOCK = 50_000
_FAVOUR = 0.2  # the part of a sample that goes to surprising rows, and again to labelled ones


def weighted_sample(
    data: Data,
    size: int,
    rng: np.random.Generator,
    log_density: Callable[[Floats], Floats] | None = None,
) -> Data:
    """Rows that a rough fit explains badly may be a small group, so they are likelier to be drawn.

    Each row's weight makes up for its probability.
    """
    if log_density is not None:
        survey = np.sort(log_density(data.values[:, :: 1 + len(data) // _BLOCK]))
        usual = survey[len(survey) // 5]
        reach = 3 * (survey[len(survey) // 2] - survey[len(survey) // 1000]) + 1e-300
        typical = np.square(((usual - survey) / reach).clip(0, 1)).mean() + 1e-300
    known = 0 if data.labels is None else np.count_nonzero(data.labels >= 0)
    rows, weights = [], []
    for first in range(0, len(data), _BLOCK):
        block = slice(first, first + _BLOCK)
        values = data.values[:, block]
        counts = np.ones(values.shape[1]) if data.weights is None else data.weights[block]
        odds = 0.8 * counts / data.weight + 0.2 / len(data)  # a few heavy rows must not take all
        if log_density is not None:
            surprise = np.square(((usual - log_density(values)) / reach).clip(0, 1)) / typical
            odds += _FAVOUR * surprise / len(data)
        if known and data.labels is not None:
            odds += _FAVOUR / known * (data.labels[block] >= 0)
        probabilities = np.minimum(size * odds, 1)
        drawn = np.flatnonzero(rng.random(len(probabilities)) < probabilities)
        rows.append(first + drawn)
        weights.append(counts[drawn] / probabilities[drawn])
    return replace(data.take(np.concatenate(rows)), weights=np.concatenate(weights))
