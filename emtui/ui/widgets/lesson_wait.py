"""Whether a lesson's last key is still waiting for the worker, so that the page can say so."""

import time
from collections.abc import Callable
from functools import partial

from textual.widget import Widget

from emtui.ui.contracts import Host
from emtui.ui.state.display import Display
from emtui.ui.state.worker import NOTICEABLE

_PATIENCE = 0.025  # seconds that a key may go unanswered before the page says that it is working


class Wait:
    def __init__(self, ui: Host, widget: Widget, tell: Callable[[], object]) -> None:
        self._ui, self._widget, self._tell = ui, widget, tell
        self._overdue: Display | None = None  # still on show, though a key has asked for another
        self._began_at = 0.0

    def begin(self) -> None:
        self._began_at = time.monotonic()
        self._widget.app.set_timer(_PATIENCE, partial(self._check, self._ui.latest))

    @property
    def working(self) -> bool:
        return self._overdue is self._ui.latest or bool(self._ui.latest.busy)

    @property
    def stalled(self) -> bool:
        """For so long that a key now was likely pressed in impatience."""
        return self._unanswered(self._overdue) and time.monotonic() > self._began_at + NOTICEABLE

    def _unanswered(self, display: Display | None) -> bool:
        return self._ui.worker.newest is display and not self._ui.worker.idle

    def _check(self, display: Display) -> None:
        if self._unanswered(display):
            self._overdue = display
            self._tell()
