"""Where each group of a fit lies along a column, and its density there, as its family says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from emtui.catalog import imported
from emtui.core.arrays import Floats, Ints
from emtui.core.views import Mark, letter
from emtui.engine.spaces import Params
from emtui.families.family import Family
from emtui.pictures import data_summary
from emtui.pictures.data_summary import as_rates, data_of, grouped, usual_trials
from emtui.pictures.memo import once
from emtui.pictures.model.handle_ids import handle_id
from emtui.pictures.scene import inferred, whole_inference
from emtui.problem.problem import Problem

MOST_TRAILED = 40


@dataclass(frozen=True, eq=False)
class Subject:
    """What a picture of the model shows."""

    problem: Problem
    params: Params
    q_params: Params | None  # these colour the rows, so E recolours and M moves the groups
    trail: Sequence[Params] = ()  # earlier parameters, from the start
    truth: Params | None = None  # of a sample, in the order of the fitted groups
    moves: int = 0  # M steps so far, of which `trail` has a thinned selection

    def labels(self, rows: Ints) -> Ints:
        """Each row's likeliest group; -1 before the first E step."""
        found = inferred(self.problem, self.q_params, rows).labels if self.q_params else None
        return np.full(len(rows), -1) if found is None else found

    def responsibilities(self, rows: Ints) -> Floats | None:
        """Rows x groups; None before the first E step, and where there is nothing to share."""
        if self.q_params is None or self.problem.model.classes == 1:
            return None
        return inferred(self.problem, self.q_params, rows).responsibilities

    def filled(self, column: int, rows: Ints) -> Floats:
        """A column as charts place it, with the E step's expected value in each missing cell."""
        values = data_summary.plotted(self.problem, column, rows)
        if self.q_params is None or as_rates(self.problem) or not np.isnan(values).any():
            return values
        filled = inferred(self.problem, self.q_params, rows).filled
        return values if filled is None else np.where(np.isnan(values), filled[column], values)


def portions(subject: Subject) -> Floats:
    """Each group's part of the rows. Where rows depend on each other, no weight says that."""
    problem = subject.problem
    if problem.model.rows_independent:
        return np.exp(grouped(problem).log_weights(subject.params))
    inference = whole_inference(problem, subject.q_params or subject.params)
    return np.average(inference.responsibilities, 0, problem.data.weights)[: problem.k]


def _roles(problem: Problem) -> dict[str, str]:
    """A group is drawn as it is, however its rows were censored."""
    return {role: name for role, name in data_of(problem).roles.items() if role != "event"}


@once
def _sibling(problem: Problem, columns: tuple[int, ...], alone: bool) -> Family:
    """The family on a few rows and a blank one: only then must its kernel take missing cells."""
    data, rows = data_of(problem), data_summary.sampled_rows(problem)
    some = data.take(np.append(rows, rows[0]))
    roles = _roles(problem)
    values = some.values[[*columns, *map(data.column_of, roles)]]
    values[: len(columns), -1] = np.nan
    some = replace(
        some, columns=tuple(data.columns[at] for at in columns), values=values, roles=roles
    )
    build: Any = type(grouped(problem).family) if alone else imported(problem.spec.family)
    return build(some, problem.k, problem.options)


def _marginal(
    problem: Problem, params: Params, cells: dict[int, Floats], trials: float
) -> tuple[Family, Params, Floats, int]:
    """A family, its parameters, rows with only these cells, and the last one's place in a row.

    Missing cells are integrated out, so such a row gets the marginal density of its cells.
    """
    data, alone = data_of(problem), grouped(problem).family.marginal(params, list(cells))
    columns = tuple(cells if alone else range(len(data.columns)))
    places = [columns.index(column) for column in cells]
    values = np.full((len(columns) + len(_roles(problem)), max(map(len, cells.values()))), np.nan)
    values[places], values[len(columns) :] = list(cells.values()), trials
    return _sibling(problem, columns, bool(alone)), alone or params, values, places[-1]


def moments(
    problem: Problem, params: Params, column: int, given: Mapping[int, Floats] = {}
) -> tuple[Floats, Floats]:
    """Each group's mean and standard deviation in a column, as charts place them.

    `given` holds, for other columns, a cell for each group to condition on.
    """
    trials = usual_trials(problem).max(initial=1)
    per = trials if as_rates(problem) else 1.0
    cells = {other: at * per for other, at in given.items()} | {column: np.full(problem.k, np.nan)}
    family, params, values, place = _marginal(problem, params, cells, trials)
    # A row wholly in one group has its missing cell filled in with just these two numbers.
    means, spreads = family.outline(params, values, np.eye(problem.k))
    return means[place] / per, spreads[place] / per


def densities(
    problem: Problem, params: Params, column: int, at: Floats, trials: float = 1.0
) -> Floats:
    """Groups x places: each group's density in one column, or its probability of each count."""
    family, own, values, _ = _marginal(problem, params, {column: at}, trials)
    kernel, constant = family.kernel(own, np.zeros(problem.k)), family.constant(values)
    logs = kernel.log_density(kernel.prepare(family.pack(values)))
    return np.exp(logs if constant is None else logs + constant)


def mean_marks(subject: Subject, column: int, heights: Floats) -> list[Mark]:
    """Each group's letter at its mean, to be dragged, and a cross at the true mean if known."""
    problem, marks = subject.problem, []
    if subject.truth:
        true = zip(moments(problem, subject.truth, column)[0], heights, strict=True)
        marks += [Mark(x, y, "×", "accent", "true mean") for x, y in true]
    for group, mean in enumerate(moments(problem, subject.params, column)[0]):
        handle = handle_id("centre", group, column, None)
        marks.append(Mark(mean, float(heights[group]), letter(group), group, handle=handle))
    return marks
