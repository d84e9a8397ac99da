"""The values that a lesson lets the student turn."""

import math
from dataclasses import dataclass

from emtui.core.errors import InputError
from emtui.options import spelled

Value = float | str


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
