"""A few rows that stand for many, on which starts are cheap to try."""

from dataclasses import replace

import numpy as np

from emtui.data import Data

_BLOCK = 50_000
_FAVOUR = 0.2  # the part of a sample that goes to far-out rows, and again to labelled ones


def weighted_sample(data: Data, size: int, favour_far: bool, rng: np.random.Generator) -> Data:
    """Small groups tend to lie far out, so such rows are likelier to be drawn, and weigh less."""
    survey = np.ma.masked_invalid(data.values[:, :: 1 + len(data) // _BLOCK])
    centre, spread = survey.mean(1).filled(0)[:, None], survey.std(1).filled(0)[:, None]
    known = 0 if data.labels is None else np.count_nonzero(data.labels >= 0)
    rows, weights = [], []
    for first in range(0, len(data), _BLOCK):
        block = slice(first, first + _BLOCK)
        values = data.values[:, block]
        counts = np.ones(values.shape[1]) if data.weights is None else data.weights[block]
        odds = 0.8 * counts / data.weight + 0.2 / len(data)  # a few heavy rows must not take all
        if favour_far:
            squares = np.square((values - centre) / np.where(spread > 0, spread, np.inf))
            odds *= 1 - _FAVOUR + _FAVOUR * np.fmax(squares, 0, out=squares).mean(0)
        if known and data.labels is not None:
            odds += _FAVOUR / known * (data.labels[block] >= 0)
        chances = np.minimum(size * odds, 1)
        drawn = np.flatnonzero(rng.random(len(chances)) < chances)
        rows.append(first + drawn)
        weights.append(counts[drawn] / chances[drawn])
    return replace(data.take(np.concatenate(rows)), weights=np.concatenate(weights))
