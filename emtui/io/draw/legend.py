"""What a chart's legend lists, whatever draws it."""

from dataclasses import dataclass

from emtui.io.draw.canvas import split_mark
from emtui.views import Chart, Tone


@dataclass(frozen=True)
class Entry:
    kind: str  # a kind of series; a mark counts as "points"
    symbol: str
    tone: Tone
    label: str


def entries(chart: Chart) -> list[Entry]:
    listed = [Entry(each.kind, each.marker[:1], each.tone, each.label) for each in chart.series]
    listed += [
        Entry("points", split_mark(mark.text)[0] or mark.text, mark.tone, mark.label)
        for mark in chart.marks
    ]
    return [entry for entry in dict.fromkeys(listed) if entry.label]
