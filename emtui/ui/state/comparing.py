"""Jobs that compare numbers of groups by BIC."""

from dataclasses import replace

from emtui.catalog import applies
from emtui.core.errors import InputError
from emtui.core.table import Table
from emtui.problem.bootstrap import check_testable, tested
from emtui.problem.candidates import Candidate, best
from emtui.problem.group_count import USUAL_COUNTS
from emtui.problem.problem import Problem
from emtui.problem.sweep import sweep
from emtui.ui.state.explorer import Comparison, Explorer
from emtui.ui.state.stepping import finish


def current_comparison(explorer: Explorer) -> Comparison | None:
    """The last one, if only k, the covariance shape or the start has changed since."""
    known = explorer.comparison
    same = known and explorer.run and (known.table, known.key) == _subject(explorer)
    return known if same else None


def compare(explorer: Explorer, counts: range | None = None) -> None:
    """Given a range, it goes on to open the best."""
    if counts is None:
        _take_up_offer(explorer)
    problem, known = explorer.running.problem, current_comparison(explorer)
    explorer.playing = False
    if not applies("k", problem.spec):
        raise InputError(f"{problem.options.model} has no groups to count.", option="k")
    tried = counts or range(1, max(USUAL_COUNTS[-1], problem.k + 2) + 1)
    if problem.options.test_k:
        check_testable(freed(problem), tried)
    if counts is None and known and known.complete:
        made = known
    else:
        explorer.comparison = made = Comparison(*_subject(explorer), counts=tried)
        for candidates in sweep(freed(problem), tried, explorer.watcher):
            explorer.comparison = made = replace(made, candidates=tuple(candidates))
        if explorer.watcher.stop.is_set():
            return
        explorer.comparison = made = replace(made, complete=True)
    if problem.options.test_k:
        for candidates in tested(freed(problem), made.candidates, explorer.watcher):
            explorer.comparison = made = replace(made, candidates=tuple(candidates))
    if counts and made.candidates and not explorer.watcher.stop.is_set():
        open_candidate(explorer, best(made.candidates))


def freed(problem: Problem) -> Problem:
    """A start or a locked block suits one k only."""
    return replace(problem, options=replace(problem.options, start=None, fix=()))


def open_offer(explorer: Explorer) -> None:
    if (taken := _take_up_offer(explorer)) is None:
        raise InputError("The data or the model changed, so that offer no longer holds.")
    open_candidate(explorer, best(taken.candidates))


def _take_up_offer(explorer: Explorer) -> Comparison | None:
    """Once the user asks to see it, it is the comparison like any other."""
    if not (explorer.offer and explorer.offer.complete):
        return None
    explorer.comparison = replace(explorer.offer, key=_subject(explorer)[1])
    return explorer.comparison


def open_candidate(explorer: Explorer, candidate: Candidate) -> None:
    if current_comparison(explorer) is None:
        return
    shape = {"k": candidate.k, "covariance": candidate.covariance, "start": None, "fix": None}
    setup = explorer.setup.with_options(shape)
    explorer.change(replace(setup, start=candidate.start))
    explorer.watcher.stage = ""
    if candidate.search and not candidate.cut_short:  # the same fit as in the table, at once
        explorer.running.adopt(candidate.search, explorer.watcher)
    finish(explorer)


def _subject(explorer: Explorer) -> tuple[Table, object]:
    problem = explorer.running.problem
    return problem.table, replace(problem.options, k=None, covariance=None, start=None, fix=())
