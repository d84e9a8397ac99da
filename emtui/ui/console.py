"""Standard output for results; standard error for warnings, errors and progress."""

import io
import json
import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal, TextIO

from emtui.core.errors import InputError, until_pipe_closes
from emtui.core.text import printable
from emtui.engine.watch import Watcher

_QUIET_SECONDS = 0.5
_ERASE_LINE = "\r\x1b[K"


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def width() -> int | None:
    """None in a pipe, where nothing is wrapped or cut."""
    return max(shutil.get_terminal_size().columns, 20) if is_terminal(sys.stdout) else None


def style() -> Literal["braille", "ascii"]:
    """A pipe gets no charts, so its text keeps every letter that the encoding has."""
    unicode = "utf" in (getattr(sys.stdout, "encoding", "") or "").lower()
    return "ascii" if is_terminal(sys.stdout) and not unicode else "braille"


def use_utf8_in_pipes() -> None:
    """As Python does from 3.15. Before, Windows gives them a code page that lacks most letters."""
    for stream in () if os.environ.get("PYTHONIOENCODING") else (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def show(text: str) -> None:
    try:
        with until_pipe_closes():
            _write(sys.stdout, text + "\n")
    except OSError as error:
        raise InputError(f"cannot write to standard output: {error.strerror}") from None


def show_json(value: object) -> None:
    show(json.dumps(value, allow_nan=False))


def tell(kind: Literal["error", "warning", "note"], message: str) -> None:
    _to_stderr(f"{kind}: {printable(message)}\n")


def _to_stderr(text: str) -> None:
    with suppress(OSError):
        _write(sys.stderr, text)


def _write(stream: TextIO | None, text: str) -> None:
    if stream is None:
        return
    try:
        stream.write(_encodable(text, stream.encoding or "utf-8"))
        stream.flush()
    except OSError:
        # Python flushes again on exit, and would complain about what is left.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


def _encodable(text: str, encoding: str) -> str:
    if not (lacking := [each for each in set(text) if not each.encode(encoding, "ignore")]):
        return text
    from emtui.render.lettering import shown

    return text.translate({ord(each): shown(each, "ascii") for each in lacking})


@contextmanager
def watching(stop: threading.Event) -> Iterator[Watcher]:
    """Shows the progress of long work, which ends early on a `stop` from `signals.stopping`."""
    began, drawn = time.monotonic(), False

    def report(watcher: Watcher) -> None:
        nonlocal drawn
        if (seconds := time.monotonic() - began) > _QUIET_SECONDS:
            advice = "stopping" if watcher.stop.is_set() else "ctrl+c keeps the best so far"
            line = f"{seconds:.0f} s: {watcher.text or 'fitting'} ({advice})"
            _to_stderr(_ERASE_LINE + line[: shutil.get_terminal_size().columns - 1])
            drawn = True

    try:
        yield Watcher(report if is_terminal(sys.stderr) else None, stop)
    finally:
        if drawn:
            _to_stderr(_ERASE_LINE)
