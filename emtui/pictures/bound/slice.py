"""With one free number the whole likelihood fits on a chart, with each ELBO where it was."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Chart, Mark, Series, Span
from emtui.engine.bound import bound_along, curve_along
from emtui.engine.spaces import Params, Real
from emtui.pictures.bound import terms
from emtui.pictures.bound.layers import layers
from emtui.pictures.curves import Knots, refined, through
from emtui.pictures.memo import remembered
from emtui.pictures.parameters import Entry, block_named, placed, stride_of, value_of
from emtui.pictures.scene import Scene, point_at

_EARLIER = 3  # bounds kept


def _span(scene: Scene, entry: Entry) -> Span:
    """All the number's range, or else well around where the first round takes it."""
    problem, history = scene.problem, scene.history
    space, start = block_named(problem, entry.block).space, point_at(history, 0)
    if space.limits == (0, 1):
        return 0.001, 0.999
    moved = history.model.m_step(start.statistics, start.params, history.em_run.options.fix)
    low, high = sorted(value_of(problem, params, entry) for params in (start.params, moved))
    reach = (25 if isinstance(space, Real) else 15) * stride_of(problem, moved, entry)
    least = low / 4 if space.limits[0] == 0 else space.limits[0]
    return max(low - reach, least), min(high + reach, space.limits[1])


def slice_chart(scene: Scene, entry: Entry, coarse: bool, halted: Callable[[], bool]) -> Chart:
    problem, history, frame = scene.problem, scene.history, scene.frame
    model, start = history.model, history[0]
    left, right = remembered(history, "slice span", lambda: _span(scene, entry))
    now, y = value_of(problem, frame.params, entry), terms.height(frame)
    first = np.linspace(left, right, 5 if coarse else 9).tolist()

    def path(number: float) -> Params:
        return placed(problem, start.params, entry, number)

    def at_round(round: int) -> float:
        return value_of(problem, history.params(round), entry)

    known: Knots = remembered(history, "slice", dict)
    measure = partial(curve_along, model, path)
    known.update(refined(known, measure, first, 0, halted))
    top = max([terms.height(start), *filter(math.isfinite, known.values())])
    depth = max(1.5 * (top - terms.height(start)), 1.5 * (top - start.score), 4 * model.unit(top))
    # From a start near the peak, that alone would leave a needle.
    depth = max(depth, (top - max(known.get(left, top), known.get(right, top))) / 4)
    most = 0 if coarse else terms.affordable(model, 17, 33)
    known.update(refined(known, measure, (), most, halted, top - 2 * depth))
    top = max([top, *filter(math.isfinite, known.values())])
    at = np.union1d(np.linspace(left, right, 160), [now, at_round(max(frame.round - 1, 0))])

    def bound_made_at(round: int) -> Floats:
        def measured() -> Knots:
            measure = partial(bound_along, model, point_at(history, round), path)
            places = [*np.linspace(left, right, 7).tolist(), at_round(round), at_round(round + 1)]
            return refined({}, measure, _apart(places, right - left), 18, floor=top - 2 * depth)

        return through(remembered(history, "slice bounds", measured, round, keep=64), at)

    rounds = range(max(frame.round - 1 - _EARLIER, 0), frame.round)
    *earlier, bound = [bound_made_at(each) for each in rounds if model.has_bound] or [at * np.nan]
    curve, high = through(dict(known), at), max(top + 0.2 * depth, y)
    curve = np.fmax.reduce([curve, *earlier]) if model.trusted else curve
    span = min(top - depth, y - 0.1 * depth), high
    drawn = layers(
        model, at, curve, bound, span, lambda: (point_at(history, frame.round - 1), path)
    )
    gap = terms.kl_gap(frame)
    series = [Series("dotted", at, each, "faint") for each in earlier]
    series += drawn.series(*[terms.gap_bar(now, y - gap, y)] * bool(gap))
    passed = [round for round in rounds if round < scene.moves]
    marks = [Mark(at_round(each), terms.height(history[2 * each]), "○", "faint") for each in passed]
    marks += drawn.marks()
    if frame.step == "M" and model.has_bound and not frame.jumped:
        marks.append(Mark(now, y - gap, "▲", "bound", "its peak"))
    marks.append(Mark(now, y, "●", "accent", "now", "slice"))
    marks.append(Mark(left, high, terms.gap_words(scene), "accent"))
    title = f"Bound: {terms.of_score(model).curve} over all of {entry.label}"
    spans = (min(left, now), max(right, now)), span
    return Chart(title, tuple(series), tuple(marks), *spans, entry.label, level=top)


def _apart(places: list[float], width: float) -> list[float]:
    """Knots a rounding error apart would make a wild slope; the later one stays."""
    return list({round((at - places[0]) / width, 6): at for at in places}.values())
