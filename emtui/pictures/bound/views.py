"""The likelihood with the ELBO, the lower bound that EM maximises in its place."""

from collections.abc import Callable
from functools import partial

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Chart, Mark, Series
from emtui.engine.bound import bound_along, curve_along, line
from emtui.pictures.bound import terms
from emtui.pictures.bound.slice import slice_chart
from emtui.pictures.bound.stairs import stairs_chart
from emtui.pictures.bound.step import step_chart, step_of
from emtui.pictures.curves import Knots, refined, through
from emtui.pictures.parameters import lone_entry
from emtui.pictures.scene import Scene, point_at

_LAST = 1.5
_AT = np.arange(_LAST * 64 + 1) / 64
_KNOTS = (0.0, 0.5, 0.75, 0.875, 1.0, 1.125, 1.25, _LAST)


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
        return _at_its_peak(scene, coarse, halted)
    gap = "" if scene.frame.step == "start" else f" ({terms.gap_words(scene)})"
    note = f"Already converged{gap}: a round gains nothing from this start."
    return Chart("Bound: converged", note=note)


def _drawn(knots: Knots, floor: float) -> Floats:
    """A cliff far below the chart, as after a collapse, would throw a cubic into a false peak."""
    return through({at: max(height, floor) for at, height in knots.items()}, _AT)


def _at_its_peak(scene: Scene, coarse: bool, halted: Callable[[], bool]) -> Chart:
    """Why a converged run stays put: its last ELBO peaks just where it stands.

    Along the line from the run's start through its end, since the last step has no length.
    """
    history, frame, model = scene.history, scene.frame, scene.history.model
    point = point_at(history, frame.round - 1)
    path = line(model, history.em_run.options.fix, history.params(0), frame.params)
    top, first = terms.height(frame), terms.height(history[0])
    depth = max(abs(top - first), top - point.score, 1e3 * terms.NOISE * abs(top))
    floor = top - 2 * depth
    knots = refined({}, partial(bound_along, model, point, path), _KNOTS, 16, floor=floor)
    bound = _drawn(knots, floor)
    series = [Series("dashed", _AT, bound, "bound", "bound")]
    if frame.log_likelihood is not None:
        wanted = (0.75, 1.25) if coarse else _KNOTS
        most = 0 if coarse else terms.affordable(model, len(_KNOTS), 16)
        measure = partial(curve_along, model, path)
        curve = _drawn(refined({0.0: first, 1.0: top}, measure, wanted, most, halted, floor), floor)
        curve = np.where(curve < bound, bound, curve)  # only interpolation could put it under
        series.insert(0, Series("line", _AT, curve, "main", terms.of_score(model).curve))
    low, high = top - 1.05 * depth, top + 0.3 * depth
    marks = Mark(1, top, "●", "accent", "now"), Mark(0, high, terms.gap_words(scene), "accent")
    title, ticks = "Bound: converged, at its peak", ((0.0, "start"), (1.0, "now"))
    return Chart(title, tuple(series), marks, (0, _LAST), (low, high), x_ticks=ticks)
