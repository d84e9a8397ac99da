"""The order of the rows in time: settled for a model that uses it, and pointed out otherwise."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from emtui.columns.column_types import JudgedColumn
from emtui.columns.hints import named
from emtui.columns.panels import Timing, timings
from emtui.columns.spacing import Spacing
from emtui.core.errors import Choice, InputError
from emtui.core.text import counted, listed
from emtui.options import Options
from emtui.problem.timeline import Timeline

Columns = Sequence[JudgedColumn]


def with_time(
    free: Columns, time: JudgedColumn | None, series: JudgedColumn | None, options: Options
) -> tuple[Options, list[str]]:
    """With the time and the series that the table shows, where the options name none."""
    found = timings(free, time, series)
    # Rows that are in order anyway need no time, so one that lacks cells is no obstacle.
    found = [x for x in found if time or not (x.in_order and x.time.column.missing)]
    if not found:
        return options, []
    best, notes = found[0], []
    if not time and not best.in_order:
        _refuse_if_open(found, free, options)
    if best.series and not series:
        options = replace(options, sequence=best.series.name)
        count = len(np.unique(best.series.column.values))
        notes.append(
            f"Took each {best.series.name} as a series of its own, {count:,} in all; "
            "--sequence names another column, and --exclude sets this one aside."
        )
    return replace(options, time=best.time.name), notes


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


def _agree(found: Sequence[Timing]) -> bool:
    return all(np.array_equal(each.order, found[0].order) for each in found)


def time_notes(name: str, line: Timeline, spacing: Spacing | None, asked: bool) -> Iterator[str]:
    override = "" if asked else "; --time names another column, and --exclude sets this one aside"
    if line.reordered or not asked:
        yield f"{'Sorted the rows by' if line.reordered else 'The steps follow'} {name}{override}."
    if (absent := line.absent(spacing)).any():
        yield (
            f"Column {name} has {counted((absent > 0).sum(), 'gap')} in its steps of "
            f"{spacing}, which the chain crosses in {counted(absent.sum(), 'empty step')}."
        )
    elif spacing is None and line.within.any():
        repeats = (np.diff(line.times)[line.within] == 0).any()
        flaw = "repeats some times" if repeats else "has gaps of uneven length"
        yield f"Column {name} {flaw}, so each row is taken as one step after the last."


def unused_order(free: Columns) -> Timing | None:
    """For a model that takes the rows in any order. Only a date or a name then shows a time."""
    times = [each for each in free if each.type == "date" or named(each.name, "step")]
    labels = [each for each in free if each.type in ("identifier", "category")]
    for each in timings([*dict.fromkeys([*times, *labels])], None, None) if times else ():
        if each.time in times and len(each.time.seen) > 20 and not each.repeats:
            return each if each.in_order or each.series else None
    return None


def order_note(timing: Timing, model: str) -> str:
    if timing.series is None:
        return f"The rows are in order of {timing.time.name}; --model hmm-{model} uses that."
    series = timing.series.name
    return (
        f"The rows are a panel of each {series} over {timing.time.name}; --subject {series} keeps "
        f"each in one group, and --sequence {series} lets it move between them."
    )
