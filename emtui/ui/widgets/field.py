"""One line being typed.

Textual's Input takes its keys a message later than a command does, so a quick `a7/10` could
lose its 7 to the command of that name. This one is given each key in turn by the app.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from rich.cells import cell_len

from emtui.core.text import printable
from emtui.render.lettering import ChartStyle, cut, shown
from emtui.ui.widgets.lines import Phrase, Words, paragraph

_ERROR_LINES = 5


@dataclass(eq=False)
class Field:
    prompt: str
    text: str = ""
    keep: Callable[[str], object] = str  # on enter; an InputError leaves the field open
    hint: str = ""  # stands in for the text while there is none
    error: str = ""
    selected: bool = False  # the first character typed replaces the text
    after: int = 0  # characters to the right of the cursor

    def put(self, text: str) -> None:
        self.text, self.after, self.selected, self.error = text, 0, False, ""

    def complete(self, candidates: Sequence[str]) -> None:
        shared = takewhile(lambda letters: len({*letters}) == 1, zip(*candidates, strict=False))
        self.put("".join(letters[0] for letters in shared) or self.text)

    def insert(self, text: str) -> None:
        before, after = ("", "") if self.selected else self._halves()
        self._join(before + printable(text), after)

    def press(self, key: str) -> None:
        """A character to type, or the name of an editing key."""
        before, after = self._halves()
        match key:
            case "backspace" | "delete" if self.selected:
                self._join("", "")
            case "backspace":
                self._join(before[:-1], after)
            case "delete":
                self._join(before, after[1:])
            case "left":
                self._join(before[:-1], before[-1:] + after)
            case "right":
                self._join(before + after[:1], after[1:])
            case "home" | "ctrl+a":
                self._join("", self.text)
            case "end" | "ctrl+e":
                self._join(self.text, "")
            case "ctrl+u":
                self._join("", after)
            case "ctrl+k":
                self._join(before, "")
            case "ctrl+w":
                stem = before.rstrip(" /\\")
                self._join(stem[: max(map(stem.rfind, " /\\")) + 1], after)
            case _ if key == "space" or len(key) == 1:
                self.insert(" " if key == "space" else key)

    def lines(self, width: int, style: ChartStyle) -> list[Words]:
        prompt = cut(shown(self.prompt, style), width // 2, style) + " "
        room = max(width - cell_len(prompt) - 1, 1)
        before, after = (shown(half, style) for half in self._halves())
        before = before[-room:]
        while cell_len(before) > room:
            before = before[1:]
        line = [
            Phrase(prompt, "accent", bold=True),
            Phrase(before, reverse=self.selected),
            Phrase(after[:1] or " ", reverse=True),
            Phrase(after[1:width]) if self.text else Phrase(self.hint, "faint"),
        ]
        return [line, *paragraph(self.error, width, style, "bound")[:_ERROR_LINES]]

    def _halves(self) -> tuple[str, str]:
        at = len(self.text) - self.after
        return self.text[:at], self.text[at:]

    def _join(self, before: str, after: str) -> None:
        self.error = self.error if before + after == self.text else ""
        self.text, self.after, self.selected = before + after, len(after), False
