"""Charts and grids as plain data, which the screen, the summary and the report all draw."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from emtui.core.arrays import Floats

# A group's index, or a role.
Tone = int | Literal["main", "faint", "bound", "accent"]
Span = tuple[float, float]
Ticks = tuple[tuple[float, str], ...]


def letter(group: int) -> str:
    """A, B, ... Z, AA, AB: a group is never known by its colour alone."""
    return (letter(group // 26 - 1) if group >= 26 else "") + chr(ord("A") + group % 26)


@dataclass(frozen=True, eq=False)
class Series:
    """Points, or a curve through them in order. NaN breaks a curve; any value is safe to draw.

    `bars`, `sticks` and an `area` rise from `base`: bars as wide as the spacing of x, sticks one
    dot wide, and an area as light shading under whatever else is drawn.
    """

    kind: Literal["line", "dashed", "dotted", "points", "bars", "sticks", "area"]
    x: Floats
    y: Floats
    tone: Tone = "main"
    label: str = ""  # in the legend, if given
    marker: str = ""  # a character for each of `points`, in place of a dot
    base: Floats | None = None  # for each x; zero if left out
    responsibilities: Floats | None = None  # points x groups, which blend the colours of `points`
    dim: bool = False  # in its tone, but faded


@dataclass(frozen=True)
class Mark:
    """A symbol or a few words, whose first character sits at a point."""

    x: float
    y: float
    text: str
    tone: Tone = "main"
    label: str = ""  # in the legend, if given
    handle: str = ""  # names what the mouse moves by dragging it


@dataclass(frozen=True, eq=False)
class Chart:
    """Later series draw over earlier ones, and marks over all. A range left out fits the data."""

    title: str
    series: tuple[Series, ...] = ()
    marks: tuple[Mark, ...] = ()
    x_range: Span | None = None
    y_range: Span | None = None
    x_label: str = ""
    y_label: str = ""
    x_ticks: Ticks | None = None
    y_ticks: Ticks | None = None
    whole_x: bool = False  # x counts something, so ticks fall on whole numbers
    heat: Floats | None = None  # shading over both ranges, bottom row first
    ribbon: Floats | None = None  # even steps over x_range x groups: probabilities, under the axes
    note: str = ""  # shown in the middle, as when there is nothing to draw
    contours: tuple[float, ...] = ()  # rising values of `heat`: a line at each, one shade between
    level: float | None = None  # a height to set in the middle of a row, where symbols sit


@dataclass(frozen=True)
class Cell:
    text: str
    tone: Tone = "main"


@dataclass(frozen=True)
class Bar:
    """A bar divided among groups, in parts that sum to at most 1."""

    parts: tuple[float, ...]


Row = Sequence[str | Cell | Bar]


@dataclass(frozen=True)
class Heading:
    text: str
    align: Literal["left", "right"] = "right"
    tone: Tone = "main"
    spare: int = 0  # when width runs short, columns with the highest number go first; 0 stays
    width: int = 0  # cells to keep for rows not yet seen, so that scrolling moves no column
    shortest: int = 0  # if given, it may be abbreviated to so many cells when width runs short


@dataclass(frozen=True, eq=False)
class Grid:
    """A table whose rows are made only when they are shown: `rows(first, stop)`."""

    title: str
    headings: tuple[Heading, ...]
    length: int
    rows: Callable[[int, int], Sequence[Row]]
    totals: tuple[Row, ...] = ()  # stay in sight under the rows
    notes: tuple[str, ...] = ()  # sentences under the totals, where there is room

    @staticmethod
    def of(
        title: str, headings: Sequence[Heading], rows: Sequence[Row], notes: Sequence[str] = ()
    ) -> Grid:
        return Grid(title, tuple(headings), len(rows), lambda a, b: rows[a:b], notes=tuple(notes))


Line = Sequence[Cell]


@dataclass(frozen=True, eq=False)
class Passage:
    """Formulas or sentences, laid out for the room that they get: `lines(width, height)`."""

    title: str
    lines: Callable[[int, int], Sequence[Line]]
    # In place of `lines`, where spelling symbols out would move them.
    in_ascii: Callable[[int, int], Sequence[Line]] | None = None


View = Chart | Grid | Passage
