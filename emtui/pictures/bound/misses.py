"""The peak that a user's own step should have reached, found from the heights alone."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from emtui.engine.bound import elbo
from emtui.engine.spaces import Params
from emtui.own.half_steps import SLIGHT
from emtui.own.numerical_step import Objective
from emtui.pictures.memo import remembered
from emtui.pictures.scene import Scene, point_at

# In log L. A sound run stops a little short too, by its tolerance, but a sound M step does not.
_LEAST = {"bound": SLIGHT, "log L": 1e-3}
_MOST_NUMBERS = 60  # a search over more would hold up the screen


class MissedPeak(NamedTuple):
    of: Literal["bound", "log L"]
    params: Params  # at the peak
    height: float
    shortfall: float


def miss_of(scene: Scene, at_rest: bool) -> MissedPeak | None:
    """Of the M step just taken; failing that, of a run that has come to rest."""
    model, frame = scene.history.model, scene.frame
    if sum(block.count for block in model.blocks) > _MOST_NUMBERS:
        return None

    def found() -> MissedPeak | None:
        missed = None
        if frame.step == "M" and model.has_bound and not frame.jumped:
            missed = _miss(scene, "bound", elbo(model, point_at(scene.history, frame.round - 1)))
        if missed is None and at_rest:
            missed = _miss(scene, "log L", lambda params: model.log_likelihood(params) or 0.0)
        return missed

    return remembered(scene.history, "misses", found, frame.index, keep=64)


def _miss(
    scene: Scene, of: Literal["bound", "log L"], height: Callable[[Params], float]
) -> MissedPeak | None:
    """Blocks join the search only once they would rise, as most mistakes are in just one."""
    model, params, fixed = scene.history.model, scene.frame.params, scene.history.em_run.options.fix
    peak, held, least = params, {*params}, _LEAST[of]

    def over(free: set[str]) -> Objective:
        return Objective(height, model.blocks, peak, {*params} - free | {*fixed})

    while rising := {name for name in held if _rises(over({name}), least / 1e4)}:
        held -= rising
        peak = over({*params} - held).peak(enough=least / 1e3, most=30)
    if peak is params:
        return None
    top = height(peak)
    shortfall = top - height(params)
    return MissedPeak(of, peak, top, shortfall) if shortfall > least + 1e-10 * abs(top) else None


def _rises(objective: Objective, least: float) -> bool:
    """A probe along one slanted line, which spares a sound step the whole search."""
    here = objective.here
    step = 1e-4 * np.where(here, here, 1) * np.random.default_rng(0).normal(size=len(here))
    behind, top, ahead = (objective.at(here + side * step) for side in (-1, 0, 1))
    slope, bend = (ahead - behind) / 2, abs(2 * top - ahead - behind)
    return abs(slope) > 1e-14 * abs(top) and slope**2 > 2 * least * bend
