"""Numbers that only say which row, which subject or which time it is."""

from collections.abc import Callable

import numpy as np

from emtui.columns.facts import ColumnFacts
from emtui.columns.hints import is_one_word, named
from emtui.readers.quantities import SECONDS

FEW_VALUES = 10  # with no more, a column of labels is a category


def counts_rows(each: ColumnFacts) -> bool:
    """It rises by one from row to row, but for gaps, or for restarts after more than a few."""
    if not each.is_whole or len(steps := each.steps) < 2:
        return False
    if (steps == 1).all() or (len(steps) > FEW_VALUES and (steps == -1).all()):
        return True
    by_one = float(max((steps == 1).mean(), (steps == -1).mean()))
    return each.distinct > FEW_VALUES and by_one >= 0.6


def is_grid(each: ColumnFacts) -> bool:
    """It rises by the same step in every row, to within rounding, as decimal years do."""
    steps = each.steps
    return bool(len(steps) >= 20 and steps.min() > 0 and steps.max() < 1.05 * steps.min())


def holds_years(each: ColumnFacts) -> bool:
    """In the range of years, and so named or in order: a weight in grams is seldom either."""
    if each.low >= 1500 and each.high <= 2100:
        in_order = each.is_whole and (np.isin(each.steps, (0, 1)).all() or counts_rows(each))
        # Many years in no order, such as those of birth, are a fact about a row and not its time.
        attribute = each.distinct > 20 and (each.steps < 0).mean() > 0.3
        so_named = named(each.name, "year", "step") and (is_one_word(each.name) or not attribute)
        return so_named or bool(in_order) or is_grid(each)
    # Two digits, as in 81 to 87, need the name and no other word: `yr old` is an age.
    return each.is_whole and each.name.lower() in ("year", "yr")


def is_calendar_part(each: ColumnFacts) -> bool:
    """Such as the number of a month."""
    fits = each.is_whole and each.low >= 1 and each.high <= 366
    return fits and named(each.name, "season") and (each.low == 1 or each.high <= 12)


def is_day_of_month(each: ColumnFacts) -> bool:
    return each.is_whole and each.low >= 1 and each.high <= 31 and named(each.name, "day")


def is_time_of_day(each: ColumnFacts) -> bool:
    """Spelled as a clock is, within one day and over four hours of it or more."""
    if each.column.unit != SECONDS or each.low < 0 or not named(each.name, "clock"):
        return False
    hour = 60 if each.high <= 24 * 60 else 3600  # 16:35 is read as minutes and seconds
    return each.high <= 24 * hour and each.high - each.low >= 4 * hour and each.high >= 10 * hour


def _in_blocks(each: ColumnFacts) -> bool:
    """Each value has one run of rows.

    So has a measurement that the table is sorted by, but its runs are uneven and not numbered.
    """
    ends = np.flatnonzero(each.steps)
    if len(ends) < FEW_VALUES or len(ends) > len(each.steps) / 1.5:
        return False
    if each.steps.min() < 0 < each.steps.max():
        firsts = each.steps.cumsum()[ends]
        return len(ends) >= 20 and len(np.unique(firsts)) == len(firsts)
    numbered = each.low == 1 and len(ends) >= 20 and (each.steps[ends] == 1).mean() >= 0.9
    return bool(numbered or np.bincount(np.diff(ends)).max() >= 0.8 * len(ends))


def _never_repeats(each: ColumnFacts) -> bool:
    """Measurements are equal half as often as they differ by one, so 20 such pairs mean ties."""
    return each.all_differ and int((np.diff(each.seen) == 1).sum()) >= 20


def _is_flat(each: ColumnFacts) -> bool:
    """Spread evenly over its range, with no bell, tail or clumps, as issued numbers are."""
    seen = each.seen
    if each.distinct < max(30, 0.9 * len(seen)):
        return False
    places = (seen - seen[0]) / (seen[-1] - seen[0])
    distance = np.abs(places - np.linspace(0, 1, len(seen))).max()  # Kolmogorov's
    middle = places[-1 - len(seen) // 10] - places[len(seen) // 10]
    return bool(distance < 1.8 / np.sqrt(len(seen)) and middle > 0.68)


def _issued_in_order(each: ColumnFacts) -> bool:
    return len(each.steps) > 0 and float(each.steps.min()) > 0 and _is_flat(each)


def _fixed_length(each: ColumnFacts) -> bool:
    """Too long for a float to hold, long and flat, or filling all the numbers of its length."""
    digits = len(f"{each.high:.0f}")
    if digits < 5:
        return False
    fills = each.low < 0.13 * 10**digits and each.high > 0.9 * 10**digits
    same = len(f"{each.low:.0f}") == digits
    return same and (digits > 16 or ((digits >= 9 or fills) and _is_flat(each)))


def _so_named(each: ColumnFacts) -> bool:
    if named(each.name, "id"):
        return len(each.seen) > 2
    if each.name.lower() == "index":  # one that repeats may be a price index
        return each.all_differ and len(each.seen) > 2
    joined = each.name.lower().endswith(("id", "nr", "no", "num"))  # schoolid, but also paid
    if joined and each.distinct > 30 and (each.steps >= 0).mean() > 0.95:
        return True
    if named(each.name, "subject") and each.distinct > 2 and (each.steps == 0).mean() > 0.5:
        return True  # a small study, with each one's rows together
    return each.distinct > FEW_VALUES and named(each.name, "unit")


def _numbers_parts(each: ColumnFacts) -> bool:
    """As 7.1 does a part of record 7. Decimals in no order may be an inner diameter, also `ID`."""
    so_named = named(each.name, "id") or (named(each.name, "unit") and each.count_share > 0.8)
    return so_named and len(each.steps) > FEW_VALUES and float((each.steps > 0).mean()) > 0.8


_SIGNS: dict[Callable[[ColumnFacts], bool], str] = {
    counts_rows: "row numbers",
    _so_named: "identifiers",
    _in_blocks: "a number for each block of rows",
    _never_repeats: "whole numbers that never repeat",
    _issued_in_order: "case numbers, rising from row to row",
    _fixed_length: "codes of one length",
}


def identifies(each: ColumnFacts) -> str:
    """What shows that it is an identifier; empty if nothing does."""
    plain = each.is_whole and not each.column.unit  # no identifier is written as money
    if each.commonest_share > 0.5:  # as in thousands of columns of word counts
        return _SIGNS[_so_named] * (plain and _so_named(each))
    if plain and (found := next((why for sign, why in _SIGNS.items() if sign(each)), "")):
        return found
    if _numbers_parts(each):
        return _SIGNS[_so_named]
    return "evenly spaced steps" * is_grid(each)
