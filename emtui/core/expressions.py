"""Formulas as small trees, so that one formula can be printed in symbols, in numbers, and run."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass


class Expression:
    def __add__(self, other: Operand) -> Expression:
        return applied("+", self, other)

    def __radd__(self, other: float) -> Expression:
        return applied("+", other, self)

    def __sub__(self, other: Operand) -> Expression:
        return applied("−", self, other)

    def __rsub__(self, other: float) -> Expression:
        return applied("−", other, self)

    def __mul__(self, other: Operand) -> Expression:
        return applied("×", self, other)

    def __rmul__(self, other: float) -> Expression:
        return applied("×", other, self)

    def __truediv__(self, other: Operand) -> Expression:
        return applied("/", self, other)

    def __rtruediv__(self, other: float) -> Expression:
        return applied("/", other, self)

    def __pow__(self, other: Operand) -> Expression:
        return applied("^", self, other)

    def __neg__(self) -> Expression:
        return applied("minus", self)


type Operand = Expression | float


@dataclass(frozen=True)
class Term(Expression):
    """A number, and the symbol that stands for it."""

    symbol: str
    value: float
    constant: bool = False  # its symbol stands among the numbers too


@dataclass(frozen=True)
class Applied(Expression):
    operation: str
    operands: tuple[Expression, ...]


@dataclass(frozen=True)
class Repeated(Expression):
    """A sum or a product of many parts, of which as many are printed as there is room for."""

    operation: str  # "+" or "×"
    symbol: str
    parts: tuple[Expression, ...]
    rest: float = 0.0  # the sum or product of any `more` that are not among the parts
    more: int = 0

    def shortened(self, most: int) -> Repeated:
        kept, folded = self.parts[:most], self.parts[most:]
        if len(folded) + self.more < 2 or not folded:
            return self
        rest = value_of(Repeated(self.operation, "", folded, self.rest, self.more))
        return Repeated(self.operation, self.symbol, kept, rest, self.more + len(folded))


def _digamma(x: float) -> float:
    from scipy.special import digamma

    return float(digamma(x))


_OPERATIONS: dict[str, Callable[..., float]] = {
    "+": operator.add,
    "−": operator.sub,
    "×": operator.mul,
    "/": operator.truediv,
    "^": math.pow,
    "minus": operator.neg,
    "exp": math.exp,
    "log": math.log,
    "√": math.sqrt,
    "!": lambda x: math.gamma(x + 1),
    "Γ": math.gamma,
    "ψ": _digamma,
    "C": lambda n, x: math.exp(math.lgamma(n + 1) - math.lgamma(x + 1) - math.lgamma(n - x + 1)),
}
PI = Term("π", math.pi, constant=True)


def applied(operation: str, *operands: Operand) -> Expression:
    parts = (x if isinstance(x, Expression) else Term(f"{x:g}", x, True) for x in operands)
    return Applied(operation, tuple(parts))


def exp(x: Expression) -> Expression:
    return applied("exp", x)


def log(x: Expression) -> Expression:
    return applied("log", x)


def sqrt(x: Expression) -> Expression:
    return applied("√", x)


def total(symbol: str, parts: Sequence[Expression]) -> Expression:
    return Repeated("+", symbol, tuple(parts))


def total_of(symbol: str, first: Sequence[Expression], whole: float, count: int) -> Expression:
    """A sum of `count` parts that is known to come to `whole`, though only the first are given."""
    rest = whole - sum(map(value_of, first))
    return Repeated("+", symbol, tuple(first), rest, count - len(first))


def value_of(expression: Expression, rounded: Callable[[float], float] = float) -> float:
    """With each number `rounded` first. NaN if it is past the reach of floating point."""
    match expression:
        case Term(_, value, constant):
            return value if constant else rounded(value)
        case Repeated(operation, _, parts, rest, more):
            values = [value_of(part, rounded) for part in parts] + [rounded(rest)] * bool(more)
            return sum(values) if operation == "+" else math.prod(values)
    assert isinstance(expression, Applied)
    try:
        operands = (value_of(operand, rounded) for operand in expression.operands)
        return float(_OPERATIONS[expression.operation](*operands))
    except ArithmeticError, ValueError:
        return math.nan


@dataclass(frozen=True)
class Update:
    """How an M step sets one number: it equals `formula`, or if `solved` makes that 0."""

    block: str
    at: tuple[int, ...]  # in the block's shown value
    formula: Expression
    solved: bool = False
    column: int | None = None  # whose cells, times the responsibilities, sum to the numerator
