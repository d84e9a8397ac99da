"""A student's answer to a page's question, and how it is judged against the facts of the moment."""

import math
from contextlib import suppress
from dataclasses import dataclass

from emtui.core.errors import InputError
from emtui.lessons.arithmetic import evaluated, typed_value
from emtui.lessons.captions import filled, holds
from emtui.lessons.lesson_input import Facts
from emtui.lessons.script import Answer, Question


@dataclass(frozen=True)
class Judgement:
    text: str
    right: bool = False


def number_of(answer: Answer, facts: Facts) -> float:
    """NaN if the student's changes have left it without a value."""
    with suppress(InputError):
        return evaluated(answer.text, facts)
    return math.nan


def matched(question: Question, given: float, facts: Facts) -> Answer | None:
    """`given` is a number, or a choice's place from 1. The right answer wins any tie."""
    if question.choices:
        return question.choices[int(given) - 1]
    for answer in sorted(question.numbers, key=lambda each: bool(each.why)):
        number = number_of(answer, facts)
        if abs(given - number) <= question.within * abs(number) + 1e-9:
            return answer
    return None


def solution(question: Question, facts: Facts) -> str:
    """Empty if the student's changes have left none of the answers true."""
    right = question.right
    if not holds(question.holds, facts):
        return ""
    if question.choices:
        return f'"{filled(right.text, facts)}"'
    number = number_of(right, facts)
    return "" if math.isnan(number) else f"{number:.{3 if abs(number) < 100 else 4}g}"


@dataclass(eq=False)
class Quiz:
    question: Question
    is_open: bool = True  # it takes answers, and the figures keep the right one hidden
    judgement: Judgement | None = None
    given: float | None = None  # until it has been judged
    _skipped: bool = False

    def give(self, text: str, facts: Facts) -> None:
        """A prediction is final. Any other answer may be tried again."""
        named = self.question.symbols.items()
        symbols = {symbol: facts[name] for symbol, name in named if name in facts}
        self.given, self.judgement = typed_value(text, symbols), None
        self.is_open = not self.question.predicts

    def skip(self) -> None:
        if self.is_open and self.given is None:
            self.judgement, self._skipped = None, not self.question.predicts
        self.is_open = False

    def judge(self, facts: Facts, done: bool) -> None:
        """A prediction waits until the page's task is done."""
        question, given = self.question, self.given
        if (given is None and not self._skipped) or (question.predicts and not done):
            return
        self.given, self._skipped = None, False
        if not (right := solution(question, facts)):
            self.judgement = Judgement("With your changes, the question no longer applies.")
        elif given is None:
            self.judgement = Judgement(f"The answer is {right}.")
        elif (answer := matched(question, given, facts)) is question.right:
            exact = "" if question.choices else f": {right}"
            self.judgement = Judgement(
                f"{'You called it' if question.predicts else 'Right'}{exact}.", True
            )
        else:
            why = filled(answer.why if answer else question.hint, facts)
            opening = "Not as you predicted" if question.predicts else "Not quite"
            opening = opening if question.choices else f"Not {given:.4g}"
            self.judgement = Judgement(f"{opening}. {why}")
            return
        self.is_open = False
