"""Textual's themes, in the colours that the charts use, and a widget's palette under them."""

from dataclasses import replace

from textual.theme import Theme
from textual.widget import Widget

from emtui.render.palette import DARK, LIGHT, Palette


def _theme(name: str, palette: Palette, raised: str, rule: str) -> Theme:
    return Theme(
        f"emtui-{name}",
        primary=palette.accent,
        accent=palette.accent,
        foreground=palette.main,
        background=palette.background,
        surface=raised,
        panel=rule,
        dark=palette is DARK,
    )


THEMES = {
    "dark": _theme("dark", DARK, "#262a30", "#555b66"),
    "light": _theme("light", LIGHT, "#e4e6ea", "#a9afb8"),
}


def palette_of(widget: Widget) -> Palette:
    palette = DARK if widget.app.current_theme.dark else LIGHT
    background = widget.background_colors[1]
    return palette if background.ansi is not None else replace(palette, background=background.hex6)
