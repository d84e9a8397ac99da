"""The Python interface. Keywords are the command's options, as in `max_iter=100`."""

import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal
from warnings import warn

from numpy.typing import NDArray

from emtui.core.arrays import Floats
from emtui.core.errors import InputError
from emtui.core.text import printable
from emtui.engine.history import Frame, History
from emtui.engine.model import Inference
from emtui.engine.params import published, shown
from emtui.engine.starting import first_start
from emtui.fits.applying import NO_PERCENTILES, problem_on_new_rows, scored
from emtui.fits.fitting import fit_source, posed
from emtui.fits.own_model import with_model
from emtui.fits.result import SCORES, Result
from emtui.fits.saved import fit_file
from emtui.fits.writing import Place, check_output
from emtui.problem.criteria import as_shown
from emtui.problem.problem import Problem
from emtui.readers.sources import open_source, origin_of
from emtui.reports import export, frames

if TYPE_CHECKING:
    from emtui.own.verdict import Verdict


def _tell(message: str) -> None:
    """A warning at the caller's line, however deep in this package it arose."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == "emtui":
        frame, level = frame.f_back, level + 1
    warn(printable(message), stacklevel=level)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(Result):
    """A result with its methods. New rows are matched by column name; the default is its own."""

    _source: Any = None  # the frame that was fitted, if it was one

    @staticmethod
    def of(result: Result, data: object = None) -> Fit:
        return Fit(**{**vars(result), "_source": frames.snapshot(data)})

    def _repr_html_(self) -> str:
        from emtui.reports.notebook import notebook_html

        return notebook_html(self)

    def with_model(self, model: object) -> Fit:
        """After loading or unpickling: the same fit, with leave to run your own model's code."""
        return with_model(self, model)

    def problem(self, data: object = None, **reading: Any) -> Problem:
        if data is None:
            return super().problem()
        problem = problem_on_new_rows(self, data, reading)
        for notice in problem.notices:
            if notice.kind == "ignored-cells":
                _tell(notice.message)
        return problem

    def infer(self, data: object = None, **reading: Any) -> Inference:
        return self.problem(data, **reading).model.infer(self.provenance.state)

    def _unfilled(self, data: object, reading: Mapping[str, Any]) -> Inference:
        return self.problem(data, **reading).model.infer(self.provenance.state, filling=False)

    def _grouped(self, data: object, reading: Mapping[str, Any]) -> Inference:
        if not (inference := self._unfilled(data, reading)).responsibilities.shape[1]:
            raise InputError(f"{self.model} has no log_joint over these rows, and so no groups")
        return inference

    def responsibilities(self, data: object = None, **reading: Any) -> Floats:
        """Rows x groups: the probability of each group, given the row."""
        return self._grouped(data, reading).responsibilities

    def predict(self, data: object = None, **reading: Any) -> NDArray[Any]:
        """Each row's group from 0; the Viterbi path for an HMM, and ability for IRT."""
        inference = self._grouped(data, reading)
        return inference.measures["ability"] if inference.labels is None else inference.labels

    def score(self, data: object = None, **reading: Any) -> float | None:
        """The rows' log L, or else their inertia or bound. None if no row can be scored."""
        found = scored(self, self.problem(data, **reading))
        return next((found[name] for name in SCORES if name in found), None)

    def score_samples(self, data: object = None, **reading: Any) -> Floats:
        """Each row's log density, given any earlier rows of its series or subject."""
        if (logs := self._unfilled(data, reading).log_density) is None:
            raise InputError(f"{self.model} gives a row no density; score() has its total score")
        return logs

    def to_frame(self, data: object = None, **reading: Any) -> Any:
        """What `write_rows` writes, as a frame of the kind that came in, with its index."""
        source = self._source if data is None else frames.snapshot(data)
        return frames.rows_frame(self, self._to_write(data, reading), source)

    def tables(self, of: Literal["params", "standard_errors"] = "params") -> dict[str, Any]:
        """Each block of parameters as a frame, with the names of its groups and columns."""
        if of not in ("params", "standard_errors"):
            raise InputError(f"there are no tables of {of}; choose params or standard_errors")
        if (published := getattr(self, of)) is None:
            raise InputError("this fit has no standard errors; fit with errors=True")
        return frames.parameter_frames(self, published, self._source)

    def _to_write(self, data: object, reading: Mapping[str, Any]) -> Problem:
        problem, own = self.problem(data, **reading), self.provenance
        if problem.model.has_density and not (own.densities or own.problem):
            _tell(NO_PERCENTILES)
        return problem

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
        export.write_rows(self, path, self._to_write(data, reading))

    def write_report(self, path: Place) -> None:
        from emtui.reports.report import write_report

        write_report(self, path)


def fit(data: object, **options: Any) -> Fit:
    """Fit a model to an array, a data frame, a dict of columns, a path or an example's name."""
    return Fit.of(fit_source(open_source(data, options)), data)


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
        """Rows x groups, from the latest E step; None at the start, or if there are no groups."""
        if (made_by := self._frame.q_params) is None or not self._problem.model.classes:
            return None
        return self._problem.model.infer(made_by).responsibilities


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


def load(path: Place, model: object = None) -> Fit:
    """A fit that `save` wrote. A model of your own runs only if it is given again as `model`."""
    return Fit.of(fit_file.load(path, model=model))


def check(data: object, **options: Any) -> Verdict:
    """Judge the steps of your own `model`: a .py file, a module or an object."""
    from emtui.fits.checking import check_source, opened_for_check

    return check_source(opened_for_check(data, options))
