"""Where the student got to, kept between sittings. Losing it must never stop a lesson."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from emtui.lessons.script import Lesson, course


class Bookmark:
    def __init__(self, path: Callable[[], Path]) -> None:
        """`path` is called late, since finding a home folder can fail too."""
        self._path = path
        self.place: tuple[Lesson, int] | None = None
        self.finished: set[str] = set()
        self._read()

    def mark(self, lesson: Lesson, index: int, finished: bool = False) -> None:
        """A finished lesson leaves the mark on the next one."""
        names = {lesson.name} if finished else set()
        onward = (lesson.following, 0) if lesson.following else None
        place = onward if finished else (lesson, index)
        if place == self.place and names <= self.finished:
            return
        self._read()  # another emtui may have finished others
        self.place, self.finished = place, self.finished | names
        entry = {"finished": sorted(self.finished), "at": place and [place[0].name, place[1] + 1]}
        with suppress(OSError, RuntimeError):
            self._path().parent.mkdir(0o700, parents=True, exist_ok=True)
            self._path().write_text(json.dumps(entry), encoding="utf-8")

    def _read(self) -> None:
        with suppress(OSError, RuntimeError, ValueError, TypeError, LookupError):
            entry = json.loads(self._path().read_bytes())
            self.finished |= course().keys() & entry["finished"]
            name, page = entry["at"]
            self.place = course()[name], range(1, len(course()[name].pages) + 1).index(page)
