"""How far apart the rows of a series are in time."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from emtui.core.arrays import Flags, Floats
from emtui.core.table import Column
from emtui.core.text import counted
from emtui.readers.dates import as_times

Unit = Literal["month", "business day", "second", "number"]

_DAY, _HOUR = 86_400, 3_600
_SECONDS = {"week": 7 * _DAY, "day": _DAY, "hour": _HOUR, "minute": 60, "second": 1}


@dataclass(frozen=True)
class Spacing:
    """The time from one step to the next."""

    unit: Unit
    size: float

    def __str__(self) -> str:
        if self.unit == "number":
            return f"{self.size:g}"
        unit, size = str(self.unit), self.size
        if self.unit == "second":
            unit = next(name for name, length in _SECONDS.items() if size % length == 0)
            size /= _SECONDS[unit]
        return counted(size, unit)

    def steps(self, times: Floats) -> Floats:
        """From each of the sorted `times` to the next."""
        return np.diff(_in_units(times, self.unit)) / self.size


def times_of(column: Column) -> tuple[Floats, bool]:
    """Dates as seconds, numbers as they are, and other text as NaN; and whether they are dates."""
    if (dates := as_times(column)) is not None:
        return np.where(np.isnat(dates), np.nan, dates.astype(float)), True
    return column.values if column.levels is None else np.full(len(column.values), np.nan), False


def _in_units(times: Floats, unit: Unit) -> Floats:
    if unit == "month":
        return times.astype("M8[s]").astype("M8[M]").astype(float)
    if unit == "business day":
        weeks, days = np.divmod(times // _DAY + 3, 7)  # 1970 began on a Thursday
        return 5 * weeks + np.minimum(days, 4)
    return times


def regular_spacing(times: Floats, within: Flags, dated: bool) -> Spacing | None:
    """Of times sorted by series. `within` marks each that has the next in its own series.

    It is regular if the shortest step is also the usual one, and the others are multiples of it.
    """
    if not len(gaps := np.diff(times)[within]) or gaps.min() <= 0:
        return None
    units: list[Unit] = ["second" if dated else "number"]
    if dated and gaps.min() >= 27 * _DAY and np.median(gaps) % (7 * _DAY):
        units.insert(0, "month")
    if dated and _DAY - _HOUR <= gaps.min() <= _DAY + _HOUR and _keeps_weekends_free(times):
        units.insert(0, "business day")
    for unit in units:
        gaps = np.diff(_in_units(times, unit))[within]
        size = float(np.quantile(gaps, 0.25, method="lower"))
        if size > 0:
            steps = gaps / size
            # A tenth of a step allows for a clock's jitter, summer time and rounded decimals.
            if np.abs(steps - steps.round()).max() < 0.1 and np.median(steps.round()) == 1:
                return Spacing(unit, size) if steps.min() > 0.5 else None
    return None


def _keeps_weekends_free(times: Floats) -> bool:
    return bool(np.ptp(times) > 7 * _DAY and ((times // _DAY + 3) % 7 < 5).all())
