"""How sure the E step is of each row, on any scale: rows are only sorted by it."""

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.engine.spaces import Params
from emtui.pictures.data_summary import grouped
from emtui.pictures.scene import inferred
from emtui.problem.problem import Problem


def largest_responsibility(problem: Problem, params: Params, rows: Ints) -> Floats:
    """With one group, the part of the row that was seen."""
    found = inferred(problem, params, rows)
    if problem.model.classes == 1 and found.filled is not None:
        return np.isnan(found.filled).mean(0)
    return found.responsibilities.max(1)


def margin(problem: Problem, params: Params, rows: Ints) -> Floats:
    """Hard responsibilities are all 0 or 1, so ask how much nearer one centre is than the next."""
    if problem.k == 1:
        return largest_responsibility(problem, params, rows)
    model = grouped(problem)
    nearness = model.log_densities(params, model.data.values[:, rows], np.zeros(problem.k))
    return np.diff(np.sort(nearness, 0)[-2:], axis=0)[0]


def of_ability(problem: Problem, params: Params, rows: Ints) -> Floats:
    return -inferred(problem, params, rows).measures["ability_sd"]
