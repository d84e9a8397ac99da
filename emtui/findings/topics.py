"""Documents that show each topic."""

from typing import Any

import numpy as np

from emtui.engine.spaces import Params
from emtui.findings.groups import described, row_weights, smallest
from emtui.problem.by_row import by_row
from emtui.problem.problem import Problem

_EXAMPLES = 3


def of_topics(problem: Problem, params: Params) -> dict[str, Any]:
    """Those most given over to it. The prior keeps a document of few words from being one."""
    each, used = by_row(problem, params), row_weights(problem) > 0
    members = (np.flatnonzero(used & (each.labels == topic)) for topic in range(problem.k))
    best = (own[smallest(-each.largest[own], _EXAMPLES)].tolist() for own in members)
    examples = [list(map(problem.table.row_number, rows)) for rows in best]
    found = described(problem, params)
    return {
        "profile": found["profile"],
        "cross_tables": found["cross_tables"],
        "example_rows": examples,
    }
