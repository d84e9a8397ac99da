"""Whether a column holds dates, and the times that they stand for."""

import re

import numpy as np
from numpy.typing import NDArray

from emtui.core.arrays import Floats
from emtui.core.table import Column
from emtui.readers.spelled_dates import DAY, midnight, readings

Times = NDArray[np.datetime64]

_YEAR = 365.25 * DAY
_FEW, _SAMPLE = 12, 500
_DATED_SHARE = 0.95  # of the spellings; the rest are slips, and count as missing
_EPOCH_YEARS = 1990, 2040
# A spreadsheet's count of days, from 1954 to 2064.
_SERIAL_DAYS, _SERIAL_1970 = (20_000, 60_000), 25_569
_CALENDAR_NAME = re.compile(r"(?<![a-z])(?<!to[_ ])(date|datetime|dob|datum|fecha)(?![a-z])")
_TIME_NAME = re.compile(
    r"(?<![a-z])(time|timestamp|ts|epoch|unix|day|month|period|created|updated|modified|zeit|jour"
    r"|yyyymm|yyyymmdd)(?![a-z])|_at$"
)


def holds_dates(column: Column) -> bool:
    """Text is judged from a sample, so this costs little however long the column is."""
    if column.levels is None:
        return _from_numbers(column) is not None
    levels = column.levels
    for size, share in ((_FEW, 0.5), (_SAMPLE, _DATED_SHARE)):
        sample = levels[:: len(levels) // size or 1]
        if not sample or np.mean(~np.isnan(readings(sample)[0])) < share:
            return False
    return True


def as_times(column: Column) -> Times | None:
    """Each row's time to the second, in UTC if it has a zone, or NaT; None if these are no dates.

    Where every date could be read another way too, as 01/02/2024 can, this is the reading that
    leaves the rows in order, or else spaces them most evenly, or else has the day first.
    """
    if not (found := _readings(column)):
        return None
    seconds = found[0]
    if len(found) > 1:
        seconds = min(found, key=lambda each: (not _in_order(each), _unevenness(each)))
    times = np.floor(np.nan_to_num(seconds)).astype(np.int64).astype("M8[s]")
    times[np.isnan(seconds)] = np.datetime64("NaT", "s")
    return times


def _readings(column: Column) -> list[Floats]:
    if column.levels is None:
        seconds = _from_numbers(column)
        return [] if seconds is None else [seconds]
    if not holds_dates(column):
        return []
    codes = np.nan_to_num(column.values, nan=-1).astype(np.intp)
    return [np.append(each, np.nan)[codes] for each in readings(column.levels)]


def _in_order(seconds: Floats) -> bool:
    steps = np.diff(seconds[~np.isnan(seconds)])
    return bool((steps >= 0).all() or (steps <= 0).all())


def _unevenness(seconds: Floats) -> int:
    """The longest gap in usual ones: firsts of months, misread, are twelve days in each January."""
    gaps = np.diff(np.unique(seconds[~np.isnan(seconds)]))
    return round(gaps.max() / np.median(gaps)) if len(gaps) else 0


def _from_numbers(column: Column) -> Floats | None:
    values = column.values
    if (values[:_FEW] < _SERIAL_DAYS[0]).any() or np.isnan(values).all():
        return None
    words = re.sub("(?<=[a-z])(?=[A-Z])", "_", column.name).lower()
    if np.nanmax(values) < _SERIAL_DAYS[1]:  # which only a name can tell from a measurement
        serial = _CALENDAR_NAME.search(words) and np.nanmin(values) >= _SERIAL_DAYS[0]
        return np.rint((values - _SERIAL_1970) * DAY) if serial else None
    named = bool(_CALENDAR_NAME.search(words) or _TIME_NAME.search(words))
    seconds = _from_digits(values, named)
    return _from_epoch(values, named) if seconds is None else seconds


def _from_digits(values: Floats, named: bool) -> Floats | None:
    """yyyymmdd or yyyymm. Few other numbers fit the calendar, so several that all do are proof."""
    low, high = np.nanmin(values), np.nanmax(values)
    if 1800_00 < low <= high < 2100_00:
        days, proof = values * 100 + 1, 13  # up to 12 could be a run of serial numbers
    elif 1800_00_00 < low <= high < 2100_00_00:
        days, proof = values, 6
    else:
        return None
    seconds = midnight(days // 10_000, days // 100 % 100, days % 100)
    filled = ~np.isnan(values)
    if np.isnan(seconds[filled]).any() or (values[filled] % 1).any():
        return None
    return seconds if named or len(np.unique(values[filled])) >= proof else None


def _from_epoch(values: Floats, named: bool) -> Floats | None:
    """Seconds, or thousandths, millionths or billionths of one, since 1970."""
    earliest, latest = ((year - 1970) * _YEAR for year in _EPOCH_YEARS)
    low, high = np.nanmin(values), np.nanmax(values)
    for unit in (1, 1e3, 1e6, 1e9):
        if earliest <= low / unit and high / unit <= latest:
            filled = values[~np.isnan(values)]
            plain = named or (not (filled % 1).any() and _like_a_clock(filled / unit))
            return values / unit if plain else None
    return None


def _like_a_clock(seconds: Floats) -> bool:
    """Revenues and populations reach such sizes too, so the size alone proves nothing."""
    distinct = np.unique(seconds)
    if len(distinct) < 20:
        return False
    if not (distinct % 60).any():
        return True
    # A total that grows takes steps that are nearly equal; a clock's are equal, or irregular.
    steps = np.diff(distinct)
    if 0 < np.median(np.abs(np.diff(steps))) < 0.1 * np.median(steps):
        return False
    # Times lie within a few per cent of each other, and fill their span rather than form a bell.
    first, lower, upper, last = np.quantile(distinct, [0, 0.25, 0.75, 1])
    return bool(last - first < 5 * _YEAR and upper - lower > 0.36 * (last - first))
