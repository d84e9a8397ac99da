"""One problem being stepped: its history, the frame on show, and the other starts."""

from collections.abc import Sequence
from dataclasses import replace

from emtui.core.errors import Notice
from emtui.engine import diagnose
from emtui.engine.em_run import EMRun
from emtui.engine.history import History
from emtui.engine.model import SAME_PEAK
from emtui.engine.parallel import arithmetic
from emtui.engine.search.search import Search, search
from emtui.engine.spaces import Params
from emtui.engine.starting import is_own_start
from emtui.engine.watch import Watcher
from emtui.fits.fitting import keeps_order
from emtui.pictures.scene import Scene
from emtui.problem.problem import Problem


class Run:
    def __init__(self, problem: Problem, start: Params, truth: Params | None = None) -> None:
        self.problem, self.truth = problem, truth
        self.search: Search | None = None
        self.attempt = 0  # which of the search's starts is on show
        self.winner = 0
        self._histories: dict[int, History] = {}
        self._scene: tuple[object, Scene] | None = None
        self._notices: list[Notice] | None = None
        self._begin(start)

    @property
    def start(self) -> Params:
        return self.history.em_run.start

    @property
    def scene(self) -> Scene:
        """The same object for as long as it would look the same."""
        key = self.history, len(self.history), self.cursor
        if self._scene is None or self._scene[0] != key:
            self._scene = (
                key,
                Scene(self.problem, self.history, self.history[self.cursor], self.truth),
            )
        return self._scene[1]

    @property
    def stopped(self) -> bool:
        return self.history.finished and self.cursor == len(self.history) - 1

    @property
    def outcome(self) -> Search | EMRun:
        """The search if its winner is on show, or else this run alone."""
        if self.search is None or self.attempt != self.winner:
            return self.history.em_run
        return replace(self.search, best=self.history.em_run)

    @property
    def notices(self) -> Sequence[Notice]:
        """About the rows, and once the run has stopped, about the fit."""
        if not self.history.finished:
            return self.problem.notices
        if self._notices is None:
            outcome = self.outcome
            starts = diagnose.search_notices(outcome) if isinstance(outcome, Search) else []
            run = diagnose.run_notices(self.history.em_run)
            self._notices = [*run, *starts, *self.problem.notices]
        return self._notices

    def go_to(self, frame: int) -> None:
        while frame >= len(self.history) and self.history.grow():
            pass
        self.cursor = max(min(frame, len(self.history) - 1), 0)

    def half_steps(self, count: int) -> None:
        self.go_to(self.cursor + count)

    def rounds(self, direction: int) -> None:
        """To the end of the next round, or of the one before."""
        self.go_to(2 * ((self.cursor + (direction < 0)) // 2 + direction))

    def finish(self, watcher: Watcher) -> bool:
        """Try the other starts if any are called for, and land at the end of the best."""
        options = self.problem.options
        own_start = is_own_start(self.problem.model, options)
        wanted = options.n_init != 1 and bool(options.n_init or not own_start)
        if wanted and self.search is None:
            found = search(self.problem.model, replace(options, start=None), watcher, self.start)
            if found.interrupted:
                self._begin(found.best.point.params)
                return False
            self.adopt(found, watcher)
        elif self.stopped and self.attempt != self.winner:
            self.browse(self.winner - self.attempt, watcher)
        return self.run_to_end(watcher)

    def run_to_end(self, watcher: Watcher) -> bool:
        """Follow this start to its end, unless the watcher stops it."""
        watcher.attempts = ()
        with arithmetic():  # once, since setting BLAS's limits costs more than a small round
            while not watcher.halted() and self.history.grow(accelerate=True):
                watcher.doing = f"round {self.history.em_run.rounds:,}"
        self.go_to(len(self.history) - 1)
        return self.history.finished

    def end_at(self, params: Params) -> None:
        """Rounding can take a replay to another peak. Then the run begins where it was to end."""
        model, reached = self.problem.model, self.history.em_run.score
        known = History(model, params, self.problem.options)
        if abs(known.em_run.score - reached) > SAME_PEAK * model.unit(reached):
            self._begin(params, known)

    def browse(self, direction: int, watcher: Watcher) -> None:
        """To the end of the search's next start."""
        assert self.search is not None
        self._histories[self.attempt] = self.history
        self.attempt = (self.attempt + direction) % len(self.search.attempts)
        self._begin(self.search.attempts[self.attempt].start, self._histories.get(self.attempt))
        self.run_to_end(watcher)

    def adopt(self, found: Search, watcher: Watcher) -> None:
        """The run that was being watched stays, if it is as good as any and in the usual order."""
        model, options, best = self.problem.model, self.problem.options, found.best
        watched = found.attempts[0] in found.peaks[0] and not found.sampled
        if watched:
            self.run_to_end(watcher)
            if best.score - self.history.em_run.score <= SAME_PEAK / 10 * model.unit(best.score):
                best = self.history.em_run
        if not keeps_order(model, options):
            best = best.arranged()
        if not watched or any((best.start[name] != self.start[name]).any() for name in best.start):
            self._begin(best.start)
            winner = found.attempts[0] if watched else found.peaks[0][0]
            winner.start = self.start
            self.winner = self.attempt = found.attempts.index(winner)
        self.search, self._scene, self._notices = found, None, None
        if self.run_to_end(watcher) and best.stop == "converged":
            self.end_at(best.params)

    def _begin(self, start: Params, history: History | None = None) -> None:
        self.history = history or History(self.problem.model, start, self.problem.options)
        self.cursor = 0
        self._notices = None
