"""Latent Dirichlet allocation by variational EM (Blei, Ng and Jordan, 2003).

`topics` holds λ, the Dirichlet over each topic's words. The score is the ELBO of
the token sequence; the likelihood itself is out of reach.
"""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.errors import Notice
from emtui.core.expressions import Term, Update
from emtui.core.text import counted, listed
from emtui.core.views import letter
from emtui.engine import parallel
from emtui.engine.model import Expectation, Inference, Model
from emtui.engine.params import GROUPS, Block, reordered
from emtui.engine.spaces import Params, Simplex
from emtui.models.lda.corpus import Corpus
from emtui.models.lda.documents import (
    DocumentBatch,
    explain,
    in_batches,
    mean_log,
    minus_divergence,
    settle,
)
from emtui.models.lda.starts import merged, warmed
from emtui.options import Options


class _Topics(Simplex):
    def __init__(self, words: int, mass: float) -> None:
        super().__init__([words])
        self._mass = mass  # of a typical topic

    def show(self, value: Floats) -> Floats:
        return value / self.totals(value)

    def read(self, shown: Floats) -> Floats:
        return np.maximum(super().read(shown) * self._mass, 1e-3)

    def stride(self, shown: Floats, at: tuple[int, ...]) -> float:
        return float(shown[at]) / 5

    def encode(self, value: Floats, params: Params) -> Floats:
        return np.log(value)

    def decode(self, free: Floats, params: Params) -> Floats:
        return np.exp(free.clip(-10, 40))

    def inward(self, value: Floats) -> Floats:
        return value


class Priors:
    """The Dirichlet priors: α on a document's topics, and η on a topic's words."""

    def __init__(self, corpus: Corpus, k: int, options: Options) -> None:
        self.alpha, self.eta = options.document_prior or 1 / k, options.topic_prior or 1 / k


class Topics(Model):
    score_name = "bound"
    exact = smooth = starts_can_agree = False
    iterates_by_row = True

    def __init__(self, priors: Priors, corpus: Corpus, k: int, e_step: str = "") -> None:
        self.corpus, self.k, self.alpha, self.eta = corpus, k, priors.alpha, priors.eta
        documents, self._vocabulary = corpus.counts.shape
        self._weights = np.ones(documents) if corpus.weights is None else corpus.weights
        self.lengths = corpus.counts.sum(1)
        self.weight = float(self._weights @ (self.lengths > 0))
        self.tokens = float(self._weights @ self.lengths)
        self._batches = in_batches(corpus.counts, self._weights, k)
        space = _Topics(self._vocabulary, self.tokens / k + self.eta * self._vocabulary)
        self.blocks = (
            Block(
                "topics",
                "β",
                space,
                (GROUPS, corpus.words),
                k * (self._vocabulary - 1),
                "P",
                "levels",
            ),
        )
        self.one_peak, self._spare = k == 1, min(k // 2 + 1, 20)
        self.cost = 2e-3 + 12 * (corpus.counts.nnz * k * 1e-9 + documents * (2e-7 + 3e-8 * k))

    def _beta(self, params: Params) -> tuple[Floats, Floats]:
        """exp(E log β) as words x topics, scaled by word against underflow, and the log scales."""
        logs = mean_log(params["topics"])
        top = logs.max(0)
        return np.ascontiguousarray(np.exp(logs - top).T), top

    def e_step(self, params: Params) -> Expectation:
        beta, log_scales = self._beta(params)

        def summed(batch: DocumentBatch) -> tuple[float, Floats]:
            cells = beta.take(batch.words, 0)
            gamma = settle(batch.counts, cells, self.alpha)
            theta = np.exp(mean_log(gamma))
            probabilities, ratios = explain(batch.counts, cells, theta)
            words = (batch.counts * (np.log(probabilities) + log_scales[batch.words])).sum(1)
            bound = (words + minus_divergence(gamma, self.alpha)) @ batch.weights
            return bound, batch.by_word(ratios, theta, self._vocabulary)

        bound, sums = parallel.total(summed, self._batches)
        return Expectation(
            float(bound + minus_divergence(params["topics"], self.eta).sum()), (sums * beta).T
        )

    def m_step(self, statistics: Floats, params: Params, fixed: Collection[str]) -> Params:
        """λ = prior + expected count of the word in the topic."""
        return params if "topics" in fixed else {"topics": self.eta + statistics}

    def updates(self, statistics: Floats, params: Params, group: int) -> list[Update]:
        """For the topic's commonest word."""
        counts, prior = statistics[group], Term("prior", self.eta)
        word = int(counts.argmax())
        own = prior + Term(f"Σ r where {self.corpus.words[word]}", counts[word])
        whole = Term("words", self._vocabulary) * prior + Term("Σ r", counts.sum())
        return [Update("topics", (group, word), own / whole)]

    def q_function(self, statistics: Floats, params: Params) -> float:
        topics = params["topics"]
        return float(
            (statistics * mean_log(topics)).sum() + minus_divergence(topics, self.eta).sum()
        )

    def log_likelihood(self, params: Params) -> None:
        return None

    def sizes(self, statistics: Floats) -> Floats:
        return statistics.sum(1) * (self.weight / self.tokens)

    def infer(self, params: Params, rows: Ints | None = None, filling: bool = True) -> Inference:
        counts = self.corpus.counts if rows is None else self.corpus.counts[rows]
        beta, gamma = self._beta(params)[0], np.empty((counts.shape[0], self.k))
        for batch in in_batches(counts, np.ones(len(gamma)), self.k):
            gamma[batch.rows] = settle(batch.counts, beta.take(batch.words, 0), self.alpha)
        return Inference(gamma / gamma.sum(1, keepdims=True), gamma.argmax(1))

    def defaults(self) -> Params:
        return {}

    def rough_start(self, rng: np.random.Generator) -> Params:
        return self._warmed(rng.gamma(10, size=(self._vocabulary, self.k)), 3)

    def starts(self, rng: np.random.Generator, turns: Sequence[int]) -> list[Params]:
        return [self._start(rng, turn) for turn in turns]

    def variations(self, rng: np.random.Generator, params: Params, count: int) -> list[Params]:
        return [self._varied(rng, params) for _ in range(count)]

    def _start(self, rng: np.random.Generator, turn: int) -> Params:
        """In turn: spare topics that are then merged, and k that form slowly from near-equals."""
        if turn % 2:
            return self._warmed(rng.gamma(10, size=(self._vocabulary, self.k)), 60)
        return self._thinned(rng.exponential(size=(self._vocabulary, self.k + self._spare)))

    def _varied(self, rng: np.random.Generator, params: Params) -> Params:
        """Splits some topics at random, and merges whichever then lose least by it."""
        counts = params["topics"].T
        counts = np.hstack([counts, counts[:, rng.integers(self.k, size=self._spare)]])
        return self._thinned(counts * rng.exponential(size=counts.shape))

    def _thinned(self, counts: Floats) -> Params:
        return self._warmed(merged(warmed(self._batches, counts, self.alpha, 25), self.k), 20)

    def _warmed(self, counts: Floats, rounds: int) -> Params:
        return {"topics": self.eta + warmed(self._batches, counts, self.alpha, rounds).T}

    def arranged(self, params: Params, by: Params) -> Params:
        """Largest topic first."""
        return reordered(self.blocks, params, np.argsort(-by["topics"].sum(1), kind="stable"))

    def notices(self, params: Params, statistics: Any, fixed: Collection[str]) -> list[Notice]:
        notices = []
        if len(blank := np.flatnonzero((self.lengths == 0) & (self._weights > 0))):
            rows = listed(map(self.corpus.row_number, blank.tolist()))
            message = (
                f"No counted words in {counted(len(blank), 'document')} (row {rows}), so the "
                "topic shares there are only the prior. Remove such rows, or ignore their shares."
            )
            notices.append(Notice("empty-rows", message))
        if len(unused := np.flatnonzero(statistics.sum(1) < 1)):
            names = listed(map(letter, unused.tolist()))
            notices.append(Notice("empty-group", f"Topic {names} is empty. Lower k."))
        return notices
