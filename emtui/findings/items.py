"""The items that tell least of ability."""

from typing import Any

import numpy as np

from emtui.engine.spaces import Params
from emtui.problem.problem import Problem

_MOST = 5


def of_items(problem: Problem, params: Params) -> dict[str, Any]:
    """By discrimination, so that one that runs against the others comes first."""
    slopes, names = params["discriminations"], problem.data.names
    count = min(_MOST, len(names) // 2) if np.ptp(slopes) else 0
    weakest = np.argsort(slopes, kind="stable")[:count].tolist()
    return {"weakest_items": {names[item]: float(slopes[item]) for item in weakest}}
