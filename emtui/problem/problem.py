"""A table, the options that say what to fit, and the model that they make."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from emtui.catalog import ModelSpec, imported, spec_of
from emtui.core.arrays import Ints
from emtui.core.data import Data
from emtui.core.errors import InputError, Notice
from emtui.core.structure import Structure
from emtui.core.table import Table
from emtui.engine.model import Model
from emtui.engine.parallel import arithmetic
from emtui.options import DEFAULT_K, Options
from emtui.problem import checks
from emtui.problem.answers import coding_notes
from emtui.problem.guesses.settling import Settled
from emtui.problem.preparation import UNPREPARED, Preparation
from emtui.problem.roles import assign_roles
from emtui.problem.select import Levels

if TYPE_CHECKING:
    from emtui.problem.words import Documents


@dataclass(frozen=True, eq=False)
class Problem:
    table: Table
    options: Options  # with the model, the columns and one k settled
    data: Data | Documents
    model: Model
    notes: tuple[str, ...] = ()  # what was chosen for the user, and why
    notices: tuple[Notice, ...] = ()  # about rows that cannot be used
    preparation: Preparation = UNPREPARED
    types: Mapping[str, str] = field(default_factory=dict)  # of the columns, where they were judged
    # Of new rows: by column, those whose cell the fit could not take, and counts as missing.
    ignored: Mapping[str, Ints] = field(default_factory=dict)
    telling: tuple[str, ...] = ()  # for pictures of a finished fit: columns, most telling first

    @property
    def spec(self) -> ModelSpec:
        return self.options.spec

    @property
    def k(self) -> int:
        assert isinstance(self.options.k, int)
        return self.options.k

    @property
    def rows_used(self) -> int:
        weights = self.data.weights
        blanks = len(self.table.empty_rows) * self.preparation.blank_steps
        return blanks + (len(self.table) if weights is None else int(np.count_nonzero(weights)))

    @property
    def described(self) -> tuple[str, ...]:
        """Usable columns that are not modelled, as `prepared(table, preparation)` names them."""
        return self.preparation.described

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
        about = self.notes, self.notices, self.preparation, self.types, self.ignored
        return assembled, (self.table, self.options, self.data, *about)

    def rebuilt(self, options: Options, data: Data | Documents) -> Problem:
        return replace(self, options=options, data=data, model=_model(options, data))

    def resized(self, k: int, covariance: str | None) -> Problem:
        options = replace(self.options, k=k, covariance=covariance)
        checks.enough_data(self.data, self.spec, k)
        checks.comparable_columns(self.data, options)
        return self.rebuilt(options, self.data)


def build_problem(
    table: Table,
    options: Options,
    known: Levels | None = None,
    preparation: Preparation = UNPREPARED,
) -> Problem:
    """With a fit's `known` levels and `preparation`, nothing is guessed.

    The rows are then only to be scored, so they may be few and alike.
    """
    if not len(table):
        raise InputError(f"{table.name} has no rows; add some")
    settled = Settled(options, preparation, (), {})
    if known is None:
        asked = spec_of(options.model)
        settled = imported((asked.structure if asked else Structure).settle)(table, options)
    roles = assign_roles(table, settled.options, settled.preparation, known is not None)
    spec = roles.options.spec
    data = imported(spec.structure.data)(roles.table, spec, roles, known or {})
    k, named = spec.structure.only_k or options.k, len(data.label_names)
    if isinstance(k, range):
        k = min(max(k[0], named), k[-1])
    elif k is None:
        k = max(DEFAULT_K, named)
    options = replace(roles.options, k=k)
    if known is None:
        checks.enough_data(data, spec, k)
        checks.comparable_columns(data, options)
    notices = checks.unused_rows(roles, data, spec) + checks.small_weights(data, options)
    notes = (*settled.notes, *coding_notes(spec.cells, data.levels))
    return assembled(table, options, data, notes, tuple(notices), roles.preparation, settled.types)


def assembled(table: Table, options: Options, data: Data | Documents, *about: Any) -> Problem:
    """`about` is the fields that follow the model."""
    return Problem(table, options, data, _model(options, data), *about)


def _model(options: Options, data: Data | Documents) -> Model:
    spec, k = options.spec, options.k
    assert isinstance(k, int)
    checks.fits_in_memory(data, spec, k, options.covariance)
    with arithmetic():
        return imported(spec.structure.model)(data, k, options)


def of_family(data: Data | Documents, k: int, options: Options) -> Model:
    family = imported(options.spec.family)(data, k, options)
    if options.event:
        family = imported("emtui.families.censored:Censored")(family, data)
    return imported(options.spec.structure.builder)(family, data, k, options.e_step)
