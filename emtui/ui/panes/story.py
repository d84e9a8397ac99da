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
_METHOD = "E step: guess what is hidden. M step: refit to that guess. Repeat."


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
    lines: list[Line] = []
    parts = [("Seen", story.seen), ("Hidden", story.hidden), ("Asked", story.asked)]
    if story.about:
        about = wrapped(story.about, max(width, 1))[:_MOST_LINES]
        lines, parts = [[Cell(text)] for text in about], []
    for label, words in *parts, ("EM", _METHOD):
        lines += [[]] * (spaced and bool(lines))
        for at, text in enumerate(wrapped(words, max(width - _INDENT, 1))):
            lines.append([Cell(("" if at else label).ljust(_INDENT), "accent"), Cell(text)])
    return lines


@lru_cache(1)
def _passage(problem: Problem) -> Passage:
    def lines(width: int, height: int) -> list[Line]:
        spaced = _told(_story(problem), width, spaced=True)
        return spaced if len(spaced) <= height else _told(_story(problem), width)

    example = examples().get(problem.table.name) if told(problem) else None
    return Passage(example.title if example else problem.spec.title, lines)
