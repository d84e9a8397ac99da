"""Sums as a student types them: 0.8*9, 80%, 0.6^9 × 0.4."""

import ast
import math
import operator
import re
from collections.abc import Callable

from emtui.core.errors import InputError
from emtui.lessons.lesson_input import Facts

_OPERATIONS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "log": math.log,
    "ln": math.log,
    "exp": math.exp,
    "sqrt": math.sqrt,
}
_SPELLINGS = (
    (r"−", "-"),
    (r"÷", "/"),
    (r"\^", "**"),
    (r"[×·]|(?<=[\d)%]) *x(?= *[\d(.])|(?<=[\d)]) *(?=\()", "*"),
    (r"(?<![\d.])(0),", r"\1."),  # 0,8 has a decimal comma
    (r"(?<=\d),(?=\d{3}\b)", ""),
    (r"(?<=\d),", "."),
    (r"(?<![\w.])0+(?=\d)", ""),
    (r"([\d.]+) *%", r"(\1/100)"),
)
_LONGEST = 200  # characters; Python's parser gives up on deep nesting


def evaluated(text: str, facts: Facts | None = None) -> float:
    """A lesson's own sums may name its facts."""
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text)
    try:
        if len(text) > _LONGEST:
            raise SyntaxError
        value = _value(ast.parse(text.strip(), mode="eval").body, facts or {})
    except SyntaxError, KeyError:
        raise InputError("Type a number or a sum, such as 0.25, 25% or 3/12.") from None
    except ArithmeticError, ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError("That sum has no finite value; check its divisions and powers.")
    return value


def _value(node: ast.expr, facts: Facts) -> float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.Name(id=name):
            return float(facts[name])
        case ast.UnaryOp(op=op, operand=operand):
            return _OPERATIONS[type(op)](_value(operand, facts))
        case ast.BinOp(left=left, op=op, right=right):
            return _OPERATIONS[type(op)](_value(left, facts), _value(right, facts))
        case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]):
            return _FUNCTIONS[name](_value(argument, facts))
    raise SyntaxError
