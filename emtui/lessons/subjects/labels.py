"""Two coins with each set's coin seen, and the same sets with it hidden."""

from dataclasses import replace

import numpy as np

from emtui.core.views import Cell, Chart, Grid, Heading, Row, Series, View, letter
from emtui.engine.spaces import log
from emtui.lessons.lesson_input import Findings, LessonInput, segment
from emtui.lessons.subjects.run import without_saddles
from emtui.pictures.data_summary import data_of, grouped
from emtui.pictures.memo import remembered
from emtui.pictures.model.groups import Subject
from emtui.pictures.model.landscape import landscape_chart
from emtui.problem.problem import build_problem


def findings(lesson_input: LessonInput) -> Findings:
    problem, hidden = lesson_input.scene.problem, bool(lesson_input.knobs["hidden"])
    data, counted = data_of(problem), int(lesson_input.knobs["counted"])
    assert data.labels is not None
    labels, (heads, flips) = data.labels, np.nan_to_num(data.values).astype(int)
    counted = min(counted, len(data))
    taken = [(labels == coin) & (np.arange(len(data)) < counted) for coin in (0, 1)]
    tops, bottoms = ([int(counts[rows].sum()) for rows in taken] for counts in (heads, flips))
    biases = [top / bottom if bottom else np.nan for top, bottom in zip(tops, bottoms, strict=True)]
    facts: dict[str, float | str] = {"counted": counted, "a": biases[0], "b": biases[1]}
    facts |= {"a_heads": tops[0], "a_flips": bottoms[0], "b_heads": tops[1], "b_flips": bottoms[1]}
    facts |= {"all_heads": int(heads.sum()), "all_a_heads": int(heads[labels == 0].sum())}
    facts |= {"all_flips": int(flips.sum()), "all_a_flips": int(flips[labels == 0].sum())}
    params = {"weights": np.full(2, 0.5), "probabilities": np.nan_to_num(biases, nan=0.5)}
    model = grouped(problem)
    logs = model.log_densities(params, data.values, np.log(params["weights"]))
    joint = np.exp(logs + np.asarray(model.family.constant(data.values))).T
    possible = hidden | (labels[:, None] != [1, 0])
    chances = {letter(each): f"{joint[0, each]:.3f}" for each in (0, 1) if possible[0, each]}
    orders = float(np.exp(np.asarray(model.family.constant(data.values[:, :1]))[0]).round())
    facts |= {"heads": int(heads[0]), "tails": int(flips[0] - heads[0]), "orders": orders}
    facts |= {
        "a_tail": 1 - biases[0],
        "b_tail": 1 - biases[1],
        "inside": " + ".join(chances.values()),
    }
    facts |= {"by_a": float(joint[0, 0]), "by_b": float(joint[0, 1])}
    facts["source"] = " or ".join(chances)
    facts["total"] = float(log((joint * possible).sum(1)).sum())

    def coin(row: int) -> Cell:
        label = int(labels[row])
        return Cell("?", "accent") if hidden or label < 0 else Cell(letter(label), label)

    def counting() -> Grid:
        rows: list[Row] = [
            (str(row + 1), f"{heads[row]}/{flips[row]}", coin(row), "✓" * (row < counted))
            for row in range(len(data))
        ]
        notes = [
            f"θ{letter(each)} = {tops[each]} / {bottoms[each]} = {biases[each]:.2f}"
            if bottoms[each]
            else f"θ{letter(each)} = ?"
            for each in (0, 1)
        ]
        return Grid.of(
            "Counting", [*map(Heading, ("set", "heads", "coin", "counted"))], rows, notes
        )

    def sets() -> Chart:
        x, shares = np.arange(1.0, len(data) + 1), heads / flips.clip(1)
        span, series = (0.4, len(data) + 0.6), []
        for each in (0, 1):
            series.append(
                Series("bars", x, shares * (labels == each), each, f"coin {letter(each)}")
            )
        for each in (0, 1):
            series.append(segment((span[0], biases[each]), (span[1], biases[each]), each))
        return Chart("Share of heads", tuple(series), (), span, (0, 1), "set", whole_x=True)

    def heights() -> View:
        options = replace(problem.options, labels=None)
        blind = remembered(problem, "unlabelled", lambda: build_problem(problem.table, options))
        chart = landscape_chart(Subject(blind if hidden else problem, params, params))
        marks = tuple(mark for mark in chart.marks if not mark.handle)
        return without_saddles(replace(chart, title="log L over θA and θB", marks=marks))

    return Findings(facts, {"counting": counting, "sets": sets, "map": heights})
