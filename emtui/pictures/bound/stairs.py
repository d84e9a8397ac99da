"""The whole run as a staircase: each M step runs up an ELBO, and each E step rises off it."""

import numpy as np

from emtui.core.views import Chart, Mark, Series
from emtui.pictures.bound import terms
from emtui.pictures.curves import around_scores, rounds_span, thinned
from emtui.pictures.scene import Scene

_MOST_STAIRS = 60
_U = np.linspace(0, 1, 9)


def stairs_chart(scene: Scene) -> Chart:
    """It reads no data. Both ends of a stair are exact; between them the bound is the parabola
    that peaks where M lands, and the gap grows as the square of the distance moved.
    """
    history, frame = scene.history, scene.frame
    curve_x, curve_y = [np.zeros(1)], [np.array([terms.height(history[0])])]
    stair_x, stair_y = [np.zeros(0)], [np.zeros(0)]
    for round in (thinned(frame.round, _MOST_STAIRS) + 1).tolist():
        before, after = history[2 * round - 1], history[2 * round]
        top = after.score if after.jumped or after.elbo is None else after.elbo
        foot = before.score if before.elbo is None else before.elbo
        bound = foot + (top - foot) * _U * (2 - _U)
        gaps = terms.height(before) - foot, terms.height(after) - top
        stair_x.append(round - 1 + _U)
        stair_y.append(bound * np.nan if after.jumped else bound)
        curve_x.append(round - 1 + _U)
        curve_y.append(bound + gaps[0] + (gaps[1] - gaps[0]) * _U**2)
    curve, stairs = np.concatenate(curve_y), np.concatenate(stair_y)
    series = [Series("line", np.concatenate(stair_x), stairs, "bound", "bounds")]
    if frame.log_likelihood is not None:
        name = terms.of_score(history.model).curve
        series.append(Series("line", np.concatenate(curve_x), curve, "main", name))
        series.append(Series("area", series[0].x, curve[1:], "accent", "gap", base=stairs))
    last, low = max(frame.round, 4), history[0].score
    marks = (
        Mark(scene.moves, terms.height(frame), "●", "accent", "now"),
        Mark(last, low, terms.gap_words(scene), "accent"),
    )
    title = "Bound: the climb through all rounds"
    span, level = around_scores(np.append(stairs, curve))
    x_range = rounds_span(last)
    return Chart(title, tuple(series), marks, x_range, span, "round", whole_x=True, level=level)
