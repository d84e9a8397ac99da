"""The Python interface. Keywords are the command's options, as in `max_iter=100`."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from emtui.core.arrays import Floats
from emtui.core.errors import InputError
from emtui.engine.history import Frame, History
from emtui.engine.params import published, shown
from emtui.engine.starting import first_start
from emtui.fits.fitting import fit_source
from emtui.fits.result import Fit
from emtui.problem.criteria import as_shown
from emtui.problem.problem import Problem, build_problem
from emtui.readers.sources import open_source


def fit(data: object, **options: Any) -> Fit:
    """Fit a model to an array, a data frame, a dict of columns, a path or an example's name."""
    return fit_source(open_source(data, options))


@dataclass(frozen=True, eq=False)
class Step:
    """The state after one half-step of plain EM."""

    round: int
    step: Literal["start", "E", "M"]
    params: dict[str, Any]
    score: float  # log L; or the bound, or the inertia, where that is what EM improves
    log_likelihood: float | None
    elbo: float | None
    kl: float | None
    _problem: Problem
    _frame: Frame

    def responsibilities(self) -> Floats | None:
        """Rows x groups, from the latest E step; None at the start."""
        made_by = self._frame.q_params
        return None if made_by is None else self._problem.model.infer(made_by).responsibilities


def steps(data: object, **options: Any) -> Iterator[Step]:
    """The start and then each half-step of one run, computed as they are asked for."""
    source = open_source(data, options)
    if isinstance(source.options.k, range):
        raise InputError("steps follows one run, so it needs one k, not a range", option="k")
    problem = build_problem(source.table, source.options)
    history = History(problem.model, first_start(problem.model, problem.options), problem.options)
    return (_step(problem, frame) for frame in history)


def _step(problem: Problem, frame: Frame) -> Step:
    blocks = problem.model.blocks
    params = published(blocks, shown(blocks, frame.params))
    scores = (frame.log_likelihood, frame.elbo, frame.kl)
    return Step(
        frame.round, frame.step, params, as_shown(problem, frame.score), *scores, problem, frame
    )


def load(path: str | os.PathLike[str]) -> Fit:
    """A fit that `save` wrote."""
    from emtui.fits.saved.fit_file import load

    return load(path)
