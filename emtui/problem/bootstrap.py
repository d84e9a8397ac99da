"""The parametric bootstrap likelihood-ratio test of k groups against k − 1.

One short search gives the statistic for the fitted table and for every replicate. Were the fitted
table searched harder, its statistic would be too large among theirs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import cast

import numpy as np
from numpy.random import Generator

from emtui.core.data import Data
from emtui.core.errors import InputError
from emtui.engine.em_run import EMRun
from emtui.engine.model import SAME_PEAK, Model
from emtui.engine.parallel import arithmetic
from emtui.engine.search.attempts import Attempt, by_rank
from emtui.engine.search.multi_start import MultiStart
from emtui.engine.search.search import search
from emtui.engine.spaces import Params
from emtui.engine.starting import opened
from emtui.engine.watch import Watcher
from emtui.models.grouped import Grouped
from emtui.options import Options, flag
from emtui.problem.candidates import Candidate, best
from emtui.problem.problem import Problem
from emtui.problem.replicates import replicate, unfolded

MOST_REPLICATES = 99
_ENOUGH_AS_LARGE = 10  # replicates that reach the statistic, after which p is plainly not small
_MOST_REFUSED = 20  # replicates that the model cannot take, such as one with a constant column
_NEW_STARTS, _NEW_NULL_STARTS, _FINALISTS = 10, 3, 3
_SHORT_ROUNDS, _FINAL_ROUNDS, _ROUNDS_AFTER_SAMPLE = 6, 20, 10
_TOL = 1e-3
_MOST_ROWS = 5_000_000  # that row weights may stand for
_OBSTACLES = {
    "labels": "known labels already say which groups there are",
    "start": "a start fits one k only",
    "fix": "a fixed block fits one k only",
}


def check_testable(problem: Problem, counts: range | None = None) -> None:
    options, weights = problem.options, problem.data.weights

    def refuse(cause: str, remedy: str) -> InputError:
        return InputError(f"--test-k cannot be used, since {cause}; {remedy}", option="test_k")

    for name, cause in _OBSTACLES.items():
        if getattr(options, name):
            raise refuse(cause, f"leave out {flag(name)} or --test-k")
    if options.e_step != "exact":
        cause = f"a {options.e_step} E step does not maximise the likelihood"
        raise refuse(cause, "use --e-step exact")
    if (counts[-1] if counts else problem.k) < 2:
        raise refuse("k = 1 has no smaller k to be tested against", "use -k 2, or a range")
    if weights is not None and (weights != weights.round()).any():
        cause = f"the weights in {options.row_weights} are not whole numbers of rows to draw again"
        raise refuse(cause, "give counts, or leave out --row-weights")
    if problem.model.weight > max(_MOST_ROWS, len(problem.data)):
        cause = f"the weights in {options.row_weights} stand for over {_MOST_ROWS:,} rows to draw"
        raise refuse(cause, "go by BIC")


def tested(
    problem: Problem, candidates: Sequence[Candidate], watcher: Watcher
) -> Iterator[list[Candidate]]:
    """The table again as each k gets its `p_value`, until the watcher stops it.

    The winner's covariance shape serves for every k, so that the models are nested.
    """
    shape = best(candidates).covariance
    p_values = {each.k: each.criteria.get("p_value") for each in candidates}  # of an earlier try
    fits = {each.k: each for each in candidates if each.covariance == shape}

    def table() -> list[Candidate]:
        return [replace(x, criteria=x.criteria | {"p_value": p_values[x.k]}) for x in candidates]

    yield table()
    for k in (k for k, fit in fits.items() if k > 1 and not fit.baseline and p_values[k] is None):
        watcher.stage, watcher.doing = f"k = {k} against {k - 1}", ""
        if watcher.halted():
            break
        p_values[k] = p_value(problem.resized(k - 1, shape), fits.get(k - 1), watcher)
        yield table()
    watcher.stage = watcher.doing = ""


def p_value(null: Problem, known: Candidate | None, watcher: Watcher) -> float | None:
    """Of one more group than `null` has, with the sequential stop of Besag and Clifford (1991).

    None if it was stopped, or if the null has no fit that tables can be drawn from.
    """
    options, first = null.options, known.start if known else None
    quiet = _quiet(watcher)
    found = (known and known.search) or search(
        null.model, options, quiet, first, null.model.enough_rows
    )
    if found.peaks[0][0].collapsed:
        return None
    rng, truth = np.random.default_rng([options.seed, 3, null.k]), found.best.params
    options = replace(options, tol=_TOL, stop_on="total", max_iter=Options.max_iter)
    null = null.rebuilt(options, unfolded(cast(Data, null.data), null.spec.structure.chained))
    drawn = as_large = refused = 0
    with arithmetic():
        # Fits on the boundary tie at 0, and a tie must count as reaching it.
        observed = _gain(null, truth, rng, quiet) - SAME_PEAK
        while drawn < MOST_REPLICATES and as_large < _ENOUGH_AS_LARGE:
            watcher.doing = f"replicate {drawn + 1} of up to {MOST_REPLICATES}"
            if watcher.halted() or refused > _MOST_REFUSED:
                return None
            rows = replicate(cast(Grouped, null.model), truth, rng)
            try:
                as_large += _gain(null.rebuilt(options, rows), truth, rng, quiet) >= observed
                drawn += 1
            except InputError:
                refused += 1
    if watcher.stop.is_set():
        return None
    return as_large / drawn if as_large == _ENOUGH_AS_LARGE else (as_large + 1) / (drawn + 1)


def _quiet(watcher: Watcher) -> Watcher:
    """For searches that keep the progress line alive, but do not show as the fit's own."""

    def report(_: Watcher) -> None:
        watcher.halted()

    return Watcher(report, watcher.stop)


def _gain(null: Problem, truth: Params, rng: Generator, watcher: Watcher) -> float:
    """In log L, from one more group. A collapsed or tiny one gains nothing, as in a sweep."""
    options = null.options
    models = null.model, null.rebuilt(replace(options, k=null.k + 1), null.data).model
    sample = cast(Grouped, null.model.sample(rng))
    larger = models[1].on_rows_of(sample)

    def leader(model: Model, starts: list[Params]) -> Attempt:
        runs = MultiStart(model, options, {}, rng, watcher, model.enough_rows)
        if not (attempts := runs.launch(starts, borrowed=False)):
            raise InputError("no start could be scored; leave out --test-k", option="test_k")
        runs.advance(attempts, _SHORT_ROUNDS, rough=True)
        runs.advance([*islice(by_rank(attempts), _FINALISTS)], _FINAL_ROUNDS, rough=True)
        runs.advance([found := next(by_rank(attempts))], 0)  # for its exact score
        return found

    new = [] if sample.one_peak else sample.starts(rng, range(_NEW_NULL_STARTS))
    fewer = leader(sample, [opened(sample, truth, options), *new])
    splits = larger.starts_near(rng, [sample.partition(fewer.em_run.params)], null.k + 1)
    more = leader(larger, splits + larger.starts(rng, range(_NEW_STARTS)))
    if not more.regular:
        return 0.0
    runs = [fewer.em_run, more.em_run]
    if sample.scale > 1:
        runs = [
            EMRun(model, opened(model, run.params, options), options, near_peak=True).run(
                _ROUNDS_AFTER_SAMPLE, watcher.halted
            )
            for model, run in zip(models, runs, strict=True)
        ]
    return max(runs[1].score - runs[0].score, 0.0)
