"""How a column's numbers are spread, and the family that suits them."""

from statistics import NormalDist

import numpy as np

from emtui.catalog import Kind
from emtui.columns.facts import ColumnFacts
from emtui.columns.hints import named
from emtui.columns.skew import skewness, suits_logs

_MOST_RATINGS = 11  # 0 to 10
_MOST_HEAPED, _MANY_UNITS = 21, 8
_ENOUGH = 50  # cells to judge a shape by
_LARGEST_COUNT = 1000  # past it, whole numbers are as good as continuous


def has_few_values(each: ColumnFacts, most: int = _MOST_RATINGS) -> bool:
    """So few, each repeated, that a bell would collapse onto one of them."""
    if each.distinct <= 2 and each.is_whole and each.high <= 1:
        return True
    repeats = 2 if each.distinct <= 3 else 5
    return each.distinct <= most and len(each.seen) > repeats * each.distinct


def is_count(each: ColumnFacts) -> bool:
    """Whole numbers that pile up near 0 and thin out, where a rating uses the top of its scale."""
    if not each.is_whole or each.distinct <= 2:
        return False
    if each.high > _LARGEST_COUNT or has_few_values(each, 3):
        return False
    if named(each.name, "count"):
        return True
    if each.distinct <= 3:
        return False
    if each.low > 1:  # such as days in hospital, whose few commonest values would draw a group
        crowded = each.low <= 5 and each.commonest_share >= 0.1 and not has_few_values(each)
        return crowded and len(each.seen) >= _ENOUGH and skewness(each.seen) > 1
    if has_few_values(each):
        rare_top = each.counts[-1] <= max(0.04 * len(each.seen), 2)
        unbroken = each.values[2] - each.values[0] == 2
        return bool(rare_top and unbroken and (each.low == 0 or each.distinct > 7))
    zeros = each.low == 0 and each.counts[0] > 0.03 * len(each.seen) and each.high < 100
    skewed = len(each.seen) >= _ENOUGH and skewness(each.seen) > (0.25 if each.high < 40 else 1)
    return bool(zeros or skewed)


def is_overdispersed(each: ColumnFacts) -> bool:
    return len(each.seen) >= _ENOUGH and bool(each.seen.var() > 2 * each.seen.mean())


def has_long_tail(each: ColumnFacts) -> bool:
    """Counts that a few Poissons could not explain.

    Poisson groups of different rates are overdispersed too, but each ends in a short tail. Square
    roots give every Poisson a spread of a half, so the top of such a column spans little.
    """
    if not each.is_whole or not is_overdispersed(each):
        return False
    upper, top = np.sqrt(each.quantiles(0.9, 0.995))
    return bool(top - upper > 1)


def point_mass(each: ColumnFacts) -> float | None:
    """A value far commoner than rounding would make it, such as a debt of 0."""
    counts = each.counts
    top = int(counts.argmax())
    if counts[top] < max(10, 0.05 * len(each.seen)) or each.distinct < 4:
        return None
    # Prices and doses have several round values, none of which stands out from the others.
    # Having none is a state of its own, so a least value of 0 need not stand out as far.
    times = 2.5 if each.values[top] == each.low == 0 else 4
    return float(each.values[top]) if counts[top] >= times * np.sort(counts)[-3] else None


def _is_heaped(each: ColumnFacts) -> bool:
    """On values that stand far above their neighbours, as 12 and 16 years of schooling do.

    The ends do not count, since one heap there is a point mass beside a spread. Lengths read off
    a ruler are oftener whole than not, so over many units it is the units that are compared.
    """
    _, by_unit = np.unique(np.floor(each.seen), return_counts=True)
    counts = by_unit if len(by_unit) >= _MANY_UNITS else each.counts
    inner, beside = counts[1:-1], (counts[:-2] + counts[2:]) / 2
    return bool(((inner >= max(10, 0.1 * len(each.seen))) & (inner >= 2.5 * beside)).any())


def is_skewed(each: ColumnFacts, without: float | None = None) -> bool:
    seen = each.seen[each.seen != without]
    return len(seen) >= _ENOUGH and is_positive(each, without) and suits_logs(seen)


def is_positive(each: ColumnFacts, without: float | None = None) -> bool:
    values = each.column.values
    return each.low > 0 or (each.low == without and not ((values <= 0) & (values != without)).any())


def has_heavy_tails(each: ColumnFacts) -> bool:
    """On both sides, which a small group to one side does not give.

    From the median, a bell's 99th percentile is 1.8 times as far as its 90th, and 2.4 times for a
    Student's t with 4 degrees of freedom.
    """
    if len(each.seen) < 4 * _ENOUGH or each.distinct < _ENOUGH:
        return False
    least, low, middle, high, most = each.quantiles(0.01, 0.1, 0.5, 0.9, 0.99)
    below, above = middle - least > 2 * (middle - low), most - middle > 2 * (high - middle)
    return bool(below and above and most - least > 2.25 * (high - low))


def is_one_bell(each: ColumnFacts) -> bool:
    """In enough cells to be sure: within 0.03 of a normal curve's shares, all along."""
    if len(each.seen) < 20 * _ENOUGH:
        return False
    shares = np.linspace(0.02, 0.98, 25)
    low, middle, high = each.quantiles(0.1587, 0.5, 0.8413)
    if low == high:
        return False
    bell = NormalDist(middle, (high - low) / 2)
    return all(
        abs(bell.cdf(x) - p) < 0.03 for x, p in zip(each.quantiles(*shares), shares, strict=True)
    )


def with_point_mass(each: ColumnFacts, value: float) -> Kind:
    """Few cells may be left beside the value, so a slight skew is enough."""
    rest = each.seen[each.seen != value]
    skewed = len(rest) > 1 and is_positive(each, value) and skewness(rest) > 0.5
    return Kind("lognormal" if skewed else "gaussian", value)


def family(each: ColumnFacts) -> Kind:
    if each.is_text:
        return Kind("categorical")
    if is_count(each):
        return Kind("negative-binomial" if is_overdispersed(each) else "poisson")
    if not len(each.seen):
        return Kind("gaussian")
    if has_few_values(each):
        return Kind("categorical")
    if has_few_values(each, _MOST_HEAPED) and _is_heaped(each):
        return Kind("categorical")
    if (value := point_mass(each)) is not None:
        return with_point_mass(each, value)
    if is_skewed(each):
        return Kind("lognormal")
    if each.low == 0 and is_skewed(each, 0):
        return Kind("lognormal", 0.0)
    return Kind("student" if has_heavy_tails(each) else "gaussian")
