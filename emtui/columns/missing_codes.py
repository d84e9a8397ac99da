"""Numbers such as -99 or 9999 that stand for a missing cell."""

import re
from collections.abc import Collection

import numpy as np

from emtui.columns.facts import ColumnFacts

# 99, 998, 999.9 and 8888 of either sign, and the small negative codes of surveys.
_CODE = re.compile(r"-?(9+[6-9](\.9+)?|7{2,}|8{2,})|-[1789]")
_MOST_CODES = 4


def is_code(value: float, values_anyway: Collection[float] = ()) -> bool:
    return value not in values_anyway and bool(_CODE.fullmatch(f"{value:.15g}"))


def missing_codes(each: ColumnFacts, values_anyway: Collection[float] = ()) -> list[float]:
    """Those at either end that are spelled like a code and lie far outside the other values."""
    ends = (each.low, each.high)
    if each.is_text or not any(is_code(end, values_anyway) for end in ends):
        return []
    values, counts = np.unique(each.column.values, return_counts=True)
    values, counts = values[~np.isnan(values)], counts[~np.isnan(values)]

    def run(outermost: list[float]) -> int:
        return [*(is_code(value, values_anyway) for value in outermost), False].index(False)

    below, above = run(values[:_MOST_CODES].tolist()), run(values[::-1][:_MOST_CODES].tolist())
    rest = slice(below, len(values) - above)
    if len(values[rest]) < 2 or counts[rest].sum() < 10:
        return []
    low, high = values[rest][[0, -1]]
    found = []
    for at in (*range(below), *range(len(values) - above, len(values))):
        value, repeated = float(values[at]), counts[at] > 1
        far = max(low - value, value - high) > (1 if repeated else 3) * (high - low)
        far &= not low / 1.5 < value < high * 1.5  # the year 99 is no code beside 92 and 95
        # Beside incomes in the thousands -99 is near, but nothing else is under 0.
        if far or (value <= -99 and low >= 0 and repeated):
            found.append(value)
    return found
