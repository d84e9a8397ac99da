"""Anderson mixing, for one run's last stretch to a peak when every pass is dear.

Near a peak an EM round is almost linear, so the last few rounds predict its fixed point along many
directions at once, where SQUAREM has one. Far from a peak it heads for saddles too.
"""

from collections import deque
from collections.abc import Collection

import numpy as np

from emtui.core.arrays import Floats
from emtui.engine.model import Model
from emtui.engine.params import Coordinates
from emtui.engine.rounds import Proposal, Round, Squarem, em_round
from emtui.options import DEFAULT_TOL

_MEMORY = 20  # rounds
_BETWEEN = 4  # rounds of SQUAREM before each run of predictions


class Anderson(Squarem):
    """Predicts for as long as that gains, with SQUAREM in between."""

    def __init__(self, model: Model, fixed: Collection[str]) -> None:
        super().__init__(model, fixed)
        self._memory: deque[tuple[Floats, Floats]] = deque(maxlen=_MEMORY)
        self._waiting, self._predicted = _BETWEEN, False

    def propose(self, now: Round) -> Proposal:
        coordinates = Coordinates(self._model.blocks, self._fixed, now.params)

        def seen(round: Round) -> tuple[Floats, Floats]:
            """Where one round leads from there, and how far that is."""
            end = coordinates.encode(round.following)
            return end, end - coordinates.encode(round.params)

        self._predicted = not self._waiting and len(self._memory) > 1
        if self._predicted:
            end, step = seen(now)
            ends, steps = np.diff(self._memory, axis=0).transpose(1, 2, 0)
            lengths = np.linalg.norm(steps, axis=0) + 1e-300
            try:
                mix = np.linalg.lstsq(steps / lengths, step, rcond=1e-7)[0] / lengths
                tried = em_round(self._model, coordinates.decode(end - ends @ mix), self._fixed)
            except np.linalg.LinAlgError:  # the prediction overflowed
                tried = now._replace(score=np.nan)
            proposal = Proposal(tried, 1, True)
            self._waiting = 0 if tried.score - now.score > DEFAULT_TOL else _BETWEEN
        else:
            proposal, self._waiting = super().propose(now), max(self._waiting - 1, 0)
        if np.isfinite(proposal.reached.score):
            self._memory.append(seen(proposal.reached))
        return proposal

    def refused(self, which: list[int]) -> None:
        if not self._predicted:
            super().refused(which)
