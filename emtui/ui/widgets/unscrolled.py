"""Widgets without the costs of Textual's scrolling, which nothing here uses."""

from textual.geometry import Region, Size
from textual.reactive import Reactive
from textual.strip import Strip
from textual.widget import Widget


class Unscrolled(Widget):
    # Each layout sets it, and by default that asks for another layout.
    virtual_size = Reactive(Size(0, 0), repaint=False)


class Backdrop(Unscrolled):
    """It only holds others, so it draws nothing but its background."""

    DEFAULT_CSS = "Backdrop { width: 1fr; height: 1fr; }"
    BLANK = True


class Bordered(Unscrolled):
    """A border around others."""

    def render_lines(self, crop: Region) -> list[Strip]:
        """The rows between its borders are all alike, so one is drawn for all."""
        draw, edges = super().render_lines, (0, self.outer_size.height - 1)
        rows = [y if y in edges else 1 for y in crop.line_range]
        drawn = {y: draw(Region(crop.x, y, crop.width, 1))[0] for y in {*rows}}
        return [drawn[y] for y in rows]

    def render_line(self, y: int) -> Strip:
        return Strip.blank(self.size.width, self.rich_style)
