"""From a table and what was asked to options with nothing left open, with a note on each guess."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from emtui.core.errors import InputError
from emtui.core.table import Table
from emtui.options import Options, flag
from emtui.problem.guesses import cells, model, modelled, notes, order, transforms
from emtui.problem.guesses.state import Guesses
from emtui.problem.lookup import find, lookup
from emtui.problem.preparation import Preparation
from emtui.problem.roles import as_spelled, named_columns

_NAMING = ("columns", "covariates", "kind", "transform")


@dataclass(frozen=True, eq=False)
class Settled:
    options: Options
    preparation: Preparation
    notes: tuple[str, ...]
    types: Mapping[str, str]  # what each column is, or why it was passed over


def settle(table: Table, options: Options) -> Settled:
    """What the user named stands; the rest is guessed from what the columns are."""
    guesses = Guesses(table, options)
    _find_names(guesses)
    model.imply_model(guesses)
    cells.find_weights(guesses)
    cells.find_missing_codes(guesses)
    order.find_time(guesses)
    modelled.choose_columns(guesses)
    if (timing := guesses.unused_order) and (names := transforms.drifting(guesses)):
        return _as_changes(table, options, timing.time.name, names)
    transforms.settle_transforms(guesses)
    model.choose_model(guesses)
    cells.find_nonnegative(guesses)
    _keep_what_is_used(guesses)
    said = (*guesses.notes, *notes.column_notes(guesses), *order.order_advice(guesses))
    said += tuple(transforms.transform_advice(guesses))
    return Settled(guesses.options, guesses.preparation, said, _types(guesses))


def _as_changes(table: Table, options: Options, time: str, names: Sequence[str]) -> Settled:
    """Groups of values that drift would only be stretches of time."""
    returns = dict.fromkeys(names, ("returns",))
    settled = settle(table, replace(options, time=time, transform=returns))
    note = (
        f"The values drift with {time}, as prices do, so the states are of their changes; "
        "--transform none fits the values as they are."
    )
    return replace(settled, notes=(note, *settled.notes))


def _find_names(guesses: Guesses) -> None:
    """A name may be that of folded indicators, which the table only has once they are found."""
    asked, table = guesses.asked, guesses.table
    guesses.set(exclude=tuple(x.name for x in find(table, asked.exclude, "exclude", faulty=True)))
    names = {name for option in _NAMING for name in getattr(asked, option) or ()}
    if absent := {name for name in names if name and not lookup(table, name)}:
        cells.fold_indicators(guesses, absent)
    guesses.options = options = as_spelled(guesses.table, guesses.options)
    used = {name: role for role, name in named_columns(options).items()}
    used |= {name: option for option in _NAMING for name in getattr(options, option) or ()}
    for name in (name for name in options.exclude if name in used):
        both = f"column {name} is in both --exclude and {flag(used[name])}"
        raise InputError(f"{both}; take it out of one", option="exclude")


def _keep_what_is_used(guesses: Guesses) -> None:
    whole = guesses.preparation
    used = {*(each.name for each in (*guesses.modelled, *guesses.beside)), *whole.described}
    guesses.preparation = replace(
        whole,
        missing_codes={name: own for name, own in whole.missing_codes.items() if name in used},
        indicators={name: own for name, own in whole.indicators.items() if name in used},
    )


def _types(guesses: Guesses) -> dict[str, str]:
    types: dict[str, str] = {name: each.type for name, each in guesses.columns.items()}
    types |= guesses.passed_over | {each.name: each.type_by_values for each in guesses.modelled}
    for name, members in guesses.preparation.indicators.items():
        types |= dict.fromkeys(members, f"part of {name}")
    return types
