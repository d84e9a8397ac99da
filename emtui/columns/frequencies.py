"""A column that says how many times each row occurred."""

import re
from collections.abc import Sequence
from math import prod

import numpy as np

from emtui.columns.column_types import JudgedColumn
from emtui.columns.distributions import has_few_values
from emtui.columns.facts import SAMPLED_ROWS, ColumnFacts
from emtui.columns.hints import named

_MOST_FACTORS = 16
_RANGE = re.compile(r"\d\s*(-|\u2013|to|,)\s*-?\d")


def frequency_column(columns: Sequence[JudgedColumn]) -> JudgedColumn | None:
    if not 2 <= len(columns) <= _MOST_FACTORS or len(columns[0].column.values) > SAMPLED_ROWS:
        return None
    columns = [
        x for x in columns if x.type not in ("constant", "empty") and not named(x.name, "id")
    ]
    if len(columns) > 2:
        columns = [each for each in columns if not (each.type == "identifier" and each.all_differ)]
    if len(columns) < 2 or any(each.type == "date" for each in columns):  # then it counts events
        return None
    so_named = [each for each in columns if named(each.name, "frequency")]
    last = [each for each in columns if not each.is_text][-1:]
    for counts in so_named or last:
        others = [each for each in columns if each is not counts]
        if counts.is_whole and counts.filled_share == 1 and counts.high > 1:
            tabulates = _is_histogram if len(others) == 1 else _is_cross_table
            if tabulates(others, counts, bool(so_named)):
                return counts
    return None


def binned_counts(columns: Sequence[JudgedColumn]) -> tuple[str, str] | None:
    """The names, in a table of nothing but ranges such as 10-14 and a count for each."""
    if len(columns) != 2:
        return None
    ranges, counts = sorted(columns, key=lambda each: not each.is_text)
    levels = ranges.column.levels or ()
    spans = 2 * sum(bool(_RANGE.search(level)) for level in levels[:100]) > len(levels[:100])
    binned = spans and ranges.type != "date" and ranges.all_differ and counts.is_whole
    return (ranges.name, counts.name) if binned else None


def _is_histogram(others: Sequence[ColumnFacts], counts: ColumnFacts, so_named: bool) -> bool:
    """Each value once and in even steps. Unless so named, the counts fall smoothly to few."""
    (values,) = others
    if values.is_text or not values.all_differ or values.distinct < 5:
        return False
    gaps = np.diff(values.values)
    if np.isclose(gaps, gaps.min(), rtol=0.01).mean() < 0.6 or named(values.name, "step"):
        return False
    if so_named:
        return True
    ordered = counts.column.values[np.argsort(values.column.values)]
    smooth = np.square(np.diff(ordered)).mean() < ordered.var()
    # Steps 1, 2, 3 with a count each are more often a series in time.
    return bool(smooth and ordered[-1] <= 0.05 * counts.high and values.low != 1)


def _is_cross_table(others: Sequence[ColumnFacts], counts: ColumnFacts, so_named: bool) -> bool:
    """Categories with each combination once. Unless so named, the counts differ widely."""
    most = len(counts.seen) / 3 if so_named else 0  # values of a number that is tabulated
    if not all(
        not x.all_differ if x.is_text else has_few_values(x) or x.distinct <= most for x in others
    ):
        return False
    cells = np.nan_to_num([each.column.values for each in others], nan=np.inf)
    rows = cells.shape[1]
    if np.unique(cells, axis=1).shape[1] < rows:
        return False
    crossed = rows >= max(8, prod(each.distinct for each in others) / 2)
    uneven = counts.high >= 10 * max(counts.quantiles(0.25)[0], 1)
    return so_named or bool(crossed and uneven and not has_few_values(counts))
