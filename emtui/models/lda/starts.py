"""Starts for LDA, as expected counts of words x topics."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.special import entr

from emtui.core.arrays import Floats
from emtui.engine import parallel
from emtui.models.lda.documents import DocumentBatch, explain


def warmed(batches: Sequence[DocumentBatch], counts: Floats, prior: float, rounds: int) -> Floats:
    """Cheap rounds on plain expected counts, in which topics form before the bound locks them."""
    thetas = {batch: np.ones((len(batch.rows), counts.shape[1])) for batch in batches}

    def summed(beta: Floats, batch: DocumentBatch) -> tuple[Floats]:
        theta, cells = thetas[batch], beta.take(batch.words, 0)
        ratios = explain(batch.counts, cells, theta).ratios
        thetas[batch] = theta * (ratios[:, None] @ cells)[:, 0] + prior
        return (batch.by_word(ratios, theta, len(beta)),)

    for _ in range(rounds):
        beta = counts + 0.01
        beta /= beta.sum(0)
        counts = parallel.total(partial(summed, beta), batches)[0] * beta
    return counts


def merged(counts: Floats, k: int) -> Floats:
    """Joins the two topics that lose least by it, until k are left.

    A poor peak has two true topics in one. With topics to spare that is rare, and one true topic
    in two is easy to mend.
    """
    topics = counts.T.copy()
    costs, alive = _code_length(topics), np.ones(len(topics), bool)

    def losses(one: int) -> Floats:
        joined = _code_length(topics + topics[one]) - costs - costs[one]
        return np.where(alive & (np.arange(len(topics)) != one), joined, np.inf)

    table = np.array([losses(one) for one in range(len(topics))])
    while alive.sum() > k:
        kept, gone = divmod(int(table.argmin()), len(table))
        topics[kept] += topics[gone]
        costs[kept], alive[gone] = _code_length(topics[kept]), False
        table[kept] = table[:, kept] = losses(kept)
        table[gone] = table[:, gone] = np.inf
    return topics[alive].T


def _code_length(counts: Floats) -> Floats:
    """−Σ count x log(count / total), along the last axis."""
    return entr(counts).sum(-1) - entr(counts.sum(-1))
