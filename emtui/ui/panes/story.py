"""What is seen, what is hidden and what is asked, for someone who has only just come."""

from functools import lru_cache

from rich.text import Text

from emtui.catalog import examples
from emtui.core.views import Cell, Line, Passage, View
from emtui.pictures.story import Story, told
from emtui.pictures.structures import story_of
from emtui.problem.problem import Problem
from emtui.render.lettering import wrapped
from emtui.ui.contracts import Host
from emtui.ui.panes.tile import Tile
from emtui.ui.state.display import Display
from emtui.ui.widgets.lines import Phrase

_INDENT = 8
_MOST_LINES = 4  # of what the author of a model says
_METHOD = "EM takes turns: the E step guesses what is hidden, and the M step refits to that guess."


class StoryBox(Tile):
    def __init__(self, ui: Host) -> None:
        super().__init__(ui, "story")

    def view_of(self, display: Display) -> View:
        return _passage(display.scene.problem) if display.scene else self.view

    def rows_needed(self, width: int) -> int:
        scene = self.ui.latest.scene
        return len(_told(_story(scene.problem), width - 4) if scene else ()) + 2

    def redraw(self) -> None:
        self.write_borders(self.border_text([Phrase(self.view.title, bold=True)]), Text())


_story = lru_cache(1)(story_of)


def _told(story: Story, width: int, spaced: bool = False) -> list[Line]:
    if story.about:
        return [[Cell(text)] for text in wrapped(story.about, max(width, 1))[:_MOST_LINES]]
    lines: list[Line] = []
    for label, words in ("Seen", story.seen), ("Hidden", story.hidden), ("Asked", story.asked):
        for at, text in enumerate(wrapped(words, max(width - _INDENT, 1))):
            lines.append([Cell(("" if at else label).ljust(_INDENT), "accent"), Cell(text)])
        lines += [[]] * spaced
    return lines


@lru_cache(1)
def _passage(problem: Problem) -> Passage:
    def lines(width: int, height: int) -> list[Line]:
        """With room to spare, it says how EM goes about it."""
        method = [[Cell(text, "faint")] for text in wrapped(_METHOD, width)]
        bare = _told(_story(problem), width)
        fuller = [*_told(_story(problem), width, spaced=True), *method], [*bare, [], *method]
        return next((each for each in fuller if len(each) <= height), bare)

    example = examples().get(problem.table.name) if told(problem) else None
    return Passage(example.title if example else problem.spec.title, lines)
