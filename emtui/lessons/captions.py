"""A page's words, chosen and filled in from the facts of the moment."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from operator import eq, ge, gt, le, lt
from typing import Any

from emtui.core.text import counted, number
from emtui.lessons.lesson_input import Facts
from emtui.lessons.script import Page

_TESTS: dict[str, Callable[[Any, Any], bool]] = {"<": lt, "<=": le, "==": eq, ">=": ge, ">": gt}
_BLANK = re.compile(r"\{(\w+)(?::([^}]+))?\}")
_OPPOSITE = {"left": "right", "right": "left"}
_OTHERWISE = "With your changes it went another way; the figures show how."


@dataclass(frozen=True)
class Caption:
    say: str
    ask: str
    press: str
    comment: str = ""
    done: bool = False
    borne_out: bool = False  # the student's run showed what the page claims


def caption(page: Page, facts: Facts, asking: bool = False) -> Caption:
    if asking:
        return Caption(filled(page.say, facts), "", "")
    done = holds(page.done, facts)
    borne_out = done and holds(page.claim, facts)
    comment = page.then if borne_out else page.otherwise or _OTHERWISE if done else page.meanwhile
    say, ask, comment = (filled(text, facts) for text in (page.say, page.ask, comment))
    press = _OPPOSITE[page.press] if page.past and holds(page.past, facts) else page.press
    return Caption(say, ask, press, comment, done, borne_out)


def holds(condition: str, facts: Facts) -> bool:
    """Clauses joined by `and`: `name`, `not name`, `x < y` and the like, or `word in name`."""
    return all(_clause(each.split(), facts) for each in condition.split(" and ") if each)


def _clause(words: list[str], facts: Facts) -> bool:
    match words:
        case ["not", *rest]:
            return not _clause(rest, facts)
        case [word, "in", name]:
            return word in str(facts[name]).split()
        case [left, test, right]:
            return _TESTS[test](facts[left], facts[right] if right[0].isalpha() else float(right))
    (name,) = words
    return bool(facts[name])


def filled(text: str, facts: Facts) -> str:
    """As one line of words."""
    return with_numbers(" ".join(text.split()), facts)


def with_numbers(text: str, facts: Facts) -> str:
    """`{name}`, `{name:.2f}`, or `{name:round}` for "1 round" and "2 rounds"."""

    def spelled(blank: re.Match[str]) -> str:
        value, form = facts[blank[1]], blank[2]
        if isinstance(value, str):
            return value
        if math.isnan(value):
            return "?"
        if form:
            return counted(value, form) if form.isalpha() and len(form) > 1 else format(value, form)
        return plain(value)

    return _BLANK.sub(spelled, text)


def plain(value: float) -> str:
    digits = 2 if 0.1 <= abs(value) < 1 else 3
    return f"{value:,}" if isinstance(value, int) else number(value, digits)
