"""The M step's sums, worked from the responsibilities in the table."""

from typing import cast

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.text import number
from emtui.core.views import letter
from emtui.engine.spaces import Real
from emtui.models.mixture import Mixture
from emtui.pictures.data_summary import data_of, grouped, row_trials
from emtui.pictures.memo import remembered
from emtui.pictures.parameters import block_named, first_entry, value_of
from emtui.pictures.scene import Scene, batches_of_rows, inferred
from emtui.pictures.words import figure, tally
from emtui.problem.problem import Problem

MOST_WORKED = 4  # groups


def has_sums(problem: Problem) -> bool:
    return not grouped(problem).family.method


def _weights(problem: Problem, rows: Ints) -> Floats:
    weights = problem.data.weights
    return np.ones(len(rows)) if weights is None else weights[rows]


def contributions(problem: Problem, rows: Ints) -> Floats:
    """What each row adds to the first sum before it is shared out; NaN if its cell is missing."""
    data = data_of(problem)
    values = data.values[0, rows]
    if data.columns[0] in data.levels:
        values = np.where(np.isnan(values), np.nan, values == 0)
    return values * _weights(problem, rows)


def sums(scene: Scene) -> Floats:
    """Σ responsibility x the first column, and Σ responsibility x trials (or 1): 2 x groups.

    The M step most often sets a group's first parameter to their ratio.
    """
    problem, q_params = scene.problem, scene.frame.q_params
    assert q_params is not None

    def added() -> Floats:
        total = np.zeros((2, problem.k))
        for rows in batches_of_rows(problem):
            top, bottom = contributions(problem, rows), _weights(problem, rows)
            if (trials := row_trials(problem)) is not None:
                bottom = bottom * trials[rows]
            parts = np.where(np.isnan(top + bottom), 0, [top, bottom])
            shares = inferred(problem, q_params, rows).responsibilities[:, : problem.k]
            total += parts @ np.nan_to_num(shares)
        return total

    return remembered(problem, "sums", added, q_params, keep=8)


def of_groups(scene: Scene) -> list[str]:
    """A line for each of the first groups."""
    if not has_sums(scene.problem):
        return [grouped(scene.problem).family.method]
    by_group = sums(scene).T[:MOST_WORKED].tolist()
    return [_ratio(scene, group, top, bottom) for group, (top, bottom) in enumerate(by_group)]


def of_mixture(scene: Scene) -> list[str]:
    """With weight = Σ responsibility / members."""
    problem, lines = scene.problem, of_groups(scene)
    model, noun = cast(Mixture, problem.model), "subjects" if problem.options.subject else "rows"
    if len(sizes := model.members(scene.statistics)) == 1 or "weights" in problem.options.fix:
        return lines
    share = f"wA = {tally(sizes[0])} / {sizes.sum():,.10g} {noun} = {sizes[0] / sizes.sum():.3f}"
    return [*lines, model.mixing.method or share]


def of_chain(scene: Scene) -> list[str]:
    """With transition = expected moves to a state / expected moves to any."""
    problem, lines = scene.problem, of_groups(scene)
    if problem.k > 1 and "transitions" not in problem.options.fix:
        moves, result = scene.statistics.moves[0], scene.frame.params["transitions"][0, 1]
        lines.append(f"T A→B = {tally(moves[1])} / {tally(moves.sum())} moves = {result:.3f}")
    return lines


def _ratio(scene: Scene, group: int, top: float, bottom: float) -> str:
    problem, data = scene.problem, data_of(scene.problem)
    if bottom < 1e-100:
        return f"{letter(group)} has no share of any row, so it stays where it was."
    entry = first_entry(problem, group)
    block, value = block_named(problem, entry.block), value_of(problem, scene.frame.params, entry)
    step = np.ravel(block.space.scale)[0] / 20 if isinstance(block.space, Real) else 0.0
    result = figure(top / bottom, step)
    if block.name in problem.options.fix:
        return f"{entry.label} is held at its start; these shares would give {result}"
    is_ratio = np.isclose(value, top / bottom, 1e-7, 1e-6 * step)
    if not is_ratio and data.has_missing:
        return f"{entry.label} = {figure(value, step)} with ? cells, {result} without"
    per = data.roles.get("trials", f"{problem.spec.structure.row_noun}s")
    total = tally(top) if abs(top) >= 0.01 else number(top, 3)
    if problem.spec.cells == "count" and len(data.columns) == 1:
        total += f" {data.columns[0]}"
    name = entry.label if is_ratio else f"mean of {letter(group)}"
    return f"{name} = {total} / {tally(bottom)} {'trials' if per.isdecimal() else per} = {result}"
