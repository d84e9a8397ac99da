"""Cells that do not mean what they seem to: frequencies, missing codes and indicators."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from emtui.columns.column_types import JudgedColumn
from emtui.columns.frequencies import binned_counts, frequency_column
from emtui.columns.indicators import group_name, indicator_groups
from emtui.columns.missing_codes import missing_codes
from emtui.core import parsing
from emtui.core.errors import InputError
from emtui.problem.guesses.state import Guesses


def _are_plain_counts(guesses: Guesses) -> bool:
    """Counts of words or of successes are neither frequencies nor codes."""
    return any(map(guesses.takes, ("trials", "text"))) and not guesses.targets


def find_weights(guesses: Guesses) -> None:
    if name := guesses.options.row_weights:
        scale = 1.0 if name in guesses.insisted else _weight_scale(guesses, guesses.columns[name])
        guesses.prepare(replace(guesses.preparation, weight_scale=scale))
    elif not (guesses.options.columns or guesses.chained or _are_plain_counts(guesses)):
        if binned := binned_counts(guesses.free):
            ranges, counts = binned
            raise InputError(
                f"column {ranges} holds ranges, and {counts} may say how many rows fell in each; "
                f"write each range as its midpoint, or pass --columns {counts} to model the counts",
                option="columns",
            )
        found = frequency_column([*guesses.beside, *guesses.free])
        if found in guesses.free and found.name not in guesses.insisted:
            guesses.set(row_weights=found.name)
            guesses.prepare(guesses.preparation)
            guesses.notes.append(
                f"Took {found.name} as how many times each row occurred; --columns can model it "
                "instead, and --exclude sets it aside."
            )


def _weight_scale(guesses: Guesses, weights: JudgedColumn) -> float:
    """A survey's weights stand for a population, but the evidence is only that of its rows."""
    values = weights.column.values
    rows, total = np.count_nonzero(values), float(values.clip(0, 1e15).sum())
    if not (total > 1.001 * rows and (values % 1).any()):
        return 1.0
    guesses.notes.append(
        f"The weights in {weights.name} are not whole, so they were scaled from a sum of "
        f"{total:,.0f} to the {rows:,} rows; --transform {weights.name}=none counts them as rows."
    )
    return float(rows / total)


def find_missing_codes(guesses: Guesses) -> None:
    if not _are_plain_counts(guesses):
        values = [parsing.number(word) for word in guesses.options.not_missing]
        found = {x.name: tuple(missing_codes(x, values)) for x in (*guesses.free, *guesses.beside)}
        if found := {name: codes for name, codes in found.items() if codes}:
            guesses.prepare(replace(guesses.preparation, missing_codes=found))


def find_nonnegative(guesses: Guesses) -> None:
    """After a transform, 0 is no longer a natural limit."""
    changed = {x for x, hows in (guesses.options.transform or {}).items() if hows != ("none",)}
    columns = [x for x in (*guesses.modelled, *guesses.targets) if x.name not in changed]
    names = [x.name for x in columns if not x.is_text and np.fmin.reduce(x.column.values) >= 0]
    guesses.preparation = replace(guesses.preparation, nonnegative=tuple(names))


def fold_indicators(guesses: Guesses, only: Collection[str] | None = None) -> None:
    groups, insisted = dict(guesses.preparation.indicators), guesses.insisted
    for group in indicator_groups([each for each in guesses.free if each.name not in insisted]):
        members = tuple(each.name for each in group)
        name = group_name(members, [*guesses.source.names, *groups])
        if only is None or name in only:
            groups[name] = members
    if groups != guesses.preparation.indicators:
        guesses.prepare(replace(guesses.preparation, indicators=groups))
