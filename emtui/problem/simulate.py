"""A new table drawn from a model, so that a fit can be tested against a known truth."""

from dataclasses import replace
from typing import cast

import numpy as np

from emtui.core.data import Data
from emtui.core.table import Column, Table
from emtui.core.views import letter
from emtui.engine.params import shown
from emtui.engine.spaces import Params
from emtui.models.grouped import Grouped
from emtui.models.irt import ItemResponse
from emtui.options import Options
from emtui.problem.problem import Problem

_MOST_WORD_CELLS = 5_000_000


def simulate(problem: Problem, params: Params, rows: int, seed: int) -> tuple[Table, Options]:
    """The table, with the truth in a last column, and the options that fit the same model to it."""
    rng, data = np.random.default_rng(seed), problem.data
    options = replace(problem.options, row_weights=None, labels=None, sequence=None, text=None)
    if isinstance(data, Data):
        values, hidden = cast(Grouped, problem.model).draw(params, rows, rng)
        names, levels = data.names, data.levels
        if problem.spec.needs == "trials":
            options = replace(options, trials=data.roles["trials"])
    else:
        rows = min(rows, max(10, _MOST_WORD_CELLS // len(data.words)))
        shares = rng.dirichlet(np.full(problem.k, options.document_prior or 1 / problem.k), rows)
        lengths = rng.choice(data.counts.sum(1), rows).astype(np.int64)
        chances = shares @ shown(problem.model.blocks, params)["topics"]
        values, hidden = rng.multinomial(lengths, chances).T * 1.0, shares.argmax(1)
        names, levels, options = data.words, {}, replace(options, columns=data.words)
    if isinstance(problem.model, ItemResponse):
        truth = Column("true_ability", problem.model.items.nodes[hidden])
    else:
        truth = Column("true_group", hidden * 1.0, tuple(map(letter, range(problem.k))))
    columns = [
        Column(name, line, levels.get(name)) for name, line in zip(names, values, strict=True)
    ]
    return Table("sample", (*columns, *[truth][truth.name in names :])), options
