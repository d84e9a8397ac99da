"""The comparison of k that runs unasked, in the time that the screen and the worker leave."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from emtui.engine.parallel import in_background
from emtui.engine.watch import Watcher
from emtui.problem.group_count import counts_to_compare
from emtui.problem.problem import Problem
from emtui.problem.sweep import sweep
from emtui.ui.state.comparing import freed
from emtui.ui.state.explorer import Comparison, Explorer

_QUIET_SECONDS = 0.1  # after a key or a new display, in which the screen draws


class _CancelledError(Exception):
    """Unlike a watcher's stop, it leaves at once, with no best fit to finish."""


class _Task(threading.Thread):
    def __init__(
        self,
        asked: Comparison,
        problem: Problem,
        busy: Callable[[], bool],
        ended: Callable[[], object],
    ) -> None:
        super().__init__(name="emtui comparison", daemon=True)
        self.asked, self._problem, self._busy, self._ended = asked, problem, busy, ended
        self.offer: Comparison | None = asked  # incomplete until the end, and None if it fails
        self.cancelled = threading.Event()

    def run(self) -> None:
        found, problem = None, self._problem
        # No one asked, so a failure only means no offer. The key that compares will report it.
        with suppress(Exception), in_background(self._give_way):
            self._give_way()
            own = problem.resized(1, problem.options.covariance)  # not the worker's own model
            for candidates in sweep(own, self.asked.counts, Watcher()):
                self._give_way()
                latest = tuple(candidates)
            found = replace(self.asked, candidates=latest, complete=True)
        self.offer = found
        self._ended()

    def _give_way(self) -> None:
        while self._busy() and not self.cancelled.wait(_QUIET_SECONDS / 4):
            pass
        if self.cancelled.is_set():
            raise _CancelledError


class Background:
    """Python runs one thread at a time, so this one stands still whenever another has work."""

    def __init__(self, working: Callable[[], bool], ended: Callable[[], object]) -> None:
        """Both are called from the comparison's own thread."""
        self._working, self._ended = working, ended
        self._quiet_from = 0.0
        self._task: _Task | None = None

    def hold_back(self) -> None:
        self._quiet_from = time.monotonic() + _QUIET_SECONDS

    def follow(self, explorer: Explorer) -> None:
        """Begin, cancel or collect it, so that `explorer.offer` is about what is on screen."""
        wanted, task = _wanted(explorer), self._task
        if wanted is None:
            if not (task and task.offer and task.offer.complete):  # undo may want that again
                self.cancel()
            explorer.offer = None
            return
        if task is None or (task.asked.table, task.asked.key) != (wanted.table, wanted.key):
            self.cancel()
            problem = freed(explorer.running.problem)
            task = self._task = _Task(wanted, problem, self._busy, self._ended)
            task.start()
        explorer.offer = task.offer

    def cancel(self, wait: float = 0) -> None:
        if (task := self._task) is not None:
            task.cancelled.set()
            task.join(wait)
        self._task = None

    def _busy(self) -> bool:
        return self._working() or time.monotonic() < self._quiet_from


def _wanted(explorer: Explorer) -> Comparison | None:
    """What to compare, if these are the user's own rows and k was left out."""
    setup, run = explorer.setup, explorer.run
    if run is None or setup.options.k or setup.origin.kind == "example" or explorer.study:
        return None
    if not run.problem.model.trusted:  # a user's code cannot be paused, or shared between threads
        return None
    if (counts := counts_to_compare(run.problem)) is None:
        return None
    key = replace(freed(run.problem).options, seed=0)  # a new start is no new question
    return Comparison(run.problem.table, key, counts=counts)
