"""log L and its lower bound, the ELBO, along the line through θ old and θ new."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Chart, Mark, Series, Span
from emtui.engine.bound import Path, bound_along, curve_along, line
from emtui.pictures.bound import terms
from emtui.pictures.bound.layers import layers, one_hill
from emtui.pictures.curves import Knots, refined, through
from emtui.pictures.memo import remembered
from emtui.pictures.scene import Scene, point_at

_FIRST, _LAST = -0.75, 2.25
_AT = np.arange(_FIRST * 32, _LAST * 32 + 1) / 32
_KNOTS = (_FIRST, -0.375, 0.0, 0.5, 1.0, 1.625, _LAST)
_TICKS = ((0.0, "θ old"), (1.0, "θ new"))


@dataclass(frozen=True, eq=False)
class RoundLine:
    """One round's line. The start, E and M frames of the round share it, and so its axes."""

    round: int
    path: Path
    base: float  # the height at θ old
    rise: float  # of the bound, or of the score after a jump or without a bound
    jumped: bool
    bound: Knots  # the ELBO, with q from the E step at θ old; empty without a Q
    curve: Knots  # grows as points are paid for; empty without an exact log L

    @property
    def is_noise(self) -> bool:
        return not abs(self.rise) > terms.NOISE * abs(self.base)


def step_of(scene: Scene) -> RoundLine:
    round = max(scene.frame.round, 1)
    return remembered(scene.history, "steps", lambda: _step(scene, round), round, keep=64)


def _step(scene: Scene, round: int) -> RoundLine:
    history, model, fixed = scene.history, scene.history.model, scene.history.em_run.options.fix
    before, point = history[2 * round - 2], point_at(history, round - 1)
    after = history[2 * round] if 2 * round < len(history) else None
    new = after.params if after else model.m_step(point.statistics, point.params, fixed)
    path = cache(line(model, fixed, point.params, new))
    curve = {
        at: frame.log_likelihood
        for at, frame in ((0.0, before), (1.0, after))
        if frame and frame.log_likelihood is not None
    }
    base, jumped = curve.get(0.0, point.score), bool(after and after.jumped)
    if not model.has_bound:
        curve[1.0] = float(curve_along(model, path, np.ones(1))[0])
        return RoundLine(round, path, base, curve[1.0] - base, jumped, {}, curve)
    measure = partial(bound_along, model, point, path)
    bound = refined({}, measure, _KNOTS, 0)
    rise = after.gain if after and jumped else bound[1.0] - bound[0.0]
    bound = refined(bound, measure, (), 16 if jumped else 10, floor=bound[0.0] - 4 * abs(rise))
    return RoundLine(round, path, base, rise, jumped, bound, curve)


def _true_curve(scene: Scene, step: RoundLine, coarse: bool, halted: Callable[[], bool]) -> Floats:
    model = scene.history.model
    if step.curve:
        first = (_FIRST, 1.0, _LAST) if coarse else _KNOTS
        most = 0 if coarse else terms.affordable(model, len(_KNOTS), 13)
        measure, floor = partial(curve_along, model, step.path), step.base - 4 * abs(step.rise)
        step.curve.update(refined(step.curve, measure, first, most, halted, floor))
    return through(dict(step.curve), _AT)


def _old_bound(scene: Scene, step: RoundLine) -> Floats:
    def measured() -> Floats:
        point = point_at(scene.history, step.round - 2)
        measure = partial(bound_along, scene.history.model, point, step.path)
        return through(refined({}, measure, _KNOTS, 0), _AT)

    return remembered(scene.history, "old bounds", measured, step.round, keep=64)


def _y_range(scene: Scene, step: RoundLine) -> Span:
    """Close around the step itself, since a bound soon falls by many times the gain."""
    # A jump can land far down the side of the bound.
    ends = [step.bound.get(at) for at in ((0.0,) if step.jumped else (0.0, 1.0))]
    ends += [step.curve.get(0.0), step.curve.get(1.0)]
    known = [end for end in ends if end is not None and math.isfinite(end)]
    low = min(known)
    high = max(*known, low + abs(step.rise))
    size = high - low
    before = scene.history[2 * step.round - 2]
    old_gap = 0.0 if before.elbo is None else step.base - before.elbo
    is_wide = low < step.base - abs(step.rise)
    below = 0.3 if is_wide else float(np.clip(1.25 * old_gap / size, 0.45, 1.2))
    return low - below * size, high + 0.4 * size


def step_chart(scene: Scene, step: RoundLine, coarse: bool, halted: Callable[[], bool]) -> Chart:
    frame, history, model = scene.frame, scene.history, scene.history.model
    bound = through(step.bound, _AT)
    curve = _true_curve(scene, step, coarse, halted)
    low, high = span = _y_range(scene, step)
    curve, bound = one_hill(_AT, curve, bound, low)
    drawn = layers(
        model, _AT, curve, bound, span, lambda: (point_at(history, step.round - 1), step.path)
    )
    x, y, gap = float(frame.step == "M"), terms.height(frame), terms.kl_gap(frame)
    under: list[Series] = []
    if frame.step == "start":
        drawn = replace(drawn, bound=bound * np.nan, crossing=None)
        under += [Series("dotted", _AT, bound, "faint", "the bound to come")] * (not step.curve)
    marks = drawn.marks()
    if frame.step == "E" and frame.round > 1 and step.bound:
        old = _old_bound(scene, step)
        old = np.where(old > drawn.curve, drawn.curve, old) if model.trusted else old
        under.append(Series("dotted", _AT, old, "faint"))
        if (was := old[_AT == 0][0]) >= low:
            marks.append(Mark(0, was, "△", "faint", "old bound"))
    if frame.step == "M":
        marks.append(Mark(0, step.base, "○", "faint"))
    if frame.step == "M" and step.bound:
        peak, landed = np.nan_to_num(bound, nan=-np.inf).argmax(), (_AT == 1).argmax()
        aimed = model.trusted or bound[peak] - bound[landed] < (high - low) / 100
        peak = landed if aimed and not step.jumped else peak
        marks.append(Mark(_AT[peak], bound[peak], "▲", "bound", "its peak"))
    marks.append(Mark(x, y, "●", "accent", "now", "step"))
    words_at = (x + 0.12, y - gap / 2) if 0.3 < gap / (high - low) < 1 else (_FIRST, high)
    marks.append(Mark(*words_at, terms.gap_words(scene), "accent"))
    series = *under, *drawn.series(*[terms.gap_bar(x, y - gap, y)] * bool(gap))
    along = f"along this {'jump' if step.jumped else 'step'}"
    title = f"Bound: {terms.of_score(model).curve if step.curve else 'its rise'} {along}"
    ticks = ((0.0, "start"), (1.0, "first step")) if frame.step == "start" else _TICKS
    return Chart(title, series, tuple(marks), (_FIRST, _LAST), span, terms.AXIS, x_ticks=ticks)
