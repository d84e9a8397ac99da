"""How many groups: a fit for each k, and for each covariance shape unless one is named."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from emtui.core.errors import InputError
from emtui.core.shapes import SHAPES
from emtui.engine.em_run import EMRun
from emtui.engine.search.search import search
from emtui.engine.spaces import Params
from emtui.engine.watch import Watcher
from emtui.problem import checks
from emtui.problem.criteria import criteria
from emtui.problem.problem import Problem

# BIC differences under 1 decide nothing, so a candidate need not be followed to the last digit.
_TOL_A_ROW = 1e-7


@dataclass(frozen=True, eq=False)
class Candidate:
    k: int
    covariance: str | None
    criteria: dict[str, Any]
    collapsed: bool
    start: Params  # of its winning run
    params: Params

    def row(self) -> dict[str, Any]:
        shape = {"covariance": self.covariance} if self.covariance else {}
        return {
            "k": self.k,
            **shape,
            "log_likelihood": None,
            **self.criteria,
            "collapsed": self.collapsed,
        }


def sweep(problem: Problem, counts: range, watcher: Watcher) -> Iterator[Candidate]:
    """Passes over any k that the data cannot fill."""
    if problem.options.start and len(counts) > 1:
        raise InputError(
            "a start fits one k only; leave out --start, or give one k", option="start"
        )
    for notice in checks.small_weights(problem.data, problem.options):
        raise InputError(notice.message, option="row_weights")
    checks.fits_in_memory(problem.data, problem.spec, counts[-1], problem.options.covariance)
    tol = max(problem.options.tol, _TOL_A_ROW * problem.model.weight)
    for k in counts:
        for shape in _shapes(problem, k):
            watcher.stage = f"k = {k}" + (f", {shape}" if shape else "")
            try:
                variant = problem.resized(k, shape)
            except InputError:
                continue
            options = (
                replace(variant.options, tol=tol)
                if variant.options.stop_on == "total"
                else variant.options
            )
            yield _candidate(variant, search(variant.model, options, watcher, effort=0.25).best)
            if watcher.halted():
                return
    watcher.stage = ""


def _candidate(problem: Problem, em_run: EMRun) -> Candidate:
    point = em_run.point
    collapsed = bool(problem.model.collapsed(point.params, point.statistics))
    scored = criteria(problem, point)
    return Candidate(
        problem.k, problem.options.covariance, scored, collapsed, em_run.start, point.params
    )


def _shapes(problem: Problem, k: int) -> Sequence[str | None]:
    if not problem.spec.shaped or problem.options.covariance:
        return [problem.options.covariance]
    shapes = SHAPES if len(problem.options.columns or ()) > 1 else ("full", "tied")
    return [shape for shape in shapes if k > 1 or shape != "tied"]


def best(candidates: Sequence[Candidate]) -> Candidate:
    """Lowest BIC, but a collapsed fit never beats a regular one."""
    return min(candidates, key=lambda each: (each.collapsed, each.criteria["bic"]))
