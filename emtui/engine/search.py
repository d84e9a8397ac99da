"""Many starts, and the best regular peak among them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from emtui.engine.climb import Climb
from emtui.engine.model import Model
from emtui.engine.spaces import Params
from emtui.engine.starting import first_start, holding
from emtui.engine.watch import Watcher
from emtui.errors import InputError
from emtui.options import Options

SAME_PEAK = 0.01  # in log L; equal heights stand for equal peaks, whatever the labels

_WAVE, _SHORT_ROUNDS, _FINALISTS = 30, 10, 6
_FINALIST_ROUNDS = 200
_ENOUGH_FINDS = 3
# In the seconds of `Model.cost`: while peaks differ, and while the best is still seldom found.
_EASY_BUDGET, _HARD_BUDGET = 0.3, 3.0
_MOST_WAVES = 24


@dataclass(eq=False)
class Attempt:
    """One start. Its trace is on the sample, if the search used one."""

    start: Params
    climb: Climb
    borrowed: bool = False  # made from the best fit so far, so no independent evidence for it
    finished: bool = False  # followed to its peak, not dropped after a short run
    collapsed: bool = False
    score: float | None = None  # on all the data

    def review(self) -> None:
        climb = self.climb
        self.finished |= climb.stop is not None
        self.collapsed = bool(climb.model.collapsed(climb.point.params, climb.point.statistics))

    @property
    def rank(self) -> tuple[bool, float]:
        return not self.collapsed, self.climb.score


@dataclass(frozen=True, eq=False)
class Search:
    best: Climb  # on all the data
    attempts: Sequence[Attempt]
    peaks: Sequence[Sequence[Attempt]]  # the finished attempts by peak, the winner's first
    sampled: bool = False
    interrupted: bool = False


def by_peak(attempts: Sequence[Attempt]) -> list[list[Attempt]]:
    """Finished attempts grouped by the peak they reached: regular peaks first, highest first."""
    peaks: list[list[Attempt]] = []
    for attempt in sorted(attempts, key=lambda each: each.rank, reverse=True):
        if attempt.finished:
            top = peaks[-1][0] if peaks else None
            if top and top.collapsed == attempt.collapsed and _level(top.climb, attempt.climb):
                peaks[-1].append(attempt)
            else:
                peaks.append([attempt])
    return peaks


def _level(one: Climb, other: Climb) -> bool:
    return abs(one.score - other.score) <= SAME_PEAK * one.model.unit(one.score)


def single(climb: Climb) -> Search:
    """One run as a search of its own."""
    attempt = Attempt(climb.start, climb, finished=True, score=climb.score)
    attempt.review()
    return Search(climb, [attempt], [[attempt]])


def search(
    model: Model,
    options: Options,
    watcher: Watcher | None = None,
    first: Params | None = None,
    effort: float = 1.0,
) -> Search:
    """`first` is the first start. Stopped early by the watcher, it returns the best so far."""
    watcher = watcher or Watcher()
    first = first or first_start(model, options)
    count = options.n_init
    if count is None and (options.start or model.one_peak or options.max_iter == 0):
        count = 1
    rng = np.random.default_rng([options.seed, 1])
    with np.errstate(all="ignore"):
        trial = model if count == 1 else model.sample(rng)
        # A sample's peak is only a start for the whole data, so it need not be exact.
        rough = replace(options, tol=max(options.tol, 1e-4))
        scout = _Scout(trial, options if trial is model else rough, first, rng, watcher)
        if count is None:
            scout.explore(effort)
        else:
            scout.run_each(count)
        if trial is model:
            best, peaks = _finish_best(scout.attempts, watcher), by_peak(scout.attempts)
            for attempt in scout.attempts:
                attempt.score = attempt.climb.score
        else:
            best, peaks = _promote(model, options, by_peak(scout.attempts), watcher)
    return Search(best.climb, scout.attempts, peaks, trial is not model, watcher.stop.is_set())


def _finish_best(attempts: Sequence[Attempt], watcher: Watcher) -> Attempt:
    """Take the leader to its stop; and the next, should it collapse on the way."""

    def halted() -> bool:
        watcher.doing = f"round {leader.climb.rounds + 1:,}"
        return watcher.halted()

    while (leader := by_peak(attempts)[0][0]).climb.stop is None and not halted():
        leader.climb.run(halted=halted)
        leader.review()
    return leader


class _Scout:
    def __init__(
        self,
        model: Model,
        options: Options,
        first: Params,
        rng: np.random.Generator,
        watcher: Watcher,
    ) -> None:
        self._model, self._first, self._rng, self._watcher = model, first, rng, watcher
        self._options = options
        self.attempts: list[Attempt] = []
        watcher.attempts = self.attempts

    def _launch(self, rounds: float, like: Attempt | None = None) -> None:
        turn, start = len(self.attempts), self._first
        if turn:
            model, rng = self._model, self._rng
            drawn = model.vary(rng, like.climb.point.params) if like else model.start(rng, turn)
            start = holding(drawn, self._first, self._options)
        try:
            attempt = Attempt(start, Climb(self._model, start, self._options), like is not None)
        except InputError:
            if not turn:
                raise
            attempt = Attempt(self._first, Climb(self._model, self._first, self._options), True)
        self.attempts.append(attempt)
        attempt.climb.run(rounds, self._watcher.halted)
        attempt.review()

    def run_each(self, count: int) -> None:
        while len(self.attempts) < count and not (self.attempts and self._watcher.halted()):
            self._watcher.doing = f"start {len(self.attempts) + 1} of {count}"
            self._launch(np.inf if count > 1 else 0)  # a lone start is finished by the caller
        for attempt in self.attempts:
            attempt.finished = True

    def explore(self, effort: float) -> None:
        """Waves of short runs, each with its best few finished, until the peaks tell one story."""
        cost = self._model.cost / effort
        size = int(np.clip(_HARD_BUDGET / (cost * 4 * _SHORT_ROUNDS), 3, _WAVE))
        leader = None
        for wave in range(_MOST_WAVES):
            begun = len(self.attempts)
            for turn in range(size):
                if self.attempts and self._watcher.halted():
                    break
                self._watcher.doing = f"start {len(self.attempts) + 1}"
                # The first start may be one that the user watched, or a sweep's winner.
                rounds = _SHORT_ROUNDS if self.attempts else _FINALIST_ROUNDS
                self._launch(rounds, leader if turn % 2 else None)
            self._follow(self.attempts[begun:], max(1, size * _FINALISTS // _WAVE))
            peaks = by_peak(self.attempts)
            leader = peaks[0][0]
            spent = cost * sum(each.climb.point.passes + 4 for each in self.attempts)
            # On a sample, peaks closer than its noise are one story: all the rows will rank them.
            level = leader.climb.score - _sampling_noise(leader.climb)
            near = [peak for peak in peaks if peak is peaks[0] or peak[0].rank > (True, level)]
            finds = sum(not each.borrowed for peak in near for each in peak)
            unanimous = len(peaks) == 1 and wave > 1
            thorough = unanimous or spent > _EASY_BUDGET or self._model.scale > 1
            settled = finds >= _ENOUGH_FINDS and wave > 0 and thorough
            if settled or spent * (wave + 2) / (wave + 1) > _HARD_BUDGET or self._watcher.halted():
                return

    def _follow(self, wave: list[Attempt], count: int) -> None:
        """Finish the most promising. One that collapses on the way gives its place to the next."""
        self._watcher.doing = f"finishing the best of {len(self.attempts)} starts"
        ranked = sorted(wave, key=lambda each: each.rank, reverse=True)
        if len(ranked) > count > 2:  # a slow starter may still be on the way to the best peak
            ranked.insert(1, ranked.pop(self._rng.integers(count, len(ranked))))
        for attempt in ranked[: 3 * count]:
            attempt.climb.run(_FINALIST_ROUNDS, self._watcher.halted)
            attempt.finished = True
            attempt.review()
            count -= not attempt.collapsed
            if not count or self._watcher.halted():
                return


def _sampling_noise(climb: Climb) -> float:
    """What a fit to a sample may gain there by chance, and lose again on the whole data."""
    model = climb.model
    count = sum(block.count for block in model.blocks)
    return count * model.unit(climb.score) if model.scale > 1 else 0.0


def _promote(
    model: Model, options: Options, peaks: list[list[Attempt]], watcher: Watcher
) -> tuple[Attempt, list[list[Attempt]]]:
    """Score the sample's peaks on all the data, and let the few that are close race a little."""
    watcher.doing = "comparing peaks on all the rows"
    entrants = []
    if not options.n_init:  # the highest few, then the most often found
        peaks = peaks[:5] + sorted(peaks[5:], key=lambda peak: (peak[0].collapsed, -len(peak)))
    for peak in peaks if options.n_init else peaks[:8]:
        reached = peak[0].climb.point.params
        # The sample may lack a level or a move altogether, and EM never leaves a zero.
        opened = {block.name: block.space.inward(reached[block.name]) for block in model.blocks}
        opened = dict(holding(opened, reached, options))
        entrant = Attempt(opened, Climb(model, opened, options, near_peak=True), finished=True)
        entrant.review()
        entrants.append((entrant, peak))
        if watcher.halted():
            break
    entrants.sort(key=lambda pair: pair[0].rank, reverse=True)
    level = entrants[0][0].climb.score - 2 * _sampling_noise(peaks[0][0].climb)
    close = [each for each, _ in entrants[:3] if each.climb.score > level]
    for entrant in close if len(close) > 1 else ():
        entrant.climb.run(6, watcher.halted)
        entrant.review()
    best = _finish_best([entrant for entrant, _ in entrants], watcher)
    entrants.sort(key=lambda pair: pair[0].rank, reverse=True)
    for entrant, peak in entrants:
        for attempt in peak:
            attempt.score, attempt.collapsed = entrant.climb.score, entrant.collapsed
    return best, [peak for _, peak in entrants] + peaks[len(entrants) :]
