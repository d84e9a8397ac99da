"""The M step's sums, worked from the shares in the table."""

from dataclasses import dataclass

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.text import number
from emtui.core.views import letter
from emtui.engine.spaces import Real
from emtui.pictures.data_summary import data_of, grouped
from emtui.pictures.memo import remembered
from emtui.pictures.parameters import entry_at, value_of
from emtui.pictures.scene import Scene, batches_of_rows, inferred, point_at
from emtui.pictures.words import figure, row_noun, tally
from emtui.problem.problem import Problem

MOST_WORKED = 4  # groups


@dataclass(frozen=True, eq=False)
class Sums:
    """By group, for the first column: its parameter is most often top / bottom."""

    top: Floats
    bottom: Floats


def has_sums(problem: Problem) -> bool:
    kind = problem.spec
    return kind.cells in ("number", "count", "level") and kind.needs != "target"


def counted_name(problem: Problem) -> str:
    data = data_of(problem)
    column = data.columns[0]
    return f"{column}={data.levels[column][0]}" if problem.spec.cells == "level" else column


def _weights(problem: Problem, rows: Ints) -> Floats:
    weights = problem.data.weights
    return np.ones(len(rows)) if weights is None else weights[rows]


def contributions(problem: Problem, rows: Ints) -> Floats:
    """What each row adds to `top` before it is shared out; NaN if its cell is missing."""
    values = data_of(problem).values[0, rows]
    if problem.spec.cells == "level":
        values = np.where(np.isnan(values), np.nan, values == 0)
    return values * _weights(problem, rows)


def sums(scene: Scene) -> Sums:
    problem, q_params = scene.problem, scene.frame.q_params
    assert q_params is not None

    def added() -> Sums:
        total = np.zeros((2, problem.k))
        for rows in batches_of_rows(problem):
            top, bottom = contributions(problem, rows), _weights(problem, rows)
            if problem.spec.needs == "trials":
                bottom = bottom * data_of(problem).values[-1, rows]
            parts = np.where(np.isnan(top + bottom), 0, [top, bottom])
            total += parts @ np.nan_to_num(inferred(problem, q_params, rows).responsibilities)
        return Sums(*total)

    return remembered(problem, "sums", added, q_params, keep=8)


def worked(scene: Scene) -> list[str]:
    """A line for each of the first groups, then one for the weights or the transitions."""
    problem, frame = scene.problem, scene.frame
    if frame.jumped:
        return ["This round was a SQUAREM jump, so it went beyond what these shares give."]
    if problem.spec.structure.name == "irt":
        return ["Each item's curve is a logistic fit of its answers to these abilities."]
    if problem.spec.structure.name == "lda":
        return ["A topic's chance of a word is its expected count there, plus the prior."]
    lines = _ratios(scene) if has_sums(problem) else []
    if problem.spec.needs == "target":
        lines = ["Each line is least squares, with its group's shares as weights."]
    statistics, fixed = point_at(scene.history, frame.round - 1).statistics, problem.options.fix
    if problem.k > 1 and "weights" in frame.params and "weights" not in fixed:
        sizes, result = problem.model.sizes(statistics), frame.params["weights"][0]
        lines.append(f"wA = {tally(sizes[0])} / {sizes.sum():,.10g} rows = {result:.3f}")
    if problem.k > 1 and "transitions" in frame.params and "transitions" not in fixed:
        moves, result = statistics.moves[0], frame.params["transitions"][0, 1]
        lines.append(f"T A→B = {tally(moves[1])} / {tally(moves.sum())} moves = {result:.3f}")
    return lines


def _ratios(scene: Scene) -> list[str]:
    problem, totals = scene.problem, sums(scene)
    return [
        _ratio(scene, group, float(totals.top[group]), float(totals.bottom[group]))
        for group in range(min(problem.k, MOST_WORKED))
    ]


def _ratio(scene: Scene, group: int, top: float, bottom: float) -> str:
    problem, data = scene.problem, data_of(scene.problem)
    if bottom < 1e-100:
        return f"{letter(group)} has no share of any row, so it stays where it was."
    block = grouped(problem).family.blocks[0]
    entry = entry_at(block, (group, *[0] * (len(block.axes) - 1)))
    value = value_of(problem, scene.frame.params, entry)
    step = np.ravel(block.space.scale)[0] / 20 if isinstance(block.space, Real) else 0.0
    result, per = figure(top / bottom, step), f"{row_noun(problem)}s"
    if block.name in problem.options.fix:
        return f"{entry.label} is locked; these shares would give {result}"
    is_ratio = np.isclose(value, top / bottom, 1e-7, 1e-6 * step)
    if not is_ratio and data.has_missing:
        return f"{entry.label} = {figure(value, step)} with ? cells, {result} without"
    if problem.spec.needs == "trials":
        per = "trials" if data.roles["trials"].isdecimal() else data.roles["trials"]
    total = tally(top) if abs(top) >= 0.01 else number(top, 3)
    if problem.spec.cells == "count" and len(data.columns) == 1:
        total += f" {data.columns[0]}"
    name = entry.label if is_ratio else f"mean of {letter(group)}"
    return f"{name} = {total} / {tally(bottom)} {per} = {result}"
