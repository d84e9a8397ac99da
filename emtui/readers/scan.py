"""One pass over the rows: their values under a plan, and what each column was seen to hold."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from emtui.core.arrays import Floats
from emtui.readers.body import Body, LeftOut, TextBlock
from emtui.readers.cells import FITS, PROOF, CellKind, for_float, kind_of, kinds_of, shape_of
from emtui.readers.rows import unquoted

# For each column, the decimal mark to read its numbers with, or None to read it as text.
Plan = Sequence[str | None]
MOST_WORDS = 20


class PlacedCell(NamedTuple):
    position: int
    line: int
    text: str


class Codes(dict[str, int]):
    """Numbers each new spelling as it is looked up."""

    def __missing__(self, spelling: str) -> int:
        self[spelling] = code = len(self)
        return code


@dataclass
class Tally:
    counts: Counter[CellKind] = field(default_factory=Counter)
    first: dict[CellKind, PlacedCell] = field(default_factory=dict)
    words: Counter[str] = field(default_factory=Counter)  # the first few among numbers
    gaps: set[str] = field(default_factory=set)  # how missing cells among numbers are spelled
    bad_rows: list[int] = field(default_factory=list)  # neither missing nor a number that fits
    codes: Codes = field(default_factory=Codes)  # every spelling of a text column


@dataclass
class Scan:
    values: Floats  # (columns, rows)
    tallies: list[Tally]
    left_out: LeftOut
    last_lines: Sequence[int]  # those of the closing rows


def scan(body: Body, plan: Plan, missing: frozenset[str], *, quick: bool) -> Scan:
    """Read every row. If `quick`, plain blocks are converted whole and tallied only roughly."""
    sep, width = body.layout.sep, body.layout.width
    room = min(body.data.count(b"\n"), len(body.data) // width) + 1
    values, tallies, left_out = np.empty((width, room)), [Tally() for _ in plan], LeftOut()
    count = 0
    lines: Sequence[int] = ()
    for block in body.blocks():
        text = unquoted(block.text, sep) if quick and count and not block.is_last else None
        if text and (plain := _plain_block(text, sep, plan, tallies)) is not None:
            _tally_roughly(replace(block, text=text), sep, plain, plan, tallies, count)
            values[:, count : count + len(plain)] = plain.T
            count += len(plain)
            continue
        lines, rows = body.rows(block, left_out, count)
        for at, cells in enumerate(zip(*rows, strict=True)):
            tally, mark = tallies[at], plan[at]
            values[at, count : count + len(rows)] = (
                list(map(tally.codes.__getitem__, cells))
                if mark is None
                else _numbers(_blanked(cells, missing), mark, tally, count, lines)
            )
        count += len(rows)
    for tally, codes in zip(tallies, values[:, :count], strict=True):
        if tally.codes:
            _tally_text(tally, codes, missing)
    return Scan(values[:, :count], tallies, left_out, lines)


def _blanked(cells: Sequence[str], missing: frozenset[str]) -> Sequence[str]:
    if not missing:
        return cells
    return ["" if cell.strip().casefold() in missing else cell for cell in cells]


def _numbers(
    cells: Sequence[str], mark: str, tally: Tally, count: int, lines: Sequence[int]
) -> list[float]:
    kinds = kinds_of(cells)
    present, fits = set(kinds), FITS[mark]
    respelled = for_float("\0".join(cells), mark).split("\0")
    if present <= fits:
        numbers = list(map(float, map(str.strip, respelled)))
    else:
        pairs = zip(respelled, kinds, strict=True)
        numbers = [float(text.strip()) if kind in fits else math.nan for text, kind in pairs]
    if np.isinf(numbers).any():  # 1e999
        for at in np.flatnonzero(np.isinf(numbers)).tolist():
            numbers[at], kinds[at] = math.nan, CellKind.WORD
        present = set(kinds)
    if unfit := present - fits - {CellKind.MISSING}:
        tally.bad_rows += [row for row, kind in enumerate(kinds, count) if kind in unfit]
    for kind in present:
        tally.counts[kind] += kinds.count(kind)
        if kind not in tally.first:
            at = kinds.index(kind)
            tally.first[kind] = PlacedCell(count + at, lines[at], cells[at].strip())
    if CellKind.MISSING in present:
        gaps = (cell for cell, kind in zip(cells, kinds, strict=True) if kind is CellKind.MISSING)
        tally.gaps.update(map(str.strip, gaps))
    if CellKind.WORD in present and len(tally.words) <= MOST_WORDS:
        words = (cell for cell, kind in zip(cells, kinds, strict=True) if kind is CellKind.WORD)
        tally.words.update(map(str.strip, words))
    return numbers


def _tally_text(tally: Tally, codes: Floats, missing: frozenset[str]) -> None:
    times = np.bincount(codes.astype(np.intp), minlength=len(tally.codes)).tolist()
    for kind, count in zip(kinds_of(_blanked(list(tally.codes), missing)), times, strict=True):
        tally.counts[kind] += count


def _plain_block(text: str, sep: str, plan: Plan, tallies: list[Tally]) -> Floats | None:
    """A block's values, shape (rows, columns), if `loadtxt` reads it just as `_numbers` would.

    What `loadtxt` accepts beyond our numbers is infinities, and NaN, which is missing anyway.
    Blank lines it would skip, so the shape is checked too.
    """
    marks = set(plan) - {None}
    if len(marks) != 1 or "#" in text or not text.strip():
        return None
    if sep == " " and not text.isascii():
        return None
    if marks == {","}:
        if "." in text or sep == "," or None in plan:
            return None
        text = text.replace(",", ".")
    converters = {at: tallies[at].codes.__getitem__ for at, mark in enumerate(plan) if mark is None}
    values = _load(text, sep, converters) if "NA" not in text else None
    if values is None and sep != " " and f"\n{sep * (len(plan) - 1)}\n" not in f"\n{text}\n":
        values = _load(_gaps_as_nan(text, sep), sep, converters)
    if values is None or values.shape != (text.count("\n") + 1, len(plan)):
        return None
    return None if np.isinf(values).any() else values


def _load(text: str, sep: str, converters: Mapping[int, object]) -> Floats | None:
    try:
        return np.loadtxt(  # type: ignore[call-overload]
            text.split("\n"),
            delimiter=None if sep == " " else sep or "\1",
            converters=converters or None,
            comments=None,
            ndmin=2,
        )
    except ValueError:
        return None


def _gaps_as_nan(text: str, sep: str) -> str:
    """Respell the two commonest missing cells. In a text column, `nan` is missing as well."""
    if not sep:
        return text.replace("NA", "nan")
    text = sep + text.replace("\n", f"{sep}\n{sep}") + sep
    for gap in (f"{sep}NA{sep}", sep + sep):
        if gap in text:  # twice, because neighbours share a separator
            text = text.replace(gap, f"{sep}nan{sep}").replace(gap, f"{sep}nan{sep}")
    return text.replace(f"{sep}\n{sep}", "\n")[1:-1]


def _tally_roughly(
    block: TextBlock, sep: str, values: Floats, plan: Plan, tallies: list[Tally], count: int
) -> None:
    """Count a plain block's numbers, and note their spellings while the decimal mark is open."""
    marks = [(at, mark) for at, mark in enumerate(plan) if mark]
    numbers = (~np.isnan(values)).sum(axis=0).tolist()
    for at, _ in marks:
        tallies[at].counts[CellKind.WHOLE] += numbers[at]
    mark = marks[0][1]
    if any(PROOF[mark] in tally.first for tally in tallies):
        return
    if mark not in block.text:
        for column in np.flatnonzero(((abs(values) >= 100) & (abs(values) < 1000)).any(axis=0)):
            tallies[column].counts[CellKind.HUNDREDS] += 1
        return
    lines, shapes = block.text.split("\n"), shape_of(block.text).split("\n")
    one_of_each = dict(zip(reversed(shapes), range(len(lines) - 1, -1, -1), strict=True))
    for row in sorted(one_of_each.values()):
        cells = lines[row].split(None if sep == " " else sep or "\1")
        for at, _ in marks:
            if (kind := kind_of(cells[at])) not in tallies[at].first:
                cell = PlacedCell(count + row, block.line + row, cells[at].strip())
                tallies[at].first[kind] = cell
                tallies[at].counts[kind] += 1
