"""Item response theory: a mixture over a fixed grid of abilities with normal weights."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.data import Data
from emtui.core.errors import Notice
from emtui.engine.model import Inference
from emtui.engine.spaces import Params
from emtui.families.family import Family
from emtui.families.items import ItemFamily
from emtui.models.mixing import KnownWeights, Mixing
from emtui.models.mixture import Mixture
from emtui.models.starts.partitions import Random

_REPORTED_ABILITIES = np.linspace(-4, 4, 33)


class ItemResponse(Mixture):
    def __init__(self, family: Family, data: Data, k: int = 1, e_step: str = "exact") -> None:
        self.items = cast(ItemFamily, family)
        super().__init__(family, data, len(self.items.nodes))
        self.one_peak, self.most_starts, self.enough_rows = True, 1, 0.0
        self.cost += 4e-4  # the M step iterates

    @property
    def _log_prior(self) -> Floats:
        logs = -(self.items.nodes**2) / 2
        return logs - np.log(np.exp(logs).sum())

    def _mixing(self) -> Mixing:
        return KnownWeights(self._log_prior, self.family.blocks[0])

    def reliability(self, params: Params) -> float:
        """Marginal: the mean over abilities of I / (I + 1), where I is the test's information."""
        information = self.items.information(params, self.items.nodes).sum(1)
        return float(np.exp(self._log_prior) @ (information / (information + 1)))

    def reported(self, params: Params) -> dict[str, Any]:
        test = self.items.information(params, _REPORTED_ABILITIES).sum(1)
        information = {"ability": _REPORTED_ABILITIES.tolist(), "test": test.tolist()}
        return {"reliability": self.reliability(params), "information": information}

    def infer(self, params: Params, rows: Ints | None = None, filling: bool = True) -> Inference:
        inference, nodes = super().infer(params, rows, filling), self.items.nodes
        ability = inference.responsibilities @ nodes
        spread = np.sqrt((inference.responsibilities @ nodes**2 - ability**2).clip(0))
        return replace(inference, labels=None, measures={"ability": ability, "ability_sd": spread})

    def starts(self, rng: Random, turns: Sequence[int]) -> list[Params]:
        return [self._start(rng, turn) for turn in turns]

    def _start(self, rng: Random, turn: int) -> Params:
        """Places from the shares of the answers, and signs from the first factor."""
        values = self.surveyed.values
        means = (np.nansum(values, 1) + 0.5) / ((~np.isnan(values)).sum(1) + 1)
        slopes = np.ones(len(values))
        if not self.items.common:
            centred = np.nan_to_num(values - means[:, None])
            loadings = np.linalg.eigh(centred @ centred.T)[1][:, -1]
            slopes[loadings * np.sign(loadings.sum() or 1) < -0.1 * np.abs(loadings).mean()] = -1
        if turn:
            slopes = slopes * rng.lognormal(0, 0.5, 1 if self.items.common else len(values))
        return self.items.placed(values, slopes)

    def rough_start(self, rng: Random) -> Params:
        """Alike items, each shifted a little along the scale."""
        neutral, places = self.family.neutral(), self.family.blocks[0]
        shifted = (neutral[places.name].T + rng.normal(0, 0.5, self.items.d)).T
        return {**neutral, places.name: np.where(places.space.listed(shifted.shape), shifted, 0)}

    def variations(self, rng: Random, params: Params, count: int) -> list[Params]:
        return self.starts(rng, [1] * count)

    def arranged(self, params: Params, by: Params) -> Params:
        """Ability has no direction of its own: point it the way that most items rise."""
        if np.sign(by["discriminations"]).sum() >= 0:
            return params
        return {name: -value for name, value in params.items()}

    def notices(self, params: Params, statistics: Any, fixed: Collection[str]) -> list[Notice]:
        notices = self.family.notices(params)
        if "discriminations" not in fixed and self.items.d < (2 if self.items.common else 3):
            message = (
                f"There are too few items to tell {self.blocks[0].label} from discrimination. "
                "Add items, or use --fix discriminations."
            )
            notices.append(Notice("too-little-data", message))
        return notices
