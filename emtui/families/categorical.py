"""Columns of levels, independent within a group."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.data import Data
from emtui.core.expressions import Expression, Term, Update
from emtui.core.views import letter
from emtui.engine.params import GROUPS, Block
from emtui.engine.spaces import Params, Simplex, log
from emtui.families.family import Linear, Totals
from emtui.options import Options

_SPARSE_FROM = 40  # levels a column, on average
_MOST_EMBEDDED = 400  # dimensions


class _ByColumn(Simplex):
    def published(self, shown: Floats) -> Any:
        """Groups x columns x levels: an array, or lists if the columns differ in length."""
        if np.ptp(self.lengths) == 0:
            return shown.reshape(len(shown), len(self.lengths), -1).copy()
        return [np.split(row.copy(), np.cumsum(self.lengths)[:-1]) for row in shown]


class Categorical(Linear):
    """log p = Σ over columns of log P(level). A group's probabilities lie end to end."""

    name = "probabilities"
    discrete = True

    def __init__(self, data: Data, k: int, options: Options) -> None:
        lengths = [len(data.levels[column]) for column in data.columns]
        self.k, self._levels, self._data = k, sum(lengths), data
        one_table = self.name == "emissions" and len(lengths) == 1
        self._simplex = (Simplex if one_table else _ByColumn)(lengths)
        self.outcomes = math.prod(lengths[:60])
        self._firsts = np.cumsum([0, *lengths])
        self._sparse = self._levels >= _SPARSE_FROM * len(lengths)
        self.width = self.work = 2 * len(lengths) + 2 if self._sparse else 1 + self._levels
        self.overhead = 5e-8 * k * self._levels
        names = [
            f"{column}={level}" if len(lengths) > 1 or data.kinds else level
            for column in data.columns
            for level in data.levels[column]
        ]
        count = k * (self._levels - len(lengths))
        self.blocks = (Block(self.name, "p", self._simplex, (GROUPS, names), count, "P", "levels"),)

    def pack(self, values: Floats) -> Any:
        """A line of ones, then a line for each level that is 1 in the rows that have it."""
        n = values.shape[1]
        places = np.vstack([np.zeros(n), values + 1 + self._firsts[:-1, None]])
        seen = ~np.isnan(places)
        where = (places[seen].astype(np.intp), np.nonzero(seen)[1])
        if self._sparse:
            from scipy.sparse import csc_array

            return csc_array((np.ones(len(where[0])), where), shape=(1 + self._levels, n))
        packed = np.zeros((1 + self._levels, n))
        packed[where] = 1
        return packed

    def coefficients(self, params: Params) -> list[Floats]:
        return [log(params[self.name])]

    def m_step(self, statistics: Totals, params: Params, fixed: Collection[str]) -> Params:
        """probability = expected count of the level / expected count of the column."""
        old = params[self.name]
        new = old if self.name in fixed else self._simplex.normalised(statistics.features, old)
        return {self.name: new}

    def cell_formula(self, params: Params, group: int, cells: Floats, column: int) -> Expression:
        level = int(cells[column])
        name = self._data.levels[self._data.columns[column]][level]
        chance = params[self.name][group, self._firsts[column] + level]
        return Term(f"p{letter(group)}({name})", chance)

    def updates(self, statistics: Totals, params: Params, group: int) -> list[Update]:
        counts, levels = statistics.features[group], self._data.levels[self._data.columns[0]]
        rows = Term("Σ r", counts[: len(levels)].sum())
        return [
            Update(self.name, (group, at), Term(f"Σ r where {level}", counts[at]) / rows)
            for at, level in enumerate(levels[:2])
        ]

    def neutral(self) -> Params:
        ones = np.ones((self.k, self._levels))
        return {self.name: self._simplex.normalised(ones, ones)}

    def embed(self, values: Floats) -> Floats:
        packed = self.pack(values)[1:]
        if self._levels <= _MOST_EMBEDDED:
            return packed.toarray() if self._sparse else packed
        # A random projection keeps distances, in far fewer dimensions.
        return np.random.default_rng(0).normal(size=(_MOST_EMBEDDED // 4, self._levels)) @ packed

    def by_column(self, probabilities: Floats) -> list[Floats]:
        return np.split(probabilities, self._firsts[1:-1], axis=-1)

    def rank(self, params: Params) -> Floats:
        """The mean level of the first column."""
        first = self.by_column(params[self.name])[0]
        return first @ np.arange(first.shape[1])

    def draw(self, params: Params, groups: Ints, like: Floats, rng: np.random.Generator) -> Floats:
        drawn = np.empty(like.shape)
        for column, probabilities in zip(drawn, self.by_column(params[self.name]), strict=True):
            for group in range(self.k):
                rows = groups == group
                column[rows] = rng.choice(
                    probabilities.shape[1], rows.sum(), p=probabilities[group]
                )
        return drawn

    def fill(
        self, params: Params, values: Floats, responsibilities: Floats
    ) -> tuple[Floats, Floats]:
        """The likeliest level, and its probability."""
        blended = self.by_column(responsibilities.T @ params[self.name])
        return (
            np.array([probabilities.argmax(1) for probabilities in blended], float),
            np.array([probabilities.max(1) for probabilities in blended]),
        )


class Emissions(Categorical):
    """The same under its usual name and order in hidden Markov models."""

    name = "emissions"

    def rank(self, params: Params) -> Floats:
        return params[self.name][:, 0]
