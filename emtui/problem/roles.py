"""Columns in the roles that settled options give them. Nothing here is guessed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from emtui.catalog import MODELS, ROLES, ModelSpec, applies
from emtui.columns.spacing import Spacing
from emtui.columns.transforms import IN_TIME, Scale, transformed
from emtui.core.arrays import Ints
from emtui.core.errors import InputError
from emtui.core.table import Column, Table
from emtui.core.text import listed
from emtui.options import Options, flag
from emtui.problem.levels import caseless, in_order
from emtui.problem.lookup import find, lookup
from emtui.problem.preparation import Preparation, prepared, with_changed
from emtui.problem.timeline import Timeline, timeline

_NEEDED = {"trials": "the column of trials, or their number", "target": "the response"}


@dataclass(frozen=True, eq=False)
class Roles:
    table: Table  # prepared and transformed
    options: Options  # with each name as the table spells it
    preparation: Preparation
    modelled: Sequence[Column]
    playing: Mapping[str, Column]  # by role; without trials that are given as a number
    covariates: Sequence[Column]
    steps: Ints | None  # in time, unless the rows follow one another as they stand
    firsts: Ints  # rows that begin a series, where a transform leaves those without a value
    applying: bool  # a fit is, and so has settled how each column is coded
    untidied: Table  # with its levels as they were spelled


def assign_roles(table: Table, options: Options, preparation: Preparation, applying: bool) -> Roles:
    check_options(options.spec, options)
    table = prepared(table, preparation)
    options = as_spelled(table, options)
    check_used_once(options)
    steps, firsts = None, np.zeros(0, np.intp)
    if options.time or options.transform or (preparation.blank_steps and table.empty_rows):
        line = timeline_of(table, options)
        table, preparation = _transformed(table, options, preparation, line.previous)
        by_row = Spacing("number", 1.0) if preparation.blank_steps else None
        steps = line.steps(preparation.spacing if options.time else by_row)
        firsts = np.flatnonzero(line.previous < 0) if takes_changes(options) else firsts
    untidied = table
    if not applying:
        table = with_changed(table, _tidied(table, options))
    playing = {role: find(table, [name], role)[0] for role, name in named_columns(options).items()}
    modelled = find(table, options.columns or (), "columns")
    if "event" in playing and len(modelled) > 1:
        raise InputError(
            f"--event says whether one time was observed, but {listed(options.columns or ())} "
            "would be modelled; name the time with --columns",
            option="columns",
        )
    covariates = find(table, options.covariates or (), "covariates")
    return Roles(
        table,
        options,
        preparation,
        modelled,
        playing,
        covariates,
        steps,
        firsts,
        applying,
        untidied,
    )


def _tidied(table: Table, options: Options) -> dict[Column, Column]:
    """The columns whose levels a fit will keep. New rows are matched to those."""
    names = {*(options.columns or ()), *(options.covariates or ())}
    texts = [x for x in table.columns if x.levels and x.name not in (options.transform or ())]
    labels = {each: caseless(each) for each in texts if each.name == options.labels}
    return labels | {each: in_order(caseless(each)) for each in texts if each.name in names}


def timeline_of(table: Table, options: Options) -> Timeline:
    names = options.time, options.sequence or options.subject
    time, series = (find(table, [name], "time")[0] if name else None for name in names)
    return timeline(table, time, series)


def _transformed(
    table: Table, options: Options, preparation: Preparation, previous: Ints
) -> tuple[Table, Preparation]:
    """With the scales that this took, where the preparation had none."""
    weights, changed = lookup(table, options.row_weights or ""), {}
    scales: dict[str, Scale] = {}
    fitted = {lookup(table, name): scale for name, scale in preparation.scales.items()}
    for name, hows in (options.transform or {}).items():
        (column,) = find(table, [name], "transform")
        changed[column], scale = transformed(
            table, column, hows, previous, weights.values if weights else None, fitted.get(column)
        )
        scales |= {name: scale} if scale else {}
    return with_changed(table, changed), replace(preparation, scales=scales)


def named_columns(options: Options) -> dict[str, str]:
    """By role, the column that the options name. Trials may be a number instead."""
    given = {role: name for role in ROLES if (name := getattr(options, role))}
    return {role: x for role, x in given.items() if not (role == "trials" and x.isdecimal())}


def as_spelled(table: Table, options: Options) -> Options:
    """With each column's name as the table has it."""

    def names(option: str, given: Sequence[str]) -> tuple[str, ...]:
        return tuple(column.name for column in find(table, given, option, faulty=True))

    changes: dict[str, object] = {
        role: names(role, [name])[0] for role, name in named_columns(options).items()
    }
    for option in ("columns", "covariates"):
        if (given := getattr(options, option)) is not None:
            changes[option] = names(option, given)
    for option in ("kind", "transform"):
        if given := getattr(options, option):
            changes[option] = {x and names(option, [x])[0]: given[x] for x in given}
    return replace(options, **changes)  # type: ignore[arg-type]


def takes_changes(options: Options) -> bool:
    """Whether a transform needs the rows in order of time."""
    return any(how in IN_TIME for hows in (options.transform or {}).values() for how in hows)


def check_options(spec: ModelSpec, options: Options) -> None:
    for option, value in options.given().items():
        # These restate what the model is anyway, or serve a transform.
        one_k = option == "k" and isinstance(value, int)
        harmless = one_k or (option, value) == ("e_step", spec.structure.e_step)
        harmless |= option in ("time", "sequence") and takes_changes(options)
        if not harmless and not applies(option, spec):
            takers = [name for name, other in MODELS.items() if option in other.options]
            raise InputError(
                f"{flag(option)} does not apply to {options.model}; leave it out, or choose "
                f"--model {' or '.join(takers[:3])}",
                option=option,
            )
    for role in spec.roles:
        if getattr(options, role) is None:
            raise InputError(f"{options.model} needs --{role}: {_NEEDED[role]}", option=role)


def check_used_once(options: Options) -> None:
    """A regression's predictor may also predict the group, or tell the time."""
    roles, columns = named_columns(options), options.columns or ()
    explained = columns
    if target := options.target:
        explained, roles = (target,), {**roles, "time": target}
    for names in ([*{*roles.values()}, *columns], [*(options.covariates or ()), *explained]):
        seen = set()
        for name in names:
            if name in seen:
                message = f"column {name} is used twice; take it out of --columns"
                raise InputError(message, option="columns")
            seen.add(name)
