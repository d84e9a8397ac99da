"""What is seen, what is hidden and what is asked, for someone who has only just come."""

from collections.abc import Sequence
from functools import lru_cache

from rich.text import Text

from emtui.core.views import Cell, Line, Passage, View
from emtui.render.lettering import wrapped
from emtui.ui.contracts import Host
from emtui.ui.panes.tile import Tile
from emtui.ui.state.display import Display
from emtui.ui.widgets.lines import Phrase

_LABELS = ("Seen", "Hidden", "Asked")
_INDENT = 8
_METHOD = "EM takes turns: the E step guesses what is hidden, and the M step refits to that guess."


class StoryBox(Tile):
    def __init__(self, ui: Host) -> None:
        super().__init__(ui, "story")

    def view_of(self, display: Display) -> View:
        return _passage(display.story)

    def rows_needed(self, width: int) -> int:
        return len(_parts(self.ui.latest.story[1:], width - 4)) + 2

    def redraw(self) -> None:
        self.write_borders(self.border_text([Phrase(self.view.title, bold=True)]), Text())


def _parts(story: Sequence[str], width: int, gap: bool = False) -> list[Line]:
    lines: list[Line] = []
    for label, words in zip(_LABELS, story, strict=False):
        for at, text in enumerate(wrapped(words, max(width - _INDENT, 1))):
            lines.append([Cell(("" if at else label).ljust(_INDENT), "accent"), Cell(text)])
        lines += [[]] * gap
    return lines


@lru_cache(1)
def _passage(story: tuple[str, ...]) -> Passage:
    def lines(width: int, height: int) -> list[Line]:
        """With room to spare, it says how EM goes about it."""
        method = [[Cell(text, "faint")] for text in wrapped(_METHOD, width)]
        bare = _parts(story[1:], width)
        fuller = [*_parts(story[1:], width, gap=True), *method], [*bare, [], *method]
        return next((each for each in fuller if len(each) <= height), bare)

    return Passage(story[0] if story else "", lines)
