"""One row's density in one group, from its family's formulas."""

import math
from dataclasses import replace

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.expressions import Repeated, Term, value_of
from emtui.core.text import listed, number
from emtui.formulas.bayes import MOST_PARTS
from emtui.formulas.layout import Equation, Item, Sentence
from emtui.formulas.printing import spelled
from emtui.pictures.data_summary import grouped
from emtui.pictures.parameters import set_apart
from emtui.pictures.scene import Scene
from emtui.pictures.story import row_name


def log_densities(scene: Scene, rows: Ints) -> Floats:
    """log p(row | group), groups x rows."""
    model = grouped(scene.problem)
    values = model.data.values[:, rows]
    logs = model.log_densities(scene.frame.params, values, np.zeros(model.k))
    return model.with_constant(logs, values)


def cells_in_words(scene: Scene, row: int) -> Sentence:
    data = grouped(scene.problem).data

    def cell(name: str, value: float) -> str:
        if math.isnan(value):
            return f"no {set_apart(name)}"
        text = data.levels[name][int(value)] if name in data.levels else spelled(value, 6)
        return f"{set_apart(name)} {text}"

    pairs = zip(data.names, data.values[:, row].tolist(), strict=True)
    cells = listed([cell(name, value) for name, value in pairs if not name.isdecimal()], 5)
    return Sentence(f"{row_name(scene.problem, row).capitalize()} has {cells}.", 1.5)


def density(scene: Scene, row: int, group: int, name: str) -> list[Item]:
    """A formula that the family lacks, or that leaves floating point, gives way to its value."""
    model, params = grouped(scene.problem), scene.frame.params
    data, cells = model.data, model.data.values[:, row]
    seen = np.flatnonzero(~np.isnan(cells[data.explained])).tolist()
    if not seen or group >= model.k:
        return []
    height = float(log_densities(scene, np.array([row]))[group, 0])
    whole = Equation(f"P(x|{name})", Term("", math.nan), float(np.exp(height)), group, 1)
    if formula := model.family.row_formula(params, group, cells):
        equations = [replace(whole, formula=formula)]
    else:
        factors = {
            f"P({set_apart(data.columns[at])}|{name})": model.family.cell_formula(
                params, group, cells, at
            )
            for at in seen[:MOST_PARTS]
        }
        equations = [
            Equation(symbol, factor, value_of(factor), group, 2 if at == 0 else 9 + at)
            for at, (symbol, factor) in enumerate(factors.items())
            if factor
        ]
        if len(seen) == 1 and equations:
            equations = [replace(whole, formula=equations[0].formula)]
        elif equations:
            parts = tuple(Term("", each.result) for each in equations)
            rest = np.divide(whole.result, math.prod(each.value for each in parts))
            product = Repeated("×", f"Π P(cell|{name})", parts, rest, len(seen) - len(parts))
            equations = [replace(whole, formula=product), *equations[:3]]
    if equations and equations[0].holds:
        return [*equations]
    return [Sentence(f"By its family's density, log P(x|{name}) is {number(height)}.", 1)]
