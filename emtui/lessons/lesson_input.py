"""What a lesson's computation is given, and what it gives back."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from emtui.core.errors import Notice
from emtui.core.views import Series, Tone, View
from emtui.engine.search.search import Search
from emtui.pictures.scene import Scene

Facts = Mapping[str, float | str]
Figures = Mapping[str, Callable[[], View]]


@dataclass(frozen=True, eq=False)
class LessonInput:
    knobs: Mapping[str, float]
    run: Scene | None = None
    search: Search | None = None
    notices: Sequence[Notice] = ()
    hidden: Collection[str] = ()  # facts that the student is being asked for
    arrival: Scene | None = None  # the run as the page found it

    @property
    def scene(self) -> Scene:
        assert self.run is not None
        return self.run


@dataclass(frozen=True, eq=False)
class Findings:
    """Named numbers for the captions, and figures that are drawn only if a page shows them."""

    facts: Facts
    figures: Figures

    def __or__(self, other: Findings) -> Findings:
        return Findings({**self.facts, **other.facts}, {**self.figures, **other.figures})


def segment(
    start: tuple[float, float], end: tuple[float, float], tone: Tone, label: str = ""
) -> Series:
    """A dotted guide from one point to another."""
    x, y = np.array([start, end], float).T
    return Series("dotted", x, y, tone, label)
