"""The transforms that were asked for, column by column, and those that would help."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from emtui.catalog import MODELS, applies
from emtui.columns.column_types import JudgedColumn
from emtui.columns.transforms import stays_near, transformed, wanders
from emtui.core.errors import InputError
from emtui.core.text import listed, number
from emtui.problem.guesses.modelled import WANTS, wanted
from emtui.problem.guesses.notes import in_brackets
from emtui.problem.guesses.state import Guesses
from emtui.problem.roles import timeline_of

Transforms = Mapping[str, tuple[str, ...]]

_MOST_LOOKED_AT = 20  # columns, for prices
_SETTLING = {"model", "transform", "start", "labels", "row_weights"}  # how the values are meant


def settle_transforms(guesses: Guesses) -> None:
    """Families are then chosen for the columns as the model will see them."""
    options = guesses.options
    if not (asked := options.transform):
        return
    explained, takes_levels = [*guesses.modelled, *guesses.targets], wanted(guesses).levels
    levels = {x for x in explained if x.is_text or (takes_levels and x.holds_levels)}
    numbers = [x.name for x in explained if x not in levels or asked.get("") == ("none",)]
    others = guesses.named([*(options.covariates or ()), options.row_weights, options.labels])
    settled = by_column(asked, numbers, [each.name for each in (*explained, *others)])
    guesses.set(transform=settled or None)
    steps = {name: [how for how in hows if how != "none"] for name, hows in settled.items()}
    if said := in_brackets({name: ", then ".join(own) for name, own in steps.items() if own}):
        guesses.notes.append(f"Transformed {said}; the estimates and log L are in the new units.")
    previous = (guesses.line or timeline_of(guesses.table, options)).previous
    for each in (each for each in explained if each.name in settled):
        column, _ = transformed(guesses.table, each.column, settled[each.name], previous)
        guesses.columns[each.name] = JudgedColumn(column, each.rows)
    guesses.modelled = guesses.named(each.name for each in guesses.modelled)


def by_column(asked: Transforms, numbers: Sequence[str], used: Sequence[str]) -> Transforms:
    """A bare transform follows a column's own, unless that is `none`."""
    if stray := sorted({*asked} - {"", *used}):
        message = f"--transform names {listed(stray)}, which is not modelled; add it to --columns"
        raise InputError(message, option="transform")
    bare, takers = asked.get("", ()), {*numbers}
    if bare and not takers:
        message = f"no modelled column holds numbers to take --transform {bare[0]}; leave it out"
        raise InputError(message, option="transform")
    settled: dict[str, tuple[str, ...]] = {}
    for name in used:
        own = asked.get(name, ())
        if hows := own if "none" in own or name not in takers else (*own, *bare):
            settled[name] = tuple(dict.fromkeys(hows))
    return settled


def drifting(guesses: Guesses) -> list[str]:
    """The columns to take returns of, if the rows are one dated series that mostly wanders."""
    options, timing = guesses.options, guesses.unused_order
    if not timing or timing.series or timing.time.type != "date" or timing.time.column.missing:
        return []
    given, chains = {*options.given()}, [x for x in MODELS.values() if applies("time", x)]
    if given & _SETTLING or not all(any(applies(x, chain) for chain in chains) for x in given):
        return []
    line, columns = timeline_of(guesses.table, options), guesses.modelled
    if not all(each.is_measured for each in columns) or len(columns) > _MOST_LOOKED_AT:
        return []
    if sum(wanders(each, line.order, line.within) for each in columns) <= len(columns) / 2:
        return []
    return [each.name for each in columns if stays_near(each, line.order, line.within)]


def transform_advice(guesses: Guesses) -> Iterator[str]:
    if guesses.asked.transform or guesses.targets:
        return
    columns = [x for x in guesses.modelled if x.type_by_values in ("measurement", "amount")]
    one_series = guesses.unused_order and not guesses.unused_order.series
    if line := guesses.line or (one_series and timeline_of(guesses.table, guesses.options)):
        prices = [x.name for x in columns[:_MOST_LOOKED_AT] if wanders(x, line.order, line.within)]
        if prices:
            yield (
                f"Like a price, each value of {listed(prices)} stays near the last, so groups will "
                "be stretches of time; --transform returns fits the changes instead."
            )
    # Numbers without a variance to fit are compared in their own units.
    if not guesses.takes("variance_floor") and wanted(guesses) is WANTS["number"]:
        yield from _unit_advice(guesses.modelled)


def _unit_advice(columns: Sequence[JudgedColumn]) -> Iterator[str]:
    spreads = {x.name: float(np.ptp(x.quantiles(0.1, 0.9))) for x in columns if len(x.seen)}
    names = sorted(filter(spreads.__getitem__, spreads), key=spreads.__getitem__)
    if names and (ratio := spreads[names[-1]] / spreads[names[0]]) > 5:
        yield (
            f"Column {names[-1]} spreads {number(ratio, 2)} times as far as {names[0]}, and so "
            "outweighs it; --transform standardise gives each column an equal say."
        )
