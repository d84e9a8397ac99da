"""Fits drawn lines to the theme and background of the widget that shows them."""

from dataclasses import replace

from rich.style import Style
from textual.strip import Strip
from textual.widget import Widget

from emtui.render.lettering import Line
from emtui.render.palette import DARK, LIGHT, Palette


def palette_of(widget: Widget) -> Palette:
    palette = DARK if widget.app.current_theme.dark else LIGHT
    ground = widget.background_colors[1]
    return palette if ground.ansi is not None else replace(palette, ground=ground.hex6)


def strip_on(line: Line, width: int, base: Style) -> Strip:
    return Strip(line).apply_style(base).adjust_cell_length(width, base)
