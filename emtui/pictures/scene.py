"""One moment of a run, and what the engine has to work out again to show it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from emtui.core.arrays import Ints
from emtui.engine.history import Frame, History
from emtui.engine.model import Inference
from emtui.engine.rounds import Point, evaluate
from emtui.engine.spaces import Params
from emtui.pictures.memo import remembered
from emtui.problem.problem import Problem

_FEW_ROWS = 2000
_CHEAP = 0.004  # in the seconds of `Model.cost`: all rows once cost less than a page each time


@dataclass(frozen=True, eq=False)
class Scene:
    problem: Problem
    history: History
    frame: Frame
    truth: Params | None = None  # what the rows were drawn from, if they are a sample

    @property
    def moves(self) -> int:
        """M steps taken so far."""
        return self.frame.index // 2

    @property
    def statistics(self) -> Any:
        """The sufficient statistics from this round's E step."""
        return point_at(self.history, self.frame.round - 1).statistics

    @property
    def inference(self) -> Inference:
        """Of every row: the last E step's responsibilities, or those that the first will give."""
        return whole_inference(self.problem, self.frame.q_params or self.frame.params)


def point_at(history: History, round: int) -> Point:
    """The E step at the parameters that a round ended with; round 0 is the start."""
    params, newest = history.params(round), history.em_run.point
    # The run's own newest E step is the one that the next round's pictures will ask for.
    remembered(history, "points", lambda: newest, newest.params, keep=4)
    with np.errstate(all="ignore"):
        return remembered(history, "points", partial(evaluate, history.model, params), params, 4)


def inference_by_rows(problem: Problem, params: Params) -> Callable[[Ints], Inference]:
    """The responsibilities of chosen rows. Any pass over all the data happens now, not later."""
    model = problem.model
    few = len(problem.table) <= _FEW_ROWS and (not model.iterates_by_row or model.cost < _CHEAP)
    if few or not model.rows_independent:
        return partial(_taken, whole_inference(problem, params))
    return np.errstate(all="ignore")(partial(model.infer, params))


def inferred(problem: Problem, params: Params, rows: Ints) -> Inference:
    return inference_by_rows(problem, params)(rows)


def whole_inference(problem: Problem, params: Params) -> Inference:
    with np.errstate(all="ignore"):
        return remembered(problem, "inference", lambda: problem.model.infer(params), params, keep=3)


def _taken(whole: Inference, rows: Ints) -> Inference:
    return Inference(
        whole.responsibilities[rows],
        None if whole.labels is None else whole.labels[rows],
        {name: values[rows] for name, values in whole.measures.items()},
        None if whole.filled is None else whole.filled[:, rows],
        None if whole.spread is None else whole.spread[:, rows],
        None if whole.log_density is None else whole.log_density[rows],
    )


def batches_of_rows(problem: Problem) -> list[Ints]:
    """Every row, in parts small enough to hold their responsibilities."""
    count = len(problem.table)
    return np.array_split(np.arange(count), 1 + count * problem.model.k // 500_000)
