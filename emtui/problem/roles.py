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
from emtui.problem.suggest import WANTS, suggest_columns, suggest_model, time_notes, usual_column

_NEEDED = {"trials": "the column of trials, or their number", "target": "the response"}


@dataclass(frozen=True, eq=False)
class Roles:
    options: Options  # with the model and the columns settled
    modelled: Sequence[Column]
    playing: Mapping[str, Column]  # by role; without trials that are given as a number
    notes: Sequence[str]  # a sentence on each choice made


def assign_roles(table: Table, options: Options) -> Roles:
    """What the user named stands; the rest is suggested from what the columns are."""
    facts = {column: ColumnFacts(table, column) for column in table.columns}
    playing = {role: find(table, [name], role)[0] for role, name in named_columns(options).items()}
    free = [column for column in table.columns if column not in playing.values()]
    if options.columns is not None:
        free = find(table, options.columns, "columns")
        _check_used_once([*dict.fromkeys(playing.values()), *free])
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
        candidates, passed_over = suggest_columns(candidates, WANTS[spec.wants])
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
    return Roles(options, modelled, playing, notes)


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
