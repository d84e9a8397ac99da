"""Which state a hidden Markov model's new rows begin in.

The fitted `initial` says how the fitted series began, and for one series that is 0 or 1. New rows
begin at the chain's stationary distribution instead, or go on from a series that they follow.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from emtui.columns.spacing import times_of
from emtui.core.arrays import Floats, Ints
from emtui.core.data import Data
from emtui.core.table import Column
from emtui.core.text import counted
from emtui.engine.spaces import Params
from emtui.problem.lookup import find
from emtui.problem.problem import Problem


@dataclass(frozen=True)
class SeriesEnds:
    count: int  # of series
    time: str = ""  # the column that rises along every series, if there is one
    usual_step: float = 1.0  # of that column, on average
    longest_step: float = 1.0  # as over a weekend
    # By `_key` of each series' name: its last time, and then each state's probability there.
    last: dict[str, list[float]] = field(default_factory=dict)
    dated: bool = False  # the times are seconds, even where the column spells them as numbers


def series_ends(problem: Problem, params: Params) -> SeriesEnds:
    order, firsts = cast(Data, problem.data).series()
    options, within = problem.options, np.ones(len(order), bool)
    within[firsts] = False
    used = {*(options.columns or ()), options.sequence, options.row_weights, options.labels}
    others = [column for column in problem.table.columns if column.name not in used]
    others = [column for column in others if column.name not in options.exclude]
    # Without a time, a column that only counts the rows still shows which rows follow.
    for column in find(problem.table, [options.time], "time") if options.time else others:
        times, dated = times_of(column)
        times = times[order]
        steps = np.diff(times, prepend=0)[within]
        if len(steps) and steps.min() > 0 and np.isfinite(times).all():
            lasts = np.append(firsts[1:], len(order)) - 1
            states = problem.model.infer(params, order[lasts]).responsibilities
            ends = np.column_stack([times[lasts], states])
            last = dict(zip(_keys(problem, order[firsts]), ends.tolist(), strict=True))
            usual, longest = float(steps.mean()), float(steps.max())
            return SeriesEnds(len(firsts), column.name, usual, longest, last, dated)
    return SeriesEnds(len(firsts))


def with_initial(
    problem: Problem, params: Params, sizes: Sequence[float], ends: SeriesEnds
) -> Problem:
    """New rows, with the initial probabilities of each of their series set."""
    order, firsts = cast(Data, problem.data).series()
    transitions, notes = params["transitions"], list(problem.notes)
    fresh, how = _fresh_start(problem, params, np.array(sizes), ends.count)
    initial, following = np.tile(fresh[:, None], len(firsts)), 0
    for column in (each for each in problem.table.columns if each.name == ends.time):
        times = _times(column, ends.dated)[order[firsts]].tolist()
        for series, key in enumerate(_keys(problem, order[firsts])):
            last, *probabilities = ends.last.get(key, [np.inf])
            if (gap := times[series] - last) > 0:
                next_step = gap < ends.longest_step + ends.usual_step / 2
                steps = 1 if next_step else gap / ends.usual_step
                if spacing := problem.preparation.spacing:
                    (steps,) = spacing.steps(np.array([last, times[series]]))
                ahead = np.linalg.matrix_power(transitions, max(round(min(steps, 1e9)), 1))
                initial[:, series], following = probabilities @ ahead, following + 1
    if following:
        which = "The rows" if following == len(firsts) else f"{counted(following, 'sequence')}"
        notes.append(f"{which} follow the fitted rows in {ends.time}, and go on from their state.")
    if following < len(firsts):
        notes.append(f"Each {'other ' * bool(following)}series begins {how}.")
    data = replace(cast(Data, problem.data), initial=initial / initial.sum(0))
    return replace(problem.rebuilt(problem.options, data), notes=tuple(notes))


def _fresh_start(problem: Problem, params: Params, sizes: Floats, count: int) -> tuple[Floats, str]:
    """Many fitted series do show how a series begins, so all but one of them count."""
    if "initial" in problem.options.fix:
        return params["initial"], "with the fixed initial chances"
    seen = sizes / sizes.sum()
    # One step's worth of doubt, so that a state that the chain left for good is not ruled out.
    usual = stationary(params["transitions"], seen) * sizes.sum() + seen
    blend = usual / usual.sum() + (count - 1) * params["initial"]
    how = "at the chain's long-run shares" if count == 1 else "much as the fitted series did"
    return blend / count, how


def stationary(transitions: Floats, start: Floats) -> Floats:
    """π with π T = π, reached from `start`. Staying put half the time settles a cycle too."""
    power = (transitions + np.eye(len(start))) / 2
    for _ in range(50):
        power = power @ power
        power /= power.sum(1, keepdims=True)
    return start @ power


def _keys(problem: Problem, rows: Ints) -> list[str]:
    """Hashed, since a saved fit has no need of the names themselves."""
    if problem.options.sequence is None:
        return [""]
    (column,) = find(problem.table, [problem.options.sequence], "sequence")
    names = (column.name_of(value).encode(errors="replace") for value in column.values[rows])
    return [hashlib.sha256(name).hexdigest()[:16] for name in names]


def _times(column: Column, dated: bool) -> Floats:
    """Numbers that could be dates stay as they are for a fit that took them so."""
    return times_of(column)[0] if dated or column.levels else column.values
