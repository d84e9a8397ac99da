"""The likelihood with the ELBO, the lower bound that EM maximises in its place."""

from collections.abc import Callable

import numpy as np

from emtui.core.views import Chart
from emtui.pictures.bound.converged import converged_chart
from emtui.pictures.bound.slice import slice_chart
from emtui.pictures.bound.stairs import stairs_chart
from emtui.pictures.bound.step import step_chart, step_of
from emtui.pictures.bound.terms import gap_words
from emtui.pictures.parameters import lone_entry
from emtui.pictures.scene import Scene


def bound_view_count(scene: Scene) -> int:
    return 3 if lone_entry(scene) else 2


def bound_view(
    scene: Scene, which: int = 0, coarse: bool = False, halted: Callable[[], bool] = bool
) -> Chart:
    """`coarse` pays for few passes over the data. Once halted, it draws what it has."""
    entry, which = lone_entry(scene), which % bound_view_count(scene)
    with np.errstate(all="ignore"):
        if entry and which == 0:
            return slice_chart(scene, entry, coarse, halted)
        if which == bound_view_count(scene) - 1:
            return stairs_chart(scene)
        step = step_of(scene)
        if step.is_noise:
            return _converged(scene, coarse, halted)
        return step_chart(scene, step, coarse, halted)


def _converged(scene: Scene, coarse: bool, halted: Callable[[], bool]) -> Chart:
    """A step that small is all rounding, so the line from the start takes its place."""
    if scene.history.em_run.fall:
        return Chart("Bound: not climbed", note="The M step went downhill, so it was not taken.")
    if scene.frame.round > 1:
        return converged_chart(scene, coarse, halted)
    gap = "" if scene.frame.step == "start" else f" ({gap_words(scene)})"
    note = f"Already converged{gap}: a round gains nothing from this start."
    return Chart("Bound: converged", note=note)
