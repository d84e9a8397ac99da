"""Numbers, lists and users' text, made fit to show."""

import math
import re
from collections.abc import Iterable

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Text with nothing in it that a terminal would act on."""
    return _CONTROLS.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def number(value: float, digits: int = 4) -> str:
    """At least `digits` significant digits, with an exponent only for extreme values."""
    if not math.isfinite(value) or value == 0:
        return f"{value + 0.0:g}"
    power = math.floor(math.log10(abs(value)))
    if -4 <= power < max(digits, 9):
        return f"{value:.{max(digits - 1 - power, 0)}f}"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return f"{mantissa.rstrip('0').rstrip('.') if '.' in mantissa else mantissa}e{int(exponent)}"


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if round(count) == 1 else 's'}"


def listed(items: Iterable[object], most: int = 6) -> str:
    """'a, b and c', cut short with a count of the rest."""
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
