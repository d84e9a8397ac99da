"""Sums as a student types them: 0.8*9, 80%, 0.6^9 × 0.4, (1 − π) e^−λ."""

import ast
import math
import operator
import re
from collections.abc import Callable
from itertools import pairwise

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
    "factorial": lambda count: math.gamma(count + 1),
}
_CONSTANTS = {"e": math.e, "π": math.pi}
_GREEK = {"pi": "π", "lambda": "λ", "theta": "θ", "mu": "μ", "sigma": "σ"}
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_NAME = r"[^\W\d]\w*"
_ATOM = rf"(?:{_NUMBER}|{_NAME})"
_SPELLINGS: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda found: f"^({found[0].translate(_RAISED)})"),
    (r"−", "-"),
    (r"÷", "/"),
    (r"½", "(1/2)"),
    (r"√", " sqrt "),
    (r"\^", "**"),
    (r"[×·]|(?<=[\d)%]) *x(?= *[\w(.])", "*"),
    (r"(?<![\d.])(0),", r"\1."),  # 0,8 has a decimal comma
    (r"(?<=\d),(?=\d{3}\b)", ""),
    (r"(?<=\d),", "."),
    (r"(?<![\w.])0+(?=\d)", ""),
    (r"([\d.]+) *%", r"(\1/100)"),
    (rf"({_ATOM}|\([^()]*\))!", r" factorial(\1)"),
    (rf"(?<![^\W\d])({'|'.join(_FUNCTIONS)})(?: +|(?=[\d.]))({_ATOM})", r"\1(\2)"),
)
_LONGEST = 200  # characters; Python's parser gives up on deep nesting


def typed_value(text: str, symbols: Facts) -> float:
    """A page's own symbols come before the constants, as where π is a weight."""
    text = re.sub("|".join(_GREEK), lambda found: _GREEK[found[0]], text)
    return evaluated(text, symbols)


def evaluated(text: str, facts: Facts | None = None) -> float:
    """A lesson's own sums may name its facts."""
    try:
        if len(text) > _LONGEST:
            raise SyntaxError
        for pattern, replacement in _SPELLINGS:
            text = re.sub(pattern, replacement, text)
        tree = ast.parse(_with_products(text), mode="eval")
        value = _value(tree.body, {**_CONSTANTS, **(facts or {})})
    except SyntaxError, KeyError:
        raise InputError("Type a number or a sum, such as 0.25, 25% or 3/12.") from None
    except ArithmeticError, ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError("That sum has no finite value; check its divisions and powers.")
    return value


def _with_products(text: str) -> str:
    """Factors side by side are multiplied, unless both are numbers, as in 1 549."""
    tokens = re.findall(rf"{_ATOM}|\*\*|\S", text)
    spelt = tokens[:1]
    for left, right in pairwise(tokens):
        ends = left not in _FUNCTIONS and re.fullmatch(rf"{_ATOM}|\)", left)
        begins = re.fullmatch(rf"{_NAME if re.match(_NUMBER, left) else _ATOM}|\(", right)
        spelt += ["*", right] if ends and begins else [right]
    return " ".join(spelt)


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
