"""Every way to rename the groups of one fit, each scored afresh."""

from itertools import permutations

import numpy as np

from emtui.core.text import number
from emtui.core.views import Cell, Grid, Heading, Row
from emtui.engine.params import reordered
from emtui.lessons.lesson_input import Findings, LessonInput
from emtui.pictures.parameters import first_entry, value_of


def findings(lesson_input: LessonInput) -> Findings:
    problem, model = lesson_input.scene.problem, lesson_input.scene.problem.model
    params, orders = lesson_input.scene.frame.params, permutations(range(problem.k))
    twins = [reordered(model.blocks, params, np.array(each)) for each in orders]
    scores = np.array([model.log_likelihood(twin) for twin in twins], float)
    entries = [first_entry(problem, group) for group in range(problem.k)]

    def table() -> Grid:
        rows: list[Row] = []
        for twin, score in zip(twins, scores, strict=True):
            values = (number(value_of(problem, twin, entry), 3) for entry in entries)
            rows.append((*values, Cell(f"{score:.3f}", "accent")))
        headings = [Heading(entry.label, tone=group) for group, entry in enumerate(entries)]
        return Grid.of("Every naming of this fit", (*headings, Heading("log L")), rows)

    return Findings({"namings": len(twins), "unlike": float(np.ptp(scores))}, {"namings": table})
