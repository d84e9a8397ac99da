"""What a chain's states are, when they held, and how long they usually last."""

from typing import Any, cast

import numpy as np

from emtui.core.data import Data
from emtui.engine.spaces import Params
from emtui.findings.groups import of_groups, smallest
from emtui.problem.by_row import by_row
from emtui.problem.continuing import stationary
from emtui.problem.problem import Problem
from emtui.problem.timeline import time_names

_MOST_SPELLS = 20  # of each state


def of_series(problem: Problem, params: Params) -> dict[str, Any]:
    """A spell is a run of one state on the likeliest path."""
    (order, firsts), k = cast(Data, problem.data).series(), problem.k
    path, transitions = by_row(problem, params).labels[order], params["transitions"]
    changes = np.append(True, path[1:] != path[:-1])
    changes[firsts] = True
    begins = np.flatnonzero(changes)
    lengths, states = np.diff(begins, append=len(path)), path[begins]
    owned = (np.flatnonzero(states == state) for state in range(k))
    kept = np.sort(
        np.concatenate([own[smallest(-1.0 * lengths[own], _MOST_SPELLS)] for own in owned])
    )
    ends = order[begins[kept]], order[begins[kept] + lengths[kept] - 1]
    since, until = (time_names(problem.table, problem.options.time, rows) for rows in ends)
    spells = zip(states[kept].tolist(), since, until, lengths[kept].tolist(), strict=True)
    seen, leaving = np.bincount(path, minlength=k) / len(path), 1 - transitions.diagonal()
    return {
        **of_groups(problem, params),
        "long_run_shares": stationary(transitions, seen).tolist(),
        "usual_stays": [1 / chance if chance > 1e-6 else None for chance in leaving.tolist()],
        "n_spells": np.bincount(states, minlength=k).tolist(),
        "spells": [dict(zip(("state", "from", "to", "steps"), x, strict=True)) for x in spells],
    }
