"""The order of the rows in time: settled for a model that uses it, and pointed out otherwise."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from emtui.catalog import MODELS
from emtui.columns.column_types import JudgedColumn
from emtui.columns.hints import named
from emtui.columns.identifiers import holds_years
from emtui.columns.panels import Timing, timings
from emtui.columns.spacing import Spacing
from emtui.core.errors import Choice, InputError
from emtui.core.text import counted, listed
from emtui.options import Options
from emtui.problem.guesses.state import Guesses
from emtui.problem.roles import takes_changes, timeline_of
from emtui.problem.timeline import Timeline

Columns = Sequence[JudgedColumn]


def find_time(guesses: Guesses) -> None:
    if not (guesses.chained or takes_changes(guesses.options)):
        if not (guesses.asked.model or guesses.options.subject):
            guesses.unused_order = _unused_order(guesses.free)
        return
    _find_timing(guesses)
    guesses.line = line = timeline_of(guesses.table, guesses.options)
    if name := guesses.options.time:
        spacing = line.spacing() if guesses.chained else None
        guesses.preparation = replace(guesses.preparation, spacing=spacing)
        if line.reordered or not guesses.asked.time:
            how = "Sorted the rows by" if line.reordered else "The steps follow"
            override = "; --time names another column, and --exclude sets this one aside"
            guesses.notes.append(f"{how} {name}{override * (not guesses.asked.time)}.")
        guesses.notes += _gap_notes(name, line, spacing) if guesses.chained else ()
    elif guesses.chained and len(guesses.source.columns) == 1:
        guesses.preparation = replace(guesses.preparation, blank_steps=True)
        if blanks := len(guesses.source.empty_rows):
            guesses.notes.append(f"Took each blank line as a missing step, {blanks:,} in all.")


def _find_timing(guesses: Guesses) -> None:
    """The time and the series that the table shows, where the options name none."""
    options, insisted = guesses.options, guesses.insisted
    free = [each for each in guesses.free if each.name not in insisted]
    if len(guesses.free) + len(guesses.targets) < 2:  # a lone column is the data
        return
    time, series = (
        guesses.columns[name] if name else None
        for name in (options.time, options.sequence or options.subject)
    )
    # Rows that are in order anyway need no time, so one that lacks cells is no obstacle.
    found = timings(free, time, series)
    if not (found := [x for x in found if time or not (x.in_order and x.time.column.missing)]):
        return
    if not time and not found[0].in_order:
        _refuse_if_open(found, free, options)
    guesses.set(time=found[0].time.name)
    if not series and (series := found[0].series):
        _refuse_if_seasons(found[0].time, series, options)
        guesses.set(sequence=series.name)
        guesses.notes.append(
            f"Took each {series.name} as a series of its own; --sequence names another column, "
            "and --exclude sets this one aside."
        )


def _refuse_if_open(found: Sequence[Timing], free: Columns, options: Options) -> None:
    """Sorting by the wrong column, or across series, would give a chain that means nothing."""
    names = [each.time.name for each in found if each.repeats == found[0].repeats]
    excluded = (*options.exclude, *(each.time.name for each in found))
    keep = Choice("Keep the rows in their order", {"exclude": excluded})
    as_they_are = f"keep the rows in their order with --exclude {','.join(excluded)}"
    if found[0].repeats:
        labels = [x.name for x in free if x.type in ("identifier", "category") and not x.all_differ]
        apart = [Choice(f"Each {x} is a series", {"sequence": x, "time": names[0]}) for x in labels]
        raise InputError(
            f"column {names[0]} is out of order and its times repeat: which rows form a series? "
            f"Name them with --sequence, sort all with --time {names[0]}, or {as_they_are}",
            option="sequence",
            choices=(*apart[:5], Choice(f"Sort all by {names[0]}", {"time": names[0]}), keep),
        )
    if len(names) > 1 and not _agree(found[: len(names)]):
        raise InputError(
            f"the rows are in order of none of {listed(names)}: which is the time? "
            f"Name it with --time, or {as_they_are}",
            option="time",
            choices=(*(Choice(f"Sort by {name}", {"time": name}) for name in names[:5]), keep),
        )


def _refuse_if_seasons(time: JudgedColumn, series: JudgedColumn, options: Options) -> None:
    """Quarters or months within each year look just like four or twelve series."""
    name = series.name
    if holds_years(time) and time.steps.min() >= 0 and series.distinct in (4, 12):
        raise InputError(
            f"is each {name} a series of its own, or a part of its {time.name}? Give --sequence "
            f"{name} for a series each, or --exclude {name} for one series",
            option="sequence",
            choices=(
                Choice(f"Each {name} is a series", {"sequence": name}),
                Choice("The rows are one series", {"exclude": (*options.exclude, name)}),
            ),
        )


def _agree(found: Sequence[Timing]) -> bool:
    return all(np.array_equal(each.order, found[0].order) for each in found)


def _gap_notes(name: str, line: Timeline, spacing: Spacing | None) -> Iterator[str]:
    if (absent := line.absent(spacing)).any():
        yield (
            f"Column {name} has {counted(int((absent > 0).sum()), 'gap')} in its steps of "
            f"{spacing}, which the chain crosses in {counted(int(absent.sum()), 'empty step')}."
        )
    elif spacing is None and line.within.any():
        repeats = (np.diff(line.times)[line.within] == 0).any()
        flaw = "repeats some times" if repeats else "has gaps of uneven length"
        yield f"Column {name} {flaw}, so each row is taken as one step after the last."


def _unused_order(free: Columns) -> Timing | None:
    """For a model that takes the rows in any order. Only a date or a name then shows a time."""
    times = [each for each in free if each.type == "date" or named(each.name, "step")]
    labels = [each for each in free if each.type in ("identifier", "category")]
    for each in timings([*dict.fromkeys([*times, *labels])], None, None) if times else ():
        if each.time in times and len(each.time.seen) > 20 and not each.repeats:
            return each if each.in_order or each.series else None
    return None


def order_advice(guesses: Guesses) -> Iterator[str]:
    chain, timing = f"hmm-{guesses.options.model}", guesses.unused_order
    if timing is None or chain not in MODELS:
        return
    if timing.series is None:
        yield f"The rows are in order of {timing.time.name}; --model {chain} uses that."
    else:
        series = timing.series.name
        yield (
            f"The rows are a panel of each {series} over {timing.time.name}; --subject {series} "
            f"keeps each in one group, and --sequence {series} lets it move between them."
        )
