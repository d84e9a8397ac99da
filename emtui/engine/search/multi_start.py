"""Launches starts in waves, and decides when there have been enough."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from emtui.engine.em_run import EMRun, begin_together
from emtui.engine.model import SAME_PEAK, Model
from emtui.engine.search.attempts import Attempt, by_peak, by_rank, hope, sampling_noise
from emtui.engine.spaces import Params
from emtui.engine.starting import holding
from emtui.engine.together import run_together
from emtui.engine.watch import Watcher
from emtui.options import Options

_WAVE, _LARGEST_WAVE = 30, 120  # starts; larger waves share the calls of their slowest finalist
_SHORT_ROUNDS = 10  # after which a start's rank mostly holds
_FINALISTS = 0.15  # the part of a wave that is followed to its peaks
_STRETCH, _MOST_STRETCHES = 20, 8  # rounds between looks at them; one still crawling seldom wins
_NEAR = 0.5  # in log L
_TOL = 1e-4  # enough to tell peaks apart; only the winner needs the user's
_ENOUGH_FINDS = 3  # independent starts at the best peak, after which a better one is unlikely
_THIN = 100  # rows of a sample, too few to place a group
_MOST_STARTS = 900  # enough to find a peak that one start in a hundred reaches
_EASY = 1 / 3  # of the budget: all that is spent if the best peak has been found often enough


class MultiStart:
    def __init__(
        self,
        model: Model,
        options: Options,
        first: Params,
        rng: np.random.Generator,
        watcher: Watcher,
        least_rows: float = 0.0,
        exact: bool = False,
    ) -> None:
        self._model, self._first, self._rng, self._watcher = model, first, rng, watcher
        exact = exact and model.scale == 1
        self.options = options if exact else replace(options, tol=max(options.tol, _TOL))
        self._least_rows = least_rows
        self.attempts: list[Attempt] = []
        self.spent = 0.0
        watcher.attempts = self.attempts

    def launch(self, starts: Sequence[Params], borrowed: bool, rough: bool = True) -> list[Attempt]:
        held = [holding(start, self._first, self.options) for start in starts]
        runs = begin_together(self._model, held, self.options, rough)
        self.attempts += (new := [Attempt(x.start, x, borrowed, self._least_rows) for x in runs])
        self.spent += 3 * self._model.seconds(len(starts))
        return new

    def _drawn(self, count: int, leader: Attempt | None, rough: bool) -> list[Attempt]:
        """New starts, of which half vary the leader if there is one."""
        model, turn, wave = self._model, len(self.attempts), []
        if not turn:  # on its own, so that a start that cannot be scored is refused
            run = EMRun(model, self._first, self.options)
            self.attempts += (wave := [Attempt(self._first, run, False, self._least_rows)])
        varied = count // 2 if leader else 0
        turns = range(len(self.attempts), turn + count - varied)
        wave += self.launch(model.starts(self._rng, turns), False, rough)
        if leader and varied:
            starts = model.variations(self._rng, leader.em_run.params, varied)
            wave += self.launch(starts, True, rough)
        return wave

    def advance(self, attempts: Sequence[Attempt], rounds: float, rough: bool = False) -> None:
        runs = [each.em_run for each in attempts]
        self.spent += run_together(runs, rounds, self._watcher.halted, rough)

    def follow(self, attempts: Sequence[Attempt], rounds: int, rough: bool) -> list[Attempt]:
        """`advance`, and return those still going. The others stopped or paused, at their peaks."""
        lasts = {each: each.em_run.rounds + rounds for each in attempts}
        self.advance(attempts, rounds, rough)
        going = [x for x, last in lasts.items() if x.em_run.rounds >= last and not x.em_run.stop]
        for attempt in attempts:
            attempt.followed |= attempt not in going
        return going

    def run_each(self, count: int) -> None:
        """Exactly that many, each to its peak; but the caller finishes a lone start."""
        for _ in range(count):  # a bound, since a wave loses any start that cannot be scored
            if (done := len(self.attempts)) >= count or (done and self._watcher.halted()):
                break
            self._watcher.doing = f"start {done + 1} of {count}"
            leader = next(by_rank(self.attempts)) if done >= _WAVE else None
            size = min(count - done, _WAVE, max(self._model.most_starts, 2 * bool(leader)))
            wave = self._drawn(size, leader, rough=False)
            self.advance(wave, np.inf if count > 1 else 0)
            for attempt in wave:
                attempt.followed = True

    def explore(self) -> None:
        """Waves of short runs, each with its best few finished, until the peaks tell one story."""
        model, leader = self._model, None
        each = model.seconds(_WAVE) / _WAVE
        budget = model.budget
        affordable = int(np.clip(budget / (each * 4 * _SHORT_ROUNDS), 3, 6 * _LARGEST_WAVE))
        size = min(affordable, _WAVE)
        while True:
            self._watcher.doing = f"start {len(self.attempts) + 1}"
            before, wave = self.spent, self._drawn(size, leader, rough=True)
            self.advance(wave, _SHORT_ROUNDS, rough=True)
            self._follow(wave, leader)
            later, peaks = leader is not None, by_peak(self.attempts)
            leader = peaks[0][0]
            # On a sample, peaks closer than its noise are one story: all the rows will rank them.
            level = leader.em_run.score - sampling_noise(leader.em_run)
            near = [peak for peak in peaks if peak is peaks[0] or peak[0].rank > (True, level)]
            finds = sum(not each.borrowed for peak in near for each in peak)
            thorough = len(peaks) == 1 or self.spent > _EASY * budget or model.scale > 1
            left = int((budget - self.spent) / (self.spent - before) * size)  # starts at that price
            if (finds >= _ENOUGH_FINDS and later and thorough) or self._watcher.halted():
                return
            if left < min(size, 8) or len(self.attempts) >= _MOST_STARTS:
                return
            size = min(left, max(size, min(affordable // 6, 2 * size, _LARGEST_WAVE)))

    def doubtful_lead(self) -> Params | None:
        """The best fit to a sample, if it is seldom found or has a group too thin to judge."""
        peak, model = by_peak(self.attempts)[0], self._model
        point = peak[0].em_run.point
        thin = model.sizes(point.statistics).min() < _THIN * model.scale
        return point.params if model.scale > 1 and (thin or len(peak) < _ENOUGH_FINDS) else None

    def _follow(self, wave: list[Attempt], leader: Attempt | None) -> None:
        """Finish the most promising, and one at random: a slow starter may yet be the best."""
        self._watcher.doing = f"finishing the best of {len(self.attempts)} starts"
        count, ranked = max(1, round(len(wave) * _FINALISTS)), by_rank(wave)
        # Those that have already arrived cost little, and must not take the places of those rising.
        rising = sorted(wave, key=lambda each: hope(each.em_run, _SHORT_ROUNDS // 2), reverse=True)
        level = leader.em_run.score if leader else np.inf
        rising = [x for x in rising if abs(x.em_run.score - level) > SAME_PEAK * self._model.scale]
        chosen = [*islice(ranked, count)]
        if count > 1:
            chosen += [*rising[: count // 2], wave[self._rng.integers(len(wave))]]
        # The first start may be one that the user watched, or a sweep's winner.
        self.finish([*dict.fromkeys([*chosen, *wave[: leader is None]])], leader)
        if not any(each.regular for each in chosen):  # they collapsed on the way
            self.finish([*islice(ranked, 2 * count)], leader)

    def finish(self, attempts: Sequence[Attempt], leader: Attempt | None = None) -> None:
        """To their peaks, but for any that at its pace would never catch the best."""
        known = [*attempts, *filter(None, [leader])]
        for rough in (True, False):
            going, best = list(attempts), next(by_rank(known))
            if not rough:  # only near the best does it matter exactly where a run ends
                near = best.em_run.score - _NEAR * self._model.unit(best.em_run.score)
                going = [x for x in going if x.followed and (x is best or x.em_run.score > near)]
            for left in range(_MOST_STRETCHES - 1, -1, -1):
                if self._watcher.halted():
                    break
                rising = self.follow(going, _STRETCH, rough)
                best, going = next(by_rank(known)), []
                for each in rising:
                    if not left:  # time is up
                        each.followed = True
                    elif each is best or (
                        hope(each.em_run, _STRETCH, 2 * left) >= best.em_run.score and each.regular
                    ):
                        going.append(each)
                if not going:
                    break
            best.followed = True
