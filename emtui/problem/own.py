"""From a table to a user's own model. Its columns go to the code as they were read."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np

from emtui.catalog import ModelSpec
from emtui.columns.column_types import JudgedColumn
from emtui.core.data import Data
from emtui.core.errors import InputError
from emtui.core.own_name import OwnName
from emtui.core.table import Column, Table
from emtui.engine.spaces import Params
from emtui.options import DEFAULT_K, Options
from emtui.own.blocks import Columns
from emtui.own.code import CodeError, ModelCode, load_code
from emtui.own.columns import needed_columns, outcome, same
from emtui.own.model import OwnModel
from emtui.own.steps import Steps
from emtui.problem.guesses.settling import Settled
from emtui.problem.guesses.transforms import by_column
from emtui.problem.lookup import find
from emtui.problem.preparation import Preparation
from emtui.problem.roles import Roles, as_spelled, check_options
from emtui.problem.select import Levels

_ROWS_TRIED = 5000  # to see which columns the code needs


@dataclass(frozen=True, eq=False)
class OwnData(Data):
    """`values` has the columns that the code needs, for pictures. The code gets `arrays`."""

    arrays: Columns = field(default_factory=dict)


def code_of(model: str | None) -> ModelCode:
    """The one place where a user's file is run. A name keeps the code that it first loaded."""
    name = cast(OwnName, model)
    if name.source is None:
        raise name.refusal()
    name.code = name.code or load_code(name.source)
    return name.code


def settle(table: Table, options: Options) -> Settled:
    check_options(options.spec, options)
    options, code = as_spelled(table, options), code_of(options.model)
    offered, notes = _offered(table, options)
    data, asked, k = _arrays(offered), options.k, one_k(options)
    some = {name: cells[:_ROWS_TRIED] for name, cells in data.items()}
    needed = options.columns or tuple(needed_columns(code, some, k))
    only_k = _only_k(code, some, k)
    if only_k and isinstance(asked, range):
        message = (
            f"start in {code.name} makes no use of k, so there is none to choose; leave out -k"
        )
        raise InputError(message, option="k")
    notes += [f"There is no k, since start in {code.name} makes no use of it."] * (
        asked is not None and only_k not in (0, asked)
    )
    name = cast(OwnName, options.model).changed(
        only_k=only_k, has_groups=code.has("log_joint"), passed=tuple(data), fitted=None
    )
    numbers = [x.name for x in offered if x.name in needed and x.levels is None]
    transform = by_column(options.transform, numbers, needed) if options.transform else None
    beside = (JudgedColumn(x, None, table) for x in offered if x.name not in needed)
    preparation = Preparation(described=tuple(x.name for x in beside if not x.unusable))
    options = replace(options, model=name, k=only_k or asked, columns=needed, transform=transform)
    return Settled(options, preparation, tuple(notes), {})


def _offered(table: Table, options: Options) -> tuple[list[Column], list[str]]:
    """With a note on each column that cannot be read, unless the code asks for it."""
    excluded = find(table, options.exclude, "exclude", faulty=True)
    named = find(table, options.columns or (), "columns")
    if both := [each.name for each in named if each in excluded]:
        message = f"column {both[0]} is in both --exclude and --columns; take it out of one"
        raise InputError(message, option="exclude")
    rest = [each for each in named or table.columns if each not in excluded]
    faults, sound = [x.fault for x in rest if x.fault], [x for x in rest if not x.fault]
    if faults and not outcome(code_of(options.model), _arrays(sound), DEFAULT_K):
        raise faults[0]
    if not sound:
        raise InputError("--exclude leaves no column; take one out of it", option="exclude")
    return sound, [f"Left out a column that cannot be read: {fault}." for fault in faults]


def _only_k(code: ModelCode, data: Columns, k: int) -> int:
    """0 if `start` uses k. A fault in it is left for the model to report."""
    with suppress(CodeError):
        if not Steps(code, data, k).uses_k:
            wanted = outcome(code, data, k)
            return 1 if wanted is None or same(wanted, outcome(code, data, 1)) else k
    return 0


def _arrays(columns: Sequence[Column]) -> Columns:
    return {column.name: _cells(column) for column in columns}


def _cells(column: Column) -> np.ndarray[Any, Any]:
    if column.levels is None:
        return np.array(column.values, float)
    return np.array([*column.levels, ""])[np.nan_to_num(column.values, nan=-1).astype(np.intp)]


def select(table: Table, spec: ModelSpec, roles: Roles, known: Levels) -> OwnData:
    """New rows give the code only the columns that it needs, in the fitted order."""
    options, table = roles.options, roles.untidied
    needed = find(table, options.columns or (), "columns")
    names = () if roles.applying else cast(OwnName, options.model).passed
    data = OwnData(
        tuple(column.name for column in needed),
        np.array([column.values for column in needed], float),
        levels={column.name: column.levels for column in needed if column.levels},
        row_number=table.row_number,
        arrays=_arrays(find(table, names, "columns") or needed),
    )
    whole = ~np.isnan(data.values).any(0)
    with suppress(CodeError):
        if not whole.all():  # the code may pass over the rows that have a blank
            steps, usual = _bound(data, one_k(options), options)
            if steps.has_joint and len(steps.log_joint(usual)) == whole.sum():
                return replace(data, weights=whole * 1.0, left_out=np.flatnonzero(~whole))
    return data


def one_k(options: Options) -> int:
    return options.k[0] if isinstance(options.k, range) else options.k or DEFAULT_K


def _bound(data: OwnData, k: int, options: Options) -> tuple[Steps, Params]:
    """With a start, or on new rows the fit."""
    name = cast(OwnName, options.model)
    forms, state = name.fitted or ((), None)
    steps = Steps(code_of(name), data.arrays, k, forms)
    return steps, state or steps.start(np.random.default_rng(0))


def own_model(data: OwnData, k: int, options: Options) -> OwnModel:
    return OwnModel(*_bound(data, k, options), data.usable, cast(OwnName, options.model).is_classic)
