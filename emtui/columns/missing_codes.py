"""Numbers such as -99 or 9999 that stand for a missing cell."""

import re
from collections.abc import Collection

import numpy as np

from emtui.columns.facts import ColumnFacts

# 99, 998, 999.9 and 8888 of either sign, and the small negative codes of surveys.
_CODE = re.compile(r"-?(9+[6-9](\.9+)?|7{2,}|8{2,})|-[1789]")
_RATING_CODE = 9.0
_MOST_CODES, _MANY_VALUES = 4, 20


def could_be_code(value: float) -> bool:
    return value == _RATING_CODE or _is_code(value, ())


def _is_code(value: float, values_anyway: Collection[float]) -> bool:
    return value not in values_anyway and bool(_CODE.fullmatch(f"{value:.15g}"))


def missing_codes(each: ColumnFacts, values_anyway: Collection[float] = ()) -> list[float]:
    """Those at either end that are spelled like a code and lie far outside the other values."""
    ends = (each.low, each.high)
    if not each.is_text and _RATING_CODE not in values_anyway and _is_rating_with_nines(each):
        return [_RATING_CODE]
    if each.is_text or not any(_is_code(end, values_anyway) for end in ends):
        return []
    values, counts = np.unique(each.column.values, return_counts=True)
    values, counts = values[~np.isnan(values)], counts[~np.isnan(values)]

    def run(outermost: list[float]) -> int:
        return [*(_is_code(value, values_anyway) for value in outermost), False].index(False)

    below, above = run(values[:_MOST_CODES].tolist()), run(values[::-1][:_MOST_CODES].tolist())
    rest = slice(below, len(values) - above)
    if len(values[rest]) < 2 or counts[rest].sum() < 10:
        return []
    low, high = values[rest][[0, -1]]
    found = []
    for at in (*range(below), *range(len(values) - above, len(values))):
        value, repeated = float(values[at]), counts[at] > 1
        gap = max(low - value, value - high) / (high - low)
        far = gap > (1 if repeated else 3)
        far &= not low / 1.5 < value < high * 1.5  # the year 99 is no code beside 92 and 95
        # Nearer, it takes a heap beyond the thin tail of many values, as 99 hours beyond 70.
        # Not at -1, which may well be a true limit.
        heaped = abs(value) > 9 and counts[at] >= 5 * counts[rest][0 if value < low else -1]
        far |= gap > 0.15 and heaped and len(values[rest]) > _MANY_VALUES
        # Beside incomes in the thousands -99 is near, but nothing else is under 0.
        if far or (value <= -99 and low >= 0 and repeated):
            found.append(value)
    return found


def _is_rating_with_nines(each: ColumnFacts) -> bool:
    """Every whole value from 0 or 1 up to at most 6, and then only 9, as a survey codes a gap."""
    if not (each.high == _RATING_CODE and each.is_whole and each.low <= 1 and each.distinct > 2):
        return False
    top = each.values[-2]
    return bool(top <= 6 and top - each.low == each.distinct - 2 and each.counts[-1] >= 3)
