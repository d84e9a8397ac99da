"""How many groups, and of which covariance shape: the choice by BIC.

Every candidate is fitted, mostly from its neighbours' fits. More starts then go to those that can
still win, and the winner is searched in full. Effort is reckoned from sizes, never from a clock.
"""

from bisect import insort
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from emtui.core.errors import InputError
from emtui.core.shapes import SHAPES, Shape
from emtui.engine.parallel import arithmetic
from emtui.engine.search.search import Search
from emtui.engine.watch import Watcher
from emtui.problem import checks
from emtui.problem.candidates import CLOSE, Candidate
from emtui.problem.contender import Contender
from emtui.problem.group_count import USUAL_COUNTS
from emtui.problem.problem import Problem

# Distances behind the best BIC, set on some fifty real and made-up tables against mclust.
_HOPEFUL = 30.0  # what more starts may well make up
_WORTH_A_LOOK = 10.0  # what a run's projected BIC may lack, for the run to be followed
_A_WAVE = 8.0  # how much less is expected of a candidate after each wave
_SCOUTS = ("tied", "full", "diag")  # quick shapes, which find groups in any units
_WAVE, _SMALL_WAVE = 8, 2  # starts
_NEIGHBOURS = 3  # different fits with the same k to start from
_ALIKE = 0.97  # the overlap of two fits' groups at which one adds nothing as a start
_WAVES_BUDGET = 0.25  # of a search's, for the waves after the first look
_MOST_BUDGETS = 10  # of those, for as long as the waves go on finding better fits
_FEW = 20  # candidates: so few share a whole search's budget, and all end at their peaks
_MOST_SETTLING = 150, 2.0  # passes over all the rows after a sample, and their seconds
_DEAR_PASS = 0.005  # seconds, in the terms of `Model.cost`
_PATIENT_STRETCHES = 25
_WIDE, _TOO_WIDE_TO_TURN = 30, 100  # columns


def sweep(problem: Problem, counts: range, watcher: Watcher) -> Iterator[list[Candidate]]:
    """The whole table, each time that it changes. It passes over any k that the data cannot fill.

    Unless the watcher stops it, the last table's best has its `search`.
    """
    if problem.options.start and len(counts) > 1:
        raise InputError(
            "a start fits one k only; leave out --start, or give one k", option="start"
        )
    for notice in checks.small_weights(problem.data, problem.options):
        raise InputError(notice.message, option="row_weights")
    checks.fits_in_memory(problem.data, problem.spec, counts[-1], problem.options.covariance)
    work = _Sweep(problem, counts, watcher)
    steps = work.steps()
    while not (work.fitted and watcher.halted()):
        with arithmetic():  # not held across a yield, where the caller's own code runs
            if (changed := next(steps, None)) is None:
                break
        work.enter(changed)
        yield [each.candidate for each in work.fitted]
    watcher.stage = ""
    if not work.fitted:
        raise work.refusal
    for contender in work.fitted:  # once, at the end, since the choice does not rest on it
        contender.rate_separation()
    yield [each.candidate for each in work.fitted]


def with_one_fewer(problem: Problem, found: Search, watcher: Watcher) -> list[Candidate]:
    """The table for a k that was given and searched: its row, after that of one group fewer."""
    rng, smaller = (
        np.random.default_rng(0),
        problem.resized(problem.k - 1, problem.options.covariance),
    )
    fewer, own = (Contender(each, each.model, rng, watcher) for each in (smaller, problem))
    fewer.search_in_full()
    own.adopt(problem, found)
    for contender in (fewer, own):
        contender.rate_separation()
    return [replace(fewer.candidate, baseline=True), own.candidate]


class _Sweep:
    def __init__(self, problem: Problem, counts: range, watcher: Watcher) -> None:
        self._problem, self._counts, self._watcher = problem, counts, watcher
        self._rng, self._sample = np.random.default_rng([problem.options.seed, 2]), problem.model
        self._by_k: dict[int, list[Contender]] = {}
        self._bar = np.inf  # the best BIC of a regular fit, on the sample if there is one
        self.fitted: list[Contender] = []  # in the table's order
        self.refusal = InputError("no k in that range could be fitted; try one k", option="k")

    def steps(self) -> Iterator[Contender]:
        """Each contender whose row has just changed."""
        options = self._problem.options
        if options.n_init or options.start:  # the user has said how to search
            for contender in (each for k in self._counts for each in self._contenders(k)):
                self._visit(contender).search_in_full()
                yield contender
            return
        self._draw_sample()
        for k in self._counts:
            yield from self._first_look(k)
            if self._is_past_the_best(k):
                break
        if not self._is_dear:
            yield from self._more_starts()
            yield from self._second_look()
            yield from self._settle()
        yield from self._finish_favourite()
        while self.fitted and (winner := _ranked(self.fitted)[0]).candidate.search is None:
            self._visit(winner).search_in_full()
            yield winner

    def enter(self, contender: Contender) -> None:
        if contender not in (same := self._by_k.setdefault(contender.k, [])):
            same.append(contender)
            insort(self.fitted, contender, key=lambda x: (x.k, [*SHAPES, None].index(x.covariance)))
        if contender.lead and contender.lead.regular:
            self._bar = min(self._bar, contender.lead.bic)

    @property
    def _is_dear(self) -> bool:
        """A user's steps cannot be stacked, and their M step may be numerical."""
        return not self._sample.trusted and self._sample.cost > _DEAR_PASS

    def _is_past_the_best(self, k: int) -> bool:
        """By two groups, which is far enough if steps are dear and no range was asked for."""
        may_stop = self._is_dear and self._counts == USUAL_COUNTS and self.fitted
        return bool(may_stop) and _ranked(self.fitted)[0].k <= k - 2

    def _draw_sample(self) -> None:
        """One for all, so that fits can start from one another. A middling k says what is rare."""
        problem, middle = self._problem, self._counts[len(self._counts) // 2]
        with suppress(InputError):
            problem = problem.resized(middle, problem.options.covariance)
        self._sample = problem.model.sample(self._rng)

    def _contenders(self, k: int) -> Iterator[Contender]:
        options, rows = self._problem.options, self._problem.rows_used
        d = len(options.columns or ())
        for shape in self._problem.spec.shapes(options.covariance, k, d):
            if shape and not options.covariance and not _worth_fitting(SHAPES[shape], k, d, rows):
                continue
            try:
                made = Contender(
                    self._problem.resized(k, shape), self._sample, self._rng, self._watcher
                )
            except InputError as error:
                self.refusal = error
            else:
                yield made

    def _visit(self, contender: Contender) -> Contender:
        shape = f", {contender.covariance}" if contender.covariance else ""
        self._watcher.stage, self._watcher.doing = f"k = {contender.k}{shape}", ""
        return contender

    def _gap(self, contender: Contender) -> float:
        return max(contender.lead.bic - self._bar, 0) if contender.lead else 0.0

    def _at(self, k: int) -> list[Contender]:
        return _ranked(self._by_k.get(k, []))

    def _neighbours(self, contender: Contender, count: int) -> list[Contender]:
        """The best different fits with its k; and with one group fewer, its own shape's."""
        others = [each for each in self._at(contender.k) if each is not contender]
        fewer = self._at(contender.k - 1)
        own = [each for each in fewer if each.covariance == contender.covariance]
        return [*_different(others, count), *(own or fewer)[:1]]

    def _first_look(self, k: int) -> Iterator[Contender]:
        """A few shapes get new starts, and the others begin where those ended."""
        fewer = self._at(k - 1)
        hopeful = not fewer or self._gap(fewer[0]) < _HOPEFUL
        ranked = [each.covariance for each in fewer]
        scouts = [*_SCOUTS] if hopeful else ranked[:1]
        # No shape is expected to score above the best of these, which include the freest.
        ceiling = max((each.lead.score for each in fewer if each.lead), default=-np.inf)

        def place(contender: Contender) -> int:
            return [*scouts, *ranked, contender.covariance].index(contender.covariance)

        for at, contender in enumerate(sorted(self._contenders(k), key=place)):
            self._visit(contender)
            bar = self._bar + _WORTH_A_LOOK
            if contender.trial.one_peak:
                changed = contender.glance((), np.inf)
            elif not at or contender.covariance in scouts:
                size, neighbours = _WAVE if hopeful else _SMALL_WAVE, self._neighbours(contender, 1)
                size, reach = (_SMALL_WAVE, 0.0) if self._is_dear else (size, _HOPEFUL)
                changed = contender.wave(neighbours, size, self._bar + reach)
            elif contender.covariance not in ranked[:1] and contender.bic_at(ceiling) > bar + CLOSE:
                changed = contender.borrow(self._at(k)[:1])
            else:
                changed = contender.glance(self._neighbours(contender, _NEIGHBOURS - 1), bar)
            if changed and contender.lead:
                ceiling = max(ceiling, contender.lead.score)
                yield contender

    def _more_starts(self) -> Iterator[Contender]:
        """A wave for whichever is most likely to take the lead by it, while the budget lasts."""

        def doubt(contender: Contender) -> float:
            return self._gap(contender) + _A_WAVE * contender.waves

        going = [each for each in self.fitted if not each.trial.one_peak]
        budget = self._sample.budget * (1 if len(going) < _FEW else _WAVES_BUDGET)
        spent, limit = 0.0, budget
        while going and spent < limit and not self._watcher.halted():
            contender = min(going, key=doubt)
            if contender.waves > (len(self.fitted) < _FEW) and doubt(contender) > _HOPEFUL:
                going.remove(contender)
                continue
            neighbours = self._neighbours(self._visit(contender), _NEIGHBOURS)
            before, to_beat = contender.starts.spent, self._bar - CLOSE
            if contender.wave(neighbours, _WAVE, self._bar + CLOSE):
                yield contender
            spent += contender.starts.spent - before
            if self._bar < to_beat:  # where waves find much, there is more to find
                limit = min(spent + 2 * budget, _MOST_BUDGETS * budget)

    def _second_look(self) -> Iterator[Contender]:
        """What the waves found for one shape may suit a simpler one with the same k."""
        for contender in [each for each in self.fitted if not each.waves]:
            leader = self._at(contender.k)[0]
            reach = contender.bic_at(leader.lead.score) if leader.waves and leader.lead else np.inf
            if reach < self._bar and self._visit(contender).glance([leader], self._bar + CLOSE):
                yield contender

    def _settle(self) -> Iterator[Contender]:
        """To their peaks on all the rows, for those that might end close to the best.

        A fit to a sample falls short there by up to about twice its parameters times the scale.
        No budget keeps a simpler fit than the leader from its turn, so that k is never too large.
        """
        (passes, seconds), scale = _MOST_SETTLING, self._sample.scale
        for contender in self._at(1) * (scale > 1):  # the baseline, which costs a step or two
            self._visit(contender).settle(np.inf)
            yield contender
        waiting = sorted(self.fitted, key=lambda each: each.bic + each.parameters * (scale - 1))
        while waiting and not self._watcher.halted():
            leader = _ranked(self.fitted)[0]
            bar = leader.bic + (2 * CLOSE if len(self.fitted) >= _FEW else np.inf)
            waiting = [x for x in waiting if x.bic - 2 * x.parameters * (scale - 1) < bar]
            simpler = [each for each in waiting if each.parameters < leader.parameters]
            if not (turn := simpler or waiting * (min(passes, seconds) > 0)):
                return
            waiting.remove(contender := turn[0])
            taken = self._visit(contender).settle(leader.bic + CLOSE)
            passes, seconds = passes - taken, seconds - taken * contender.trial.each_start * scale
            yield contender

    def _finish_favourite(self) -> Iterator[Contender]:
        """The sample's own choice, if a larger fit leads it by no more than a sample falls short.

        Where groups overlap it climbs slowly, and spare groups can overtake it for a few rounds.
        """
        regular = [each for each in self.fitted if each.lead and each.lead.regular]
        if not regular or (scale := self._sample.scale) == 1:
            return
        own, leader = min(regular, key=self._gap), _ranked(self.fitted)[0]
        within_reach = own.bic - 2 * own.parameters * (scale - 1) < leader.bic
        if own.parameters < leader.parameters and within_reach:
            self._visit(own).settle(np.inf, _PATIENT_STRETCHES)
            yield own


def _worth_fitting(shape: Shape, k: int, d: int, rows: int) -> bool:
    """On a wide table, axes take minutes to find, and collapse unless the rows span the columns."""
    if d <= _WIDE or shape.orientation == "I":
        return True
    if (shape.proportions, shape.orientation) == ("V", "E") and d > _TOO_WIDE_TO_TURN:
        return False  # each M step costs d⁴
    return rows >= k + d * (k if "V" in (shape.proportions, shape.orientation) else 1)


def _ranked(contenders: Iterable[Contender]) -> list[Contender]:
    return sorted(contenders, key=lambda each: each.candidate.standing)


def _different(contenders: Sequence[Contender], count: int) -> list[Contender]:
    """The first few whose groups are not just those of an earlier one."""
    chosen: list[Contender] = []
    for contender in contenders[: 2 * count]:
        if len(chosen) < count and not any(_alike(contender, other) for other in chosen):
            chosen.append(contender)
    return chosen


def _alike(one: Contender, other: Contender) -> bool:
    if one.partition is None or other.partition is None:
        return True
    overlaps = np.sqrt(one.partition) @ np.sqrt(other.partition).T
    return bool(overlaps.max(1).sum() > _ALIKE * one.partition.shape[1])
