"""Numbers and names as the pictures spell them."""

import math

from emtui.core.text import number

_MOST_DIGITS = 7


def amount(value: float) -> str:
    """A gain or a gap: three decimals where those say enough."""
    if 0.01 <= abs(value) < 1:
        return f"{value:.3f}"
    return number(value, 3) if abs(value) >= 1e-3 or not value else scientific(value)


def scientific(value: float) -> str:
    return f"{value:.1e}".replace("e-0", "e-").replace("e+", "e").replace(".0e", "e")


def signed(value: float) -> str:
    return ("+" if value > 0 else "") + amount(value)


def score_text(score: float) -> str:
    return f"{score:.3f}" if 0.1 <= abs(score) < 1e12 else number(score)


def tally(value: float) -> str:
    """An expected count, or a sum of responsibilities times values."""
    return f"{value:.2f}" if value == 0 or abs(value) < 1e4 else number(value, 5)


def digits_to_show(value: float, step: float) -> int:
    """Significant digits at which a change of `step` can be seen."""
    if not (value and step and math.isfinite(value / step)):
        return 3
    return max(3, math.floor(math.log10(abs(value))) - math.floor(math.log10(abs(step))) + 1)


def figure(value: float, step: float = 0.0) -> str:
    """Three significant digits, or as many as show a change of `step`."""
    return number(value, digits_to_show(value, step))


def moved(old: float, new: float) -> str:
    """0.713→0.745, or only the difference if that would take too many digits."""
    if digits_to_show(new, new - old) > _MOST_DIGITS:
        return signed(new - old)
    return f"{figure(old, new - old)}→{figure(new, new - old)}"
