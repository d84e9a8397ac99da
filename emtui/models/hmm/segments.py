"""Sequences cut into pieces that lie side by side, so that one step advances them all."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.data import Data


@dataclass(frozen=True, eq=False)
class Segments:
    """Cell (t, c) is step t of segment c. A sequence runs on from one segment into the next."""

    rows: Ints  # steps x segments: the row in each cell
    real: Flags | None  # False in the padding after a sequence ends; None if there is none
    first: Flags  # segments that begin a sequence
    weights: Floats  # of each segment's sequence
    observed: Flags | None  # as `real`, but False too at a step that has no row

    @property
    def last(self) -> Flags:
        return np.roll(self.first, -1)

    @property
    def linked(self) -> bool:
        return not self.first.all()

    def in_order(self, cells: NDArray[Any]) -> NDArray[Any]:
        """From ... x steps x segments to ... x rows, a sequence after another."""
        flat = cells.swapaxes(-1, -2).reshape(*cells.shape[:-2], -1)
        return flat if self.real is None else flat[..., self.real.T.ravel()]

    def places(self, count: int) -> Ints:
        """For each of so many rows, its cell among steps x segments, flattened."""
        own = slice(None) if self.observed is None else self.observed.ravel()
        places = np.empty(count, np.intp)
        places[self.rows.ravel()[own]] = np.arange(self.rows.size)[own]
        return places

    def in_cells(self, ordered: Floats) -> Floats:
        """The inverse of `in_order`, with zeros in the padding."""
        cells = np.zeros((*ordered.shape[:-1], self.rows.size))
        cells[..., slice(None) if self.real is None else self.real.T.ravel()] = ordered
        return np.ascontiguousarray(cells.reshape(-1, *self.rows.T.shape).swapaxes(-1, -2))


def lay_out(data: Data, k: int, starts: int) -> Segments:
    (order, begins, observed), weights = _with_gaps(data), data.weights
    lengths = np.diff(begins, append=len(order))
    steps = _segment_length(lengths, k, starts)
    pieces = -(-lengths // steps)
    owner = np.repeat(np.arange(len(begins)), pieces)
    piece = np.arange(len(owner)) - (np.cumsum(pieces) - pieces)[owner]
    places = begins[owner] + piece * steps + np.arange(steps)[:, None]
    ends = (begins + lengths)[owner]
    real = places < ends
    rows = order[np.minimum(places, ends - 1, out=places)]
    segment_weights = np.ones(len(owner)) if weights is None else weights[rows[0]]
    seen = real if observed is None else real & observed[places]
    padding, gaps = None if real.all() else real, None if seen.all() else seen
    return Segments(rows, padding, piece == 0, segment_weights, gaps)


def _with_gaps(data: Data) -> tuple[Ints, Ints, Flags | None]:
    """As `Data.series`, with a row repeated for each absent step after it, and which are not."""
    order, begins = data.series()
    if data.steps is None:
        return order, begins, None
    spans = np.diff(data.steps[order], append=0)
    spans[begins - 1] = 1
    places, observed = spans.cumsum() - spans, np.zeros(spans.sum(), bool)
    observed[places] = True
    return order.repeat(spans), places[begins], observed


def _segment_length(lengths: Ints, k: int, starts: int) -> int:
    distinct, counts = np.unique(lengths, return_counts=True)
    candidates = np.unique(np.geomspace(1, distinct[-1], 60).round().astype(int))
    segments = np.array([-(-distinct // steps) @ counts for steps in candidates])
    shared, each = seconds(candidates, segments, k, candidates < distinct[-1])
    return int(candidates[(shared + starts * each).argmin()])


def seconds(
    steps: Ints | int, segments: Ints | int, k: int, linked: Flags | bool
) -> tuple[Floats, Floats]:
    """Forward-backward's cost, fitted to timings: for a stack's calls, and for each start."""
    cells = steps * segments
    links = 0.4e-9 * k * k * cells + (0.3e-6 + 8e-9 * k * k) * segments
    shared = 9e-6 * steps + linked * (4e-6 * steps + 2e-5 * np.log2(segments))
    return np.asarray(shared), np.asarray(5e-7 * steps + 3e-9 * k * cells + linked * links)
