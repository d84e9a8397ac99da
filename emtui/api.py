"""The Python interface. Keywords are the command's options, as in `max_iter=100`."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal
from warnings import warn

from numpy.typing import NDArray

from emtui.core.arrays import Floats
from emtui.core.errors import InputError
from emtui.core.text import printable
from emtui.engine.history import Frame, History
from emtui.engine.model import Inference
from emtui.engine.params import published, shown
from emtui.engine.starting import first_start
from emtui.fits.applying import problem_on_new_rows, scored
from emtui.fits.fitting import fit_source, posed
from emtui.fits.result import SCORES, Result
from emtui.fits.saved import fit_file
from emtui.fits.writing import Place, check_output
from emtui.problem.criteria import as_shown
from emtui.problem.problem import Problem
from emtui.readers.sources import open_source, origin_of
from emtui.reports import export


class Fit(Result):
    """A result with its methods. New rows are matched by column name; the default is its own."""

    @staticmethod
    def of(result: Result) -> "Fit":
        return Fit(**vars(result))

    def problem(self, data: object = None, **reading: Any) -> Problem:
        return super().problem() if data is None else problem_on_new_rows(self, data, reading)

    def infer(self, data: object = None, **reading: Any) -> Inference:
        return self.problem(data, **reading).model.infer(self.provenance.state)

    def responsibilities(self, data: object = None, **reading: Any) -> Floats:
        """Rows x groups: the probability of each group, given the row."""
        return self.infer(data, **reading).responsibilities

    def predict(self, data: object = None, **reading: Any) -> NDArray[Any]:
        """Each row's group from 0; the Viterbi path for an HMM, and ability for IRT."""
        inference = self.infer(data, **reading)
        return inference.measures["ability"] if inference.labels is None else inference.labels

    def score(self, data: object = None, **reading: Any) -> float | None:
        """The rows' log L, or else their inertia or bound. None if no row can be scored."""
        found = scored(self, self.problem(data, **reading))
        return next((found[name] for name in SCORES if name in found), None)

    def summary(self) -> str:
        """What `emtui fit` prints, followed by any warnings."""
        from emtui.reports.summary import summary_lines

        alerts = [printable(f"warning: {warning['message']}") for warning in self.warnings]
        return "\n".join([*summary_lines(self), *alerts])

    def save(self, path: Place) -> None:
        for notice in fit_file.save(self, path):
            warn(notice.message, stacklevel=2)

    def write_rows(self, path: Place, data: object = None, **reading: Any) -> None:
        """Every row with its label, responsibilities and filled-in cells, as CSV."""
        if isinstance(data, str | os.PathLike):
            check_output(path, origin_of(os.fspath(data)))
        export.write_rows(self, path, self.problem(data, **reading))

    def write_report(self, path: Place) -> None:
        from emtui.reports.report import write_report

        write_report(self, path)


def fit(data: object, **options: Any) -> Fit:
    """Fit a model to an array, a data frame, a dict of columns, a path or an example's name."""
    return Fit.of(fit_source(open_source(data, options)))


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
    _, problem = posed(source)
    history = History(problem.model, first_start(problem.model, problem.options), problem.options)
    return (_step(problem, frame) for frame in history)


def _step(problem: Problem, frame: Frame) -> Step:
    blocks = problem.model.blocks
    params = published(blocks, shown(blocks, frame.params))
    scores = as_shown(problem, frame.score), frame.log_likelihood, frame.elbo, frame.kl
    return Step(frame.round, frame.step, params, *scores, problem, frame)


def load(path: Place) -> Fit:
    """A fit that `save` wrote."""
    return Fit.of(fit_file.load(path))
