"""Times of which some are only lower limits: such a row scores its chance of lasting longer."""

from collections.abc import Collection, Sequence

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.data import Data
from emtui.core.errors import Notice
from emtui.core.expressions import Expression, Term
from emtui.core.text import listed
from emtui.core.views import letter
from emtui.engine.spaces import Params
from emtui.families.amounts import Amounts
from emtui.families.by_value import ByValue, Distinct

_HARDLY_ANY = 1e-3  # of a group, that has its event within the longest time in the data


class Censored(ByValue):
    """Any family of amounts, on one column of times and then the column of events."""

    measured = True
    method = "A censored row counts as lasting at least its time; Newton's method does the rest."

    def __init__(self, times: Amounts, data: Data) -> None:
        super().__init__(data, times.k)
        self._times, self.blocks, self.least_rows = times, times.blocks, times.least_rows
        self._longest = np.fmax.reduce(data.values[:1], 1)
        self.reckon(data)

    def pack(self, values: Floats) -> Distinct:
        """A lower limit is kept as minus itself. A limit of 0 says nothing."""
        times, events = values
        return Distinct(np.where(times + events > 0, times * (2 * events - 1), np.nan)[None])

    def log_density(self, x: Floats, /, *tables: Floats) -> Floats:
        limits = x[0] < 0
        survivals = self._times.log_survival(-x[:, limits], *tables)
        terms = np.empty((*survivals.shape[:-1], len(limits)))
        terms[..., limits] = survivals
        terms[..., ~limits] = self._times.log_density(x[:, ~limits], *tables)
        return terms

    def constant(self, values: Floats) -> Floats | None:
        return self._times.constant(np.where(values[1] == 1, values[:1], np.nan))

    def row_formula(self, params: Params, group: int, cells: Floats) -> Expression | None:
        formula = self._times.formula if cells[1] else self._times.survival_formula
        return formula(Term("x", cells[0]), *self.parameters(params, group, 0))

    def draw(self, params: Params, groups: Ints, like: Floats, rng: np.random.Generator) -> Floats:
        """Censored where the row that it is like was."""
        times = super().draw(params, groups, like, rng)[0]
        limits = np.where(like[1] == 0, like[0], np.inf)
        return np.array([np.fmin(times, limits), ~(times > limits)])

    def survival(self, params: Params, times: Floats) -> Floats:
        """Groups x times: the chance of lasting longer."""
        tables = [table[..., None] for table in self.tables(params)]
        return np.exp(self._times.log_survival(times[None], *tables))[:, 0]

    def means(self, params: Params) -> dict[str, Floats]:
        return self._times.means(params)

    def notices(self, params: Params) -> list[Notice]:
        lasting = self.survival(params, self._longest)[:, 0] > 1 - _HARDLY_ANY
        message = (
            f"Group {listed(map(letter, np.flatnonzero(lasting).tolist()))} has no events: its "
            "rows outlast the data, so its times have no estimate. Read it as the share that "
            "never has the event, or lower k."
        )
        return [Notice("no-finite-estimate", message)] if lasting.any() else []

    def usual(self) -> Sequence[Floats | float]:
        return self._times.usual()

    def moments(self, *tables: Floats) -> tuple[Floats, Floats]:
        return self._times.moments(*tables)

    def sample(self, rng: np.random.Generator, /, *tables: Floats) -> Floats:
        return self._times.sample(rng, *tables)

    def narrowness(self, *tables: Floats) -> Floats | float:
        return self._times.narrowness(*tables)

    def embed(self, values: Floats) -> Floats:
        return self._times.embed(values[:1])

    def collapsed(self, params: Params, sizes: Floats) -> Collection[int]:
        return self._times.collapsed(params, sizes)
