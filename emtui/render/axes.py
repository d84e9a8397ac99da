"""The range each axis of a chart covers, and its round ticks with their labels."""

import math
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Chart, Series, Span, Ticks

SLACK = 1e-6  # of a cell, so that what lies on an edge always falls to the same side
_LARGEST = 1e300  # so that the width of a range is itself a float
_FAR = 1e9  # in ranges: as good as infinitely far, yet safe to subtract
_MARGIN = 0.04
_LONGEST_LABEL = 9


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: Ticks = ()
    caption: str = ""
    offset: bool = False  # the ticks count from a value that only the caption gives

    def fractions(self, values: Floats) -> Floats:
        """0 at the low end, 1 at the high end, and NaN for what is not finite."""
        with np.errstate(over="ignore"):
            scaled = (np.asarray(values, dtype=float) - self.low) / (self.high - self.low)
        return np.where(np.isfinite(values), scaled.clip(-_FAR, _FAR), np.nan)

    def pinned(self, value: float) -> float:
        """The fraction for one value, held at the end if it lies beyond."""
        return (min(max(float(value), self.low), self.high) - self.low) / (self.high - self.low)

    def value(self, fraction: float) -> float:
        return self.low + fraction * (self.high - self.low)


def chart_axes(chart: Chart, most_x: int, most_y: int) -> tuple[Axis, Axis]:
    """Both axes, each with about as many ticks as it is allowed."""
    xs = [np.array([mark.x for mark in chart.marks], dtype=float)]
    ys = [np.array([mark.y for mark in chart.marks], dtype=float)]
    for series in chart.series:
        x, y = coordinates(series)
        if series.base is not None:
            x, y = np.tile(x, 2), np.append(y, base_of(series))
        if series.kind == "bars" and chart.x_range is None:
            half = bar_width(x) / 2
            x = x.clip(-_LARGEST, _LARGEST)
            x, y = np.concatenate([x - half, x + half]), np.tile(y, 2)
        xs.append(x)
        ys.append(y)
    x, y = np.concatenate(xs), np.concatenate(ys)
    x_span = _given(chart.x_range) or _fitted(x, from_zero=False)
    rises = any(
        each.kind in ("bars", "sticks") or (each.kind == "area" and each.base is None)
        for each in chart.series
    )
    y_span = _given(chart.y_range) or _fitted(y[(x >= x_span[0]) & (x <= x_span[1])], rises)
    x_axis = _axis(x_span, chart.x_ticks, chart.x_label, most_x, chart.whole_x)
    return x_axis, _axis(y_span, chart.y_ticks, chart.y_label, most_y, whole=False)


def are_names(ticks: Ticks) -> bool:
    """Names may be abbreviated, and numbers thinned out."""
    return any(letter.isalpha() for _, label in ticks for letter in label.replace("e", ""))


def coordinates(series: Series) -> tuple[Floats, Floats]:
    count = min(len(series.x), len(series.y))
    return np.asarray(series.x[:count], dtype=float), np.asarray(series.y[:count], dtype=float)


def base_of(series: Series) -> Floats:
    count = min(len(series.x), len(series.y))
    return np.zeros(count) if series.base is None else np.resize(series.base, count).astype(float)


def bar_pitch(chart: Chart) -> float:
    """One spacing for all the bars of a chart, so that stacks line up; 0 if it has none."""
    xs = [coordinates(series)[0] for series in chart.series if series.kind == "bars"]
    return min((bar_width(x) for x in xs if len(x) > 1), default=float(bool(xs)))


def bar_width(x: Floats) -> float:
    gaps = np.diff(np.unique(x[np.abs(x) <= _LARGEST]))
    return float(gaps.min()) if len(gaps) else 1.0


def _given(span: Span | None) -> Span | None:
    if span is None or not all(map(math.isfinite, span)):
        return None
    return _opened(min(span), max(span))


def _fitted(values: Floats, from_zero: bool) -> Span:
    values = values[np.isfinite(values)]
    if not len(values):
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    if from_zero:
        low, high = min(low, 0.0), max(high, 0.0)
    floored = from_zero and low == 0
    low, high = _opened(low, high)
    margin = _MARGIN * (high - low)
    return 0.0 if floored else low - margin, high + margin


def _opened(low: float, high: float) -> Span:
    """A range wide enough to divide, even when its ends differ only by rounding."""
    low, high = (min(max(float(end), -_LARGEST), _LARGEST) for end in (low, high))
    size = max(abs(low), abs(high))
    if high - low > max(size * 1e-14, 1 / _LARGEST):
        return low, high
    half = size / 10 if size > 1 / _LARGEST else 1.0
    return low - half, high + half


def _axis(span: Span, given: Ticks | None, caption: str, most: int, whole: bool) -> Axis:
    low, high = span
    if given is not None:
        return Axis(low, high, tuple(tick for tick in given if low <= tick[0] <= high), caption)
    return ticked(span, _round_values(low, high, max(most, 2), whole), caption)


def ticked(span: Span, values: list[Decimal], caption: str) -> Axis:
    """Long labels count from the first, which the caption then gives."""
    labels = _labels(values)
    offset = len(values) > 1 and max(map(len, labels)) > _LONGEST_LABEL
    if offset:
        caption = f"{caption} from {labels[0]}".strip()
        labels = [f"+{label}" for label in _labels([value - values[0] for value in values])]
    return Axis(*span, tuple(zip(map(float, values), labels, strict=True)), caption, offset)


def _round_values(low: float, high: float, most: int, whole: bool) -> list[Decimal]:
    """Multiples of the finest step of 1, 2 or 5 that gives at most `most`, yet two if it can."""
    power = math.floor(math.log10((high - low) / most)) - 1
    power = max(power, 0) if whole else power
    start, end = Decimal(repr(low)), Decimal(repr(high))
    chosen, chosen_step = range(0), Decimal(1)
    for multiple in (1, 2, 5, 10, 20, 50, 100, 200, 500):
        step = Decimal(multiple).scaleb(power)
        counts = range(math.ceil(start / step), math.floor(end / step) + 1)
        if len(counts) < 2 and chosen:
            chosen = chosen[:: len(chosen) - 1]
            break
        chosen, chosen_step = counts, step
        if len(counts) <= most:
            break
    return [(count * chosen_step).normalize() for count in chosen]


def _labels(values: list[Decimal]) -> list[str]:
    """Exact, so always distinct; with exponents only where plain digits run long."""
    plain = [f"{value.normalize():f}" for value in values]
    powers = [f"{value.normalize():e}".replace("e+", "e") if value else "0" for value in values]
    plain_width, power_width = (max(map(len, each), default=0) for each in (plain, powers))
    return plain if plain_width <= max(power_width, 6) else powers
