"""Lending the terminal to Textual, which expects it on descriptors 0 to 2 and never to close."""

import asyncio
import io
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast

from emtui.core.errors import InputError
from emtui.ui.signals import in_main_thread, restored

_NO_TERMINAL = "the explorer needs a terminal; `emtui fit` does the same without one"


def check_caller() -> None:
    """Textual sets signal handlers and runs an event loop of its own."""
    remedy = "or use emtui.fit or emtui.steps, which need no screen"
    if not in_main_thread():
        raise InputError(
            f"explore() cannot take the terminal from a thread; call it in the main one, {remedy}"
        )
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return
    raise InputError(
        "explore() cannot open inside a running event loop, such as a notebook's; "
        f"call it from plain code in a terminal, {remedy}"
    )


def is_open() -> bool:
    """Not isatty, which on Windows also holds for NUL."""
    try:
        os.get_terminal_size(2)
    except OSError:
        return False
    return True


def resume_only_after_suspending() -> None:
    """Textual starts again at any SIGCONT, even the one that comes with a hangup or `timeout`."""
    if sys.platform == "win32":
        return
    suspend, resume = signal.getsignal(signal.SIGTSTP), signal.getsignal(signal.SIGCONT)

    def suspending(number: int, frame: Any) -> None:
        signal.signal(signal.SIGCONT, resume)
        cast("Callable[..., object]", suspend)(number, frame)

    signal.signal(signal.SIGCONT, signal.SIG_DFL)
    signal.signal(signal.SIGTSTP, suspending)


class _Output(io.TextIOWrapper):
    """An error would end Textual's writing thread, and the app would wait on it for ever."""

    def write(self, text: str) -> int:
        with suppress(OSError):
            super().write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(OSError):
            super().flush()


@contextmanager
def _drawing_on_standard_error() -> Iterator[None]:
    """Textual draws on `sys.__stderr__`, but on Windows on `sys.__stdout__`, maybe a file."""
    usual = {name: getattr(sys, name) for name in ("__stdout__", "__stderr__")}
    # Only `open` knows a Windows console, which would take plain bytes for its code page.
    binary = open(2, "wb", closefd=False)  # noqa: SIM115
    output = _Output(binary, getattr(sys.__stderr__, "encoding", "utf-8"), "backslashreplace")
    vars(sys).update(dict.fromkeys(usual, output))
    try:
        yield
    finally:
        vars(sys).update(usual)
        with suppress(OSError):
            output.close()


def _keyboard() -> str:
    if sys.platform == "win32":
        return "CONIN$"
    return os.ttyname(2)


@contextmanager
def attached() -> Iterator[None]:
    """The screen has the terminal even when the data comes down a pipe, or the result goes on."""
    if not is_open():
        raise InputError(_NO_TERMINAL)
    piped: dict[int, int] = {}
    if not os.isatty(0):
        try:
            keyboard = os.open(_keyboard(), os.O_RDWR)
        except OSError:
            raise InputError(_NO_TERMINAL) from None
        piped[0] = os.dup(0)
        os.dup2(keyboard, 0)
        os.close(keyboard)
    if not os.isatty(1):  # so that nothing stray lands among the results
        sys.stdout.flush()
        piped[1] = os.dup(1)
        os.dup2(2, 1)
    try:
        with restored(), _drawing_on_standard_error():
            yield
    except OSError:
        if is_open():  # else Textual only failed to say that it had lost the terminal
            raise
    finally:
        for stream, kept in piped.items():
            os.dup2(kept, stream)
            os.close(kept)
