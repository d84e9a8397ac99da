"""Forward-backward and Viterbi over lanes.

Each lane is first boiled down to a k x k transfer matrix. Multiplying those in a tree tells every
lane what comes before and after it, and then all lanes run forwards and backwards at once.
Emissions are states x steps x lanes, and padding emits with certainty.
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
    log_likelihood: float
    moves: Floats  # expected count of each transition


def smooth(chain: Chain, emissions: Floats, lanes: Segments) -> Smoothed:
    """Turns `emissions`, in place, into each state's chance times its sequence's weight."""
    k, _, count = emissions.shape
    ring = chain.ring
    before, after = np.tile(chain.initial[:, None], count), None
    if lanes.linked:
        before, after = _neighbours(chain, _transfers(chain, emissions, lanes))

    def visit(span: slice) -> tuple[float, Floats]:
        cells, weights = emissions[:, :, span], lanes.weights[span]
        log_likelihood = float(_forward(chain, cells, before[:, span]) @ weights)
        moves: Floats = np.zeros((k, k))
        if after is not None:
            moves = _cross(chain, cells[:, -1], after[:, span], weights * ~lanes.last[span])
        real = None if lanes.real is None else lanes.real[:, span]
        return log_likelihood, moves + _backward(chain, cells, weights, real)

    log_likelihood, moves = parallel.total(visit, _spans(count, 2 * k))
    if ring.one == 0:
        np.exp(emissions, out=emissions)
    if lanes.real is not None or (lanes.weights != 1).any():
        emissions *= lanes.weights if lanes.real is None else lanes.real * lanes.weights
    return Smoothed(float(log_likelihood), moves)


def _spans(count: int, numbers: int) -> list[slice]:
    size = -(-count // (1 + count * numbers // _NUMBERS_IN_CACHE))
    return [slice(first, first + size) for first in range(0, count, size)]


def _transfers(chain: Chain, emissions: Floats, lanes: Segments) -> Floats:
    """Entry (c, i, j): from state i at lane c's first step to state j at the next lane's."""
    ring, onward = chain.ring, np.ascontiguousarray(chain.transitions.T)
    k, steps, count = emissions.shape
    stay = np.where(np.eye(k, dtype=bool), ring.one, ring.zero)[:, :, None]
    transfers, last = np.empty((count, k, k)), lanes.last

    def moved(paths: Floats) -> Floats:
        return ring.dot(onward, paths.reshape(k, -1)).reshape(paths.shape)

    def visit(span: slice) -> tuple[()]:
        paths = ring.times(stay, emissions[:, 0, span])  # state now x first state x lane
        for step in range(1, steps):
            if step % chain.stride == 0:
                ring.normalise(paths, (0, 1))
            old, paths = paths, moved(paths)
            ring.times(paths, emissions[:, step, None, span], out=paths)
            if ring is BEST and lanes.real is not None:  # a sum over moves is 1, but no one move is
                np.copyto(paths, old, where=~lanes.real[step, span])
        # After a sequence's last lane the chain starts afresh.
        afresh = ring.times(ring.plus.reduce(paths), chain.initial[:, None, None])
        transfers[span] = np.where(last[span], afresh, moved(paths)).T
        return ()

    parallel.total(visit, _spans(count, k * k))
    return transfers


def _neighbours(chain: Chain, transfers: Floats) -> tuple[Floats, Floats]:
    """For each lane: its first state given the past, and the future given the next lane's."""
    ring, k = chain.ring, len(chain.initial)
    levels = [transfers]
    while len(matrices := levels[-1]) > 1:
        ring.normalise(matrices, (1, 2))
        paired = ring.dot(matrices[:-1:2], matrices[1::2])
        levels.append(np.concatenate([paired, matrices[-1:]]) if len(matrices) % 2 else paired)
    sides = np.array([[chain.initial], [np.full(k, ring.one)]])  # (before, after) x nodes x states
    for matrices in levels[-2::-1]:
        pairs = len(matrices) // 2
        parents, sides = sides, sides.repeat(2, 1)[:, : len(matrices)]
        sides[0, 1::2] = ring.dot(parents[0, :pairs, None], matrices[:-1:2])[:, 0]
        sides[1, :-1:2] = ring.dot(matrices[1::2], parents[1, :pairs, :, None])[:, :, 0]
        ring.normalise(sides, 2)
    return sides[0].T, sides[1].T


def _forward(chain: Chain, cells: Floats, before: Floats) -> Floats:
    """Turns emissions into α, at any scale but for the last step. Returns each lane's log total."""
    ring, onward, steps = chain.ring, chain.transitions.T, cells.shape[1]
    totals = np.zeros(cells.shape[2])
    for step in range(steps):
        alpha = cells[:, step]
        ring.times(alpha, ring.dot(onward, cells[:, step - 1]) if step else before, out=alpha)
        if (step + 1) % chain.stride == 0 or step == steps - 1:
            totals += ring.to_log(ring.normalise(alpha, 0)[0])
    return totals


def _cross(chain: Chain, alpha: Floats, after: Floats, weights: Floats) -> Floats:
    """Turns each lane's last α into γ, and counts the moves into the next lane."""
    ring = chain.ring
    old = alpha.copy()
    ring.times(
        alpha, np.where(weights > 0, ring.dot(chain.transitions, after), ring.one), out=alpha
    )
    ahead = ring.over(after, ring.normalise(alpha, 0))
    return _counted(chain, _pairs(ring, old, ahead, weights))


def _backward(chain: Chain, cells: Floats, weights: Floats, real: Flags | None) -> Floats:
    """Turns α into γ: γ(t − 1) = α(t − 1) x A (γ(t) / Aᵀα(t − 1)). Returns the moves."""
    ring, transitions = chain.ring, chain.transitions
    pairs = np.full(transitions.shape, ring.zero)
    plain = real is None and (weights == 1).all()
    for step in range(cells.shape[1] - 1, 0, -1):
        alpha = cells[:, step - 1]
        ahead = ring.dot(transitions.T, alpha)
        ring.over(cells[:, step], ahead, out=ahead)
        counts = None if plain else weights if real is None else weights * real[step]
        ring.plus(pairs, _pairs(ring, alpha, ahead, counts), out=pairs)
        ring.times(alpha, ring.dot(transitions, ahead), out=alpha)
    return _counted(chain, pairs)


def _pairs(ring: Semiring, alpha: Floats, ahead: Floats, weights: Floats | None) -> Floats:
    if weights is not None:
        ahead = ring.times(ahead, weights if ring.one else log(weights))
    return ring.dot(alpha, ahead.T)


def _counted(chain: Chain, pairs: Floats) -> Floats:
    return chain.ring.to_chance(chain.ring.times(pairs, chain.transitions))


def viterbi(log_initial: Floats, log_moves: Floats, scores: Floats, lanes: Segments) -> Ints:
    """The likeliest path, steps x lanes, from log emissions, which it overwrites."""
    k, steps, count = scores.shape
    real = np.ones((steps, count), bool) if lanes.real is None else lanes.real
    entry, leaving = np.tile(log_initial[:, None], count), np.zeros((k, count))
    if lanes.linked:
        firsts = _first_states(Chain(BEST, log_initial, log_moves, steps), scores, lanes)
        entry = np.where(firsts == np.arange(k)[:, None], 0, -np.inf)
        leaving = np.where(lanes.last, 0, log_moves[:, np.roll(firsts, -1)])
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


def _first_states(chain: Chain, scores: Floats, lanes: Segments) -> Ints:
    """Where one best path enters each lane. Choosing in turn keeps tied paths from mixing."""
    transfers = _transfers(chain, scores, lanes)
    onward = transfers + _neighbours(chain, transfers.copy())[1].T[:, None]
    states = [int((chain.initial + onward[0].max(1)).argmax())]
    for choices in onward.argmax(2).tolist()[:-1]:
        states.append(choices[states[-1]])
    return np.array(states)
