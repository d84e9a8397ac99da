"""A new table drawn from a model, so that a fit can be tested against a known truth."""

from dataclasses import replace
from typing import Any, cast

import numpy as np
from numpy.random import Generator

from emtui.catalog import CELL_ROLES, ROLES, imported
from emtui.core.arrays import Ints
from emtui.core.data import Data
from emtui.core.errors import InputError
from emtui.core.table import Column, Table
from emtui.core.views import letter
from emtui.engine.params import shown
from emtui.engine.spaces import Params
from emtui.models.grouped import Grouped
from emtui.models.irt import ItemResponse
from emtui.options import Options
from emtui.problem.problem import Problem

Drawn = tuple[list[Column], Column, Options]  # the columns, the truth, and options that name them
_MOST_WORD_CELLS = 5_000_000


def simulate(problem: Problem, params: Params, rows: int, seed: int) -> tuple[Table, Options]:
    """The table, with the truth in a last column, and the options that fit the same model to it."""
    if not problem.spec.structure.draw:
        raise InputError("This model's file does not say how to draw rows, so there is no sample.")
    draw = imported(problem.spec.structure.draw)
    columns, truth, options = draw(problem, params, rows, np.random.default_rng(seed))
    if all(column.name != truth.name for column in columns):
        columns.append(truth)
    options = options.changed(**dict.fromkeys({*ROLES, "exclude", "transform"} - {*CELL_ROLES}))
    return Table("sample", tuple(columns)), options


def draw_groups(problem: Problem, params: Params, rows: int, rng: Generator) -> Drawn:
    data = cast(Data, problem.data)
    values, hidden = cast(Grouped, problem.model).draw(params, rows, rng)
    columns = list(map(Column, data.names, values, map(data.levels.get, data.names), strict=True))
    options = problem.options.changed(columns=data.columns, covariates=None, **data.roles)
    return columns, _true_groups(hidden, problem.k, problem.model.further_groups), options


def draw_abilities(problem: Problem, params: Params, rows: int, rng: Generator) -> Drawn:
    columns, nodes, options = draw_groups(problem, params, rows, rng)
    abilities = cast(ItemResponse, problem.model).items.nodes[nodes.values.astype(np.intp)]
    return columns, Column("true_ability", abilities), options


def draw_documents(problem: Problem, params: Params, rows: int, rng: Generator) -> Drawn:
    corpus, k = cast(Any, problem.data), problem.k  # a Corpus, whose import would load SciPy
    rows = min(rows, max(10, _MOST_WORD_CELLS // len(corpus.words)))
    proportions = rng.dirichlet(np.full(k, problem.options.document_prior or 1 / k), rows)
    lengths = rng.choice(corpus.counts.sum(1), rows).astype(np.int64)
    probabilities = proportions @ shown(problem.model.blocks, params)["topics"]
    columns = list(
        map(Column, corpus.words, rng.multinomial(lengths, probabilities).T * 1.0, strict=True)
    )
    options = replace(problem.options, columns=corpus.words)
    return columns, _true_groups(proportions.argmax(1), k), options


def _true_groups(groups: Ints, k: int, further: tuple[str, ...] = ()) -> Column:
    return Column("true_group", groups * 1.0, (*map(letter, range(k)), *further))
