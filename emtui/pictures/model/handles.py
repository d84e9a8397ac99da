"""What the mouse means on a chart: a mark dragged to a new start, or a click on a row."""

from typing import Any

import numpy as np

from emtui.engine.spaces import Params
from emtui.pictures import data_summary
from emtui.pictures.bound.step import step_of
from emtui.pictures.data_summary import scatter_rows
from emtui.pictures.model.chains import steps_shown
from emtui.pictures.model.groups import Subject, moments
from emtui.pictures.model.handle_ids import unpacked
from emtui.pictures.model.scatter import height_of_one, usual_rows
from emtui.pictures.model.views import picture_at
from emtui.pictures.parameters import Entry, block_named, lone_entry, name_in_role, placed, value_of
from emtui.pictures.scene import Scene
from emtui.problem.problem import Problem

_INSIDE = 1e-3  # EM never leaves a probability of exactly 0 or 1


def dragged(scene: Scene, handle: str, x: float, y: float) -> Params:
    """The scene's parameters with the mark at (x, y), or as near as they can validly be."""
    problem, params = scene.problem, scene.frame.params
    with np.errstate(all="ignore"):
        match unpacked(handle):
            case ["step"]:
                return step_of(scene).path(x)
            case ["slice"] if entry := lone_entry(scene):
                return _inside(problem, params, entry, x)
            case ["entry", block, floor, *places]:
                for at, number in zip(places, (x, y - floor), strict=True):
                    if at is not None:
                        params = _inside(problem, params, Entry("", block, tuple(at)), number)
            case ["centre", group, *columns]:
                for column, number in zip(columns, (x, y), strict=True):
                    if column is not None:
                        params = _centred(problem, params, group, column, number)
            case ["line", group, predictor, pivot]:
                return _swung(problem, params, group, predictor, pivot, x, y)
    return params


def _inside(problem: Problem, params: Params, entry: Entry, number: float) -> Params:
    low, high = block_named(problem, entry.block).space.limits
    if high == 1:
        number = min(max(number, _INSIDE), 1 - _INSIDE)
    elif low == 0 and number <= 0:
        number = _INSIDE * value_of(problem, params, entry)
    return placed(problem, params, entry, number)


def _centred(problem: Problem, params: Params, group: int, column: int, mean: float) -> Params:
    """A first block shifts its mean or its log, or scales or divides it: take whichever lands."""
    blocks, name = data_summary.grouped(problem).family.blocks, problem.data.names[column]
    block = next((each for each in blocks if name in (each.keys or ())), blocks[0])
    place = list(block.keys).index(name) if block.keys else column
    entry = Entry("", block.name, (group, place)[: len(block.axes)])
    if block.space.limits[0] == 0 and not value_of(problem, params, entry):
        params = placed(problem, params, entry, _INSIDE)
    value, now = value_of(problem, params, entry), moments(problem, params, column)[0][group]
    guesses = (
        value - now + mean,
        value / now * mean,
        value * now / mean,
        value + np.log(mean / now),
    )
    tries = (_inside(problem, params, entry, float(guess)) for guess in guesses)
    return min(tries, key=lambda tried: abs(moments(problem, tried, column)[0][group] - mean))


def _swung(
    problem: Problem, params: Params, group: int, predictor: int, pivot: float, x: float, y: float
) -> Params:
    slopes, intercepts = name_in_role(problem, "slope"), name_in_role(problem, "intercept")

    def height(of: Params, at: float) -> float:
        row = usual_rows(problem, predictor, np.array([at]))[:, 0]
        return float(of[intercepts][group] + of[slopes][group] @ row)

    # A line is straight on the scale of its link, which has no place for a mean out of range.
    family: Any = data_summary.grouped(problem).family
    means = np.array([y / height_of_one(problem), _INSIDE if y <= 0 else 1 - _INSIDE])
    y = next(filter(np.isfinite, family.link(means)))
    if x != pivot:
        slope = (y - height(params, pivot)) / (x - pivot)
        params = placed(problem, params, Entry("", slopes, (group, predictor)), slope)
    intercept = params[intercepts][group] + y - height(params, x)
    return placed(problem, params, Entry("", intercepts, (group,)), intercept)


def row_near(scene: Scene, which: int, x: float, y: float) -> int | None:
    """The index of the drawn row nearest a point of the model's picture, if it draws rows."""
    problem, picture = scene.problem, picture_at(scene.problem, which)
    if picture.whole_series is not None and picture.up is not None:
        steps, rows = steps_shown(problem, picture.up, picture.whole_series)
        return int(rows[np.abs(steps - x).argmin()])
    if picture.across is None:
        return None
    rows, subject = data_summary.sampled_rows(problem), Subject(problem, scene.frame.params, None)
    if picture.up is not None:  # only a scatter draws filled-in cells
        rows = scatter_rows(problem, picture.across, picture.up)
        subject = Subject(problem, scene.frame.params, scene.frame.q_params)
    distances = np.zeros(len(rows))
    for column, at in ((picture.across, x), (picture.up, y)):
        if column is not None:
            values = subject.filled(column, rows)
            low, high = data_summary.padded(data_summary.extent(problem, column))
            distances = np.hypot(distances, (values - at) / (high - low))
    return None if np.isnan(distances).all() else int(rows[np.nanargmin(distances)])
