"""Where a run stands against a peak: on it when converged, or off it after a wrong step."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Chart, Mark, Span
from emtui.engine.bound import Path, bound_along, curve_along, line
from emtui.engine.params import Coordinates
from emtui.engine.spaces import Params
from emtui.pictures.bound import terms
from emtui.pictures.bound.layers import Layers, layers, one_hill
from emtui.pictures.bound.misses import MissedPeak
from emtui.pictures.bound.step import RoundLine
from emtui.pictures.curves import Knots, refined, through
from emtui.pictures.scene import Scene, point_at
from emtui.pictures.words import amount

_NEAR, _FAR = -1.0, 0.75  # from a peak, in units of the distance that is shown before it
_FROM_PEAK = np.arange(_NEAR * 64, _FAR * 64 + 1) / 64
_KNOTS = np.array([_NEAR, -0.5, -0.25, -0.125, 0, 0.125, 0.25, _FAR])


def converged_chart(scene: Scene, coarse: bool, halted: Callable[[], bool]) -> Chart:
    """Why a converged run stays put: its last ELBO peaks just where it stands.

    Along the line from the run's start through its end, since the last step has no length.
    """
    history, frame, model = scene.history, scene.frame, scene.history.model
    top, gap = terms.height(frame), terms.kl_gap(frame)
    origin, first, unit = history.params(0), terms.height(history[0]), model.unit(top)
    from_start = not model.one_peak or abs(top - first) > terms.NOISE * abs(top)
    if not from_start:
        origin = _nearby(scene)
        first = float(curve_along(model, lambda _: origin, np.zeros(1))[0])
    climbed = abs(top - first)
    if frame.step == "start" or not climbed > terms.NOISE * abs(top):
        said = "" if frame.step == "start" else f" ({terms.gap_words(scene)})"
        note = f"Already converged{said}: a round gains nothing from this start."
        return Chart("Bound: converged", note=note)
    # From a start close by, look further out, lest the last small gain be magnified into a slope.
    reach = float(np.clip(np.sqrt(unit / climbed), 1, 1e4))
    depth = max(climbed * reach**2, 2 * gap)
    span = top - 1.05 * depth, top + 0.3 * depth
    drawn = _layers(scene, _line(scene, origin, frame.params), reach, span, coarse, halted)
    is_closed, words = terms.has_settled(scene), terms.gap_words(scene)
    marks = Mark(1, top, "●", "accent", "now"), Mark(drawn.at[0], span[1], words, "accent")
    sticks = [] if is_closed or not gap else [terms.gap_bar(1, top - gap, top)]
    return Chart(
        f"Bound: {_standing(scene, drawn.curve, top + depth / 50)}",
        drawn.series(*sticks),
        (*drawn.marks(), *marks),
        (drawn.at[0] - 0.02 * reach, drawn.at[-1]),
        span,
        terms.AXIS,
        x_ticks=((0.0, "start"), (1.0, "now"))[reach > 4 or not from_start :],
        level=top,
    )


def _nearby(scene: Scene) -> Params:
    """For a run that began on its only peak, and so has no line of its own."""
    history, params = scene.history, scene.frame.params
    coordinates = Coordinates(history.model.blocks, history.em_run.options.fix, params)
    return coordinates.decode(0.999 * coordinates.encode(params) - 1e-9)


def _standing(scene: Scene, curve: Floats, ceiling: float) -> str:
    if (curve > ceiling).any() and scene.history.model.exact:
        return "stopped, short of the peak"
    if scene.history.model.collapsed(scene.frame.params, scene.statistics):
        return "collapsed, on a spike"
    return "converged, at its peak"


def miss_chart(scene: Scene, miss: MissedPeak, coarse: bool, halted: Callable[[], bool]) -> Chart:
    """Along the line from where the step landed through the peak, so that both are exact."""
    frame, of_bound = scene.frame, miss.of == "bound"
    landed, top = miss.height - miss.shortfall, miss.height
    path, reach = _line(scene, frame.params, miss.params), 1.6
    ends = [landed, top]
    if of_bound and frame.log_likelihood is not None:
        # log L is shown too, unless that would flatten the miss.
        there = curve_along(scene.history.model, path, np.ones(1))[0]
        near = [
            each for each in (frame.log_likelihood, there) if abs(each - top) < 3 * miss.shortfall
        ]
        ends += near
    size = max(ends) - min(ends)
    span = min(ends) - 0.5 * size, max(ends) + 0.45 * size
    drawn = _layers(scene, path, reach, span, coarse, halted)
    landing = "M lands" if of_bound else "run ends"
    marks = (
        *drawn.marks(),
        Mark(1, top, "▲", "bound" if of_bound else "main", "peak"),
        Mark(0, landed, "●", "accent", landing),
        Mark(drawn.at[0], span[1], f"{amount(miss.shortfall)} short of the peak", "accent"),
    )
    if of_bound and len(ends) == 2:
        drawn = replace(drawn, curve=drawn.curve * np.nan)
    title = f"Bound: {'the M step misses its peak' if of_bound else 'the run ends off the peak'}"
    x_range, ticks = (drawn.at[0], drawn.at[-1]), ((0.0, landing), (1.0, "peak"))
    return Chart(title, drawn.series(), marks, x_range, span, terms.AXIS, x_ticks=ticks, level=top)


def left_gap_chart(
    scene: Scene, step: RoundLine, coarse: bool, halted: Callable[[], bool]
) -> Chart:
    """Close up on a gap that a wrong E step has left, which the whole step would dwarf."""
    top, gap = step.base, terms.kl_gap(scene.frame)
    span = top - 3.5 * abs(gap), top + 2.5 * abs(gap)
    drawn = _layers(scene, lambda at: step.path(at - 1), abs(gap / step.rise), span, coarse, halted)
    words = Mark(drawn.at[0], span[1], terms.gap_words(scene), "accent")
    return Chart(
        "Bound: the E step leaves a gap",
        drawn.series(terms.gap_bar(1, top - gap, top)),
        (*drawn.marks(), Mark(1, top, "●", "accent", "now"), words),
        (drawn.at[0], drawn.at[-1]),
        span,
        f"{terms.AXIS}, close up",
        x_ticks=((1.0, "θ old"),),
    )


def _line(scene: Scene, first: Params, second: Params) -> Path:
    return cache(line(scene.history.model, scene.history.em_run.options.fix, first, second))


def _layers(
    scene: Scene, path: Path, reach: float, span: Span, coarse: bool, halted: Callable[[], bool]
) -> Layers:
    """Around 1 on the path, from `reach` before it."""
    model, point = scene.history.model, point_at(scene.history, scene.frame.round - 1)
    at, places = 1 + reach * _FROM_PEAK, (1 + reach * _KNOTS).tolist()
    floor = 2 * span[0] - span[1]

    def drawn(knots: Knots) -> Floats:
        """A cliff far below, as after a collapse, would throw a cubic into a false peak."""
        return through({x: max(height, floor) for x, height in knots.items()}, at)

    bound: Knots = {}
    if model.has_bound:
        bound = refined({}, partial(bound_along, model, point, path), places, 16, floor=floor)
    curve: Knots = {}
    if scene.frame.log_likelihood is not None:
        most = 0 if coarse else terms.affordable(model, len(places), 16)
        wanted = [places[0], places[2], 1.0, places[-2]] if coarse else places
        curve = refined({}, partial(curve_along, model, path), wanted, most, halted, floor)
    return layers(
        model, at, *one_hill(at, drawn(curve), drawn(bound), span[0]), span, lambda: (point, path)
    )
