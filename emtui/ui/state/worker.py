"""The one thread that does the arithmetic, so that no key ever waits for it."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np

from emtui.engine.watch import Watcher
from emtui.own.time_limit import stop_when
from emtui.ui.state import reloading, stepping
from emtui.ui.state.background import Background
from emtui.ui.state.display import Display, DisplayMaker, Picks, unexpected
from emtui.ui.state.explorer import Explorer, Remark
from emtui.ui.state.judging import Judge

Manner = Literal["waits", "interrupts", "protected"]
Call = Callable[[], object]

NOTICEABLE = 0.15  # seconds of work before the screen is told of progress
_CANCEL_SECONDS = 0.1  # for the background to leave its block, lest the process end inside BLAS


@dataclass(frozen=True, eq=False)
class Job:
    """`done` gets the result and `failed` the error's words, both on the screen's thread.

    A job that `interrupts` stops the long work before it, but not work that is `protected`.
    """

    work: Callable[..., Any]  # takes the explorer, then the arguments
    arguments: tuple[object, ...] = ()
    done: Callable[[Any], object] | None = None
    failed: Callable[[str], object] | None = None
    manner: Manner = "waits"
    series: str = ""  # of the waiting jobs in a series, only the last is done
    stop: threading.Event = field(default_factory=threading.Event)


class Worker:
    def __init__(
        self, explorer: Explorer, deliver: Callable[[Call], object], redraw: Call, step_key: str
    ) -> None:
        """`deliver` is called from the worker's thread, and must only hand a call over."""
        self._explorer, self._deliver, self._redraw = explorer, deliver, redraw
        self._maker, self._judge = DisplayMaker(step_key), Judge()
        self.picks: Picks = {}
        with np.errstate(all="ignore"):  # at once, so that the screen is never drawn empty
            self.newest = self._maker.display(explorer, self.picks)
        self._jobs: deque[Job] = deque()  # the first is in hand
        self._changed = threading.Condition()
        self._stale, self._resting, self._closed = True, False, False
        self._shown_at, self._began_at = time.monotonic(), math.inf
        self.background = Background(lambda: not self._resting, self._refresh)
        self._thread = threading.Thread(target=self._serve, name="emtui worker", daemon=True)

    @property
    def idle(self) -> bool:
        with self._changed:
            return self._resting and not self._wanted() and not self._explorer.playing

    @property
    def slow(self) -> bool:
        """Whether the job or the display in hand has taken long enough to be noticed."""
        return self._began_at + NOTICEABLE < time.monotonic()

    @property
    def protecting(self) -> bool:
        with self._changed:
            return any(job.manner == "protected" for job in self._jobs)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        """Stop the job in hand. Of those that wait, only the edits are still done."""
        with self._changed:
            self._closed = True
            self.interrupt()
            for job in list(self._jobs)[1:]:
                if job.manner != "interrupts":
                    self._jobs.remove(job)
            self._changed.notify()

    def ended(self, wait: float | None) -> bool:
        """Whether the thread ends in that many seconds, as it does once closed and out of jobs."""
        if self._thread.is_alive():
            self._thread.join(wait)
        return not self._thread.is_alive()

    def submit(self, job: Job) -> None:
        with self._changed:
            if job.manner == "interrupts":
                self.interrupt(sparing="protected")
            if job.series and len(self._jobs) > 1 and self._jobs[-1].series == job.series:
                self._jobs.pop()
            self._jobs.append(job)
            self._changed.notify()

    def interrupt(self, sparing: str = "") -> bool:
        """Cut short any long work that has been asked for. Returns whether there was any."""
        with self._changed:
            for job in self._jobs:
                if job.manner != sparing:
                    job.stop.set()
            return bool(self._jobs) or self.slow

    def pick(self, pane: str, which: int) -> None:
        """Not a job, so that it is answered during one."""
        with self._changed:
            self.picks, self._stale = {**self.picks, pane: which}, True
            self._changed.notify()

    def _refresh(self) -> None:
        with self._changed:
            self._stale = True
            self._changed.notify()

    def _wanted(self) -> bool:
        return bool(self._jobs) or self._stale or self._closed

    def _serve(self) -> None:
        np.seterr(all="ignore")  # a warning would be printed over the screen
        explorer = self._explorer
        while True:
            self._rest()
            while self._jobs:
                with self._in_hand(self._jobs[0].stop.is_set):
                    self._do(self._jobs[0])
                with self._changed:
                    self._jobs.popleft()
                if self._jobs and time.monotonic() > self._shown_at + 2 * NOTICEABLE:
                    self._publish("catching up")
            if self._closed and not self._jobs:
                self.background.cancel(_CANCEL_SECONDS)
                return
            while self._published() and not self._wanted():
                refined = self._maker.refine(explorer, self.picks, self._wanted)
                if not (refined or self._judge.catch_up(explorer, self._wanted)):
                    break

    @contextmanager
    def _in_hand(self, stopped: Callable[[], bool]) -> Iterator[None]:
        """Work that shows once it is slow, and in which a user's endless loop can be stopped."""
        self._began_at = time.monotonic()
        stop_when(lambda: self._closed or stopped())
        yield
        stop_when(lambda: self._closed)
        self._began_at = math.inf

    def _published(self) -> bool:
        """Pictures call a user's steps too, and any key may cut those short."""
        with self._in_hand(lambda: bool(self._jobs)):
            return self._publish()

    def _rest(self) -> None:
        """Until there is work: a job, the next step of a run, or a model file saved anew."""
        explorer = self._explorer
        with self._changed:
            self._resting = True
            delay = reloading.POLL_SECONDS if reloading.watched_file(explorer) else None
            delay = stepping.play_delay(explorer) if explorer.playing else delay
            while not self._changed.wait_for(self._wanted, delay):
                if reloading.is_due(explorer):
                    self._jobs.append(Job(reloading.reload))
                elif explorer.playing:
                    self._jobs.append(Job(stepping.play_on))
            self._resting = False

    def _do(self, job: Job) -> None:
        explorer = self._explorer
        explorer.watcher, explorer.remark = Watcher(self._report, job.stop), Remark()
        try:
            self.background.follow(explorer)  # the job before may have made the offer stale
            result = job.work(explorer, *job.arguments)
        except Exception as error:
            explorer.playing = False
            words = unexpected(error)
            if job.failed:
                self._deliver(partial(job.failed, words))
            else:
                explorer.say(words, warns=True)
        else:
            if job.done:
                self._deliver(partial(job.done, result))

    def _report(self, watcher: Watcher) -> None:
        if time.monotonic() > self._began_at + NOTICEABLE:
            self._publish(watcher.text or "working")

    def _publish(self, busy: str = "") -> bool:
        """Returns whether there was a scene to show."""
        explorer, self._stale = self._explorer, False
        try:
            self.background.follow(explorer)
            display = self._maker.display(explorer, self.picks, busy)
            display = self._judge.added_to(display, explorer)
        except Exception as error:
            remark = Remark(unexpected(error), ("undo",), warns=True)
            display = Display(explorer.setup, remark=remark, unsaved=explorer.unsaved)
        self.newest = display
        if not busy:
            self._began_at = math.inf  # before the screen hears, or it would say "working"
        self.background.hold_back()
        self._deliver(self._redraw)
        self._shown_at = time.monotonic()
        return display.scene is not None
