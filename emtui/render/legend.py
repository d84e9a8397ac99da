"""What a chart's legend lists, whatever draws it."""

from collections.abc import Container
from dataclasses import dataclass

from emtui.core.views import Chart, Mark, Series, Tone
from emtui.render.canvas import split_mark


@dataclass(frozen=True)
class LegendEntry:
    kind: str  # a kind of series, or "heat"; a mark counts as "points"
    symbol: str
    tone: Tone
    label: str
    dim: bool = False
    spare: int = 0  # when room runs short, the highest goes first


def entries(chart: Chart, seen: Container[Series | Mark] | None = None) -> list[LegendEntry]:
    """Of all that has a label, or of what was `seen`. Series come first."""
    drawn: list[Series | Mark] = [*chart.series, *chart.marks]
    listed = (_entry(each) for each in drawn if each.label and (seen is None or each in seen))
    heat = [] if chart.heat is None else [LegendEntry("heat", "", "main", "low to high", spare=2)]
    return [*dict.fromkeys(listed), *heat]


def _entry(drawn: Series | Mark) -> LegendEntry:
    """What is faint can be spared first, and what is in the accent last."""
    spare = {"accent": 0, "faint": 3}.get(str(drawn.tone), 1)
    if isinstance(drawn, Mark):
        symbol = split_mark(drawn.text)[0] or drawn.text
        return LegendEntry("points", symbol, drawn.tone, drawn.label, spare=spare)
    spare = 2 if drawn.dim or drawn.kind == "area" else spare
    return LegendEntry(drawn.kind, drawn.marker[:1], drawn.tone, drawn.label, drawn.dim, spare)
