"""A rectangle of terminal cells to draw on, and where marks go in it."""

from collections.abc import Callable, Container, Iterator, Sequence
from itertools import groupby

from rich.cells import cell_len
from rich.segment import Segment

from emtui.core.views import Mark
from emtui.render.lettering import ChartStyle, Line, cut, shown, styled
from emtui.render.palette import Palette

Place = tuple[int, int]  # column, row


class Canvas:
    """Row 0 is the top. A wide character's second cell holds the empty string."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self._text = [[" "] * width for _ in range(height)]
        plain: tuple[str | None, str | None, bool] = None, None, False  # the arguments of `styled`
        self._styles = [[plain] * width for _ in range(height)]
        self._backgrounds: dict[Place, str] = {}

    def put(self, column: int, row: int, glyph: str, colour: str, bold: bool = False) -> None:
        self._text[row][column] = glyph
        self._styles[row][column] = colour, self._backgrounds.get((column, row)), bold

    def fill(self, column: int, row: int, glyph: str, colour: str, background: str) -> None:
        """Like `put`, and whatever is drawn here later keeps the background."""
        self._backgrounds[column, row] = background
        self.put(column, row, glyph, colour)

    def split(
        self, column: int, row: int, glyph: str, lower: str, upper: str | None, behind: str | None
    ) -> None:
        """A cell of two colours. Whatever is drawn here later has `behind` as its background."""
        self._text[row][column], self._styles[row][column] = glyph, (lower, upper, False)
        if behind:
            self._backgrounds[column, row] = behind

    def write(self, column: int, row: int, text: str, colour: str, bold: bool = False) -> None:
        """Text from a cell rightwards, as far as the edge."""
        cells, last = self._text[row], None
        for character in text:
            size = cell_len(character)
            if column + size > self.width:
                break
            if size == 0:
                if last is not None:
                    cells[last] += character
                continue
            if not cells[column]:
                cells[column - 1] = " "
            self.put(column, row, character, colour, bold)
            if size == 2:
                cells[column + 1], self._styles[row][column + 1] = "", self._styles[row][column]
            last, column = column, column + size
            if column < self.width and not cells[column]:
                cells[column] = " "

    def paste(self, other: Canvas, left: int, top: int) -> None:
        for row in range(other.height):
            self._text[top + row][left : left + other.width] = other._text[row]
            self._styles[top + row][left : left + other.width] = other._styles[row]

    def lines(self) -> list[Line]:
        lines = []
        for cells, styles in zip(self._text, self._styles, strict=True):
            line, start = [], 0
            for style, run in groupby(styles):
                stop = start + len(list(run))
                line.append(Segment("".join(cells[start:stop]), styled(*style)))
                start = stop
            lines.append(line)
        return lines


def split_mark(text: str) -> tuple[str, str]:
    """The symbol that must stay on a mark's point, and the words that may move."""
    if len(text) == 1 or (text[1:2] == " " and not text[0].isalnum()):
        return text[0], text[2:]
    return "", text


def draw_marks(
    canvas: Canvas,
    marks: Sequence[Mark],
    place: Callable[[float, float], Place],
    style: ChartStyle,
    palette: Palette,
    inked: Container[Place] = (),
) -> dict[Place, Mark]:
    """Draw symbols, then words in the room that is left, clear of `inked` cells if they can be.

    Returns the mark that each cell shows.
    """
    taken: dict[Place, Mark] = {}

    def write(mark: Mark, text: str, at: Place, is_symbol: bool, gap: int = 0) -> None:
        text = cut(shown(text, style), canvas.width, style)
        if not (size := cell_len(text)):
            return

        def harm(spot: list[Place]) -> int:
            if is_symbol:  # it keeps its point, unless it would hide something that can be dragged
                return any(cell in taken and taken[cell].handle for cell in spot)
            astray = (0, 1, size + 1)[abs(spot[0][1] - at[1])]  # rows from what the words name
            return astray + sum(999 * (cell in taken) + (cell in inked) for cell in spot)

        starts = _near(at, size, gap, canvas)
        cells = min(([(x + step, y) for step in range(size)] for x, y in starts), key=harm)
        canvas.write(*cells[0], text, palette.colour(mark.tone), bold=is_symbol)
        taken.update({cell: mark for cell in cells if not (cell in taken and taken[cell].handle)})

    parts = [(mark, place(mark.x, mark.y), *split_mark(mark.text)) for mark in marks]
    for mark, at, symbol, _ in sorted(parts, key=lambda part: bool(part[0].handle)):
        if symbol:
            write(mark, symbol, at, is_symbol=True)
    for mark, at, symbol, words in parts:
        if words:
            write(mark, words, at, is_symbol=False, gap=2 if symbol else 0)
    return taken


def _near(at: Place, size: int, gap: int, canvas: Canvas) -> Iterator[Place]:
    """Where text could start, best first, always wholly on the canvas."""
    column, row = at
    beside = (gap, 1, -1) if size == 1 else (gap, 2, -size - 1)
    for down in (0, -1, 1, -2, 2):
        if 0 <= row + down < canvas.height:
            for across in beside:
                yield max(min(column + across, canvas.width - size), 0), row + down
