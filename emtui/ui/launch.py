"""Opening the screen, from the command or from Python."""

import asyncio
import gc
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

from emtui.engine.watch import Watcher
from emtui.errors import InputError
from emtui.io.draw.lettering import ChartStyle
from emtui.io.write.export import write_table
from emtui.lessons.script import course
from emtui.result import Fit
from emtui.ui.app import ExplorerApp
from emtui.ui.keymap import load_keymap
from emtui.ui.sheets.comparison import compare
from emtui.ui.sheets.preview import Preview
from emtui.ui.state import files, studying
from emtui.ui.state.explorer import Explorer
from emtui.ui.state.opening import saved_fit
from emtui.ui.themes import THEMES

# Python's own is 5 ms, which a busy worker makes the screen pay at every read and write.
_SWITCH_SECONDS = 0.0005
_CLOSING_SECONDS = 2.0
_TERMINATED = 128 + signal.SIGTERM
_FIRST_EXAMPLE = "two-coins"
_INVITATION = (
    "Press space to take a step of EM. New to maximum likelihood or EM? "
    "The lessons open with a ten-minute course."
)


def explore(data: object = None, *, finish: bool = False, **options: Any) -> Fit | None:
    """Open the explorer, and return its fit on quitting: with `finish`, run to its end.

    `data` is anything that `fit` takes, a Fit, a saved fit's path or a lesson's name; None is the
    two coins. Besides the options there are `style` (braille, blocks or ascii) and `theme`
    (dark or light).
    """
    explorer = Explorer()
    app = prepare(explorer, data, options)
    with _terminal(), _tuned(), _closing_when_terminated(app):
        app.run()
    if app.return_code == _TERMINATED:
        raise SystemExit(_TERMINATED)
    if app.return_code:
        raise RuntimeError(f"the screen closed on an unexpected error{_rescue(explorer)}")
    if not app.worker.close(_CLOSING_SECONDS):
        return None
    explorer.watcher = Watcher()
    return (files.finished_fit if finish and explorer.run else files.current_fit)(explorer)


def _rescue(explorer: Explorer) -> str:
    """Keeps typed rows that would go down with the screen, and says where."""
    if not explorer.unsaved:
        return ""
    path = Path(tempfile.mkdtemp(prefix="emtui-"), "typed.csv")
    write_table(explorer.setup.table, path, explorer.setup.origin)
    return f"; your typed rows are in {path}"


def prepare(explorer: Explorer, data: object, options: Mapping[str, Any]) -> ExplorerApp:
    """The app, with the data read and every bad option refused before it runs."""
    given = {name: value for name, value in options.items() if value is not None}
    style, theme = given.pop("style", "braille"), given.pop("theme", "dark")
    for name, value, known in ("style", style, get_args(ChartStyle)), ("theme", theme, THEMES):
        if value not in known:
            raise InputError(f"{name} must be one of {', '.join(known)}, not '{value}'")
    keymap = load_keymap()
    if fit := saved_fit(data):
        files.open_fit(explorer, fit, given)
    elif isinstance(data, str) and data in course() and not Path(data).is_file():
        _open_lesson(explorer, data, given)
    else:
        files.load(explorer, _FIRST_EXAMPLE if data is None else data, given)
        if data is None and not explorer.remark.text:
            explorer.say(_INVITATION, "lessons", "step")
    if explorer.fault is not None and explorer.fault.option in given:
        raise explorer.fault
    app = ExplorerApp(explorer, keymap, style, theme)
    if explorer.draft is not None:
        app.when_ready.append(lambda: app.dialog.open(Preview(app)))
    elif explorer.rowless_fit is not None:
        app.when_ready.append(app.actions["intervals"])
    elif fit:
        app.when_ready.append(lambda: app.work(files.replay))
    elif explorer.run and isinstance(counts := explorer.setup.options.k, range):
        app.when_ready.append(lambda: compare(app, counts))
    return app


def _open_lesson(explorer: Explorer, name: str, given: Mapping[str, Any]) -> None:
    lesson = course()[name]
    if given and not lesson.pages[0].example:
        raise InputError(f"the lesson {name} fits no table, so it takes no options for one")
    files.load(explorer, _FIRST_EXAMPLE, {})
    studying.visit(explorer, lesson, 0, given)


@contextmanager
def _terminal() -> Iterator[None]:
    """The screen has the terminal even when the data comes down a pipe, or the result goes on."""
    refusal = InputError("the explorer needs a terminal; `emtui fit` does the same without one")
    if not os.isatty(2):
        raise refusal
    piped: dict[int, int] = {}
    if not os.isatty(0):
        try:
            keyboard = os.open(os.ttyname(2) if os.name == "posix" else "CONIN$", os.O_RDWR)
        except OSError:
            raise refusal from None
        piped[0] = os.dup(0)
        os.dup2(keyboard, 0)
        os.close(keyboard)
    if not os.isatty(1):  # Textual draws on 2, but asks 1 for the size
        sys.stdout.flush()
        piped[1] = os.dup(1)
        os.dup2(2, 1)
    try:
        yield
    finally:
        for stream, kept in piped.items():
            os.dup2(kept, stream)
            os.close(kept)


@contextmanager
def _tuned() -> Iterator[None]:
    """Spares keys two of Python's pauses: for the worker's turn, and to sweep old objects."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(interval)


@contextmanager
def _closing_when_terminated(app: ExplorerApp) -> Iterator[None]:
    """So that `kill` too leaves the terminal as it was found."""

    def close(*_: object) -> None:
        asyncio.get_running_loop().call_soon_threadsafe(app.exit, None, _TERMINATED)

    allowed = threading.current_thread() is threading.main_thread()
    before = signal.signal(signal.SIGTERM, close) if allowed else None
    try:
        yield
    finally:
        if before is not None:
            signal.signal(signal.SIGTERM, before)
