"""Reads formulas back from the text on screen, with no use of the trees that made them."""

import math
import re

from scipy.special import binom, digamma

_FUNCTIONS = {"exp": math.exp, "log": math.log, "sqrt": math.sqrt, "pi": math.pi}
_FUNCTIONS |= {"C": binom, "Gamma": math.gamma, "psi": digamma, "factorial": math.factorial}
_PYTHON = {"×": "*", "−": "-", "^": "**", "²": "**2", "√": "sqrt", "π": "pi", "Γ": "Gamma"}
_PYTHON |= {"ψ": "psi"}


def texts(lines):
    return ["".join(cell.text for cell in line) for line in lines]


def unstacked(lines):
    """One line, with each stacked fraction as (top)/(bottom)."""
    lines, flat = [*lines], []
    while lines:
        if len(lines) < 3 or not (bars := [*re.finditer("─+|-{3,}", lines[1])]):
            flat.append(lines.pop(0))
            continue
        top, middle, bottom, *lines = lines
        for bar in reversed(bars):
            own = slice(*bar.span())
            fraction = f"({top[own].strip()})/({bottom[own].strip()})"
            middle = middle[: own.start] + fraction + middle[own.stop :]
        flat.append(middle)
    return " ".join(" ".join(flat).split())


def evaluated(numbers):
    numbers = re.sub(r"(\d+)!", r"factorial(\1)", re.sub(r"\[[\d,]+ more\]", "", numbers))
    for symbol, python in _PYTHON.items():
        numbers = numbers.replace(symbol, python)
    return eval(numbers, {"__builtins__": {}, **_FUNCTIONS})


def rounds_to(value, result):
    """To within half of the result's last digit."""
    digits, _, power = result.replace("−", "-").partition("e")
    places = len(digits.partition(".")[2]) - int(power or 0)
    if power or digits == "0":  # these drop their trailing zeros
        return math.isclose(value, evaluated(result), rel_tol=5e-3, abs_tol=1e-300)
    return abs(value - float(digits)) <= 0.50001 * 10.0**-places
