"""Opening the screen, from the command or from Python."""

import asyncio
import gc
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, get_args

from emtui.api import Fit
from emtui.core.errors import InputError
from emtui.engine.watch import Watcher
from emtui.fits.result import Result
from emtui.lessons.script import course
from emtui.render.lettering import ChartStyle
from emtui.ui import console, signals, terminal
from emtui.ui.app import ExplorerApp
from emtui.ui.dialogs.comparison import compare
from emtui.ui.dialogs.preview import Preview
from emtui.ui.dialogs.unsaved import offer_rescued, typing_of
from emtui.ui.keymap import load_keymap
from emtui.ui.state import files, rescue, studying
from emtui.ui.state.explorer import Explorer
from emtui.ui.state.opening import saved_fit
from emtui.ui.themes import THEMES

# Python's own is 5 ms, which a busy worker makes the screen pay at every read and write.
_SWITCH_SECONDS = 0.0005
_SWEPT_EVERY = 10_000  # new objects; one repaint makes several times Python's own 2,000
_CLOSING_SECONDS = 2.0
_POLL_SECONDS = 0.2
_FIRST_EXAMPLE = "two-coins"
_INVITATION = (
    "Press {} to take a step of EM. New to maximum likelihood or EM? "
    "The lessons open with a ten-minute course."
)


def explore(data: object = None, *, finish: bool = False, **options: Any) -> Fit | None:
    """Open the explorer, and return its fit on quitting: with `finish`, run to its end.

    `data` is anything that `fit` takes, a Fit, a saved fit's path or a lesson's name; None is the
    two coins. Besides the options there are `style` (braille, blocks or ascii) and `theme`
    (dark or light).
    """
    with explored(data, finish, options) as fit:
        return None if fit is None else Fit.of(fit)


@contextmanager
def explored(data: object, finish: bool, options: Mapping[str, Any]) -> Iterator[Result | None]:
    """`explore`, with SIGTERM and SIGHUP held back until the fit has been used."""
    terminal.check_caller()
    explorer = Explorer()
    app = prepare(explorer, data, options)
    app.when_ready.append(lambda: offer_rescued(app))
    with signals.stopping() as stop:
        _run(app, stop)
        app.worker.close()
        if stop.is_set() or app.return_code:
            _rescue(app, explorer)
        if app.return_code and not stop.is_set():
            raise RuntimeError("the screen closed on an unexpected error")
        with console.watching(stop) as watcher:
            fit = None
            if _await_worker(app, watcher, patient=finish):
                explorer.watcher = watcher
                fit = files.last_fit(explorer, finish)
        yield fit


def _run(app: ExplorerApp, stop: threading.Event) -> None:
    """Until the user quits, a signal comes or the terminal closes, which need not send one."""

    def poll() -> None:
        if stop.is_set() or not terminal.is_open():
            app.exit()

    app.when_ready.append(terminal.resume_only_after_suspending)
    app.when_ready.append(lambda: app.set_interval(_POLL_SECONDS, poll))
    # With a loop of its own, it leaves alone any that the caller has set.
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    with terminal.attached(), _short_pauses(), runner:
        runner.run(app.run_async())
    if not terminal.is_open():
        stop.set()


def _rescue(app: ExplorerApp, explorer: Explorer) -> None:
    """Keeps typing that would go down with the screen, and says where."""
    settled, typing = app.worker.ended(_POLL_SECONDS), typing_of(app)
    folders = rescue.keep(explorer, typing)
    if not settled:  # rows may wait behind long work, but so may SIGKILL
        app.worker.ended(None)
        earlier, folders = folders, rescue.keep(explorer, typing)
        rescue.discard(earlier)
    for folder in folders:
        console.tell("note", f"what you typed is kept in {folder}")


def _await_worker(app: ExplorerApp, watcher: Watcher, patient: bool) -> bool:
    """Returns whether it has ended, and so left the explorer to this thread."""
    deadline = time.monotonic() + _CLOSING_SECONDS
    try:
        while not app.worker.ended(_POLL_SECONDS) and (patient or time.monotonic() < deadline):
            watcher.halted()
    finally:
        if app.worker.protecting:  # a save that died with the process would leave its .part file
            app.worker.ended(None)
    return app.worker.ended(0)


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
            explorer.say(_INVITATION.format(keymap.first("step")), "lessons", "step")
    # A step of the user's model that raises can be mended with the screen open.
    if (fault := explorer.fault) and fault.option in given and not getattr(fault, "function", ""):
        raise fault
    app = ExplorerApp(explorer, keymap, style, theme)
    if explorer.draft is not None:
        app.when_ready.append(lambda: app.dialogs.open(Preview(app)))
    elif explorer.rowless_fit is not None:
        app.when_ready.append(app.actions["intervals"])
    elif fit:
        app.when_ready.append(lambda: app.work(partial(files.replay, fit=fit)))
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
def _short_pauses() -> Iterator[None]:
    """Spares keys two of Python's pauses: for the worker's turn, and to sweep old objects."""
    interval, thresholds = sys.getswitchinterval(), gc.get_threshold()
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.set_threshold(_SWEPT_EVERY)
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        gc.set_threshold(*thresholds)
        sys.setswitchinterval(interval)
