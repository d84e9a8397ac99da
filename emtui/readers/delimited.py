"""Text with one row a line, into a table."""

import io
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from emtui.core.errors import InputError
from emtui.core.table import Column, Table
from emtui.readers import columns, file_bytes, totals, units
from emtui.readers.body import Body, LeftOut
from emtui.readers.cells import WHOLES, CellKind, kinds_of
from emtui.readers.layout import Layout, find_layout, unique_names
from emtui.readers.reading import Reading, column_label
from emtui.readers.rows import Row, split_rows
from emtui.readers.scan import PlacedCell, Plan, Scan, scan
from emtui.readers.separator import check_separator

_FIRST_ROWS = 200


def lines_of(data: bytes) -> Iterator[str]:
    return (line.decode(errors="surrogatepass").removesuffix("\n") for line in io.BytesIO(data))


def read_delimited(data: bytes, name: str, sep: str, reading: Reading) -> Table:
    """`data` is tidy UTF-8. The notes cover the decimal mark, the header and what was left out."""
    rows = _first_rows(data, name, sep)
    layout = find_layout(rows, sep, reading)
    sample = [row for row in rows if row.line >= layout.start and len(row.cells) == layout.width]
    if reading.sep is None:
        check_separator(sample, sep, layout.header is not None)
    body, plan = Body(data, layout), _first_plan(sample, layout, reading)
    above = [row for row in rows if row.line < layout.start]
    table, lines = _read(name, body, plan, above, reading)
    count, chance = (0, 1.0) if reading.early else totals.closing_totals(table.columns)
    if chance < totals.CERTAIN:
        # Read again, since a label or a spelling in those rows may have swayed a column.
        del table
        return _read(name, replace(body, totals=tuple(lines[-count:])), plan, above, reading)[0]
    if chance < totals.SUSPECT:
        note = "The last row was kept, though it is the sum of the others; if so meant, delete it."
        return replace(table, notes=(*table.notes, note))
    return table


def _read(
    name: str, body: Body, plan: Plan, above: Sequence[Row], reading: Reading
) -> tuple[Table, Sequence[int]]:
    """The table, and the lines of its last rows."""
    plan, found = _settled(body, plan, reading)
    count, header = found.values.shape[1], body.layout.header
    file_bytes.check_count(count, file_bytes.MAX_ROWS, "rows", name)
    if count == 0:
        raise InputError(f"{name} has no rows of data")
    if count == 1 and header is None:
        raise InputError(f"{name} has one row and no header; a table needs more")
    for row in above:
        if header is None or row.line != header.line:
            under = header is not None and row.line > header.line
            found.left_out.add(
                row, body.layout.sep, "under the header" if under else "above the data"
            )
    return _table(name, body, plan, found, reading), found.last_lines


def _first_rows(data: bytes, name: str, sep: str) -> list[Row]:
    rows: list[Row] = []
    filled = cells = 0
    for row in split_rows(lines_of(data), sep):
        file_bytes.check_count(len(row.cells), file_bytes.MAX_COLUMNS, "columns", name)
        rows.append(row)
        filled, cells = filled + (not row.is_empty), cells + len(row.cells) * (not row.is_empty)
        if filled >= _FIRST_ROWS or (filled >= 10 and cells > 100_000):
            break
    if not any(row.filled for row in rows):
        raise file_bytes.empty(name)
    return rows


def _first_plan(sample: Sequence[Row], layout: Layout, reading: Reading) -> Plan:
    """A guess from the first rows. A right one saves a second pass; a wrong one does no harm."""
    counts = [Counter(kinds_of(row.cells[at] for row in sample)) for at in range(layout.width)]
    numeric = set(layout.numeric) - set(layout.units)
    text = [at not in numeric and CellKind.WORD in counts[at] for at in range(layout.width)]
    return _plan(counts, text, reading)


def _plan(counts: Sequence[Counter[CellKind]], text: Sequence[bool], reading: Reading) -> Plan:
    shared = columns.shared_mark(c for c, words in zip(counts, text, strict=True) if not words)
    return [
        None if words else reading.decimal or columns.own_mark(column) or shared or "."
        for column, words in zip(counts, text, strict=True)
    ]


def _settled(body: Body, plan: Plan, reading: Reading) -> tuple[Plan, Scan]:
    """Scan, and scan again if the whole of the table calls for another plan than its start did."""
    missing = reading.missing_cells
    codes: set[int] = set()
    tried: list[Plan] = []
    while True:
        # The quick pass does not keep the spelling of NA.
        found = scan(body, plan, missing, quick=not tried and not reading.not_missing)
        tried.append(plan)
        text = [
            columns.is_text(*pair, reading)
            for pair in zip(found.tallies, found.values, strict=True)
        ]
        # Codes such as 1, 2, 3+ show only when read as numbers, so text once is text for good.
        codes.update(at for at, words in enumerate(text) if words)
        counts = [tally.counts for tally in found.tallies]
        better = _plan(counts, [at in codes for at in range(len(plan))], reading)
        if better in tried:
            return plan, found
        plan = better
        del found


def _table(name: str, body: Body, plan: Plan, found: Scan, reading: Reading) -> Table:
    layout, count = body.layout, found.values.shape[1]
    spelled = layout.header.cells if layout.header else [""] * layout.width
    names = unique_names(spelled)
    numbering = Table(name, (), empty_rows=found.left_out.empty_rows(count, layout.width))
    counts = [tally.counts for tally, mark in zip(found.tallies, plan, strict=True) if mark]
    decided = reading.decimal or columns.shared_mark(counts)

    def place(at: int, cell: PlacedCell) -> str:
        row = numbering.row_number(cell.position)
        return f"row {row} (line {cell.line}), {column_label(names[at])}"

    kept: dict[int, Column] = {}
    notes: list[str] = []
    assumed: list[str] = []
    marks = set()
    for at, (tally, mark, values) in enumerate(zip(found.tallies, plan, found.values, strict=True)):
        if mark is None:
            written = Column(names[at], values, tuple(tally.codes))
            if read := units.as_numbers(written, reading, decided, numbering.row_number):
                kept[at] = read[0]
                notes.append(read[1])
            else:
                kept[at] = columns.text_column(names[at], list(tally.codes), values, reading)
                notes += columns.text_notes(kept[at], tally)
            continue
        seen = {kind for kind, times in tally.counts.items() if times} - {CellKind.MISSING}
        if not seen and not spelled[at].strip():
            notes.append(f"Left out column {at + 1} (empty, with no name).")
            continue
        fault = columns.bad_cell(tally, mark, reading, partial(place, at))
        if not (fault or decided or columns.own_mark(tally.counts)):
            fault = columns.thousands_or_decimal(tally, layout.sep, partial(place, at))
            assumed += [] if fault else columns.assumed_point(names[at], tally)
        numbers = columns.without_missing(values, mark, reading)
        kept[at] = Column(names[at], numbers, fault=fault, bad_rows=tuple(tally.bad_rows))
        if seen - WHOLES - {CellKind.WORD}:
            marks.add(columns.MARK_NAMES[mark])
    if not kept:
        raise InputError(f"every cell of {name} is missing")
    notes = [
        f"Decimal mark: {' in some columns, '.join(sorted(marks)) or 'none seen'}"
        f"{' in others' * (len(marks) > 1)}.",
        *assumed[:1],  # one remedy serves every such column
        f"Header: line {layout.header.line}." if layout.header else "Header: none.",
        *found.left_out.notes(),
        *notes,
        *columns.nothing_notes(((kept[at], found.tallies[at]) for at in kept), reading),
    ]
    return replace(
        numbering,
        columns=tuple(replace(kept[at], heading=spelled[at].strip(" \t")) for at in kept),
        notes=tuple(notes),
        spelled=partial(_spelled, body, tuple(kept)),
        decimal=reading.decimal or ("," if marks == {columns.MARK_NAMES[","]} else "."),
    )


def _spelled(body: Body, kept: tuple[int, ...]) -> Iterator[Sequence[str]]:
    for block in body.blocks():
        _, rows = body.rows(block, LeftOut(), 0)
        whole = len(kept) == body.layout.width
        yield from rows if whole else ([cells[at] for at in kept] for cells in rows)
