"""Forward-backward, the E step of Baum-Welch, and Viterbi.

Each segment is first reduced to a k x k transfer matrix. Multiplying those in a tree tells each
one what comes before and after it, and then all segments run forwards and backwards at once.
Emissions are states x steps x segments, and padding emits with certainty.
"""

from typing import NamedTuple

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.engine import parallel
from emtui.engine.spaces import log
from emtui.models.hmm.segments import Segments
from emtui.models.hmm.semirings import BEST, Semiring

_NUMBERS_IN_CACHE = 50_000


class Chain(NamedTuple):
    ring: Semiring
    initial: Floats
    transitions: Floats
    stride: int  # steps that can pass between rescalings without underflow


class Smoothed(NamedTuple):
    log_likelihood: Floats
    moves: Floats  # expected count of each transition


def smooth(
    chain: Chain, emissions: Floats, segments: Segments, by_step: Floats | None = None
) -> Smoothed:
    """Turns `emissions`, in place, into each state's responsibility x its sequence's weight.

    log p(step | the steps before it) is added to `by_step`, which is steps x segments.
    """
    ring, count = chain.ring, emissions.shape[-1]
    before, after = chain.initial[..., None].repeat(count, -1), None
    if segments.linked:
        before, after = _neighbours(chain, _transfers(chain, emissions, segments))

    def summed(span: slice) -> tuple[Floats, Floats]:
        cells, weights = emissions[..., span], segments.weights[span]
        own = None if by_step is None else by_step[:, span]
        log_likelihood = _forward(chain, cells, before[..., span], own) @ weights
        moves: Floats | float = 0.0
        if after is not None:
            moves = _cross(
                chain, cells[..., -1, :], after[..., span], weights * ~segments.last[span]
            )
        real = None if segments.real is None else segments.real[:, span]
        return log_likelihood, moves + _backward(chain, cells, weights, real)

    log_likelihood, moves = parallel.total(summed, _spans(count, 2 * chain.initial.size))
    if ring.one == 0:
        np.exp(emissions, out=emissions)
    if segments.real is not None or (segments.weights != 1).any():
        emissions *= segments.weights if segments.real is None else segments.real * segments.weights
    return Smoothed(log_likelihood, moves)


def _spans(count: int, numbers: int) -> list[slice]:
    size = -(-count // (1 + count * numbers // _NUMBERS_IN_CACHE))
    return [slice(first, first + size) for first in range(0, count, size)]


def _transfers(chain: Chain, emissions: Floats, segments: Segments) -> Floats:
    """Entry (c, ..., i, j): from state i at segment c's first step to state j at the next one's."""
    ring, onward = chain.ring, np.ascontiguousarray(chain.transitions.mT)
    k, steps, count = emissions.shape[-3:]
    stay = np.where(np.eye(k, dtype=bool), ring.one, ring.zero)[:, :, None]
    transfers, last = np.empty((count, *onward.shape)), segments.last

    def moved(paths: Floats) -> Floats:
        return ring.dot(onward, paths.reshape(*onward.shape[:-1], -1)).reshape(paths.shape)

    def summed(span: slice) -> tuple[()]:
        paths = ring.times(stay, emissions[..., 0, None, span])  # state now x first state x segment
        for step in range(1, steps):
            if step % chain.stride == 0:
                ring.normalise(paths, (-3, -2))
            old, paths = paths, moved(paths)
            ring.times(paths, emissions[..., step, None, span], out=paths)
            if (
                ring is BEST and segments.real is not None
            ):  # a sum over moves is 1, but no one move is
                np.copyto(paths, old, where=~segments.real[step, span])
        # After a sequence's last segment the chain starts afresh.
        ended = ring.plus.reduce(paths, -3, keepdims=True)
        afresh = ring.times(ended, chain.initial[..., None, None])
        transfers[span] = np.where(last[span], afresh, moved(paths)).T.transpose(_turn(onward))
        return ()

    parallel.total(summed, _spans(count, onward.size))
    return transfers


def _turn(matrices: Floats) -> tuple[int, ...]:
    """Brings an axis of starts, if there is one, from last to second."""
    return (0, 3, 1, 2) if matrices.ndim == 3 else (0, 1, 2)


def _neighbours(chain: Chain, transfers: Floats) -> tuple[Floats, Floats]:
    """For each segment: its first state given the past, and the future given the next one's."""
    ring, levels = chain.ring, [transfers]
    while len(matrices := levels[-1]) > 1:
        ring.normalise(matrices, (-2, -1))
        paired = ring.dot(matrices[:-1:2], matrices[1::2])
        levels.append(np.concatenate([paired, matrices[-1:]]) if len(matrices) % 2 else paired)
    # (before, after) x nodes x states
    sides = np.array([[chain.initial], [np.full(chain.initial.shape, ring.one)]])
    for matrices in levels[-2::-1]:
        pairs = len(matrices) // 2
        parents, sides = sides, sides.repeat(2, 1)[:, : len(matrices)]
        sides[0, 1::2] = ring.dot(parents[0, :pairs, ..., None, :], matrices[:-1:2])[..., 0, :]
        sides[1, :-1:2] = ring.dot(matrices[1::2], parents[1, :pairs, ..., None])[..., 0]
        ring.normalise(sides, -1)
    before, after = sides.transpose(0, *range(2, sides.ndim), 1)
    return before, after


def _forward(chain: Chain, cells: Floats, before: Floats, by_step: Floats | None) -> Floats:
    """Turns emissions into α, at any scale but for the last step. Returns each one's log total."""
    ring, onward, steps = chain.ring, chain.transitions.mT, cells.shape[-2]
    totals: Floats = np.zeros(1)
    for step in range(steps):
        alpha = cells[..., step, :]
        ring.times(alpha, ring.dot(onward, cells[..., step - 1, :]) if step else before, out=alpha)
        if (step + 1) % chain.stride == 0 or step == steps - 1 or by_step is not None:
            scale = ring.to_log(ring.normalise(alpha, -2)[..., 0, :])
            totals = totals + scale
            if by_step is not None:
                by_step[step] += scale
    return totals


def _cross(chain: Chain, alpha: Floats, after: Floats, weights: Floats) -> Floats:
    """Turns each segment's last α into γ, and counts the moves into the next segment."""
    ring, old = chain.ring, alpha.copy()
    future = np.where(weights > 0, ring.dot(chain.transitions, after), ring.one)
    ahead = ring.over(after, ring.normalise(ring.times(alpha, future, out=alpha), -2))
    return _counted(chain, _pairs(ring, old, ahead, weights))


def _backward(chain: Chain, cells: Floats, weights: Floats, real: Flags | None) -> Floats:
    """Turns α into γ: γ(t − 1) = α(t − 1) x A (γ(t) / Aᵀα(t − 1)). Returns the moves."""
    ring, transitions, onward = chain.ring, chain.transitions, chain.transitions.mT
    pairs = np.full(transitions.shape, ring.zero)
    plain = real is None and (weights == 1).all()
    for step in range(cells.shape[-2] - 1, 0, -1):
        alpha = cells[..., step - 1, :]
        ahead = ring.dot(onward, alpha)
        ring.over(cells[..., step, :], ahead, out=ahead)
        counts = None if plain else weights if real is None else weights * real[step]
        ring.plus(pairs, _pairs(ring, alpha, ahead, counts), out=pairs)
        ring.times(alpha, ring.dot(transitions, ahead), out=alpha)
    return _counted(chain, pairs)


def _pairs(ring: Semiring, alpha: Floats, ahead: Floats, weights: Floats | None) -> Floats:
    if weights is not None:
        ahead = ring.times(ahead, weights if ring.one else log(weights))
    return ring.dot(alpha, ahead.mT)


def _counted(chain: Chain, pairs: Floats) -> Floats:
    return chain.ring.to_probability(chain.ring.times(pairs, chain.transitions))


def viterbi(log_initial: Floats, log_moves: Floats, scores: Floats, segments: Segments) -> Ints:
    """The likeliest path, steps x segments, from log emissions, which it overwrites."""
    k, steps, count = scores.shape
    real = np.ones((steps, count), bool) if segments.real is None else segments.real
    entry, leaving = np.tile(log_initial[:, None], count), np.zeros((k, count))
    if segments.linked:
        firsts = _first_states(Chain(BEST, log_initial, log_moves, steps), scores, segments)
        entry = np.where(firsts == np.arange(k)[:, None], 0, -np.inf)
        leaving = np.where(segments.last, 0, log_moves[:, np.roll(firsts, -1)])
    scores[:, 0] += entry
    for step in range(1, steps):
        reached = BEST.dot(log_moves.T, scores[:, step - 1]) + scores[:, step]
        scores[:, step] = np.where(real[step], reached, scores[:, step - 1])
    path = np.empty((steps, count), np.intp)
    path[-1] = (scores[:, -1] + leaving).argmax(0)
    for step in range(steps - 1, 0, -1):
        previous = (scores[:, step - 1] + log_moves[:, path[step]]).argmax(0)
        path[step - 1] = np.where(real[step], previous, path[step])
    return path


def _first_states(chain: Chain, scores: Floats, segments: Segments) -> Ints:
    """Where one best path enters each segment. Choosing in turn keeps tied paths from mixing."""
    transfers = _transfers(chain, scores, segments)
    onward = transfers + _neighbours(chain, transfers.copy())[1].T[:, None]
    states = [int((chain.initial + onward[0].max(1)).argmax())]
    for choices in onward.argmax(2).tolist()[:-1]:
        states.append(choices[states[-1]])
    return np.array(states)
