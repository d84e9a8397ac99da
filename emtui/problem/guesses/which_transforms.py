"""The transforms that were asked for, column by column, and those that would help."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from emtui.columns.column_types import JudgedColumn
from emtui.columns.transforms import wanders
from emtui.core.arrays import Ints
from emtui.core.errors import InputError
from emtui.core.text import listed, number

Columns = Sequence[JudgedColumn]
Transforms = Mapping[str, tuple[str, ...]]


def by_column(asked: Transforms, numbers: Sequence[str], used: Sequence[str]) -> Transforms:
    """A bare transform follows a column's own, unless that is `none`."""
    if stray := [name for name in asked if name and name not in used]:
        message = f"--transform names {listed(stray)}, which is not modelled; add it to --columns"
        raise InputError(message, option="transform")
    bare = asked.get("", ())
    if not numbers and {*bare} - {"none"}:
        message = f"no modelled column holds numbers to take --transform {bare[0]}; leave it out"
        raise InputError(message, option="transform")
    settled: dict[str, tuple[str, ...]] = {}
    for name in used:
        own = asked.get(name, ())
        hows = own if "none" in own or name not in numbers else (*own, *bare)
        settled |= {name: tuple(dict.fromkeys(hows))} if hows else {}
    return settled


def transform_notes(settled: Transforms) -> Iterator[str]:
    by_hows: dict[str, list[str]] = {}
    for name, hows in settled.items():
        by_hows.setdefault(", then ".join(how for how in hows if how != "none"), []).append(name)
    if parts := [f"{listed(names, 4)} ({hows})" for hows, names in by_hows.items() if hows]:
        yield f"Transformed {listed(parts)}; the estimates and log L are in the new units."


def price_notes(columns: Columns, previous: Ints) -> Iterator[str]:
    if prices := [each.name for each in columns[:50] if wanders(each, previous)]:
        yield (
            f"Like a price, each value of {listed(prices)} stays near the last, so groups will be "
            "stretches of time; --transform returns fits the changes instead."
        )


def unit_notes(columns: Columns) -> Iterator[str]:
    """For a model that measures distance in the columns' own units."""
    spreads = {x.name: float(np.ptp(x.quantiles(0.1, 0.9))) for x in columns if len(x.seen)}
    names = sorted(filter(spreads.__getitem__, spreads), key=spreads.__getitem__)
    if names and (ratio := spreads[names[-1]] / spreads[names[0]]) > 5:
        yield (
            f"Column {names[-1]} spreads {number(ratio, 2)} times as far as {names[0]}, and so "
            "outweighs it; --transform standardise gives each column an equal say."
        )
