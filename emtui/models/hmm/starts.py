"""Starts for a hidden Markov model: a mixture's starts, with transitions of varied stickiness."""

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.data import Data
from emtui.engine.spaces import Params, Simplex
from emtui.families.family import Family
from emtui.models.starts.starter import Random, Starter

_STICKY = 0.7  # the part of a sticky start's transitions that is staying put


class ChainStarts:
    def __init__(self, family: Family, data: Data, k: int) -> None:
        self._starter, self._k, self._simplex = Starter(family, data, k), k, Simplex([k])

    def _fitted(self, responsibilities: Floats, stickiness: float) -> Params:
        """Transitions as the responsibilities follow one another, blended with staying put."""
        emissions, used = self._starter.fit(responsibilities)
        used, even = used / (used.sum(0) + 1e-300), np.full((self._k, self._k), 1 / self._k)
        seen = 0.9 * self._simplex.normalised(used[:, :-1] @ used[:, 1:].T, even) + 0.1 * even
        transitions = (1 - stickiness) * seen + stickiness * np.eye(self._k)
        return {"initial": even[0], "transitions": transitions, **emissions}

    def start(self, rng: Random, turn: int) -> Params:
        if turn % 3 == 2:  # states that differ little in one step may differ much over many
            params = self._fitted(self._starter.softened(rng, 1), 0)
            rows = rng.dirichlet(np.full(self._k, 0.7), self._k)
            sticky = 0.1 * rows + 0.9 * np.eye(self._k)
            return {**params, "transitions": self._simplex.inward(sticky if turn % 2 else rows)}
        return self._fitted(self._starter.responsibilities(rng, turn), _STICKY * (turn % 3))

    def rough_start(self, rng: Random, soft: bool) -> Params:
        starter = self._starter
        return self._fitted(
            starter.softened(rng, 0) if soft else starter.responsibilities(rng, 1), 0
        )

    def vary(self, rng: Random, params: Params) -> Params:
        responsibilities = self._starter.moved(rng, params, np.full(self._k, -np.log(self._k)))
        return self._fitted(responsibilities, rng.choice([0, _STICKY]))
