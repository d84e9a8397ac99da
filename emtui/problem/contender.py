"""The work on one k and covariance shape, in a choice by BIC.

A `bar` is the BIC, on the sweep's rows, that a run must have some hope of getting under, for work
on it to go on. Each kind of work returns whether it changed the contender's row of the table.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from emtui.core.arrays import Floats
from emtui.engine.em_run import EMRun
from emtui.engine.model import SAME_PEAK, Model
from emtui.engine.rounds import Point, evaluate
from emtui.engine.search.attempts import Attempt, by_rank, by_score, hope, is_too_small
from emtui.engine.search.multi_start import MultiStart
from emtui.engine.search.search import Search, search
from emtui.engine.spaces import Params
from emtui.engine.starting import first_start, holding, opened
from emtui.engine.watch import Watcher
from emtui.problem.candidates import Candidate
from emtui.problem.criteria import criteria
from emtui.problem.problem import Problem
from emtui.problem.separation import UNRATED, separation_by_member

_TOL_A_ROW = 1e-6  # BIC differences under 1 decide nothing, so the last digits can wait
_FIRST_GAIN = 0.3  # a row: more than EM is expected to add to a start from a neighbour's fit
_FIRST_ROUNDS, _WAVE_ROUNDS = 2, 4  # that show a run's pace, and that rank a wave's starts
_FINALISTS = 2  # of a wave
_STRETCH, _MOST_STRETCHES = 6, 12  # rounds between looks at a run's pace
_DEAR_STRETCH, _MOST_DEAR_STRETCHES = 2, 5  # the same on all the rows, after a sample
_LEAST_PENALTY = 4.0  # for each parameter, on a sample: more than it gains there by chance

Neighbours = Sequence["Contender"]


class _Lead(NamedTuple):
    """A contender's best fit to the sweep's rows."""

    regular: bool
    score: float
    bic: float  # on a sample, as if its rows were all there is
    params: Params
    attempt: Attempt | None


class Contender:
    """Its starts run on the sweep's sample, if there is one. Its row is scored on all the rows."""

    candidate: Candidate
    _point: Point  # behind the candidate

    def __init__(
        self, problem: Problem, sample: Model, rng: np.random.Generator, watcher: Watcher
    ) -> None:
        self.k, self.covariance, options = problem.k, problem.options.covariance, problem.options
        self.trial = trial = problem.model.on_rows_of(sample)
        self._problem, self._rng, self._watcher = replace(problem, model=trial), rng, watcher
        if options.stop_on == "total":
            rows = trial.weight / trial.scale
            options = replace(options, tol=max(options.tol, _TOL_A_ROW * rows))
        self._first = first_start(trial, options) if options.fix or options.start else {}
        self.starts = MultiStart(trial, options, self._first, rng, watcher, trial.enough_rows)
        self.lead: _Lead | None = None
        self.waves = 0

    def _whole(self) -> Problem:
        """On all the rows. After a sample it is not kept, since a hundred would fill the memory."""
        sampled = self.trial.scale > 1
        return self._problem.resized(self.k, self.covariance) if sampled else self._problem

    @property
    def bic(self) -> float:
        return self.candidate.criteria["bic"]

    @property
    def parameters(self) -> int:
        return self.candidate.criteria["n_parameters"]

    def bic_at(self, score: float) -> float:
        """What a score on the sweep's rows would make of `lead.bic`, or −∞ if that is unknown."""
        known = self.trial.exact and np.isfinite(score)
        return self._trial_bic(Point({}, score, None)) if known else -np.inf

    def _trial_bic(self, point: Point) -> float:
        found, scale = criteria(self._problem, point), self.trial.scale
        if scale == 1:
            return found["bic"]
        extra = max(_LEAST_PENALTY - np.log(self.trial.weight) / scale, 0)
        return found["bic"] / scale + extra * found["n_parameters"]

    @cached_property
    def partition(self) -> Floats | None:
        return self.trial.partition(self.lead.params) if self.lead else None

    def borrow(self, neighbours: Neighbours) -> bool:
        """For one that cannot win: a single M step from a neighbour's fit."""
        for start in self._near(neighbours, 1):
            start = holding(start, self._first, self._problem.options)
            if np.isfinite((point := evaluate(self.trial, start)).score):
                self._lead_by(point, bool(self.trial.collapsed(start, point.statistics)))
                return True
        return self.glance((), -np.inf)

    def glance(self, neighbours: Neighbours, bar: float) -> bool:
        """From the neighbours' fits alone."""
        starts = self._near(neighbours, 1) or self.trial.starts(self._rng, [0])
        attempts = by_score(self.starts.launch(starts, borrowed=True))
        reach = attempts[0].em_run.score + _FIRST_GAIN * self.trial.weight if attempts else np.inf
        if self.bic_at(reach) < bar:
            self.starts.advance(attempts, _FIRST_ROUNDS, rough=True)
        return self._chase(by_score(attempts)[:1], bar)

    def wave(self, neighbours: Neighbours, size: int, bar: float) -> bool:
        """From the neighbours' fits, from variations of its own best, and from new starts."""
        model, rng, tried = self.trial, self._rng, len(self.starts.attempts)
        starts = self._near(neighbours, max(min(self.k - 1, size // 2), 1))
        if self.lead:
            starts += model.variations(rng, self.lead.params, size // 2)
        starts += model.starts(rng, range(tried, tried + size - size // 2 * bool(starts)))
        attempts, self.waves = self.starts.launch(starts, borrowed=False), self.waves + 1
        self.starts.advance(attempts, _WAVE_ROUNDS, rough=True)
        return self._chase([*islice(by_rank(attempts), _FINALISTS)], bar)

    def settle(self, wanted: float, stretches: int = _MOST_DEAR_STRETCHES) -> int:
        """To its peak on all the rows; after a sample, only while it may get under that BIC.

        Returns the passes over all the rows that it took after a sample.
        """
        assert self.lead
        if self.trial.scale == 1:
            attempt = self.lead.attempt
            self._chase(
                [attempt] if attempt else self.starts.launch([self.lead.params], True), np.inf
            )
            return 0
        problem = self._whole()
        run = EMRun(problem.model, self._point.params, self.starts.options, near_peak=True)
        for _ in range(stretches):
            run.run(_DEAR_STRETCH, self._watcher.halted)
            reach = criteria(problem, run.point._replace(score=hope(run, _DEAR_STRETCH)))["bic"]
            if run.stop or reach > wanted or self._watcher.halted():
                break
        self._publish(
            problem, run.point, run.start, Attempt(run.start, run).collapsed, bool(run.stop)
        )
        return run.passes

    def search_in_full(self) -> None:
        problem, known = self._whole(), self._point if self.lead else None
        first, least = self.candidate.start if known else self._first, self.trial.enough_rows
        found = search(problem.model, problem.options, self._watcher, first, least, known)
        self.adopt(problem, found)

    def adopt(self, problem: Problem, found: Search) -> None:
        """Takes a search in full of all the rows as its own."""
        run = found.best
        self._publish(problem, run.point, run.start, found.peaks[0][0].collapsed, False)
        self.candidate = replace(self.candidate, cut_short=found.interrupted, search=found)

    def rate_separation(self) -> None:
        """After a sample, only a fit that was searched in full is worth a pass over every row."""
        problem = self._whole() if self.candidate.search else self._problem
        found = separation_by_member(problem, self._point.params, self.bic)
        self.candidate = replace(self.candidate, criteria=self.candidate.criteria | found)

    def _near(self, neighbours: Neighbours, splits: int) -> list[Params]:
        partitions = [each.partition for each in neighbours if each.partition is not None]
        return self.trial.starts_near(self._rng, partitions, splits)

    def _chase(self, attempts: list[Attempt], bar: float) -> bool:
        """Follows runs for as long as their pace could matter."""
        stretch = _FIRST_ROUNDS
        for _ in range(_MOST_STRETCHES):
            top = max((each.em_run.score for each in attempts), default=0)
            hopes = {each: hope(each.em_run, stretch) for each in attempts if not each.finished}
            going = [x for x, reach in hopes.items() if reach >= top and self.bic_at(reach) <= bar]
            if not going or self._watcher.halted():
                break
            self.starts.follow(going, stretch := _STRETCH, rough=True)
        if (found := next(by_rank(attempts), None)) is None:
            return False
        if (lead := self.lead) and lead.attempt is not found:
            margin = SAME_PEAK * self.trial.unit(lead.score)
            if found.rank < (lead.regular, lead.score + margin):
                return False
        self._lead_by(found.em_run.point, found.collapsed, found)
        return True

    def _lead_by(self, point: Point, collapsed: bool, attempt: Attempt | None = None) -> None:
        regular = not (collapsed or is_too_small(self.trial, point, self.trial.enough_rows))
        self.lead = _Lead(regular, point.score, self._trial_bic(point), point.params, attempt)
        problem = self._whole()
        vars(self).pop("partition", None)
        start, at_peak = (attempt.start, attempt.finished) if attempt else (point.params, False)
        if problem.model is not self.trial:
            start, at_peak = opened(problem.model, point.params, problem.options), False
            point = evaluate(problem.model, start)
        elif attempt:  # rough steps leave a rough score
            point = evaluate(problem.model, point.params)
        self._publish(problem, point, start, collapsed, at_peak)

    def _publish(
        self, problem: Problem, point: Point, start: Params, collapsed: bool, at_peak: bool
    ) -> None:
        model, scores, self._point = problem.model, criteria(problem, point), point
        small = is_too_small(model, point, model.enough_rows)
        sizes = model.sizes(point.statistics)
        scores |= {**UNRATED, "smallest": float(sizes[: self.k].min() / sizes.sum())}
        cut_short = not (at_peak and model.one_peak)
        self.candidate = Candidate(
            self.k, self.covariance, scores, start, collapsed, small, cut_short
        )
