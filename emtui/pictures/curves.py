"""Smooth curves from few points, each of which may cost a pass over the data."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.views import Span

Knots = dict[float, float]


def refined(
    known: Knots,
    measure: Callable[[Floats], Floats],
    first: Sequence[float],
    most: int,
    halted: Callable[[], bool] = bool,
    floor: float = -np.inf,
) -> Knots:
    """Measures at `first`, then halves the pieces that bend most above `floor`, up to `most`."""
    knots, waiting = dict(known), [at for at in first if at not in known]
    if waiting and halted is bool:  # nothing can interrupt, so one call does for all
        knots |= zip(waiting, measure(np.array(waiting)).tolist(), strict=True)
        waiting = []
    while (waiting or len(knots) < most) and not halted():
        at = waiting.pop() if waiting else _worst_middle(knots, floor)
        if at in knots:
            break
        knots[at] = float(measure(np.array([at]))[0])
    return knots


def _worst_middle(knots: Knots, floor: float) -> float:
    """In plain Python, which is quicker than NumPy for so few."""
    x = sorted(knots)
    y = [knots[at] if knots[at] > floor else floor for at in x]
    pieces = range(len(x) - 1)
    widths = [x[piece + 1] - x[piece] for piece in pieces]
    slopes = [(y[piece + 1] - y[piece]) / widths[piece] for piece in pieces]
    turns = [0.0, *(abs(after - before) for before, after in pairwise(slopes)), 0.0]
    widest = max(widths)  # as a unit, since a huge width's square would overflow
    errors = [(turns[at] + turns[at + 1]) * (widths[at] / widest) ** 2 for at in pieces]
    piece = max(pieces, key=lambda each: (errors[each] if errors[each] > 0 else 0, widths[each]))
    return x[piece] + widths[piece] / 2


def through(knots: Knots, at: Floats) -> Floats:
    """Cubic pieces through the knots: exact for a parabola, and tame beside a cliff."""
    usable = sorted(knot for knot in knots.items() if math.isfinite(knot[1]))
    if len(usable) < 3:
        return np.full(len(at), np.nan)
    x, y = np.array(usable).T
    with np.errstate(all="ignore"):
        widths = x[1:] - x[:-1]
        chords = (y[1:] - y[:-1]) / widths
        # The slope at each knot is that of the parabola through it and its neighbours.
        bends = (chords[1:] - chords[:-1]) / (widths[1:] + widths[:-1])
        first, last = chords[0] - bends[0] * widths[0], chords[-1] + bends[-1] * widths[-1]
        slopes = np.concatenate([[first], chords[:-1] + bends * widths[:-1], [last]])
        gentler = np.minimum(np.abs(chords[:-1]), np.abs(chords[1:]))
        slopes[1:-1] = slopes[1:-1].clip(-3 * gentler, 3 * gentler)
        piece = (np.searchsorted(x, at, "right") - 1).clip(0, len(widths) - 1)
        u, chord = (at - x[piece]) / widths[piece], chords[piece]
        bulge = (1 - u) * (slopes[piece] - chord) - u * (slopes[piece + 1] - chord)
        values = y[piece] + widths[piece] * u * (chord + (1 - u) * bulge)
    return np.where((at >= x[0]) & (at <= x[-1]), values, np.nan)


def thinned(count: int, most: int) -> Ints:
    """Indices of at most about `most` of `count` rounds, all of the early ones and the last."""
    if count <= most:
        return np.arange(count)
    return np.unique(np.append(np.arange(most // 4), np.linspace(0, count - 1, most).astype(int)))


def by_round(trace: Sequence[float] | Floats) -> tuple[Floats, Floats]:
    """Every round: drawing thins a line, and keeps its spikes."""
    return np.arange(len(trace), dtype=float), np.asarray(trace, float)


def rounds_span(last: int) -> Span:
    last = max(last, 4)
    return -0.03 * last, 1.03 * last


def around_scores(scores: Floats) -> tuple[Span | None, float | None]:
    """A range with room to spare, and the last score, on which the run's mark will rest."""
    known = scores[np.isfinite(scores)]
    if not len(known) or not (margin := 0.1 * float(np.ptp(known))):
        return None, None
    return (float(known.min()) - margin, float(known.max()) + margin), float(known[-1])
