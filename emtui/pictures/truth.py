"""The parameters that a sample was drawn from, with their groups matched to the fit's."""

from typing import NamedTuple

import numpy as np

from emtui.engine.params import reordered
from emtui.engine.spaces import Params
from emtui.pictures.memo import remembered
from emtui.pictures.scene import Scene, inferred

_ROWS = 300


class Truth(NamedTuple):
    params: Params  # in the order of the fitted groups
    order: list[int]  # the true group that each fitted one stands for


def matched_truth(scene: Scene) -> Truth | None:
    """A fit may find the groups in any order, so pair those that share the most rows."""
    problem, truth, params = scene.problem, scene.truth, scene.frame.params
    if truth is None:
        return None
    # A sample leaves out covariates, whose blocks then have no counterpart.
    known = {x: truth[x] for x in params if x in truth and truth[x].shape == params[x].shape}
    if problem.k == 1:
        return Truth(known, [0])
    from scipy.optimize import linear_sum_assignment

    rows, k, whole = np.arange(min(len(problem.table), _ROWS)), problem.k, {**params, **known}
    true = remembered(problem, "truth", lambda: inferred(problem, whole, rows), truth)
    shared = inferred(problem, params, rows).responsibilities.T @ true.responsibilities
    order = linear_sum_assignment(np.nan_to_num(shared[:k, :k]), maximize=True)[1]
    blocks = [block for block in problem.model.blocks if block.name in known]
    return Truth(reordered(blocks, known, order), order.tolist())
