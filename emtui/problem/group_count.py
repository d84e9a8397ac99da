"""What settles k when the user leaves it out: a start, labels, BIC, or else an assumption."""

from contextlib import suppress

import numpy as np

from emtui.catalog import applies
from emtui.core.errors import InputError
from emtui.engine.params import Block
from emtui.options import DEFAULT_K, MOST_GROUPS
from emtui.problem import checks
from emtui.problem.problem import Problem

USUAL_COUNTS = range(1, 10)


def k_of_start(problem: Problem) -> int | None:
    """The k that the given start's size shows. One value that serves every group shows none."""
    start = problem.options.start or {}
    for block in problem.model.blocks if applies("k", problem.spec) else ():
        size = len(start.get(block.name, ()))
        if size and not (_holds(block, size, 2) and _holds(block, size, 3)):
            counts = (DEFAULT_K, *range(1, min(size, MOST_GROUPS) + 1))  # if two suit, the usual
            return next((k for k in counts if _holds(block, size, k)), None)
    return None


def _holds(block: Block, size: int, k: int) -> bool:
    try:
        block.space.spread(np.ones(size), block.shape(k))
    except ValueError:
        return False
    return True


def leaves_k_open(problem: Problem) -> bool:
    """Whether there are groups to count, and no labels that have counted them."""
    return applies("k", problem.spec) and len(problem.label_names) < DEFAULT_K


def why_not_by_bic(problem: Problem) -> str:
    """Empty if BIC can choose k."""
    if problem.label_names:
        return "the labels name only one group"
    if checks.small_weights(problem.data, problem.options):
        return "the row weights sum to too little for BIC"
    return problem.spec.structure.k_assumed


def counts_to_compare(problem: Problem) -> range | None:
    """The usual ones, as far as they fit in memory. None where BIC is not the one to choose."""
    if leaves_k_open(problem) and not why_not_by_bic(problem):
        for most in reversed(USUAL_COUNTS):
            with suppress(InputError):
                checks.fits_in_memory(problem.data, problem.spec, most, problem.options.covariance)
                return range(1, most + 1)
    return None
