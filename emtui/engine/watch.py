"""How long work reports its progress and learns that it should stop."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from emtui.engine.search.attempts import Attempt


@dataclass
class Watcher:
    """`report` is called from the working thread, at most ten times a second."""

    report: Callable[[Watcher], None] | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    stage: str = ""  # as "k = 3"
    doing: str = ""  # as "start 4 of 10"
    attempts: Sequence[Attempt] = ()  # of the search under way
    _due: float = 0.0

    @property
    def text(self) -> str:
        return ", ".join(filter(None, [self.stage, self.doing]))

    def halted(self) -> bool:
        if self.report is not None and time.monotonic() > self._due:
            self.report(self)
            self._due = time.monotonic() + 0.1
        return self.stop.is_set()
