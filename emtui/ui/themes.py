"""Textual's themes, in the colours that the charts use."""

from textual.theme import Theme

from emtui.render.palette import DARK, LIGHT, Palette


def _theme(name: str, palette: Palette, raised: str, rule: str) -> Theme:
    return Theme(
        f"emtui-{name}",
        primary=palette.accent,
        accent=palette.accent,
        foreground=palette.main,
        background=palette.ground,
        surface=raised,
        panel=rule,
        dark=palette is DARK,
    )


THEMES = {
    "dark": _theme("dark", DARK, "#262a30", "#555b66"),
    "light": _theme("light", LIGHT, "#e4e6ea", "#a9afb8"),
}
