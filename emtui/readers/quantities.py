"""One cell that is a number with a unit: money, a percentage, a duration or a measure."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from emtui.readers.cells import CellKind, is_number, kinds_of

SECONDS, SHARES = "seconds", ("%", "‰")


class Quantity(NamedTuple):
    """`number`, as it was spelled, times `factor`, plus `rest`."""

    unit: str
    number: str
    factor: float = 1
    rest: float = 0


_CODES = (
    "USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|HKD|SGD|TWD|KRW|INR|PKR|BDT|IDR|MYR|PHP|THB|VND|SEK|NOK"
    "|DKK|ISK|PLN|CZK|HUF|RON|BGN|RUB|UAH|TRY|ILS|AED|SAR|EGP|NGN|KES|ZAR|BRL|MXN|ARS|CLP|COP|PEN"
    "|[Kk]r|Fr|Rs|Rp|RM|TL|zł|Kč|Ft|lei|руб|грн|[Ee]uros?"
)
_SIGNS = r"[A-Z]{0,3}\$|[¢£¥฿\u20a0-\u20c0円元원]"
_SCALES = {"k": 1e3, "K": 1e3, "m": 1e6, "M": 1e6, "B": 1e9, "bn": 1e9}
# Letters need a space or a point after them, since RM101 is more likely a room than a price.
_AMOUNT = re.compile(
    rf"(?P<sign>[-+−–(]?) *(?:(?P<before>{_SIGNS}|%|(?:{_CODES})(?=[. ]))(?:(?<=[^\W\d])\.)? *)?"
    rf"(?P<inner>[-−–(]?)(?P<number>[.,]?\d(?:[\d.,'’ ]*\d)?|-)(?P<scale>{'|'.join(_SCALES)})??"
    rf"\)? *(?:(?P<after>{_SIGNS}|[%‰]|{_CODES})\.?)?\)?"
)
# One letter needs a space before it, since 4g is more likely a network than a mass.
_MEASURE = re.compile(
    r"(?P<number>[-+−]?[\d.,]+) ?(?P<unit>[mck]m[23]?|m[23]|[mμk]g|[mcd][lL]|lbs?|oz|ft|in|mi|ha"
    r"|°[CF]?|kWh?|kcal|km/h|mph|mmHg|bpm|[kMG]B|(?<= )[glLV])"
)
_CLOCK = re.compile(
    r"(?P<sign>-?)(?:(?P<days>\d{1,6}) days?,? )?(?:(?P<hours>\d{1,6}):(?=[0-5]\d:))?"
    r"(?P<minutes>\d{1,6}):(?P<seconds>[0-5]\d(?:[.,]\d+)?)"
)
_SPANS = {
    "d|days?": 86_400,
    "h|hrs?|hours?|std": 3600,
    "m|mins?|minutes?|minuten|minutos?": 60,
    "s|secs?|seconds?|sek|seg": 1,
    "ms": 0.001,
}
_WORDED = re.compile(
    "(?:pt?)?" + "".join(rf"(?:([\d.,]{{1,15}}) ?(?:{names})\.?[t,]? ?)?" for names in _SPANS),
    re.IGNORECASE,
)
# 5m may be metres, 3D a class and 1990s a decade.
_NOT_ONLY_TIME = re.compile(r"[\d.,]+ ?[md]|\d*0s|\d+[A-Z]|[Pp].*[^HMS]")
_SAMPLE = 20
_DIGIT = re.compile("[0-9]")


def quantity(cell: str) -> Quantity | None:
    """None for a plain number or a word."""
    if len(cell) > 40 or (not _DIGIT.search(cell) and not cell.rstrip().endswith("-")):
        return None
    cell = unicodedata.normalize("NFKC", cell).strip()
    return _amount(cell) or _clock(cell) or _worded(cell) or _measure(cell)


def holds_quantities(cells: Sequence[str]) -> bool:
    """Whether, by a sample, most cells have a unit. Zero needs none."""
    sample = cells[:: len(cells) // _SAMPLE or 1]
    kinds = kinds_of(sample) if sample else []
    words = [cell for cell, kind in zip(sample, kinds, strict=False) if kind is CellKind.WORD]
    found = [(cell, each) for cell in words if (each := quantity(cell))]
    plain = any(x.unit != SECONDS or not _NOT_ONLY_TIME.fullmatch(c.strip()) for c, x in found)
    return plain and 2 * len(found) >= len(words) + sum(
        is_number(x) and not is_zero(x) for x in sample
    )


def is_zero(number: str) -> bool:
    return not number.strip(" 0.,")


def _amount(cell: str) -> Quantity | None:
    if not (found := _AMOUNT.fullmatch(cell)):
        return None
    unit = " ".join(filter(None, found.group("before", "after")))
    number = "0" if found["number"] == "-" else found["number"]  # as accounts write it
    if not unit or cell.count("(") != cell.count(")") or not is_number(number):
        return None
    negative = found["sign"] not in "+" or found["inner"]
    return Quantity(unit, number, _SCALES.get(found["scale"], 1) * (-1 if negative else 1))


def _measure(cell: str) -> Quantity | None:
    if not (found := _MEASURE.fullmatch(cell)) or not is_number(found["number"]):
        return None
    return Quantity(found["unit"], found["number"])


def _clock(cell: str) -> Quantity | None:
    if not (found := _CLOCK.fullmatch(cell)):
        return None
    days, hours, minutes = (int(x or 0) for x in found.group("days", "hours", "minutes"))
    sign = -1 if found["sign"] else 1
    within_day = (hours * 60 + minutes) * 60 + float(found["seconds"].replace(",", "."))
    # Python's "-1 day, 23:00:00" is an hour before zero.
    total = sign * days * 86_400 + within_day if days else sign * within_day
    return Quantity(SECONDS, "0", rest=total)


def _worded(cell: str) -> Quantity | None:
    if not (found := _WORDED.fullmatch(cell)):
        return None
    parts = [pair for pair in zip(found.groups(), _SPANS.values(), strict=True) if pair[0]]
    if not parts:
        return None
    *larger, (number, factor) = parts
    if not is_number(number) or not all(count.isdecimal() for count, _ in larger):
        return None
    return Quantity(SECONDS, number, factor, sum(int(count) * span for count, span in larger))
