"""How likely each component of a mixture is before its row is seen."""

from collections.abc import Collection
from typing import Protocol

import numpy as np

from emtui.core.arrays import Floats
from emtui.engine.params import GROUPS, Block
from emtui.engine.spaces import Params, Simplex, log


class Mixing(Protocol):
    blocks: tuple[Block, ...] = ()

    def log_weights(self, params: Params) -> Floats:
        """log P(group), for each group."""

    def m_step(self, sizes: Floats, params: Params, fixed: Collection[str]) -> Params:
        """Its blocks at the peak of Σ size x log weight, where size = Σ responsibility."""
        return {}


class FreeWeights(Mixing):
    def __init__(self, k: int) -> None:
        self.blocks = (Block("weights", "w", Simplex([k]), (GROUPS,), k - 1, "weight", "mixing"),)

    def log_weights(self, params: Params) -> Floats:
        return log(params["weights"])

    def m_step(self, sizes: Floats, params: Params, fixed: Collection[str]) -> Params:
        """weight = the group's part of all the responsibilities."""
        if "weights" in fixed:
            return {}
        return {"weights": sizes / np.add.reduce(sizes, -1, keepdims=True)}


class KnownWeights(Mixing):
    def __init__(self, log_weights: Floats, like: Block) -> None:
        self._log_weights, self._like = log_weights, like

    def log_weights(self, params: Params) -> Floats:
        starts = params[self._like.name].shape[: -len(self._like.axes)]
        return self._log_weights + np.zeros((*starts, 1))
