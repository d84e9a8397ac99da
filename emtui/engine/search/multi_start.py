"""Launches starts, and decides when there have been enough."""

from dataclasses import replace

import numpy as np

from emtui.core.errors import InputError
from emtui.engine.em_run import EMRun
from emtui.engine.model import Model
from emtui.engine.search.attempts import Attempt, by_peak, sampling_noise
from emtui.engine.spaces import Params
from emtui.engine.starting import holding
from emtui.engine.watch import Watcher
from emtui.options import Options

_WAVE = 30  # starts: six of each kind
_SHORT_ROUNDS = 10  # after which a start's rank mostly holds
_FINALISTS, _FINALIST_ROUNDS = 6, 200  # of a wave; a run still crawling by then seldom wins
_ENOUGH_FINDS = 3  # independent starts at the best peak, after which a better one is unlikely
# In the seconds of `Model.cost`: while peaks differ, and while the best is still seldom found.
_EASY_BUDGET, _HARD_BUDGET = 0.3, 3.0
_THIN = 100  # rows of a sample, too few to place a group
_MOST_WAVES = 24  # enough to find a peak that one start in a hundred reaches


class MultiStart:
    def __init__(
        self,
        model: Model,
        options: Options,
        first: Params,
        rng: np.random.Generator,
        watcher: Watcher,
    ) -> None:
        self._model, self._first, self._rng, self._watcher = model, first, rng, watcher
        # A sample's peak is only a start for the whole data, so it need not be exact.
        self._options = replace(options, tol=max(options.tol, 1e-4)) if model.scale > 1 else options
        self.attempts: list[Attempt] = []
        watcher.attempts = self.attempts

    def _launch(self, rounds: float, like: Attempt | None = None) -> None:
        turn, start = len(self.attempts), self._first
        if turn:
            model, rng = self._model, self._rng
            drawn = model.vary(rng, like.em_run.point.params) if like else model.start(rng, turn)
            start = holding(drawn, self._first, self._options)
        try:
            attempt = Attempt(start, EMRun(self._model, start, self._options), like is not None)
        except InputError:
            if not turn:
                raise
            attempt = Attempt(self._first, EMRun(self._model, self._first, self._options), True)
        self.attempts.append(attempt)
        attempt.em_run.run(rounds, self._watcher.halted)
        attempt.review()

    def run_each(self, count: int) -> None:
        while len(self.attempts) < count and not (self.attempts and self._watcher.halted()):
            self._watcher.doing = f"start {len(self.attempts) + 1} of {count}"
            turn, leader = len(self.attempts), None
            if turn >= _WAVE and turn % 2:
                leader = max(self.attempts, key=lambda each: each.rank)
            self._launch(np.inf if count > 1 else 0, leader)  # the caller finishes a lone start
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
            spent = cost * sum(each.em_run.point.passes + 4 for each in self.attempts)
            # On a sample, peaks closer than its noise are one story: all the rows will rank them.
            level = leader.em_run.score - sampling_noise(leader.em_run)
            near = [peak for peak in peaks if peak is peaks[0] or peak[0].rank > (True, level)]
            finds = sum(not each.borrowed for peak in near for each in peak)
            unanimous = len(peaks) == 1 and wave > 1
            thorough = unanimous or spent > _EASY_BUDGET or self._model.scale > 1
            settled = finds >= _ENOUGH_FINDS and wave > 0 and thorough
            if settled or spent * (wave + 2) / (wave + 1) > _HARD_BUDGET or self._watcher.halted():
                return

    def doubtful_lead(self) -> Params | None:
        """The best fit to a sample, if it is seldom found or has a group too thin to judge."""
        peak, model = by_peak(self.attempts)[0], self._model
        point = peak[0].em_run.point
        thin = model.sizes(point.statistics).min() < _THIN * model.scale
        return point.params if model.scale > 1 and (thin or len(peak) < _ENOUGH_FINDS) else None

    def _follow(self, wave: list[Attempt], count: int) -> None:
        """Finish the most promising. One that collapses on the way gives its place to the next."""
        self._watcher.doing = f"finishing the best of {len(self.attempts)} starts"
        ranked = sorted(wave, key=lambda each: each.rank, reverse=True)
        if len(ranked) > count > 2:  # a slow starter may still be on the way to the best peak
            ranked.insert(1, ranked.pop(self._rng.integers(count, len(ranked))))
        for attempt in ranked[: 3 * count]:
            attempt.em_run.run(_FINALIST_ROUNDS, self._watcher.halted)
            attempt.finished = True
            attempt.review()
            count -= not attempt.collapsed
            if not count or self._watcher.halted():
                return
