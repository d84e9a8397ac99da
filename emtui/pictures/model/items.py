"""Each item's answers against ability."""

import numpy as np

from emtui.core.views import Chart, Mark, Series, letter
from emtui.families.items import probability_right
from emtui.pictures.data_summary import data_of
from emtui.pictures.model.groups import Subject
from emtui.pictures.model.handle_ids import handle_id
from emtui.pictures.model.picture import Picture, pages
from emtui.problem.problem import Problem

_ITEMS_A_PAGE = 6
_ABILITIES = np.linspace(-4, 4, 65)


def of_items(problem: Problem) -> list[Picture]:
    return pages(items_chart, len(data_of(problem).columns), _ITEMS_A_PAGE)


def items_chart(subject: Subject, page: int) -> Chart:
    params, names = subject.params, data_of(subject.problem).columns
    items = range(len(names))[page * _ITEMS_A_PAGE :][:_ITEMS_A_PAGE]
    curves, series, marks = probability_right(params, _ABILITIES).T, [], []
    for tone, item in enumerate(items):
        name = letter(tone) if len(names) > 9 else str(item + 1)
        series.append(Series("line", _ABILITIES, curves[item], tone, f"{name} {names[item]}"))
        x = float(params["difficulties"][item].clip(-4, 4))
        y = float(np.interp(x, _ABILITIES, curves[item]))
        handle = handle_id("entry", "difficulties", 0.0, [item], None)
        marks.append(Mark(x, y, name, tone, handle=handle))
    part = f", items {items[0] + 1}-{items[-1] + 1}" if len(items) < len(names) else ""
    title = f"Model: chance of a right answer{part}"
    return Chart(title, tuple(series), tuple(marks), (-4, 4), (0, 1), "ability")
