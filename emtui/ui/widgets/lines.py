"""A few lines of anyone's text, never read as markup, whose words may be clicked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.reactive import reactive
from textual.strip import Strip

from emtui.core.views import Tone
from emtui.render.lettering import ChartStyle, Line, shown, styled, wrapped
from emtui.render.palette import Palette
from emtui.ui.themes import palette_of
from emtui.ui.widgets.unscrolled import Unscrolled


class Phrase(NamedTuple):
    text: str
    tone: Tone = "main"
    bold: bool = False
    reverse: bool = False
    action: str = ""  # taken on a click

    def style(self, palette: Palette) -> Style:
        return styled(palette.colour(self.tone), bold=self.bold) + Style(reverse=self.reverse)


Words = list[Phrase]
Writer = Callable[[int], Sequence[Words]]  # from a width to lines


@dataclass
class ActionClicked(Message):
    action: str


def width_of(words: Sequence[Phrase], style: ChartStyle) -> int:
    return sum(cell_len(shown(phrase.text, style)) for phrase in words)


def paragraph(text: str, width: int, style: ChartStyle, tone: Tone = "main") -> list[Words]:
    return [[Phrase(line, tone)] for line in wrapped(text, max(width, 1), style)]


def fitted(parts: Sequence[tuple[int, Words]], width: int, style: ChartStyle) -> Words:
    """One line of (rank, words), in order. The highest ranks go first when width runs short."""
    kept = [(rank, words, width_of(words, style)) for rank, words in parts]

    def fits(gap: int) -> bool:
        return sum(size + gap for *_, size in kept) - gap <= width

    while len(kept) > 1 and not fits(2):
        kept.remove(max(reversed(kept), key=lambda part: part[0]))
    space = Phrase("   " if fits(3) else "  ")
    return [phrase for _, words, _ in kept for phrase in (space, *words)][1:]


def action_at(words: Sequence[Phrase], column: int, style: ChartStyle) -> str:
    for phrase in words:
        size = width_of([phrase], style)
        if 0 <= column < size:
            return phrase.action
        column -= size
    return ""


class LineWidget(Unscrolled):
    """Shows the styled lines that its `draw` gives, on the widget's own background."""

    chart_style = reactive[ChartStyle]("braille", layout=True)
    _strips: tuple[object, Sequence[Strip]] = None, ()  # with what they were made from

    def draw(self) -> Sequence[Line]:
        raise NotImplementedError

    def render_lines(self, crop: Region) -> list[Strip]:
        lines, base, width = key = self.draw(), self.rich_style, self.size.width
        if key != self._strips[0]:
            sized = (Segment.adjust_line_length([*line], width) for line in lines)
            self._strips = key, [Strip(Segment.apply_style(line, base), width) for line in sized]
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        strips = self._strips[1]
        return strips[y] if y < len(strips) else Strip.blank(self.size.width, self.rich_style)


class Lines(LineWidget):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._writer: Writer = lambda width: ()
        self._lines: Sequence[Words] = ()  # as last drawn, which need not have reached the screen
        self._shown: Sequence[Words] = ()

    def show(self, writer: Writer) -> None:
        self._writer = writer
        grows = self.styles.height is not None and self.styles.height.is_auto
        if not (lines := writer(self.size.width)) == self._lines == self._shown:
            self._lines = self._shown = lines
            self.refresh(layout=grows and len(lines) != self.size.height)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._writer(width))

    def draw(self) -> Sequence[Line]:
        self._lines, palette = self._writer(self.size.width), palette_of(self)
        return [
            [Segment(shown(each.text, self.chart_style), each.style(palette)) for each in words]
            for words in self._lines
        ]

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or offset.y >= len(self._lines):
            return
        if action := action_at(self._lines[offset.y], offset.x, self.chart_style):
            self.post_message(ActionClicked(action))
