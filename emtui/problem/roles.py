"""Second step from a table to a problem: the role of each column, and the model that suits them."""

import difflib
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from emtui.catalog import MODELS, ROLES, ModelSpec, applies
from emtui.core.errors import InputError
from emtui.core.notes import Note
from emtui.core.parsing import ListedName
from emtui.core.table import Column, Table, unguarded
from emtui.core.text import listed
from emtui.options import Options, flag
from emtui.problem.columns import ColumnFacts
from emtui.problem.suggest import (
    WANTS,
    suggest_columns,
    suggest_kind,
    suggest_model,
    time_notes,
    usual_column,
)

_NEEDED = {"trials": "the column of trials, or their number", "target": "the response"}


@dataclass(frozen=True, eq=False)
class Roles:
    options: Options  # with the model and the columns settled
    modelled: Sequence[Column]
    playing: Mapping[str, Column]  # by role; without trials that are given as a number
    notes: Sequence[str]  # a sentence on each choice made
    covariates: Sequence[Column] = ()
    applying: bool = False  # a fit is, and so has settled how each column is coded


def assign_roles(table: Table, options: Options) -> Roles:
    """What the user named stands; the rest is suggested from what the columns are."""
    facts = {column: ColumnFacts(table, column) for column in table.columns}
    playing = {role: find(table, [name], role)[0] for role, name in named_columns(options).items()}
    covariates = find(table, options.covariates or (), "covariates")
    options = replace(options, covariates=tuple(column.name for column in covariates) or None)
    free = [column for column in table.columns if column not in (*playing.values(), *covariates)]
    if options.columns is not None:
        free = find(table, options.columns, "columns")
        _check_used_once([*dict.fromkeys(playing.values()), *free])
        # A regression's predictor may also predict the group.
        _check_used_once([*covariates, *(free if "target" not in playing else [playing["target"]])])
    kinds = {find(table, [name], "kind")[0]: kind for name, kind in (options.kind or {}).items()}
    if stray := [column.name for column in kinds if column not in free]:
        message = f"--kind names {listed(stray)}, which is not modelled; add it to --columns"
        raise InputError(message, option="kind")
    candidates, notes = [facts[column] for column in free], []
    if (model := options.model) is None:
        model, reason = suggest_model(table.names, candidates, options)
        notes.append(f"Chose {model} because {reason}; --model picks another.")
    notes += time_notes([*facts.values()], model, suggested=options.model is None)
    spec, options = MODELS[model], replace(options, model=model)
    for role in spec.roles:
        if getattr(options, role) is None:
            options = options.changed(**{role: (name := usual_column(table.names, role))})
            candidates = [each for each in candidates if each.column.name != name]
        if (name := getattr(options, role)) in table.names:
            playing[role] = table.columns[table.names.index(name)]
    _check_options(spec, options)
    if "text" in spec.options and options.text is None:
        lone = len(candidates) == 1
        texts = [each.column for each in candidates if each.is_prose or (lone and each.is_text)]
        if texts:
            options, playing["text"] = replace(options, text=texts[0].name), texts[0]
    if options.text is not None:
        return Roles(replace(options, columns=None), (), playing, notes)
    if options.columns is None:
        chosen, passed_over = suggest_columns(candidates, WANTS[spec.wants])
        candidates = [each for each in candidates if each in chosen or each.column in kinds]
        passed_over = {x: why for x, why in passed_over.items() if x not in (options.kind or ())}
        for reason in dict.fromkeys(passed_over.values()):
            names = [name for name, why in passed_over.items() if why == reason]
            notes.append(Note(f"Passed over {listed(names)} ({reason}).", "passed-over"))
    if not (modelled := [each.column for each in candidates]):
        raise InputError(
            f"{table.name} has no column for {model} to model; "
            "name some with --columns, or choose another --model",
            option="columns",
        )
    options = replace(options, columns=tuple(column.name for column in modelled))
    if applies("kind", spec):
        settled = {x.column.name: suggest_kind(x, kinds.get(x.column)) for x in candidates}
        options = replace(options, kind=settled)
    if "event" in playing and len(modelled) > 1:
        raise InputError(
            f"--event says whether one time was observed, but {listed(options.columns or ())} "
            "would be modelled; name the time with --columns",
            option="columns",
        )
    return Roles(options, modelled, playing, notes, covariates)


def named_columns(options: Options) -> dict[str, str]:
    """By role, the column that the options name. Trials may be a number instead."""
    given = {role: name for role in ROLES if (name := getattr(options, role))}
    return {role: x for role, x in given.items() if not (role == "trials" and x.isdecimal())}


def _check_options(spec: ModelSpec, options: Options) -> None:
    for option, value in options.given().items():
        # These restate what the model is anyway.
        one_k = option == "k" and isinstance(value, int)
        harmless = one_k or (option, value) == ("e_step", spec.structure.e_step)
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


def _check_used_once(columns: Sequence[Column]) -> None:
    seen = set()
    for column in columns:
        if column in seen:
            message = f"column {column.name} is used twice; take it out of --columns"
            raise InputError(message, option="columns")
        seen.add(column)


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", unguarded(name)).casefold()


def find(table: Table, names: Sequence[str], option: str) -> list[Column]:
    """Columns by name, forgiving case if nothing matches exactly."""
    by_name = {_plain(column.name): column for column in reversed(table.columns)}
    by_name |= {column.name: column for column in table.columns}
    wanted: list[str] = []
    for whole, pieces in groupby(names, lambda x: x.whole if isinstance(x, ListedName) else ""):
        wanted += [whole] if whole and _plain(whole) in by_name else pieces
    found = []
    for name in wanted:
        column = by_name.get(name) or by_name.get(_plain(name))
        if column is None:
            near = difflib.get_close_matches(name, table.names, 1)
            remedy = f"did you mean {near[0]}?" if near else f"it has {listed(table.names, 12)}"
            absent = f"{table.name} has no column {name} ({flag(option)})"
            raise InputError(f"{absent}; {remedy}", option=option)
        found.append(sound(column))
    return found


def sound(column: Column) -> Column:
    if column.fault is not None:
        raise column.fault
    return column
