"""Which columns are numbers, in which spelling, and what is wrong with any of them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.errors import Choice, InputError
from emtui.core.shells import for_shell
from emtui.core.table import Column
from emtui.core.text import listed
from emtui.readers.cells import (
    FITS,
    NOTHING,
    NUMBERS,
    PROOF,
    WHOLES,
    CellKind,
    composed,
    for_float,
    kind_of,
)
from emtui.readers.quantities import holds_quantities
from emtui.readers.reading import Reading, column_label, quoted
from emtui.readers.scan import MOST_WORDS, PlacedCell, Tally

MARK_NAMES = {".": "point", ",": "comma"}
MOST_CODES = 12
_OPEN_ENDED = re.compile(r"\d+ ?(\+|or more|-\d+)", re.IGNORECASE)


def numbers_in(counts: Counter[CellKind]) -> int:
    return sum(count for kind, count in counts.items() if kind in NUMBERS)


def own_mark(counts: Counter[CellKind]) -> str | None:
    """The decimal mark that a column's cells prove; the commoner one if they prove both."""
    if not counts[CellKind.POINT] and not counts[CellKind.COMMA]:
        return None
    return "." if counts[CellKind.POINT] >= counts[CellKind.COMMA] else ","


def shared_mark(columns: Iterable[Counter[CellKind]]) -> str | None:
    """The decimal mark on which all the columns that prove one agree."""
    marks = {own_mark(counts) for counts in columns} - {None}
    return marks.pop() if len(marks) == 1 else None


def is_text(tally: Tally, values: Floats, reading: Reading) -> bool:
    """Whether to read a column's cells as they are spelled. Some then prove to have a unit."""
    words, numbers = tally.counts[CellKind.WORD], numbers_in(tally.counts)
    gaps = {gap.casefold() for gap in tally.gaps}
    answers = gaps & reading.value_cells or (gaps & NOTHING and not numbers and not reading.early)
    if not words and not answers:
        return False
    if words >= numbers or _are_codes(tally, values):
        return True
    # Zero needs no unit, and may be the commonest value.
    cells = tally.codes or ({} if (abs(values) > 0).any() else tally.words)
    return not reading.early and holds_quantities([*cells])


def _are_codes(tally: Tally, values: Floats) -> bool:
    """Answers such as 1, 2, 3+ or 1, 2, other. A word that occurs once is more likely a slip."""
    if tally.codes or len(tally.words) > MOST_WORDS:
        return False
    if any(tally.counts[kind] for kind in NUMBERS - WHOLES):
        return False
    if any(word.lstrip("+-").lower().startswith("inf") for word in tally.words):
        return False
    deliberate = all(n > 1 or _OPEN_ENDED.fullmatch(word) for word, n in tally.words.items())
    return deliberate and len(np.unique(values[~np.isnan(values)])) <= MOST_CODES


def text_column(name: str, spellings: Sequence[str], codes: Floats, reading: Reading) -> Column:
    """A column with sorted levels, from each row's index into `spellings`. Reuses `codes`."""
    words = list(map(composed, spellings))
    distinct, missing = set(words), reading.missing_cells
    gaps = {word for word in distinct if kind_of(word) is CellKind.MISSING}
    kept = reading.value_cells | ({"-"} if "+" in distinct else set())  # test results, not gaps
    # Beside True and False, None is how Python writes a gap.
    if not reading.early and not (distinct > gaps and distinct - gaps <= {"True", "False"}):
        kept |= NOTHING
    distinct -= {gap for gap in gaps if gap.casefold() not in kept}
    levels = sorted(word for word in distinct if word.casefold() not in missing)
    index = {level: at for at, level in enumerate(levels)}
    codes[:] = np.array([index.get(word, np.nan) for word in words])[codes.astype(np.intp)]
    return Column(name, codes, tuple(levels))


def text_notes(column: Column, tally: Tally) -> list[str]:
    """Say so when a column that the user may think of otherwise is text."""
    levels, notes = column.levels or (), []
    words = [level for level in levels[:200] if kind_of(level) is CellKind.WORD]
    if words and numbers_in(tally.counts) >= tally.counts[CellKind.WORD]:
        notes.append(
            f"Column {column.name} is text, since it holds {listed(map(quoted, words), 3)} "
            "among its numbers; --missing counts such cells as missing."
        )
    alike: dict[str, str] = {}
    for word in words:
        plain = unicodedata.normalize("NFKC", word).casefold().rstrip(".")
        if len(plain) > 1 and alike.setdefault(plain, word).casefold() != word.casefold():
            notes.append(
                f"In column {column.name}, {quoted(alike[plain])} and {quoted(word)} count as "
                "different values."
            )
            break
    return notes


def nothing_notes(columns: Iterable[tuple[Column, Tally]], reading: Reading) -> list[str]:
    """Say how None was taken, since it may mean a gap, an answer or zero."""
    taken: dict[tuple[str, bool], list[str]] = {}
    settled = reading.missing_cells | reading.value_cells
    for column, tally in columns:
        cells = (cell.strip() for cell in sorted(tally.gaps) or tally.codes if len(cell) < 9)
        if word := next((x for x in cells if x.lower() in NOTHING - settled), None):
            taken.setdefault((word, word in (column.levels or ())), []).append(column.name)
    return [
        f"In {listed(names, 3)}, {quoted(word)} "
        + (f"is an answer; --missing {word} makes it a gap." if kept else "counts as missing.")
        for (word, kept), names in taken.items()
    ]


def without_missing(values: Floats, mark: str, reading: Reading) -> Floats:
    for word in reading.missing:  # -999 also stands for -999.0
        if kind_of(word) in NUMBERS:
            spelling = mark if kind_of(word) in FITS[mark] else ".,".replace(mark, "")
            values[values == float(for_float(word, spelling))] = np.nan
    return values


def bad_cell(
    tally: Tally, mark: str, reading: Reading, place: Callable[[PlacedCell], str]
) -> InputError | None:
    """The fault of the first cell that is not a number written with `mark`."""
    other = ".,".replace(mark, "")
    unfit = [kind for kind in (CellKind.WORD, PROOF[other]) if kind in tally.first]
    if not unfit:
        return None
    kind = min(unfit, key=lambda kind: tally.first[kind])
    cell, count = tally.first[kind], sum(tally.counts[kind] for kind in unfit)
    problem = f"does not fit the column's decimal {MARK_NAMES[mark]} (--decimal)"
    if kind is CellKind.WORD:
        more = "is 1 more cell" if count == 2 else f"are {count - 1:,} more cells"
        problem = "is not a number" + f", nor {more}" * (count > 1)
    words = [*tally.words] if cell.text in tally.words and len(tally.words) <= 5 else [cell.text]
    return unreadable(place(cell), cell.text, problem, words, reading)


def unreadable(
    place: str, cell: str, problem: str, words: Sequence[str], reading: Reading
) -> InputError:
    label = f"Count {listed(map(quoted, words))} as missing"
    return InputError(
        f"{place}: {quoted(cell)} {problem}; "
        f"correct it, or count it as missing with --missing {for_shell(quoted(cell)[1:-1])}",
        option="missing",
        choices=(Choice(label, {"missing": (*reading.missing, *words)}),),
    )


def assumed_point(name: str, tally: Tally) -> list[str]:
    """The note on a column whose decimal mark nothing proves, where no question is asked."""
    if (cell := tally.first.get(CellKind.POINT_OR_THOUSANDS)) is None:
        return []
    return [
        f"In {column_label(name)}, {quoted(cell.text)} was read as a decimal; "
        f"if it means {for_float(cell.text, ',')}, give --decimal , (a comma)."
    ]


def thousands_or_decimal(
    tally: Tally, sep: str, place: Callable[[PlacedCell], str]
) -> InputError | None:
    """The question to ask about a column whose decimal mark nothing proves."""
    kinds = (CellKind.POINT_OR_THOUSANDS, CellKind.COMMA_OR_THOUSANDS)
    doubtful = [tally.first[kind] for kind in kinds if kind in tally.first]
    usual = kinds[1] not in tally.first and sep != ";" and not tally.counts[CellKind.HUNDREDS]
    if not doubtful or usual:
        return None
    cell = min(doubtful)
    return which_mark(place(cell), cell.text)


def which_mark(place: str, number: str) -> InputError:
    read = {mark: f"{float(for_float(number, mark)):g}" for mark in ".,"}
    return InputError(
        f"{place}: is {quoted(number)} {read['.']} or {read[',']}? "
        f"Give --decimal . for {read['.']}, or --decimal , for {read[',']}",
        option="decimal",
        choices=tuple(Choice(f"{number} is {read[mark]}", {"decimal": mark}) for mark in ".,"),
    )
