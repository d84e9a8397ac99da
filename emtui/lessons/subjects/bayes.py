"""One set's responsibilities by Bayes' rule in the E step, and the M step's expected counts."""

import math
from dataclasses import dataclass, replace

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Bar, Cell, Grid, Heading, Row
from emtui.engine.spaces import Params
from emtui.lessons.captions import plain
from emtui.lessons.lesson_input import Findings, LessonInput
from emtui.pictures.data_summary import data_of, grouped


@dataclass(frozen=True, eq=False)
class ChosenSet:
    row: int
    heads: float
    flips: float
    orders: float  # that the flips could come in
    joint: Floats  # a = weight x P(heads | coin), for each coin


def chosen_set(lesson_input: LessonInput, params: Params) -> ChosenSet:
    model, data = grouped(lesson_input.scene.problem), data_of(lesson_input.scene.problem)
    row = min(int(lesson_input.knobs["set"]), len(data)) - 1
    values = data.values[:, [row]]
    logs = model.log_densities(params, values, np.log(params["weights"]))
    orders = np.asarray(model.family.constant(values))[0]  # log C(flips, heads)
    heads, flips = values[[0, data.column_of("trials")], 0].tolist()
    return ChosenSet(row, heads, flips, np.exp(orders).round(), np.exp(logs + orders)[:, 0])


def findings(lesson_input: LessonInput) -> Findings:
    scene, data = lesson_input.scene, data_of(lesson_input.scene.problem)
    params = scene.frame.q_params or scene.frame.params
    chosen, biases, weights = (
        chosen_set(lesson_input, params),
        params["probabilities"],
        params["weights"],
    )
    heads, flips = np.nan_to_num(data.values[[0, data.column_of("trials")]])
    flips = flips * ~np.isnan(data.values[0])
    shares, joint, row = scene.inference.responsibilities, chosen.joint, chosen.row
    exact, tails = joint / weights / chosen.orders, chosen.flips - chosen.heads
    a_heads, a_flips = shares[:, 0] @ heads, shares[:, 0] @ flips
    facts = {"set": row + 1, "heads": chosen.heads, "tails": tails, "orders": chosen.orders}
    facts |= {"bias_a": biases[0], "w_a": weights[0], "exact_a": exact[0]}
    facts |= {"a_a": joint[0], "a_b": joint[1], "r_a": shares[row, 0], "r_b": shares[row, 1]}
    facts |= {"credit": shares[row, 0] * heads[row], "b_credit": shares[row, 1] * heads[row]}
    facts |= {"a_heads": a_heads, "a_flips": a_flips, "all_heads": heads.sum()}
    facts |= {"all_flips": flips.sum(), "next_a": a_heads / a_flips if a_flips else math.nan}

    def cell(text: str, fact: str = "", coin: int = 0) -> Cell:
        return Cell("?", "accent") if fact in lesson_input.hidden else Cell(text, coin)

    def scores() -> Grid:
        def line(name: str, values: Floats, fact: str = "") -> Row:
            a, b = (plain(value) if fact else f"{value:.3g}" for value in values.tolist())
            return name, cell(a, fact), cell(b, coin=1)

        rows = [
            line("bias θ", biases),
            line(f"θ^{chosen.heads:g} × (1−θ)^{tails:g}", exact, "exact_a"),
            line("× orders", np.full(2, chosen.orders)),
            line("× chance picked", weights),
            line("= score a", joint, "a_a"),
        ]
        headings = Heading("", "left"), Heading("coin A", tone=0), Heading("coin B", tone=1)
        return Grid.of(f"Set {row + 1}: {chosen.heads:g} heads in {chosen.flips:g}", headings, rows)

    def by_set(title: str, headings: list[Heading], rows: list[Row]) -> Grid:
        numbered = [
            (Cell(f"▸{at + 1}", "accent") if at == row else str(at + 1), f"{heads[at]:g}", *cells)
            for at, cells in enumerate(rows)
        ]
        return Grid.of(title, [Heading("set"), Heading("heads"), *headings], numbered)

    def shared() -> Grid:
        rows: list[Row] = [
            (cell(f"{a:.2f}"), Bar((a, b)), cell(f"{b:.2f}", coin=1)) for a, b in shares.tolist()
        ]
        headings = [Heading("r A", tone=0), Heading(""), Heading("r B", tone=1)]
        return by_set("Each set's shares", headings, rows)

    def credited() -> Grid:
        rows: list[Row] = [
            (f"{r:.2f}", cell(f"{r * h:.1f}", "credit" * (at == row)), cell(f"{r * n:.1f}"))
            for at, (r, h, n) in enumerate(zip(shares[:, 0], heads, flips, strict=True))
        ]
        headings = [Heading("r A"), Heading("A's heads", tone=0), Heading("A's flips", tone=0)]
        total = "Σ", "", "", cell(f"{a_heads:.1f}", "a_heads"), cell(f"{a_flips:.1f}")
        return replace(by_set("Credited to coin A", headings, rows), totals=(total,))

    return Findings(facts, {"scores": scores, "shares": shared, "credited": credited})
