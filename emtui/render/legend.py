"""What a chart's legend lists, whatever draws it."""

from dataclasses import dataclass

from emtui.core.views import Chart, Tone
from emtui.render.canvas import split_mark


@dataclass(frozen=True)
class LegendEntry:
    kind: str  # a kind of series; a mark counts as "points"
    symbol: str
    tone: Tone
    label: str


def entries(chart: Chart) -> list[LegendEntry]:
    listed = [LegendEntry(one.kind, one.marker[:1], one.tone, one.label) for one in chart.series]
    for mark in chart.marks:
        symbol = split_mark(mark.text)[0] or mark.text
        listed.append(LegendEntry("points", symbol, mark.tone, mark.label))
    return [entry for entry in dict.fromkeys(listed) if entry.label]
