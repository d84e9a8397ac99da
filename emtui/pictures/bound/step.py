"""log L and its lower bound, the ELBO, along the line through θ old and θ new."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Chart, Mark, Series, Span
from emtui.engine.bound import Path, bound_along, curve_along, elbo, line
from emtui.pictures.bound import terms
from emtui.pictures.curves import Knots, refined, through
from emtui.pictures.memo import remembered
from emtui.pictures.scene import Scene, point_at

_FIRST, _LAST = -0.75, 2.25
_AT = np.arange(_FIRST * 32, _LAST * 32 + 1) / 32
_KNOTS = (_FIRST, -0.375, 0.0, 0.5, 1.0, 1.625, _LAST)
_TICKS = ((0.0, "θ old"), (1.0, "θ new"), (2.0, "2×"))


@dataclass(frozen=True, eq=False)
class RoundLine:
    """One round's line. The start, E and M frames of the round share it, and so its axes."""

    round: int
    path: Path
    base: float  # the height at θ old, from which gains are counted
    rise: float  # of the bound or the score, whichever is more
    jumped: bool
    bound: Knots  # the ELBO, with q from the E step at θ old
    curve: Knots  # grows as points are paid for; empty without an exact log L

    @property
    def is_noise(self) -> bool:
        return not self.rise > terms.NOISE * abs(self.base)


def step_of(scene: Scene) -> RoundLine:
    round = max(scene.frame.round, 1)
    return remembered(scene.history, "steps", lambda: _step(scene, round), round, keep=64)


def _step(scene: Scene, round: int) -> RoundLine:
    history, model, fixed = scene.history, scene.history.model, scene.history.em_run.options.fix
    before, point = history[2 * round - 2], point_at(history, round - 1)
    after = history[2 * round] if 2 * round < len(history) else None
    new = after.params if after else model.m_step(point.statistics, point.params, fixed)
    path = line(model, fixed, point.params, new)
    ends = {0.0: point.score, 1.0: elbo(model, point)(new)}
    curve = {
        at: frame.log_likelihood
        for at, frame in ((0.0, before), (1.0, after))
        if frame and frame.log_likelihood is not None
    }
    jumped = bool(after and after.jumped)
    rise = after.gain if after and jumped else ends[1.0] - ends[0.0]
    measure, floor = partial(bound_along, model, point, path), point.score - 4 * rise
    bound = refined(ends, measure, _KNOTS, 16 if jumped else 10, floor=floor)
    return RoundLine(round, path, curve.get(0.0, point.score), rise, jumped, bound, curve)


def _true_curve(scene: Scene, step: RoundLine, coarse: bool, halted: Callable[[], bool]) -> Floats:
    model = scene.history.model
    if step.curve:
        first = (_FIRST, 1.0, _LAST) if coarse else _KNOTS
        most = 0 if coarse else terms.affordable(model, len(_KNOTS), 13)
        measure, floor = partial(curve_along, model, step.path), step.base - 4 * step.rise
        step.curve.update(refined(step.curve, measure, first, most, halted, floor))
    return through(dict(step.curve), _AT)


def _old_bound(scene: Scene, step: RoundLine) -> Floats:
    def measured() -> Floats:
        point = point_at(scene.history, step.round - 2)
        measure = partial(bound_along, scene.history.model, point, step.path)
        return through(refined({}, measure, _KNOTS, 0), _AT)

    return remembered(scene.history, "old bounds", measured, step.round, keep=64)


def _one_hill(bound: Floats) -> Floats:
    """Past a probability of zero the line folds back, and its second hill would mislead."""
    peak = int(np.nan_to_num(bound[_AT <= 1], nan=-np.inf).argmax())
    rises = np.flatnonzero(np.diff(bound[peak:]) > 0)
    folds = rises[_AT[peak + rises] > 1.1]
    return np.where(np.arange(len(bound)) > peak + folds[0], np.nan, bound) if len(folds) else bound


def _y_range(scene: Scene, step: RoundLine) -> Span:
    """Close around the step itself, since a bound soon falls by many times the gain."""
    both = step.bound, step.curve
    ends = [knots[at] - step.base for knots in both for at in knots.keys() & {0, 1}]
    low = min(step.bound[0.0] - step.base, 0 if step.jumped else min(ends))
    high = max(*ends, low + step.rise)
    size = high - low
    before = scene.history[2 * step.round - 2]
    old_gap = 0.0 if before.elbo is None else step.base - before.elbo
    below = 0.3 if low < -step.rise else np.clip(1.25 * old_gap / size, 0.45, 1.2)
    return low - float(below) * size, high + 0.4 * size


def step_chart(scene: Scene, step: RoundLine, coarse: bool, halted: Callable[[], bool]) -> Chart:
    frame, model, base = scene.frame, scene.history.model, step.base
    bound = _one_hill(through(step.bound, _AT)) - base
    curve = _true_curve(scene, step, coarse, halted) - base
    curve = np.where(curve < bound, bound, curve)  # only interpolation could put it under
    low, high = _y_range(scene, step)
    series = [Series("line", _AT, curve, "main", terms.of_score(model).curve)] if step.curve else []
    marks = []
    x, y = float(frame.step == "M"), terms.height(frame) - base
    if frame.step != "start":
        series.append(Series("dashed", _AT, bound, "bound", "bound"))
    elif not step.curve:
        series.append(Series("dotted", _AT, bound, "faint", "the bound to come"))
    if frame.step == "E" and frame.round > 1:
        old = _old_bound(scene, step) - base
        series.insert(0, Series("dotted", _AT, old, "faint"))
        marks.append(Mark(0, old[_AT == 0][0], "△", "bound", "old bound"))
    if frame.step == "M":
        peak = (np.nan_to_num(bound, nan=-np.inf) if step.jumped else _AT == 1).argmax()
        marks += [Mark(0, 0, "○", "faint"), Mark(_AT[peak], bound[peak], "▲", "bound", "its peak")]
    words_at = (_FIRST, high)
    if gap := terms.kl_gap(frame):
        foot = max(y - gap, low)
        series.append(terms.gap_bar(x, foot, y))
        if y - foot > 0.3 * (high - low):
            words_at = (x + 0.12, (foot + y) / 2)
    marks.append(Mark(x, y, "●", "accent", "now", "step"))
    marks.append(Mark(*words_at, terms.gap_words(scene), "accent"))
    gain = f"{terms.of_score(model).gain} along this {'jump' if step.jumped else 'step'}"
    title = f"Bound: {gain}" if step.curve else "Bound alone: gain along this step"
    ticks = ((0.0, "start"), (1.0, "first step")) if frame.step == "start" else _TICKS
    return Chart(title, tuple(series), tuple(marks), (_FIRST, _LAST), (low, high), x_ticks=ticks)
