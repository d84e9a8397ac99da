"""A series as states x steps, and the passes over it that give each state's probability."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.data import Data
from emtui.engine import parallel
from emtui.engine.spaces import Params, log
from emtui.families.family import Family, Kernel
from emtui.models import batches
from emtui.models.hmm import restricted
from emtui.models.hmm.forward_backward import Chain, smooth, viterbi
from emtui.models.hmm.segments import Segments, lay_out
from emtui.models.hmm.semirings import LOGS, PROBABILITIES

# Probabilities are raised to this so that nothing underflows. If that mattered, logs are used.
_LEAST = 1e-30
_LOG_NEVER = -1e9


class Trellis:
    """In segments of the length that suits a stack of so many starts."""

    def __init__(self, family: Family, data: Data, k: int, starts: int, constant: float) -> None:
        self.data, self.k, self._constant = data, k, constant
        self.segments = segments = lay_out(data, k, starts)
        cells = segments.rows.ravel()
        spans = batches.spans(family, len(cells), k)
        self.batches = batches.cut(family, data.values.take(cells, 1), spans, dear=True)
        self._labels = None if data.labels is None else data.labels[cells]
        observed = np.ones(segments.rows.shape) if segments.observed is None else segments.observed
        counted = segments.weights * observed
        self.counted = None if (counted == 1).all() else counted.ravel()
        self._firsts = np.flatnonzero(segments.first)  # the cell of each sequence's first step

    @cached_property
    def with_rows(self) -> Flags | slice:
        """Of the steps in order, those that have a row."""
        observed = self.segments.observed
        return slice(None) if observed is None else self.segments.in_order(observed)

    @cached_property
    def begins(self) -> Flags:
        return self.segments.in_order(
            self.segments.first & (np.arange(len(self.segments.rows)) == 0)[:, None]
        )

    @cached_property
    def unweighted(self) -> Segments:
        return replace(self.segments, weights=np.ones(len(self.segments.weights)))

    def _emissions(
        self,
        kernel: Kernel,
        groups: tuple[int, ...],
        in_logs: bool = True,
        tops: Floats | None = None,
        single: bool = False,
    ) -> tuple[Floats, Any]:
        """States x steps x segments, each relative to its best state, and the log of the rest.

        `tops` is given each cell's part of that rest, without the family's constant.
        """
        emissions, observed = np.empty((*groups, self.segments.rows.size)), self.segments.observed

        def summed(batch: batches.Batch) -> tuple[Floats]:
            scores, out = (
                kernel.log_density(kernel.prepare(batch.packed())),
                emissions[..., batch.rows],
            )
            if self._labels is not None:
                batches.mask_by_labels(scores, self._labels[batch.rows])
            if self.data.initial is not None:
                own = slice(*np.searchsorted(self._firsts, [batch.rows.start, batch.rows.stop]))
                odds = log(self.k * self.data.initial[:, own])
                scores[..., self._firsts[own] - batch.rows.start] += odds
            if observed is not None:
                scores[..., ~observed.ravel()[batch.rows]] = 0
            top = batches.ceiling(scores)[..., 0, :]
            if tops is not None:
                tops.reshape(-1)[batch.rows] = top
            np.subtract(scores, top[..., None, :], out=out if in_logs else scores)
            if single and not in_logs:
                batches.exponentiate(narrow := scores.astype(np.float32), narrow)
                np.copyto(out, narrow)
            elif not in_logs:
                batches.exponentiate(scores, out)
            return (top.sum(-1) if self.counted is None else top @ self.counted[batch.rows],)

        (rest,) = parallel.total(summed, self.batches)
        return emissions.reshape(*groups, *self.segments.rows.shape), rest + self._constant

    def _begun(self, params: Params) -> Params:
        """Even initial probabilities, where `_emissions` weighs them by each sequence's own."""
        even = np.full(self.k, 1 / self.k)
        return params if self.data.initial is None else {**params, "initial": even}

    def exact(
        self,
        params: Params,
        kernel: Kernel,
        segments: Segments,
        by_step: Floats | None = None,
        single: bool = False,
    ) -> tuple[float, Floats, Floats]:
        """log L, the weighted probability of each state in each cell, and the expected moves.

        `by_step` is given each cell's log density given the past, without the family's constant.
        """
        params = self._begun(params)
        initial, transitions = params["initial"], params["transitions"]
        raised = np.maximum(transitions, _LEAST)
        stride = int(150 / max(-np.log10(raised.min()), 1e-3))
        cells, rest = self._emissions(
            kernel, initial.shape, in_logs=False, tops=by_step, single=single
        )
        score, moves = smooth(
            Chain(PROBABILITIES, np.maximum(initial, _LEAST), raised, stride),
            cells,
            segments,
            by_step,
        )
        firsts = cells[..., 0, segments.first]
        if moves[transitions < _LEAST].sum() + firsts[initial < _LEAST].sum() > 1e-10:
            cells, rest = self._emissions(kernel, initial.shape, tops=by_step)
            score, moves = smooth(Chain(LOGS, *_logs(params), 1), cells, segments, by_step)
        return score + rest, cells, moves * (transitions > 0)

    def restricted(
        self, params: Params, kernel: Kernel, segments: Segments, hard: bool
    ) -> tuple[float, Floats, Floats]:
        """The same for a hard or mean-field q, with its bound in place of log L."""
        cells, rest = self._emissions(kernel, (self.k,))
        weights = segments.in_order(np.broadcast_to(segments.weights, segments.rows.shape))
        logs = log(self._begun(params)["initial"]), log(params["transitions"])
        series = restricted.LogChain(segments.in_order(cells).copy(), self.begins, weights, *logs)
        if hard:
            q = (
                segments.in_order(viterbi(*logs, cells, segments)) == np.arange(self.k)[:, None]
            ) * 1.0
        else:
            exact = self.exact(params, kernel, self.unweighted)[1]
            q = restricted.mean_field(series, segments.in_order(exact))
        bound, moves = restricted.bound_and_moves(series, q)
        return bound + rest, segments.in_cells(q * weights), moves

    def likeliest_path(self, params: Params, kernel: Kernel) -> Ints:
        scores = self._emissions(kernel, (self.k,))[0]
        return viterbi(*_logs(self._begun(params)), scores, self.unweighted)


def _logs(params: Params) -> tuple[Floats, Floats]:
    initial, transitions = (
        np.where(params[name] > 0, log(params[name]), _LOG_NEVER)
        for name in ("initial", "transitions")
    )
    return initial, transitions
