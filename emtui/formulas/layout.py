"""Equations, remarks and code, fitted to the room: the least needed go first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

from rich.cells import cell_len

from emtui.core.expressions import Expression, Repeated, value_of
from emtui.core.text import number
from emtui.core.views import Cell, Line, Passage, Tone
from emtui.formulas.printing import Printer, digits_for, gives, shortened
from emtui.render.lettering import ChartStyle, cut, shown, wrapped

_SPACED_FROM = 2.4  # the rank that gives way to blank lines between paragraphs
_FLAT_FROM = 2.5  # and the rank of those that only repeat an earlier formula, so never spread
_IN_ASCII = {"Σ ": "sum ", "Π ": "product ", "×": "*", "·": "*", "√": "sqrt", "∂": "d", "ᵀ": "'"}


@dataclass(frozen=True)
class LineFormat:
    width: int
    style: ChartStyle = "braille"

    def spelt(self, text: str) -> str:
        for symbol, word in _IN_ASCII.items() if self.style == "ascii" else ():
            text = text.replace(symbol, word)
        return shown(text, self.style)


def three_digits(value: float) -> str:
    return number(value, 3)


@dataclass(frozen=True)
class Equation:
    """name = symbols = numbers = result. The result is the engine's, not the formula's own."""

    name: str
    formula: Expression
    result: float
    tone: Tone = "accent"
    rank: float = 0  # the lowest are kept longest
    write: Callable[[float], str] = three_digits
    lead: str = ""  # words on a line before it. Without a name, the symbols stand in its place

    @property
    def holds(self) -> bool:
        return gives(value_of(self.formula), self.write(self.result), self.write)

    def _in_numbers(self, room: LineFormat, stacked: bool, width: int) -> _Side:
        """With as many parts of a long sum as leave room for the result, or else fill the line."""
        result = self.write(self.result)

        @cache
        def side(formula: Expression) -> _Side:
            return _side(Printer(digits_for(formula, result, self.write)), formula, room, stacked)

        fewest = 1 if isinstance(self.formula, Repeated) else 0
        tries = [(most, width - len(result) - 3) for most in (8, 6, 5, 4, 3, 2)]
        for most, cells in (*tries, (2, width), (1, width)):
            if cell_len((found := side(shortened(self.formula, most)))[1]) <= cells:
                return found
        return side(shortened(self.formula, fewest))

    def lines(self, room: LineFormat, roomy: bool = False) -> list[Line]:
        """With `roomy`, fractions are stacked."""
        result = self.write(self.result)
        name = room.spelt(self.name or Printer().line(self.formula))
        lines = Sentence(self.lead, tone=self.tone).lines(room)
        # A long name stands on a line of its own, so that the rest need not hang from it.
        indent = cell_len(name) if cell_len(name) < room.width // 4 else 1
        sides = [
            _side(Printer(), self.formula, room, roomy),
            self._in_numbers(room, roomy, room.width - indent - 3),
        ]
        answer = ("", room.spelt(result.replace("-", "−")), "")
        if sides[0][1] == name:
            del sides[0]
        if sides[-1][1].replace(".", "", 1).lstrip("−-").isdecimal():
            del sides[-1]
        row = [(("", name, ""), self.tone)]
        for side, tone in (*((side, "main") for side in sides), (answer, self.tone)):
            if sum(cell_len(each[1]) + 3 for each, _ in row) + cell_len(side[1]) > room.width:
                lines += _drawn(row, room)
                row = [(("", " " * indent, ""), "main")]
            row.append((side, tone))
        return lines + _drawn(row, room)


type _Side = tuple[str, str, str]  # above the line, on it, and below it


def _side(printer: Printer, formula: Expression, room: LineFormat, stacked: bool) -> _Side:
    if stacked and (fraction := printer.fraction(formula)):
        top, bottom = map(room.spelt, fraction)
        if (width := max(cell_len(top), cell_len(bottom), 3)) <= room.width * 3 // 4:
            return top, room.spelt("─") * width, bottom
    return "", room.spelt(printer.line(formula)), ""


def _drawn(row: Sequence[tuple[_Side, Tone]], room: LineFormat) -> list[Line]:
    def level(at: int, between: str) -> Line:
        cells = []
        for side, tone in row:
            spare = cell_len(side[1]) - cell_len(side[at])
            text = " " * (spare // 2) + side[at] + " " * (spare - spare // 2)
            cells += [Cell(between, "faint"), Cell(text, tone)]
        return cells[1:]

    if any(side[0] for side, _ in row):
        return [level(0, "   "), level(1, " = "), level(2, "   ")]
    if cell_len(text := "".join(cell.text for cell in level(1, " = "))) <= room.width:
        return [level(1, " = ")]
    first, *rest = wrapped(text.strip(), room.width - 4, room.style)
    return [[Cell("  " + first)], *([Cell("    " + line)] for line in rest)]


@dataclass(frozen=True)
class Sentence:
    text: str
    rank: float = 0
    tone: Tone = "faint"

    def lines(self, room: LineFormat, roomy: bool = False) -> list[Line]:
        lines = wrapped(room.spelt(self.text), room.width, room.style)
        return [[Cell(line, self.tone)] for line in lines]


@dataclass(frozen=True)
class Listing:
    """Lines of code, each with whether it is running. The others are shown only with room."""

    code: tuple[tuple[str, bool], ...]
    rank: float = 0
    marked: bool = True

    def lines(self, room: LineFormat, roomy: bool = False) -> list[Line]:
        def line(text: str, running: bool) -> Line:
            text = shown(("▸ " if running else "  ") * self.marked + text, room.style)
            return [Cell(cut(text, room.width, room.style), "main" if running else "faint")]

        return [line(text, running) for text, running in self.code if running or roomy]


type Item = Equation | Sentence | Listing
type Paragraph = Sequence[Item]


def fitted(paragraphs: Sequence[Paragraph], room: LineFormat, height: int) -> list[Line]:
    """Items come in by rank. Each spreads out a while later, if there is still room."""
    items = [(at, item) for at, paragraph in enumerate(paragraphs) for item in paragraph]
    wishes = sorted(
        (item.rank + roomy * (2.5 if item.rank else 0.5), place, roomy)
        for place, (_, item) in enumerate(items)
        for roomy in (False, True)[: 1 + (item.rank < _FLAT_FROM)]
    )
    chosen: dict[int, list[Line]] = {}

    def spare(place: int, spaced: bool) -> int:
        """Lines that the others leave for an item."""
        blanks = spaced * (len({items[each][0] for each in (*chosen, place)}) - 1)
        return height - blanks - sum(len(x) for each, x in chosen.items() if each != place)

    spaced = False
    for rank, place, roomy in wishes:
        if rank >= _SPACED_FROM and chosen and not spaced:
            spaced = all(len(chosen[each]) <= spare(each, True) for each in chosen)
        item, left = items[place][1], spare(place, spaced)
        if chosen and (left < 1 or roomy != (place in chosen)):
            continue
        if len(lines := item.lines(room, roomy)) <= left or not chosen:
            chosen[place] = lines
        elif isinstance(item, Listing) and not item.marked and left > 2 and not roomy:
            more = Cell(f"    and {len(lines) - left + 1} more lines", "faint")
            chosen[place] = [*lines[: left - 1], [more]]
    spaced = all(len(chosen[each]) <= spare(each, True) for each in chosen)
    page: list[Line] = []
    for at in range(len(paragraphs)):
        own = [line for place in sorted(chosen) if items[place][0] == at for line in chosen[place]]
        page += [[]] * bool(page and own and spaced) + own
    return page[:height]


def passage(title: str, paragraphs: Sequence[Paragraph]) -> Passage:
    @cache
    def lines(style: ChartStyle, width: int, height: int) -> list[Line]:
        return fitted(paragraphs, LineFormat(max(width, 12), style), height)

    return Passage(title, partial(lines, "braille"), partial(lines, "ascii"))
