"""Option values from typed text or from Python. A ValueError completes "<option> ..."."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

Parser = Callable[[Any], Any]


def one_of(choices: tuple[str, ...]) -> Callable[[object], str]:
    def parse(value: object) -> str:
        if (choice := str(value).strip().lower()) not in choices:
            raise ValueError(f"must be one of {', '.join(choices)}, not '{value}'")
        return choice

    return parse


def number(value: Any) -> float:
    """NaN if it is none."""
    try:
        return float(value.replace("−", "-") if isinstance(value, str) else value)
    except TypeError, ValueError, OverflowError:
        return math.nan


def real(least: float, most: float = math.inf) -> Parser:
    def parse(value: object) -> float:
        if not (least <= (found := number(value)) <= most and math.isfinite(found)):
            span = f"from {least:g} to {most:g}" if most < math.inf else f"of {least:g} or more"
            raise ValueError(f"must be a number {span}, not '{value}'")
        return found

    return parse


def whole(least: int, most: int) -> Callable[[object], int]:
    def parse(value: object) -> int:
        if not (least <= (found := number(value)) <= most and found.is_integer()):
            raise ValueError(f"must be a whole number from {least} to {most:,}, not '{value}'")
        return int(str(value)) if str(value).isdecimal() else int(found)

    return parse


def counts(most: int) -> Parser:
    """A count, or a range of counts."""
    count = whole(1, most)

    def parse(value: object) -> int | range:
        if isinstance(value, range) and value and value.step == 1:
            ends = [value[0], value[-1]]
        elif isinstance(value, range | list | tuple):
            raise ValueError("must be one number or an unbroken range, such as range(1, 7)")
        elif found := re.fullmatch(r"\s*(\d+)\s*(?:-|–|\.\.|:)\s*(\d+)\s*", str(value)):
            ends = [int(found[1]), int(found[2])]
        else:
            return count(value)
        if count(ends[0]) > count(ends[1]):
            raise ValueError(f"must run upwards, as in 1-6, not '{value}'")
        return range(ends[0], ends[1] + 1)

    return parse


def switch(value: object) -> bool:
    return one_of(("yes", "no", "true", "false"))(value) in ("yes", "true")


def words(value: object) -> tuple[str, ...]:
    many = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return tuple(word if isinstance(word, ListedName) else str(word) for word in many)


class ListedName(str):
    """A name cut from a list at its commas. Only a table can tell if the `whole` is one name."""

    whole: str


def names(value: object) -> tuple[str, ...]:
    if not isinstance(value, str):
        return words(value)
    pieces = tuple(ListedName(name.strip()) for name in value.split(",") if name.strip())
    for piece in pieces:
        piece.whole = value.strip()
    return pieces if "," in value else tuple(map(str, pieces))


def pairs(parse: Callable[[Any], str], example: str) -> Parser:
    """A mapping from columns, or text such as `visits=poisson, net worth=gamma`."""
    pair = re.compile(r"[\s,]*(.+?)\s*=\s*([^\s,=]+)(?:[\s,]+|$)", re.S)

    def parsed(value: object) -> dict[str, str] | None:
        if not isinstance(value, Mapping):
            texts = words(value)
            if wrong := [text for text in texts if pair.sub("", text).strip()]:
                raise ValueError(f"must look like {example}, not '{wrong[0]}'")
            value = dict(found for text in texts for found in pair.findall(text))
        return {str(name): parse(each) for name, each in value.items()} or None

    return parsed


def chains(parse: Callable[[Any], str], example: str) -> Parser:
    """As `pairs`, but a column may have several, as in `price=log,diff`. Bare ones go under ""."""
    pair = re.compile(r"[\s,]*(.+?)\s*=\s*([^\s,=]+(?:,[^\s,=]+(?![^\s,]|\s*=))*)", re.S)

    def parsed(value: object) -> dict[str, tuple[str, ...]] | None:
        given = [*value.items()] if isinstance(value, Mapping) else []
        for text in () if isinstance(value, Mapping) else words(value):
            if "=" in (bare := pair.sub("", text)):
                raise ValueError(f"must look like {example}, not '{text}'")
            given += [*pair.findall(text), ("", bare)]
        found: dict[str, tuple[str, ...]] = {}
        for name, several in given:
            for each in _flat(several):
                found[str(name)] = (*found.get(str(name), ()), parse(each))
        return found or None

    return parsed


def _flat(value: object) -> list[object]:
    if isinstance(value, str):
        return [part for part in re.split(r"[,\s]+", value) if part]
    if isinstance(value, Mapping):  # by column, as a mixed model's result has it
        return _flat(list(zip(*value.values(), strict=True)))
    if isinstance(value, Iterable) and getattr(value, "shape", None) != ():
        return [leaf for part in value for leaf in _flat(part)]
    return [value]


def blocks(value: object) -> dict[str, tuple[float, ...]] | None:
    """A mapping of nested numbers, or text such as `means=1,5 weights=0.3,0.7`."""
    if isinstance(value, str):
        before, *pairs = re.split(r"([^\W\d]\w*)\s*=", value)
        if before.strip():
            raise ValueError(f"must look like probabilities=0.6,0.5, not '{value}'")
        value = dict(zip(pairs[::2], pairs[1::2], strict=True))
    if not isinstance(value, Mapping):
        raise ValueError("must be a dict of blocks, such as {'probabilities': [0.6, 0.5]}")
    parsed = {}
    for name, block in value.items():
        leaves = _flat(block)
        for leaf in leaves:
            if not math.isfinite(number(leaf)):
                raise ValueError(f"of {name} must hold numbers, not '{leaf}'")
        parsed[str(name)] = tuple(map(number, leaves))
    return parsed or None
