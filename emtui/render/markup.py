"""The tags that SVG and HTML are written with. Users' text is always escaped."""

import html
from dataclasses import replace

from emtui.core.text import printable
from emtui.core.views import Tone
from emtui.render.lettering import cut
from emtui.render.palette import LIGHT

PALETTE = replace(LIGHT, background="#ffffff")
_NOT_XML = dict.fromkeys([0xFFFE, 0xFFFF], "\ufffd")


def document(title: str, body: str, width: int, height: int) -> str:
    """An SVG picture under its title, which stands alone or inside a page."""
    heading = cut(title, (width - 32) * 2 // 17)
    return tag(
        "svg",
        tag("title", escaped(title))
        + tag("rect", width=width, height=height, fill=PALETTE.background)
        + lettered(16, 24, heading, anchor="start", font_size=15, font_weight=600)
        + body,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width} {height}",
        width=width,
        role="img",
        style="max-width:100%;height:auto",
        font_family="system-ui, sans-serif",
        font_size=12,
    )


def lettered(
    x: float, y: float, text: str, /, tone: Tone = "main", anchor: str = "middle", **more: object
) -> str:
    place = {"x": f"{x:.1f}", "y": f"{y:.1f}", "text_anchor": anchor}
    return tag("text", escaped(text), fill=PALETTE.colour(tone), **place, **more)


def tag(name: str, inner: str = "", /, **attributes: object) -> str:
    """`inner` is markup already. Attributes hold only our own values, never a user's text."""
    pairs = "".join(f' {key.replace("_", "-")}="{value}"' for key, value in attributes.items())
    return f"<{name}{pairs}>{inner}</{name}>"


def escaped(text: str) -> str:
    return html.escape(printable(text).translate(_NOT_XML))
