"""A lesson's file as values: its pages and questions, and the knobs that the student turns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from emtui import catalog
from emtui.core.errors import InputError
from emtui.options import spelled

Value = float | str
_INHERITED = ("example", "named", "subject", "show", "knobs")


@dataclass(frozen=True)
class Knob:
    """It keeps its own value, unless `option`, `start` or `column` says where the value lives."""

    name: str
    label: str
    value: float = 0.0
    step: float = 1.0
    low: float = -1e6
    high: float = 1e6
    choices: tuple[Value, ...] = ()  # in place of steps between limits
    words: tuple[str, ...] = ()  # a name for each choice
    option: str = ""
    start: int | None = None  # a group, whose first parameter it starts
    column: int | None = None  # in the last row of the table
    rewinds: bool = False  # turning it takes the run back to its start

    def turned(self, value: Value, direction: int) -> Value:
        if not self.choices:
            return self.within(float(value) + direction * self.step)
        onward = self.choices[::direction]
        if isinstance(value, str):
            place = onward.index(value) + 1 if value in onward else 0
            return onward[min(place, len(onward) - 1)]
        return next((each for each in onward if (float(each) - value) * direction > 0), value)

    def within(self, number: float) -> float:
        whole = isinstance(self.step, int)
        number = min(max(number, self.low), self.high)
        return round(number) if whole else float(f"{number:.12g}")

    def snapped(self, number: float) -> float:
        """A dragged value, on the steps that the keys take."""
        return self.within(round(number / self.step) * self.step)

    def read(self, text: str) -> Value:
        named = dict(zip(map(self.spelled, self.choices), self.choices, strict=True))
        if (text := text.strip()) in named:
            return named[text]
        if self.option:
            return text
        if self.choices:
            raise InputError(f"type one of {', '.join(named)}")
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        if not self.low <= number <= self.high:
            raise InputError(f"type a number from {self.low:g} to {self.high:g}")
        return self.within(number)

    def spelled(self, value: Value) -> str:
        if self.words and value in self.choices:
            return self.words[self.choices.index(value)]
        return value if isinstance(value, str) else spelled(float(f"{value:.6g}"))


@dataclass(frozen=True)
class Answer:
    text: str  # a choice's words, or a sum over the facts
    why: str = ""  # it is wrong; empty for the right one


@dataclass(frozen=True)
class Question:
    text: str
    choices: tuple[Answer, ...] = ()
    numbers: tuple[Answer, ...] = ()  # the right one and the usual wrong ones
    hint: str = ""  # for any other number
    within: float = 0.02  # as a part of the number
    holds: str = ""  # a condition under which the right answer is true
    predicts: bool = False  # it is judged once the page's task is done
    hides: tuple[str, ...] = ()  # facts that show as ? until it is settled
    show: tuple[str, ...] = ()  # figures that stand in for the page's until then
    symbols: Mapping[str, str] = field(default_factory=dict)  # a sum may use them, for these facts

    @property
    def right(self) -> Answer:
        (answer,) = (each for each in (*self.choices, *self.numbers) if not each.why)
        return answer


@dataclass(frozen=True)
class Card:
    title: str
    lines: str


@dataclass(frozen=True, eq=False)
class Page:
    say: str
    then: str  # said once it is done, if the claim holds
    show: tuple[str, ...]
    idea: str = ""  # its name in the contents
    question: Question | None = None  # comes before the task
    ask: str = ""
    press: str = ""  # the action that is asked for
    done: str = ""  # a condition
    past: str = ""  # a condition: the knob has gone too far, so the other key is asked for
    claim: str = ""
    otherwise: str = ""
    meanwhile: str = ""
    example: str = ""
    named: bool = False  # its words describe the example, so no other table will do
    subject: str = ""
    warns: bool = False  # it quotes the run's warnings, which can cost as much as the run
    knobs: tuple[Knob, ...] = ()
    at: int | str | None = None  # the half-step to open on; "end" also follows each turn of a knob
    set: Mapping[str, Any] = field(default_factory=dict)  # options that change on arrival
    preset: Mapping[str, Any] = field(default_factory=dict)  # with those of the pages before
    values: Mapping[str, float] = field(default_factory=dict)  # knobs that change on arrival

    @property
    def restricts(self) -> bool:
        """The bound's lesson frees one number, which no option can ask for."""
        return self.subject == "bound"


@dataclass(frozen=True, eq=False)
class Lesson:
    name: str
    number: int
    title: str
    part: str
    steps: bool  # it has an EM run to step through
    knobs: Mapping[str, Knob]
    cards: Mapping[str, Card]
    pages: tuple[Page, ...]
    aside: bool = False  # paging passes it by, except from another side lesson

    @property
    def following(self) -> Lesson | None:
        return self._nearest(list(course().values())[self.number :])

    @property
    def preceding(self) -> Lesson | None:
        return self._nearest(list(course().values())[: self.number - 1][::-1])

    @property
    def passed_by(self) -> list[Lesson]:
        """The side lessons between this one and the following."""
        following = self.following
        return list(course().values())[self.number : following.number - 1] if following else []

    def _nearest(self, lessons: list[Lesson]) -> Lesson | None:
        return next((each for each in lessons if self.aside or not each.aside), None)

    def values_at(self, index: int) -> dict[str, float]:
        values = {name: knob.value for name, knob in self.knobs.items()}
        for page in self.pages[: index + 1]:
            values |= page.values
        return values


@cache
def course() -> dict[str, Lesson]:
    entries = enumerate(catalog.lessons().items(), 1)
    return {name: _lesson(name, number, entry) for number, (name, entry) in entries}


def _lesson(name: str, number: int, entry: Mapping[str, Any]) -> Lesson:
    knobs = {key: Knob(key, **_frozen(each)) for key, each in entry.get("knob", {}).items()}
    pages: list[Page] = []
    inherited = {key: entry[key] for key in _INHERITED if key in entry}
    preset, symbols = entry.get("set", {}), entry.get("symbols", {})
    for written in entry["page"]:
        preset = {**({} if "example" in written else preset), **written.get("set", {})}
        inherited |= {key: written[key] for key in _INHERITED if key in written}
        fields = _frozen({**written, **inherited})
        fields["knobs"] = tuple(knobs[key] for key in fields.get("knobs", ()))
        if "question" in written:
            fields["question"] = _question({"symbols": symbols, **written["question"]})
        pages.append(Page(**fields, preset=preset))
    title, part, steps = entry["title"], entry["part"], entry.get("steps", True)
    cards = {key: Card(**each) for key, each in entry.get("card", {}).items()}
    aside = entry.get("aside", False)
    return Lesson(name, number, title, part, steps, knobs, cards, tuple(pages), aside)


def _question(entry: Mapping[str, Any]) -> Question:
    """Each answer is written as its text = why it is wrong, or = true."""
    fields = _frozen(entry)
    for kind in ("choice", "number"):
        answers = fields.pop(kind, {}).items()
        fields[f"{kind}s"] = tuple(
            Answer(text, "" if why is True else why) for text, why in answers
        )
    return Question(**fields)


def _frozen(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(each) if isinstance(each, list) else each for key, each in entry.items()}
