"""How likely each component of a mixture is before its row is seen."""

from collections.abc import Collection
from typing import Any, Protocol

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.errors import Notice
from emtui.core.expressions import Term, Update
from emtui.engine.params import GROUPS, Block
from emtui.engine.spaces import Params, Simplex, log
from emtui.families.numerical import Kept


class Mixing(Protocol):
    blocks: tuple[Block, ...] = ()
    method: str = ""  # its M step in a sentence, unless each weight is a share of the members

    def log_weights(self, params: Params) -> Floats:
        """log P(group), for each group."""

    def m_step(self, sizes: Floats, params: Params, fixed: Collection[str]) -> Params:
        """Its blocks at the peak of Σ size x log weight, where size = Σ responsibility."""
        return {}

    def updates(self, sizes: Floats, group: int) -> list[Update]:
        """How the M step sets a group's weight, if by a formula."""
        return []

    # The rest is for weights that may differ from member to member. `members` holds each one's
    # `design` with its responsibilities.

    def design(self, covariates: Floats) -> Floats:
        return covariates

    def log_prior(self, params: Params, design: Floats) -> Floats:
        """log P(class), classes x members, or x 1 if it is the same for all."""
        return self.log_weights(params)[..., None]

    def q_function(self, members: Kept, params: Params) -> float:
        return float(members.sizes @ self.log_weights(params))

    def fit(self, members: Kept, params: Params, fixed: Collection[str], rough: bool) -> Params:
        """Its blocks at the peak of `q_function`, or near it if `rough`."""
        return self.m_step(members.sizes, params, fixed)

    def notices(self, params: Params) -> list[Notice]:
        return []

    def reported(self, params: Params) -> dict[str, Any]:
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

    def updates(self, sizes: Floats, group: int) -> list[Update]:
        return [Update("weights", (group,), Term("Σ r", sizes[group]) / Term("n", sizes.sum()))]


class KnownWeights(Mixing):
    def __init__(self, log_weights: Floats, like: Block) -> None:
        self._log_weights, self._like = log_weights, like

    def log_weights(self, params: Params) -> Floats:
        starts = params[self._like.name].shape[: -len(self._like.axes)]
        return self._log_weights + np.zeros((*starts, 1))
