"""A lesson's file as values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from emtui import catalog
from emtui.lessons.knobs import Knob

_INHERITED = ("example", "named", "subject", "show", "knobs")


@dataclass(frozen=True, eq=False)
class Page:
    say: str
    ask: str
    press: str  # the action that is asked for
    done: str  # a condition
    then: str  # said once it is done, if the claim holds
    show: tuple[str, ...]
    past: str = ""  # a condition: the knob has gone too far, so the other key is asked for
    claim: str = ""
    otherwise: str = ""
    meanwhile: str = ""
    example: str = ""
    named: bool = False  # its words describe the example, so no other table will do
    subject: str = ""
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
    pages: tuple[Page, ...]

    @property
    def following(self) -> "Lesson | None":
        return next(iter(list(course().values())[self.number :]), None)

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
    preset = entry.get("set", {})
    for written in entry["page"]:
        preset = {**({} if "example" in written else preset), **written.get("set", {})}
        inherited |= {key: written[key] for key in _INHERITED if key in written}
        fields = _frozen({**written, **inherited})
        fields["knobs"] = tuple(knobs[key] for key in fields.get("knobs", ()))
        pages.append(Page(**fields, preset=preset))
    steps = entry.get("steps", True)
    return Lesson(name, number, entry["title"], entry["part"], steps, knobs, tuple(pages))


def _frozen(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(each) if isinstance(each, list) else each for key, each in entry.items()}
