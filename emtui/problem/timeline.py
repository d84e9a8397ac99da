"""The rows in order of time, with a step for each time that is absent."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from emtui.columns.spacing import Spacing, regular_spacing, times_of
from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.table import Column, Table
from emtui.problem.coding import refuse
from emtui.problem.lookup import lookup
from emtui.problem.names import as_names
from emtui.readers.dates import as_times

# Empty steps cost as much as rows do, and a chain forgets its state long before so many.
_LONGEST_GAP, _MOST_EMPTY_STEPS = 1000, 2_000_000
_LARGEST_PLAIN = 10_000  # a time up to this is a year or a step, and reads as it stands


@dataclass(frozen=True, eq=False)
class Timeline:
    order: Ints  # the rows, a series after another
    within: Flags  # for each of those but the last, whether the next is in its series
    times: Floats  # in that order
    dated: bool

    @cached_property
    def previous(self) -> Ints:
        """The row before each in its series, or -1."""
        previous = np.full(len(self.order), -1)
        previous[self.order[1:][self.within]] = self.order[:-1][self.within]
        return previous

    @property
    def reordered(self) -> bool:
        return bool((np.diff(self.order)[self.within] < 0).any())

    def spacing(self) -> Spacing | None:
        return regular_spacing(self.times, self.within, self.dated)

    def absent(self, spacing: Spacing | None) -> Ints:
        """The steps that have no row, after each row of `order` but the last."""
        if spacing is None or self.dated == (spacing.unit == "number"):
            return np.zeros(len(self.within), np.intp)
        steps = spacing.steps(self.times).round().clip(1, 1e15)
        return ((steps - 1) * self.within).astype(np.intp)

    def steps(self, spacing: Spacing | None) -> Ints | None:
        """Each row's step. None if the rows follow one another as they stand."""
        absent = self.absent(spacing)
        if not (gaps := int(np.count_nonzero(absent))) and not self.reordered:
            return None
        longest = np.clip(_MOST_EMPTY_STEPS // max(gaps, 1), 10, _LONGEST_GAP)
        steps = np.zeros(len(self.order), np.intp)
        steps[self.order[1:]] = (1 + absent.clip(max=longest)).cumsum()
        return steps


def series_of(table: Table, column: Column, role: str) -> Ints:
    """Each row's sequence or subject, from 0."""
    (names,) = as_names(table, [column])
    refuse(table, names, np.isnan(names.values), f"names no {role}; fill it in", role)
    return np.unique(names.values, return_inverse=True)[1]


def timeline(table: Table, time: Column | None, series: Column | None) -> Timeline:
    """Without a `time`, each row's is its number, so that blank lines between rows are gaps."""
    places = np.arange(len(table))
    owners = np.zeros_like(places) if series is None else series_of(table, series, "sequence")
    if time is None:
        blanks = np.array(table.empty_rows, np.intp) - np.arange(1, len(table.empty_rows) + 1)
        times, dated = 1.0 * places + np.searchsorted(blanks, places, "right"), False
    else:
        times, dated = times_of(time)
        remedy = f"fix the cell, or keep the rows in their order with --exclude {time.name}"
        refuse(table, time, np.isnan(times), f"is not a date or a number; {remedy}", "time")
    forwards = np.diff(times)
    backwards = (forwards <= 0).all() and forwards.any()  # then so do rows that share a time
    order = np.lexsort((-places if backwards else places, times, owners))
    return Timeline(order, np.diff(owners[order]) == 0, times[order], dated)


def time_names(table: Table, time: str | None, rows: Ints) -> list[str]:
    """When each of some rows is, in words: its date, its time as a number, or else the row."""
    if (column := lookup(table, time or "")) is None:
        return [f"row {table.row_number(row):,}" for row in rows.tolist()]
    if column.levels is None and column.values[rows].min(initial=np.inf) > _LARGEST_PLAIN:
        dates = as_times(replace(column, values=column.values[rows]))
        if dates is not None:  # such as 20240131, or seconds since 1970
            return [str(date).removesuffix("T00:00:00").replace("T", " ") for date in dates]
    return list(map(column.name_of, column.values[rows]))
