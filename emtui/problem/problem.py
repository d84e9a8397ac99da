"""A table, the options that say what to fit, and the model that they make."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from emtui.catalog import MODELS, ModelSpec, imported
from emtui.core.data import Data
from emtui.core.errors import InputError, Notice
from emtui.core.table import Table
from emtui.engine.model import Model
from emtui.engine.parallel import arithmetic
from emtui.options import DEFAULT_K, Options
from emtui.problem import checks
from emtui.problem.roles import assign_roles
from emtui.problem.select import Levels

if TYPE_CHECKING:
    from emtui.problem.words import Documents


@dataclass(frozen=True, eq=False)
class Problem:
    table: Table
    options: Options  # with the model, the columns and one k settled
    data: "Data | Documents"
    model: Model
    notes: tuple[str, ...] = ()  # what was chosen for the user, and why
    notices: tuple[Notice, ...] = ()  # about rows that cannot be used

    @property
    def spec(self) -> ModelSpec:
        return MODELS[str(self.options.model)]

    @property
    def k(self) -> int:
        assert isinstance(self.options.k, int)
        return self.options.k

    @property
    def rows_used(self) -> int:
        weights = self.data.weights
        return len(self.table) if weights is None else int(np.count_nonzero(weights))

    @property
    def levels(self) -> Levels:
        """The levels of each categorical column, or the vocabulary under "words"."""
        return self.data.levels

    @property
    def label_names(self) -> tuple[str, ...]:
        """Names that known labels give the first groups."""
        return self.data.label_names

    def __reduce__(self) -> tuple[Any, ...]:
        """The model is left out of a pickle, since its caches can be many times the data's size."""
        return assembled, (self.table, self.options, self.data, self.notes, self.notices)

    def resized(self, k: int, covariance: str | None) -> "Problem":
        options = replace(self.options, k=k, covariance=covariance)
        checks.enough_data(self.data, self.spec, k)
        checks.comparable_columns(self.data, options)
        return assembled(self.table, options, self.data, self.notes, self.notices)


def build_problem(table: Table, options: Options, known: Levels | None = None) -> Problem:
    """With `known` levels the rows are only to be scored, so they may be few and alike."""
    if not len(table):
        raise InputError(f"{table.name} has no rows; add some")
    roles = replace(assign_roles(table, options), applying=known is not None)
    spec = MODELS[str(roles.options.model)]
    data = imported(spec.structure.data)(table, spec, roles, known or {})
    k, named = spec.structure.only_k or options.k, len(data.label_names)
    if isinstance(k, range):
        k = min(max(k[0], named), k[-1])
    elif k is None:
        k = max(DEFAULT_K, named)
    options = replace(roles.options, k=k)
    if known is None:
        checks.enough_data(data, spec, k)
        checks.comparable_columns(data, options)
    notices = checks.unused_rows(table, data, spec, options) + checks.small_weights(data, options)
    return assembled(table, options, data, tuple(roles.notes), tuple(notices))


def assembled(
    table: Table,
    options: Options,
    data: "Data | Documents",
    notes: tuple[str, ...],
    notices: tuple[Notice, ...],
) -> Problem:
    spec, k = MODELS[str(options.model)], options.k
    assert isinstance(k, int)
    checks.fits_in_memory(data, spec, k, options.covariance)
    with arithmetic():
        family = imported(spec.family)(data, k, options)
        if options.event:
            family = imported("emtui.families.censored:Censored")(family, data)
        model = imported(spec.structure.builder)(family, data, k, options.e_step)
    return Problem(table, options, data, model, notes, notices)
