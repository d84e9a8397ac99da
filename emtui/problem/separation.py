"""How cleanly a fit sorts its rows: ICL and relative entropy.

Both sum over whatever has a group, so a subject counts once however many rows it has.
"""

import math
from typing import Any

import numpy as np

from emtui.catalog import applies
from emtui.core.arrays import Floats
from emtui.engine.parallel import arithmetic
from emtui.engine.spaces import Params
from emtui.problem.by_row import by_row
from emtui.problem.problem import Problem

UNRATED = {"icl": None, "entropy": None}


def _has_posterior(problem: Problem) -> bool:
    """Whether responsibilities are the probabilities of groups, as a test of k needs too."""
    if not problem.model.trusted:
        return problem.model.classes > 0
    return problem.options.e_step == "exact" and applies("test_k", problem.spec)


def separation(problem: Problem, params: Params, bic: float) -> dict[str, Any]:
    """`icl` and `entropy` of a finished fit, from the pass that its findings share."""
    if problem.options.subject or not (problem.model.trusted and _has_posterior(problem)):
        return separation_by_member(problem, params, bic)
    rows, weights = by_row(problem, params), problem.data.weights
    terms = -np.log(rows.largest), rows.entropies
    sums = [each.sum() if weights is None else weights @ each for each in terms]
    doubts = np.array([len(problem.data) if weights is None else weights.sum(), *sums])
    return _rated(doubts, problem.model.classes, bic)


def separation_by_member(problem: Problem, params: Params, bic: float) -> dict[str, Any]:
    """The same from the model's own members: subjects, folded rows or a weighted sample."""
    if not _has_posterior(problem):
        return UNRATED
    with arithmetic():
        return _rated(problem.model.doubts(params), problem.model.classes, bic)


def _rated(doubts: Floats, classes: int, bic: float) -> dict[str, Any]:
    if np.isnan(doubts).any():
        return UNRATED
    if classes == 1:
        return {"icl": bic, "entropy": None}
    members, penalty, entropy = doubts.clip(0).tolist()
    return {
        "icl": bic + 2 * penalty,
        "entropy": max(1 - entropy / members / math.log(classes), 0.0),
    }
