"""Closing rows that add up the rows above them, whatever their label."""

import math
from collections.abc import Sequence

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.table import Column

# How rarely a row of data would match the sums so well.
CERTAIN, SUSPECT = 1e-3, 1e-2


@np.errstate(over="ignore", invalid="ignore")
def closing_totals(columns: Sequence[Column]) -> tuple[int, float]:
    """How many of the last rows look like totals, and the chance that data would look so."""
    numbers = [column.values for column in columns if column.levels is None]
    if not numbers or len(numbers[0]) < 4:
        return 0, 1
    # A row of sums may have a row of means before or after it.
    for sums, means in ((-2, -1), (-1, -2)):
        if all(_is_mean(each[:-2], each[means]) for each in numbers):
            chance = _chance([(each[:-2], each[sums]) for each in numbers])
            if chance < CERTAIN:
                return 2, chance
    return 1, _chance([(each[:-1], each[-1]) for each in numbers])


def _chance(columns: Sequence[tuple[Floats, float]]) -> float:
    chances = [_chance_of_sum(above, last) for above, last in columns if not np.isnan(last)]
    matched = [chance for chance in chances if chance is not None and chance < 1]
    # Rates and years are not added up, but among many columns a few will match by luck.
    ways = math.comb(len(matched) + chances.count(None), len(matched))
    return math.exp(min(math.log(ways) + sum(math.log(max(x, 1e-300)) for x in matched), 0))


def _chance_of_sum(above: Floats, last: float) -> float | None:
    """Roughly how often a value would come this near the sum; None if it is not the sum."""
    total = above.sum()
    error = float(abs(last - (np.nansum(above) if np.isnan(total) else total)))
    if not error <= 0.01 * abs(last):
        return None
    parts = above[np.nan_to_num(above) != 0]
    if len(parts) < 3:
        return 1
    step, largest = _step(np.append(parts[:1000], last)), float(abs(parts).max())
    # Parts may have been rounded after they were added. But in 1, 2, 4, 8 each is nearly the sum.
    rounding = step * math.sqrt(len(parts)) * (abs(last) > 3 * largest)
    if error > rounding + 1e-9 * abs(last):
        return None
    if abs(last) <= largest:  # gains and losses, which may well cancel
        return min((step + 2 * error) / largest * 10, 1)
    return min((step + 2 * error) / abs(last) / len(parts), 1)


def _is_mean(above: Floats, last: float) -> bool:
    if np.isnan(last) or np.isnan(above).all():
        return True
    return bool(abs(np.nanmean(above) - last) <= min(_step(np.array([last])), 1) / 2 + 1e-9)


def _step(values: Floats) -> float:
    """The largest number of which all are multiples, to nine figures: 0.1 for 2.5 and 3.1."""
    scale = 10.0 ** min(8 - math.floor(math.log10(abs(values).max() or 1)), 300)
    return float(np.gcd.reduce(np.rint(values * scale).astype(np.int64)) / scale)
