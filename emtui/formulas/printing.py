"""An expression as text, in symbols or in numbers, on one line or as a stacked fraction."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from emtui.core.expressions import Applied, Expression, Repeated, Term, value_of
from emtui.core.text import number

_MOST_DIGITS = 15
_SUM, _PRODUCT, _POWER, _ATOM = range(4)  # how tightly a piece of text holds together


def spelled(value: float, digits: int) -> str:
    """Whole numbers keep every digit, since they are counts."""
    if float(value).is_integer() and abs(value) < 1e15:
        return f"{value + 0.0:.0f}".replace("-", "−")
    text = number(value, digits).replace("-", "−")
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def _rounded(digits: int, value: float) -> float:
    return float(spelled(value, digits).replace("−", "-"))


def gives(value: float, result: str, write: Callable[[float], str]) -> bool:
    """A value that lies just between two printed ones may round to either."""
    return math.isfinite(value) and result in (write(value * (1 + by)) for by in (1e-12, -1e-12))


def digits_for(expression: Expression, result: str, write: Callable[[float], str]) -> int:
    """The fewest at which the printed numbers give the printed result."""
    for digits in range(3, _MOST_DIGITS):
        if gives(value_of(expression, partial(_rounded, digits)), result, write):
            return digits
    return _MOST_DIGITS


def shortened(expression: Expression, most: int) -> Expression:
    """With at most so many parts of each long sum or product spelt out."""
    match expression:
        case Repeated():
            return expression.shortened(most)
        case Applied(operation, operands):
            return Applied(operation, tuple(shortened(each, most) for each in operands))
    return expression


@dataclass(frozen=True)
class Printer:
    digits: int = 0  # of the numbers; with none it prints the symbols

    def line(self, expression: Expression) -> str:
        return self._text(expression)[0]

    def fraction(self, expression: Expression) -> tuple[str, str] | None:
        """Its numerator and denominator, if it is a fraction."""
        match expression:
            case Applied("/", (top, bottom)):
                return self.line(top), self.line(bottom)
        return None

    def _within(self, expression: Expression, least: int) -> str:
        text, holds = self._text(expression)
        return text if holds >= least else f"({text})"

    def _text(self, expression: Expression) -> tuple[str, int]:
        match expression:
            case Term(symbol, value, constant) if self.digits and not constant:
                text = spelled(value, self.digits)
                return text, _SUM if value < 0 else _PRODUCT if "e" in text else _ATOM
            case Term(symbol):
                return symbol, _PRODUCT if symbol.startswith(("Σ ", "Π ")) else _ATOM
            case Repeated(symbol=symbol) if not self.digits:
                return symbol, _PRODUCT
            case Repeated():
                return self._repeated(expression)
        assert isinstance(expression, Applied)
        return self._applied(expression)

    def _repeated(self, whole: Repeated) -> tuple[str, int]:
        parts = [*whole.parts, *[Term("", whole.rest)] * bool(whole.more)]
        if len(parts) == 1:
            return self._text(parts[0])
        more = f" [{whole.more:,} more]" * (whole.more > 1)
        if whole.operation == "×":
            return " × ".join(self._within(part, _PRODUCT) for part in parts) + more, _PRODUCT
        return " + ".join(map(self.line, parts)).replace("+ −", "− ") + more, _SUM

    def _applied(self, expression: Applied) -> tuple[str, int]:
        within, times = self._within, "×" if self.digits else "·"
        match expression.operation, expression.operands:
            case "+", (left, right):
                return f"{self.line(left)} + {self.line(right)}".replace("+ −", "− "), _SUM
            case "−", (left, right):
                return f"{self.line(left)} − {within(right, _PRODUCT)}", _SUM
            case "×", (left, right):
                return within(left, _PRODUCT) + times + within(right, _PRODUCT), _PRODUCT
            case "/", (left, right):
                plain = isinstance(right, Term | Repeated) and not self.digits
                below = self.line(right) if plain else within(right, _POWER)
                return f"{within(left, _PRODUCT)} / {below}", _PRODUCT
            case "^", (base, Term("2")):
                return f"{within(base, _ATOM)}²", _POWER
            case "^", (base, power):
                return f"{within(base, _ATOM)}^{within(power, _ATOM)}", _POWER
            case "minus", (operand,):
                return f"−{within(operand, _PRODUCT)}", _SUM
            case "!", (operand,):
                return f"{within(operand, _ATOM)}!", _ATOM
        return f"{expression.operation}({', '.join(map(self.line, expression.operands))})", _ATOM
