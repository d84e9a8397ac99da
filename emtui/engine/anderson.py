"""Anderson mixing, for the last stretch to a peak when every pass is dear.

Near a peak an EM round is almost linear, so the last few rounds predict its fixed point along many
directions at once, where SQUAREM has one. Far from a peak it heads for saddles too.
"""

from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from emtui.core.arrays import Floats
from emtui.engine.model import Model
from emtui.engine.params import Coordinates
from emtui.engine.rounds import Point, evaluate, squarem
from emtui.options import DEFAULT_TOL

_MEMORY = 20


def anderson(model: Model, point: Point, fixed: Collection[str]) -> Iterator[Point]:
    """Predicts for as long as that gains, with SQUAREM in between."""
    coordinates = Coordinates(model.blocks, fixed, point.params)
    memory: deque[tuple[Floats, Floats]] = deque(maxlen=_MEMORY)

    def remember(seen: Point) -> tuple[Floats, Floats]:
        """Where one round leads from here, and how far that is."""
        end = coordinates.encode(model.m_step(seen.statistics, seen.params, fixed))
        memory.append((end, end - coordinates.encode(seen.params)))
        return memory[-1]

    while True:
        for reached in islice(squarem(model, point, fixed), 4):
            point = reached
            end, step = remember(point)
            yield point
        gain = np.inf
        while gain > DEFAULT_TOL:
            gain = 0.0
            with suppress(np.linalg.LinAlgError):  # the prediction overflowed
                ends, steps = np.diff(memory, axis=0).transpose(1, 2, 0)
                lengths = np.linalg.norm(steps, axis=0) + 1e-300
                mix = np.linalg.lstsq(steps / lengths, step, rcond=1e-7)[0] / lengths
                tried = evaluate(model, coordinates.decode(end - ends @ mix), point.passes)
                point, gain = point._replace(passes=tried.passes), tried.score - point.score
                if np.isfinite(gain):
                    end, step = remember(tried)
            if gain > 0:
                point = tried._replace(jumped=True)
                yield point
