"""A finished fit. Its attributes are the keys of the command's JSON."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from emtui.catalog import ModelSpec
from emtui.core.errors import InputError
from emtui.core.own_name import OwnName
from emtui.core.table import Table
from emtui.core.text import printable
from emtui.core.views import letter
from emtui.engine.params import GROUPS, Block
from emtui.engine.spaces import Params
from emtui.options import Options
from emtui.problem.continuing import SeriesEnds
from emtui.problem.preparation import UNPREPARED, Preparation
from emtui.problem.problem import Problem
from emtui.problem.unusual import Densities
from emtui.readers.sources import Origin

if TYPE_CHECKING:
    from emtui.own.blocks import BlockForm

SCORES = {
    "log_likelihood": "log L",
    "inertia": "inertia",
    "bound": "bound",
    "perplexity": "perplexity",
}
# Keys that the JSON has only where they apply.
_OPTIONAL: tuple[str, ...] = (*SCORES, "levels", "standard_errors", "intervals", "sweep")
_OPTIONAL += ("reliability", "information", "group_means", "odds_ratios")
_OPTIONAL += ("unusual_rows", "n_unusual")
_OPTIONAL += ("profile", "cross_tables", "typical_rows", "unsure_rows", "n_unsure", "example_rows")
_OPTIONAL += ("long_run_shares", "usual_stays", "spells", "n_spells", "weakest_items")


@dataclass(frozen=True, eq=False)
class CodeRecord:
    """What a fit knows of a user's model without running it."""

    forms: tuple[BlockForm, ...]
    digest: str
    path: str  # empty for a classic or an object
    table: Table | None = None  # the fitted rows, while there is no code to bind them to


@dataclass(frozen=True, eq=False)
class Provenance:
    """What it takes to apply a fit or to run it again."""

    options: Options  # with the model, the columns and k settled
    asked: Options  # as the user gave them
    origin: Origin
    start: Params  # of the winning run; like `state`, as the engine keeps it
    state: Params
    blocks: tuple[Block, ...]
    label_names: tuple[str, ...]
    problem: Problem | None  # None once a saved fit's source has moved or changed
    ends: SeriesEnds | None = None  # of a hidden Markov model's series
    preparation: Preparation = UNPREPARED
    densities: Densities | None = None  # None without a density, and in older saved fits
    code: CodeRecord | None = None

    @property
    def table(self) -> Table | None:
        """The fitted rows, if they are at hand."""
        return self.problem.table if self.problem else self.code.table if self.code else None

    def __getstate__(self) -> dict[str, Any]:
        """Unpickling builds the problem again, which must not run a user's file."""
        if self.code is None or cast(OwnName, self.options.model).is_classic:
            return vars(self)
        return {**vars(self), "problem": None, "code": replace(self.code, table=self.table)}

    def __deepcopy__(self, _: object) -> Provenance:
        return self


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """Plain values, which writers read. `emtui.Fit` adds the methods."""

    model: str
    k: int
    n: int
    total_weight: float
    columns: list[str]
    log_likelihood: float | None = None
    inertia: float | None = None
    bound: float | None = None
    perplexity: float | None = None
    bic: float
    aic: float | None
    icl: float | None = None
    entropy: float | None = None  # 1 where every row's group is certain, and 0 where none is
    n_parameters: int
    converged: bool
    rounds: int
    passes: int
    trace: list[float]
    params: dict[str, Any]
    levels: dict[str, list[str]] | None = None
    groups: list[str]  # letters, or the known labels
    sizes: list[float]
    profile: list[dict[str, Any]] | None = None  # of each usable column, most telling first
    cross_tables: list[dict[str, Any]] | None = None  # with categories that were not fitted
    typical_rows: list[int | None] | None = None  # for each group
    unsure_rows: list[int] | None = None  # the least sure few of `n_unsure`
    n_unsure: int | None = None
    long_run_shares: list[float] | None = None  # of a chain's states
    usual_stays: list[float | None] | None = None  # in steps; None for a state that is never left
    spells: list[dict[str, Any]] | None = None  # the longest of `n_spells`, in order
    n_spells: list[int] | None = None
    example_rows: list[list[int]] | None = None  # for each topic
    weakest_items: dict[str, float] | None = None  # with their discriminations
    group_means: dict[str, list[float]] | None = None  # by column, where no parameter is the mean
    odds_ratios: dict[str, list[float]] | None = None  # by covariate, against the first group
    reliability: float | None = None  # of a test
    information: dict[str, list[float]] | None = None  # of the "test", at each "ability"
    unusual_rows: list[int] | None = None  # by number; at most 20, the most unusual first
    n_unusual: int | None = None  # rows far less likely than the model would produce
    standard_errors: dict[str, Any] | None = None
    intervals: dict[str, dict[str, Any]] | None = None  # "low" and "high", shaped like `params`
    starts: list[float]
    peaks: list[dict[str, Any]]  # score, starts and collapsed; the winner's first
    agreement: str
    sweep: list[dict[str, Any]] | None = None
    warnings: list[dict[str, str]]
    notes: list[str]
    provenance: Provenance

    @property
    def spec(self) -> ModelSpec:
        return self.provenance.options.spec

    def __repr__(self) -> str:
        name = next(name for name in SCORES if getattr(self, name) is not None)
        kinds = [warning["kind"] for warning in self.warnings]
        score = f"{name}={getattr(self, name):.6g}"
        count = f"k={self.k} " * bool(self.spec.group_count(self.k))
        parts = [f"{count}n={self.n} {score} bic={self.bic:.6g}"]
        if len(self.groups) > 1:
            pairs, total = zip(self.groups, self.sizes, strict=True), sum(self.sizes) or 1
            parts.append(f"groups=[{_few([f'{x} {size / total:.0%}' for x, size in pairs])}]")
        parts.append(f"columns=[{_few(self.columns)}]")
        parts += [f"n_unusual={self.n_unusual}"] * bool(self.n_unusual)
        return printable(f"<Fit {self.model} {' '.join(parts)} warnings={kinds}>")

    def axes(self, block: Block) -> list[list[str]]:
        """The names along each of a block's. A user's k may count what are not groups."""
        groups = [*self.groups, *map(letter, range(len(self.groups), self.k))][: self.k]
        return [groups if axis is GROUPS else [*axis] for axis in block.axes]

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON's values: lists for arrays, and None for NaN."""
        absent = [name for name in _OPTIONAL if getattr(self, name) is None]
        return plain({name: getattr(self, name) for name in KEYS if name not in absent})

    def problem(self) -> Problem:
        """The fitted model bound to its own rows."""
        if self.provenance.problem is None:
            if self.provenance.table is not None:
                raise cast(OwnName, self.provenance.options.model).refusal()
            raise InputError(
                "the fitted rows are no longer at hand; name the rows to use, as in "
                "`emtui apply FIT.json ROWS.csv` or `fit.predict(rows)`"
            )
        return self.provenance.problem


# The JSON's keys, and their types.
KEYS = {each.name: each.type for each in fields(Result) if each.name != "provenance"}


def _few(texts: list[str]) -> str:
    return ", ".join(texts if len(texts) <= 6 else [*texts[:5], f"{len(texts) - 5:,} more"])


def plain(value: Any) -> Any:
    match value:
        case np.ndarray() | np.generic():
            return value.tolist() if np.isfinite(np.asarray(value)).all() else plain(value.tolist())
        case str():
            return str(value)
        case float():
            return value if math.isfinite(value) else None
        case Mapping():
            return {name: plain(part) for name, part in value.items()}
        case list() | tuple():
            return [plain(part) for part in value]
    return value
