"""Named lines on one scale from 0 to 1, with each group's letter at its place on each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Chart, Mark, Series, letter
from emtui.pictures.parameters import set_apart

LINES_A_PAGE = 7


class Dots(NamedTuple):
    name: str
    places: Floats  # of each group
    overall: float  # of all the rows
    handles: Sequence[str] = ()


def dot_plot(title: str, lines: Sequence[Dots], label: str) -> Chart:
    series, marks, letters = [], [], []
    for at, (_, places, overall, handles) in enumerate(lines):
        ends = np.array([places.min(), places.max()])
        series.append(Series("line", ends, np.full(2, -at), "faint", dim=True))
        marks.append(Mark(overall, -at, "│", "faint", "all rows"))
        letters += [
            Mark(x, -at, letter(group), group, handle=handles[group] if handles else "")
            for group, x in enumerate(places.tolist())
        ]
    ticks = tuple((float(-at), set_apart(line.name)) for at, line in enumerate(lines))
    spans = (-0.02, 1.02), (0.5 - len(lines), 0.5)
    return Chart(title, tuple(series), (*marks, *letters), *spans, label, y_ticks=ticks)
