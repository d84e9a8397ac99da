"""Why a round lowered the score, which exact EM in exact arithmetic never does."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from emtui.engine.model import SAME_PEAK, Model
from emtui.engine.rounds import Point, em_round

_USUAL_ROUNDING = 1e-9  # of the terms that make up a score
_NUDGES = (1e-15, 1e-14, 1e-13)  # relative changes that stir only a parameter's last digits
_STEADY = 1e-4  # a fall that those move by less than this part of itself is no rounding


class Fall(NamedTuple):
    size: float  # infinite if the round gave no score
    is_fault: bool  # of the model's formulas; otherwise the data has used up the digits
    round: int = 0


def judged(model: Model, old: Point, new: Point, fixed: Collection[str]) -> Fall | None:
    """None if the fall is harmless: slight rounding, or an approximate E step's worse q."""
    if not math.isfinite(new.score):
        return Fall(math.inf, True)
    size, unit = old.score - new.score, model.unit(old.score)
    slight = _USUAL_ROUNDING * (abs(old.score) + model.weight * unit)
    if size <= slight:  # as most rounds at a peak are, so Q is not worked out for them
        return None
    q_function = model.q_function(old.statistics, old.params)
    if not model.exact:
        size = min(size, q_function - model.q_function(old.statistics, new.params))
    if size <= slight + _USUAL_ROUNDING * abs(q_function):
        return None
    # A wrong formula falls by the same amount every time; rounding does not.
    scores = [new.score]
    for nudge in _NUDGES:
        near = em_round(model, {name: x * (1 - nudge) for name, x in old.params.items()}, fixed)
        scores.append(model.e_step(near.following).score - near.score + old.score)
    is_fault = bool(np.ptp(scores) < _STEADY * size)
    return Fall(size, is_fault) if is_fault or size > SAME_PEAK * unit else None
