"""A Gaussian that slides over a fixed background: one free number, and a peak at each clump."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from emtui.core.data import Data
from emtui.core.views import Chart, Mark, Series, letter
from emtui.engine.bound import bound_along, curve_along
from emtui.engine.spaces import Params
from emtui.families.family import Family
from emtui.lessons.lesson_input import Findings, LessonInput, segment
from emtui.lessons.subjects.bell import log_height
from emtui.lessons.subjects.proof import weighted_bell
from emtui.models.mixture import Mixture
from emtui.pictures.bound.terms import gap_bar, height, kl_gap
from emtui.pictures.curves import through
from emtui.pictures.data_summary import data_of, extent, padded
from emtui.pictures.memo import remembered
from emtui.pictures.scene import point_at

_EARLIER = 5  # bounds kept


class OneMean(Mixture):
    def __init__(self, family: Family, data: Data, k: int, e_step: str = "exact") -> None:
        super().__init__(family, data, k, e_step)
        self.blocks = tuple(replace(each, count=int(each.name == "means")) for each in self.blocks)

    def m_step(self, statistics: Any, params: Params, fixed: Collection[str]) -> Params:
        moved = super().m_step(statistics, params, {*fixed, "weights", "covariances"})
        return _at(params, moved["means"][0, 0])


def _at(params: Params, mean: float) -> Params:
    return {**params, "means": np.vstack([[mean], params["means"][1:]])}


def findings(lesson_input: LessonInput) -> Findings:
    scene = lesson_input.scene
    problem, history, frame = scene.problem, scene.history, scene.frame
    span = padded(extent(problem, 0), 0.05)
    at = np.linspace(*span, 400)

    def path(mean: float) -> Params:
        return _at(history.params(0), mean)

    def mean_at(round: int) -> float:
        return float(history.params(round)["means"][0, 0])

    def measured() -> dict[float, float]:
        places = np.linspace(*span, 45)
        return dict(zip(places.tolist(), curve_along(problem.model, path, places), strict=True))

    curve = through(remembered(history, "whole curve", measured), at)
    now, y, top = mean_at(scene.moves), height(frame), float(np.nanmax(curve))
    turns = np.diff(np.sign(np.diff(curve)))
    valley = float(next(iter(at[1:-1][turns > 0]), np.nan))
    low = min(float(np.nanmin(curve)), y)
    ranges = (
        (min(span[0], now), max(span[1], now)),
        (low - 0.2 * (top - low), top + 0.05 * (top - low)),
    )
    facts = {
        **weighted_bell(scene),
        "valley": valley,
        "best": float(at[np.nanargmax(curve)]),
        "top": top,
        "short": top - y,
        "hills": int((turns < 0).sum()),
        "lift": (frame.elbo or 0.0) - history[max(frame.index - 1, 0)].score,
    }

    def bound(round: int) -> Series:
        places = np.linspace(*span, 3)  # each bound is a parabola
        heights = bound_along(problem.model, point_at(history, round), path, places)
        y = np.polyval(np.polyfit(places, heights, 2), at)
        newest = round == frame.round - 1
        return Series("line", at, y, "bound", "bound" * newest, dim=not newest)

    def chart() -> Chart:
        rounds = range(max(frame.round - 1 - _EARLIER, 0), frame.round)
        bounds = [bound(round) for round in rounds]
        series = [*bounds[:-1], Series("line", at, curve, "main", "log L"), *bounds[-1:]]
        marks = [Mark(mean_at(each), height(history[2 * each]), "○", "faint") for each in rounds]
        marks = marks[: len(marks) - (frame.step == "E")]  # after E, ● stands on the last
        if frame.step == "M" and not frame.jumped:
            series.insert(0, gap_bar(now, y - kl_gap(frame), y))
            marks.append(Mark(now, y - kl_gap(frame), "▲", "bound", "its peak"))
        marks.append(Mark(now, y, "●", "accent", "now", "slice"))
        return Chart("log L as bell A slides", tuple(series), tuple(marks), *ranges, "μ")

    def crossing() -> Chart:
        """The whole climb, on the hills in two colours."""
        path = [(mean_at(each), height(history[2 * each])) for each in range(scene.moves + 1)]
        floor, sides = ranges[1][0], (at <= valley, ~(at <= valley))
        series = [Series("line", at[side], curve[side], tone) for tone, side in enumerate(sides)]
        series.append(segment((valley, floor), (valley, top), "faint"))
        marks = [Mark(valley, top, "valley", "faint")] * bool(np.isfinite(valley))
        marks += [Mark(*point, "○", "main", "a round") for point in path[1:-1]]
        marks += [
            Mark(*path[-1], "▲", "bound", "end"),
            Mark(*path[0], "●", "accent", "start", "slice"),
        ]
        return Chart("Each hill keeps its own starts", tuple(series), tuple(marks), *ranges, "μ")

    def bells() -> Chart:
        means, x = frame.params["means"][:, 0], data_of(problem).values[0]
        spreads = np.sqrt(frame.params["covariances"]).ravel() * np.ones(2)
        curves = np.exp(log_height(at, means[:, None], spreads[:, None]))
        series = [
            Series("line", at, y, tone, f"bell {letter(tone)}") for tone, y in enumerate(curves)
        ]
        shares = scene.inference.responsibilities if frame.round else None
        below = np.full(len(x), -0.15 * curves.max())
        series.append(Series("points", x, below, "main", marker="○", responsibilities=shares))
        title = "The points, coloured by share" if frame.round else "The points, and two bells"
        heights = 2 * below[0], 1.1 * curves.max()
        return Chart(title, tuple(series), (), ranges[0], heights, "x", y_ticks=())

    return Findings(facts, {"hills": chart, "valley": crossing, "bells": bells})
