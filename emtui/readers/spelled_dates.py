"""Dates written as text, into seconds since 1970.

Cells that differ only in their digits share a shape. Each shape is matched once, and its cells are
converted together.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from emtui.core.arrays import Floats

DAY = 86_400
Fields = dict[str, Floats]

# In English, German, French, Spanish, Italian, Portuguese and Dutch, without accents.
_MONTHS = (
    "january januar janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_NAME, _GAP = r"(?P<name>[^\W\d]{3,10})\.?", "(?:[-/ ]|, +| de )?"
_WEEKDAY, _DAY = r"(?:[^\W\d]{2,10}\.?,? )??", r"(?P<day>99?)(?:st|nd|rd|th|\.)?"
_DATES = (
    r"(?P<year>9999)[-/.年] ?(?P<month>99?)[-/.月] ?(?P<day>99?)[日.]?",
    r"(?P<year>9999)(?P<month>99)(?P<day>99)(?=[t ]9)",
    r"(?P<first>99?)[-/](?P<second>99?)[-/](?P<year>9999|99)",
    r"(?P<day>99?)\. ?(?P<month>99?)\. ?(?P<year>9999)",
    r"(?P<day>99)\.(?P<month>99)\.(?P<year>99)",  # 1.2.10 is more likely a version
    rf"{_DAY}{_GAP}{_NAME}{_GAP}(?P<year>9999|99)",
    rf"{_NAME}{_GAP}{_DAY}(?:[-/ ]|, ?)(?P<year>9999|99)",
    rf"(?P<year>9999){_GAP}{_NAME}(?:{_GAP}{_DAY})?",
    rf"{_NAME}(?:{_GAP}(?=9999)|-)(?P<year>9999|99)",
    r"(?P<year>9999)(?:[-/](?=99)|[m年])(?P<month>99?)月?",
    r"(?P<month>99?)/(?P<year>9999)",
    r"(?P<year>9999)[-:/ ]?q(?P<quarter>9)",
    r"q(?P<quarter>9)[-/ ]?(?P<year>9999)",
    r"(?P<year>9999)-?w(?P<week>99)",
)
_TIME = (
    r"(?:(?:t|,? +)(?P<hour>99?):?(?P<minute>99)(?::?(?P<seconds>99)(?:[.,]9+)?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?"
    r" ?(?:z|utc|gmt)?(?:(?P<sign>[-+])(?P<zone_hour>99):?(?P<zone_minute>99)?)?)?"
)
_FORMS = [re.compile(f"{_WEEKDAY}{date}{_TIME}", re.IGNORECASE) for date in _DATES]
_NINES = str.maketrans("012345678", "9" * 9)
_LONGEST = 60


def readings(cells: Sequence[str]) -> list[Floats]:
    """Seconds for each cell, or NaN, under each order of day, month and year that fits best."""
    fields = _fields(cells)
    year, first, second = fields["year"], fields["first"], fields["second"]
    open_order = ~np.isnan(first)

    def read(years: Floats, months: Floats, days: Floats) -> Floats:
        years = np.where(open_order, years, year)
        months = np.where(open_order, months, fields["month"])
        days = np.where(open_order, days, fields["day"])
        years = _with_century(years)
        return midnight(years, months, days) + _since_midnight(fields, years)

    found = [read(year, second, first)]
    if open_order.any():
        found += [read(year, first, second), read(first, second, year)]
    dated = [np.count_nonzero(~np.isnan(each)) for each in found]
    best = [each for each, count in zip(found, dated, strict=True) if count == max(dated)]
    # 15/01/20 could nearly always be 2015, so the year is first only if that draws dates together.
    if max(dated) and len(best) > 1 and best[-1] is found[-1]:
        spans = [np.nanmax(each) - np.nanmin(each) for each in best]
        return best[::-1] if spans[-1] < min(spans[:-1]) else best[:-1]
    return best


def midnight(year: Floats, month: Floats, day: Floats) -> Floats:
    """The second at which each day starts; NaN where the calendar has no such day."""
    valid = (year >= 1000) & (year < 2300) & (month >= 1) & (month <= 12) & (day >= 1)
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype(int)
    start, end = (x.astype("M8[M]").astype("M8[D]").astype(int) for x in (months, months + 1))
    return np.where(valid & (day <= end - start), (start + day - 1) * DAY, np.nan)


def _with_century(years: Floats) -> Floats:
    """Years of two digits, cut where they leave the widest gap, so that a series stays whole."""
    short = np.unique(years[years < 100])
    if not len(short):
        return years
    start = short[np.diff(short, prepend=short[-1] - 100).argmax()]
    unbroken = years + 100 * (years < start)
    century = 2000 - 100 * (unbroken[years < 100].max() >= 50)
    return np.where(years < 100, century + unbroken, years)


def _since_midnight(fields: Fields, year: Floats) -> Floats:
    hour, minute, seconds, week = (fields[x] for x in ("hour", "minute", "seconds", "week"))
    valid = (hour <= 24) & (minute < 60) & (seconds <= 60) & (week <= 53)
    passed = (hour * 60 + minute - fields["zone"]) * 60 + seconds
    if week.any():  # ISO weeks start on a Monday, and the first holds 4 January
        fourth = midnight(year, np.ones_like(year), np.full_like(year, 4)) / DAY
        passed += np.where(week > 0, 3 - (fourth + 3) % 7 + 7 * (week - 1), 0) * DAY
    return np.where(valid, passed, np.nan)


def _fields(cells: Sequence[str]) -> Fields:
    """The numbers in each cell by their meaning. The year is NaN where a cell is no date."""
    defaults = {"year": np.nan, "first": np.nan, "second": np.nan, "month": 1.0, "day": 1.0}
    defaults |= dict.fromkeys(("week", "hour", "minute", "seconds", "zone"), 0.0)
    fields = {name: np.full(len(cells), value) for name, value in defaults.items()}
    by_shape = defaultdict(list)
    for at, cell in enumerate("\0".join(cells).translate(_NINES).split("\0")[: len(cells)]):
        by_shape[cell].append(at)
    for shape, places in by_shape.items():
        matches = (form.fullmatch(shape) for form in _FORMS if len(shape) <= _LONGEST)
        if match := next((each for each in matches if each and _month(each) is not None), None):
            rows = np.array(places)
            for name, values in _matched(match, [cells[at] for at in places]).items():
                fields[name][rows] = values
    return fields


def _matched(match: re.Match[str], cells: Sequence[str]) -> Fields:
    """The fields of cells that all have the shape that was matched."""
    letters = np.frombuffer("".join(cells).encode("ascii", "replace"), np.uint8)
    digits = letters.reshape(len(cells), -1) - ord("0")
    found = {
        name: digits[:, slice(*match.span(name))] @ 10.0 ** np.arange(len(text))[::-1]
        for name, text in match.groupdict().items()
        if text and text.isdigit()
    }
    if month := _month(match):
        found["month"] = np.full(len(cells), float(month))
    if "quarter" in found:
        found["month"] = 3 * found.pop("quarter") - 2
    if match["half"]:
        found["hour"] = found["hour"] % 12 + 12 * (match["half"] in "pP")
    if match["sign"]:
        minutes = 60 * found.pop("zone_hour") + found.pop("zone_minute", 0)
        found["zone"] = -minutes if match["sign"] == "-" else minutes
    return found


def _month(match: re.Match[str]) -> int | None:
    """The month that a shape names: 0 if it has no name, and None if the word is no month."""
    if not (word := match.groupdict().get("name")):
        return 0
    plain = unicodedata.normalize("NFKD", word.lower()).encode("ascii", "ignore").decode()
    months = [number for number, names in enumerate(_MONTHS, 1) if f" {plain}" in f" {names}"]
    return months[0] if len(months) == 1 else None
