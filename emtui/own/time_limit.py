"""Cuts short a user's function that does not return, from inside its own loops."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from types import CodeType

_EVENTS = sys.monitoring.events
# A longer wait between two lines is an import, a large array or a laptop asleep, and not a loop.
_LONGEST_WAIT = 0.5
_NOTICEABLE = 1.0  # seconds; a shorter call is left to end, so that stopping keeps the best fit


class Overdue(BaseException):
    """Not an Exception, so that the user's own `except` lets it through."""

    def __init__(self, seconds: float, on_request: bool) -> None:
        self.seconds, self.on_request = seconds, on_request


class _Abandoned(BaseException):
    """No fault of the user's code, so nothing on the way reports it as one."""


class _Thread(threading.local):
    limit = spent = ticked = 0.0  # no limit outside a call
    halted: Callable[[], bool] = bool
    unwanted: Callable[[], bool] = bool


_THREAD = _Thread()


def _tick(*_: object) -> None:
    if _THREAD.limit:
        if _THREAD.unwanted():
            raise _Abandoned
        now = time.monotonic()
        _THREAD.spent += min(now - _THREAD.ticked, _LONGEST_WAIT)
        _THREAD.ticked, overdue = now, _THREAD.spent > _THREAD.limit
        if overdue or (_THREAD.spent > _NOTICEABLE and _THREAD.halted()):
            raise Overdue(_THREAD.spent, not overdue)


@cache
def _tool() -> int:
    tool = next(each for each in (4, 3, 5, 2, 1, 0) if sys.monitoring.get_tool(each) is None)
    sys.monitoring.use_tool_id(tool, "emtui")
    for event in (_EVENTS.JUMP, _EVENTS.PY_START):
        sys.monitoring.register_callback(tool, event, _tick)
    return tool


def watch(code: CodeType) -> None:
    """Have its calls and loops, and those of the functions in it, look at the clock."""
    sys.monitoring.set_local_events(_tool(), code, _EVENTS.JUMP | _EVENTS.PY_START)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            watch(inner)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    _THREAD.limit, _THREAD.spent, _THREAD.ticked = seconds, 0.0, time.monotonic()
    try:
        yield
    finally:
        _THREAD.limit = 0.0


@contextmanager
def abandoned_when(unwanted: Callable[[], bool]) -> Iterator[None]:
    """Leaves the block, from the user's next call or loop, once `unwanted` is true."""
    _THREAD.unwanted = unwanted
    try:
        with suppress(_Abandoned):
            yield
    finally:
        _THREAD.unwanted = bool


def stop_when(halted: Callable[[], bool]) -> None:
    """From now on, a long call on this thread also ends once `halted` is true."""
    _THREAD.halted = halted
