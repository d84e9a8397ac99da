"""LDA's E step: each document's topic shares, for a block of documents at a time."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array
from scipy.special import digamma, gammaln

from emtui.core.arrays import Floats, Ints

_NUMBERS_IN_CACHE = 250_000
_SETTLED = 1e-3  # mean change in γ
_MOST_SWEEPS = 100


@dataclass(frozen=True, eq=False)
class DocumentBatch:
    """Documents of like length, padded with counts of zero: documents x distinct words."""

    rows: Ints
    words: Ints
    counts: Floats
    weights: Floats

    def by_word(self, cells: Floats, by_document: Floats, vocabulary: int) -> Floats:
        """Σ over documents of cell x by_document, as words x topics."""
        documents, length = self.words.shape
        pointers = np.arange(documents + 1) * length
        matrix = csc_array((cells.ravel(), self.words.ravel(), pointers), (vocabulary, documents))
        return np.asarray(matrix @ (by_document * self.weights[:, None]))


def in_batches(counts: csr_array, weights: Floats, k: int) -> list[DocumentBatch]:
    lengths = np.diff(counts.indptr)
    order, batches = np.argsort(-lengths, kind="stable"), []
    words, cells = np.append(counts.indices, 0), np.append(counts.data, 0)
    while len(order):
        longest = max(1, int(lengths[order[0]]))
        rows, order = np.split(order, [max(1, _NUMBERS_IN_CACHE // (k * longest))])
        steps = np.arange(longest)
        places = np.where(steps < lengths[rows, None], counts.indptr[rows, None] + steps, -1)
        batches.append(DocumentBatch(rows, words[places], cells[places], weights[rows]))
    return batches


def mean_log(concentrations: Floats) -> Floats:
    """E log p under a Dirichlet on the last axis."""
    return digamma(concentrations) - digamma(concentrations.sum(-1, keepdims=True))


def minus_divergence(concentrations: Floats, prior: float) -> Floats:
    """−KL(Dirichlet(concentrations) ‖ Dirichlet(prior)), for each row."""
    size = concentrations.shape[-1]
    terms = (prior - concentrations) * mean_log(concentrations) + gammaln(concentrations)
    return (
        terms.sum(-1)
        - gammaln(concentrations.sum(-1))
        + gammaln(size * prior)
        - size * gammaln(prior)
    )


class Explained(NamedTuple):
    probabilities: Floats  # Σ over topics of θ β, for each cell
    ratios: Floats  # count / probability


def explain(counts: Floats, beta: Floats, theta: Floats) -> Explained:
    """`beta` is documents x words x topics, and `theta` documents x topics."""
    probabilities = (beta @ theta[:, :, None])[:, :, 0]
    probabilities += 1e-100
    return Explained(probabilities, counts / probabilities)


def topic_counts(counts: Floats, beta: Floats, theta: Floats) -> Floats:
    """Each document's expected words from each topic."""
    return theta * (explain(counts, beta, theta).ratios[:, None] @ beta)[:, 0]


def settle(counts: Floats, beta: Floats, prior: float) -> Floats:
    """γ = prior + expected words from each topic, repeated from an even start until it settles.

    No document's answer depends on an earlier round or on its neighbours.
    """
    settled = np.empty((len(counts), beta.shape[2]))
    gamma: Floats = np.ones(settled.shape)
    rows, moving = np.arange(len(counts)), np.ones(len(counts), bool)
    for sweep in range(_MOST_SWEEPS, 0, -1):
        old, gamma = gamma, prior + topic_counts(counts, beta, np.exp(digamma(gamma)))
        done = moving & (
            np.abs(gamma - old).sum(1) < _SETTLED * gamma.shape[1] if sweep > 1 else True
        )
        if done.any():
            settled[rows[done]] = gamma[done]
            moving &= ~done
            if not (left := np.count_nonzero(moving)):
                break
            if left < 0.7 * len(rows):
                counts, beta, gamma, rows = (
                    counts[moving],
                    beta[moving],
                    gamma[moving],
                    rows[moving],
                )
                moving = np.ones(left, bool)
    return settled
