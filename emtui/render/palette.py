"""Colours for tones on a dark or a light background. Groups take Okabe and Ito's colours.

Tints are chosen to keep their hue and order when a terminal rounds them to 256 colours.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Tone

HEAT_LEVELS = 12
_OKABE_ITO = (
    "#e69f00",
    "#56b4e9",
    "#009e73",
    "#cc79a7",
    "#d55e00",
    "#f0e442",
    "#0072b2",
    "#bbbbbb",
)


@dataclass(frozen=True)
class Palette:
    background: str
    main: str
    faint: str
    bound: str
    accent: str
    # From cold to hot, all near enough to the background for any tone to be read over them.
    ramp: tuple[str, ...]
    groups: tuple[str, ...]
    fills: tuple[str, ...]  # the same hues for bars, which need not be as dark as text

    def colour(self, tone: Tone) -> str:
        if isinstance(tone, str):
            return getattr(self, tone)
        return self.groups[tone % len(self.groups)]

    def ink(self, tone: Tone, dim: bool) -> str:
        return _blend(self.background, self._solid(tone), 0.55) if dim else self.colour(tone)

    def fill(self, tone: Tone, dim: bool = False) -> str:
        """A fill that curves and text stay readable on."""
        if tone in ("main", "faint"):
            return _blend(self.background, self.faint, 0.3 if tone == "faint" or dim else 0.55)
        hue = self.fills[tone % len(self.fills)] if isinstance(tone, int) else self.colour(tone)
        return _blend(self.background, hue, 0.35 if dim else 0.8)

    def wash(self, tone: Tone) -> str:
        """A tint behind curves, so dull that 256 colours round it to a grey and not a glare."""
        return _blend(self.background, _blend(self._solid(tone), self.faint, 0.5), 0.25)

    def blends(self, responsibilities: Floats) -> list[str]:
        """A colour for each row of shares. They are rounded, as each new colour costs a style."""
        shares = (np.nan_to_num(responsibilities).clip(0, 1) * 8).round() + 1e-9
        groups = [list(bytes.fromhex(self.colour(group)[1:])) for group in range(shares.shape[1])]
        mixed = (shares @ groups / shares.sum(1, keepdims=True)).round().astype(int)
        return [f"#{code:06x}" for code in (mixed @ [1 << 16, 1 << 8, 1]).tolist()]

    def _solid(self, tone: Tone) -> str:
        """The terminal's own text colour cannot be blended."""
        return self.faint if self.colour(tone) == "default" else self.colour(tone)

    @property
    def contour(self) -> str:
        return _blend(self.ramp[-1], self._solid("main"), 0.25)

    def heat(self, level: int) -> str:
        """Steps steadily away from the background in lightness, so that it also reads in grey."""
        place = level / (HEAT_LEVELS - 1) * (len(self.ramp) - 1)
        step = min(int(place), len(self.ramp) - 2)
        return _blend(self.ramp[step], self.ramp[step + 1], place - step)


DARK = Palette(
    background="#1a1a1a",
    main="#e8e8e8",
    faint="#949aa3",
    bound="#f0e442",
    accent="#ff8fc7",
    ramp=("#202024", "#141e50", "#0a2a80", "#054c8c", "#0064a8", "#007cb0"),
    groups=_OKABE_ITO,
    fills=_OKABE_ITO,
)
# Okabe and Ito's orange, sky blue and yellow are too pale for text on white, so are darkened.
LIGHT = Palette(
    background="#f4f4f4",
    main="#1c1c1c",
    faint="#666c75",
    bound="#a86400",
    accent="#b8216f",
    ramp=("#ececee", "#d7e0fa", "#bcd4fa", "#9cc0f6", "#84b0ec", "#64a0d7"),
    groups=("#b87400", "#0072b2", "#008561", "#b3568a", "#d55e00", "#857c00", "#2f93cf", "#555555"),
    fills=("#e69f00", "#1f86c7", "#009e73", "#cc79a7", "#d55e00", "#cfc400", "#56b4e9", "#777777"),
)
# Printed output cannot know its background: the terminal's own text, and colours that suit either.
PRINTED = replace(LIGHT, background="#585858", main="default", faint="#8a8a8a", accent="#d7579b")


@cache
def _blend(start: str, end: str, part: float) -> str:
    channels = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * part) for a, b in channels).hex()
