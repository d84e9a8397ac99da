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
    listed = [
        LegendEntry(each.kind, each.marker[:1], each.tone, each.label) for each in chart.series
    ]
    listed += [
        LegendEntry("points", split_mark(mark.text)[0] or mark.text, mark.tone, mark.label)
        for mark in chart.marks
    ]
    return [entry for entry in dict.fromkeys(listed) if entry.label]
