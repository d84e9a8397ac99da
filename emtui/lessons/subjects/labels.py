"""Two coins with each set's coin seen, and the same sets with it hidden."""

from dataclasses import replace

import numpy as np

from emtui.core.views import Cell, Chart, Grid, Heading, Mark, Row, letter
from emtui.lessons.lesson_input import Findings, LessonInput
from emtui.pictures.data_summary import data_of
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
    facts = {"counted": counted, "a": biases[0], "b": biases[1]}
    facts |= {"a_heads": tops[0], "a_flips": bottoms[0], "b_heads": tops[1], "b_flips": bottoms[1]}

    def coin(row: int) -> Cell:
        label = int(labels[row])
        return Cell("?", "accent") if hidden or label < 0 else Cell(letter(label), label)

    def sets(title: str, last: str, cells: list[str], notes: list[str]) -> Grid:
        rows: list[Row] = [
            (str(row + 1), f"{heads[row]}/{flips[row]}", coin(row), cell)
            for row, cell in enumerate(cells)
        ]
        headings = Heading("set"), Heading("heads"), Heading("coin"), Heading(last, "left")
        return Grid.of(title, headings, rows, notes)

    def counting() -> Grid:
        cells = [
            f"{heads[row]} H, {flips[row] - heads[row]} T to {coin(row).text}" * (row < counted)
            for row in range(len(data))
        ]
        notes = [
            f"θ{letter(each)} = {tops[each]} heads / {bottoms[each]} flips = {biases[each]:.2f}"
            for each in (0, 1)
            if bottoms[each]
        ]
        return sets("Counting", "counted", cells, notes)

    def terms() -> Grid:
        names = (coin(row).text for row in range(len(data)))
        cells = ["log(aA + aB)" if name == "?" else f"log(a{name})" for name in names]
        notes = ["aA = P(coin A is picked and gives these flips); aB the same for B."]
        return sets("log L, a term for each set", "its term", cells, notes)

    def heights() -> Chart:
        options = replace(problem.options, labels=None)
        blind = remembered(problem, "unlabelled", lambda: build_problem(problem.table, options))
        params = {"weights": np.full(2, 0.5), "probabilities": np.array(biases)}
        chart = landscape_chart(Subject(blind if hidden else problem, params, params))
        marks = () if hidden else (Mark(biases[0], biases[1], "●", "accent", "counted"),)
        return replace(chart, title="log L over θA (across), θB (up)", series=(), marks=marks)

    return Findings(facts, {"counting": counting, "terms": terms, "map": heights})
