"""One set's responsibilities by Bayes' rule in the E step, and the M step's expected counts."""

from dataclasses import dataclass, replace

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Cell, Grid, Heading, Row
from emtui.engine.spaces import Params
from emtui.lessons.lesson_input import Findings, LessonInput
from emtui.lessons.subjects.run import responsibility_grid
from emtui.pictures.data_summary import data_of, grouped
from emtui.pictures.rows.working import sums


@dataclass(frozen=True, eq=False)
class ChosenSet:
    row: int
    heads: float
    flips: float
    joint: Floats  # a = weight x P(flips | coin), for each coin


def chosen_set(lesson_input: LessonInput, params: Params) -> ChosenSet:
    model, data = grouped(lesson_input.scene.problem), data_of(lesson_input.scene.problem)
    row = min(int(lesson_input.knobs["set"]), len(data)) - 1
    values = data.values[:, [row]]
    logs = model.log_densities(params, values, np.log(params["weights"]))
    orders = np.asarray(model.family.constant(values))  # log C(flips, heads)
    heads, flips = values[[0, data.column_of("trials")], 0].tolist()
    return ChosenSet(row, heads, flips, np.exp(logs + orders)[:, 0])


def findings(lesson_input: LessonInput) -> Findings:
    scene = lesson_input.scene
    params = scene.frame.q_params or scene.frame.params
    chosen = chosen_set(lesson_input, params)
    joint, responsibilities = chosen.joint, chosen.joint / chosen.joint.sum()
    facts = {"set": chosen.row + 1, "heads": chosen.heads, "a_a": joint[0], "a_b": joint[1]}
    facts |= {"r_a": responsibilities[0], "r_b": responsibilities[1]}
    if scene.frame.step == "M":
        facts["a_heads"], facts["a_flips"] = sums(scene)[:, 0]

    def worked() -> Grid:
        lines = {
            "bias θ": params["probabilities"],
            "picked, w": params["weights"],
            "P(flips | θ)": joint / params["weights"],
            "a = w × P": joint,
            "r = a / (aA+aB)": responsibilities,
        }
        rows: list[Row] = [
            (name, *(Cell(f"{value:.3f}", coin) for coin, value in enumerate(values)))
            for name, values in lines.items()
        ]
        title = f"Bayes' rule: set {chosen.row + 1}, {chosen.heads:g} of {chosen.flips:g}"
        headings = Heading("", "left"), Heading("coin A", tone=0), Heading("coin B", tone=1)
        return Grid.of(title, headings, rows, [f"aA + aB = {joint.sum():.3f}"])

    def marked() -> Grid:
        grid = responsibility_grid(scene)

        def rows(first: int, stop: int) -> list[Row]:
            return [
                (Cell(f"▸{at + 1}", "accent"), *row[1:]) if at == chosen.row else row
                for at, row in enumerate(grid.rows(first, stop), first)
            ]

        return replace(grid, rows=rows, notes=())

    return Findings(facts, {"bayes": worked, "marked": marked})
