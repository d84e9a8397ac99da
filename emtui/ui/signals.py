"""Signals as requests to stop, so that nothing typed, fitted or half written is lost to one."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# Windows has no SIGHUP.
_STOPPING = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def in_main_thread() -> bool:
    """Only it may set a handler."""
    return threading.current_thread() is threading.main_thread()


@contextmanager
def restored() -> Iterator[None]:
    """Puts back every handler that the block changes."""
    before = {number: signal.getsignal(number) for number in signal.valid_signals()}
    try:
        yield
    finally:
        for number, handler in before.items():
            if signal.getsignal(number) != handler:
                signal.signal(number, handler or signal.SIG_DFL)


@contextmanager
def stopping() -> Iterator[threading.Event]:
    """An event that ctrl+c, SIGTERM or SIGHUP sets.

    A second ctrl+c interrupts the block. The other two, which often come twice, wait for its end.
    """
    stop = threading.Event()
    if not in_main_thread():
        yield stop
        return
    received: list[int] = []

    def note(number: int, _: object) -> None:
        if number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        first = not received
        received.append(number)
        if first:  # one handler can interrupt another, which may hold the event's lock
            stop.set()

    try:
        with restored():
            for number in _STOPPING:
                if signal.getsignal(number) not in (signal.SIG_IGN, None):  # nohup; or set from C
                    signal.signal(number, note)
            yield stop
    finally:
        if ending := next((each for each in received if each != signal.SIGINT), None):
            if not callable(signal.getsignal(ending)):
                raise SystemExit(128 + ending)
            signal.raise_signal(ending)  # for the handler of the program that called us
