"""Text that is not laid out in columns: one line of numbers, coin flips, documents."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from emtui.core.errors import InputError
from emtui.core.table import Column, Table, legible
from emtui.readers import file_bytes
from emtui.readers.cells import NUMBERS, CellKind, is_number, kinds_of
from emtui.readers.delimited import lines_of, read_delimited
from emtui.readers.reading import Reading
from emtui.readers.separator import comma_role
from emtui.readers.typed import coin_counts

_BRACKETS = re.compile(r"\[(.*)\]|c?\((.*)\)|(?:np\.)?array\(\[(.*)\]\)")


def read_one_line(line: str, name: str, reading: Reading) -> Table | None:
    """A line of numbers as one column; None if it is something else."""
    line = line.strip()
    if inside := _BRACKETS.fullmatch(line):
        line = inside[inside.lastindex or 0].strip()
    sep = reading.sep or next((s for s in ("\t", ";", "|", ", ", " ", ",") if s in line), None)
    if sep is None or reading.header:
        return None
    file_bytes.check_count(line.count(sep), file_bytes.MAX_ROWS, "values", name)
    items = line.split() if sep == " " else line.rstrip(sep).split(sep)
    if sep == ", " and not all(map(is_number, items)):
        items = line.rstrip(sep).split(",")
    kinds = kinds_of(items)
    if 2 * sum(kind in NUMBERS for kind in kinds) <= len(kinds) - kinds.count(CellKind.MISSING):
        return None
    if sep == ", " and reading.decimal is None:
        for item in items:
            if "," in item:
                raise comma_role(item, "", "," if CellKind.COMMA in kinds else ".")
    text = "\n".join(item.strip() or "NA" for item in items)
    one_column = replace(reading, sep="", header=False)
    table = read_delimited(text.encode(errors="surrogatepass"), name, "", one_column)
    return replace(table, notes=("One line of numbers, read as one column.", *table.notes))


def read_coins(data: bytes, name: str) -> Table | None:
    """Lines such as HTTHH or 7/10 as heads and flips; None if any line is something else."""
    counts = []
    for number, line in enumerate(lines_of(data), 1):
        if line.strip():
            try:
                found = coin_counts(line)
            except InputError as error:
                raise InputError(f"line {number}: {error}") from None
            if found is None:
                return None
            counts.append(found)
    heads, flips = np.array(counts, dtype=float).reshape(-1, 2).T
    if not (flips > 1).any():  # one letter a line is a sequence of symbols
        return None
    columns = Column("heads", heads), Column("flips", flips)
    return Table(name, columns, notes=("Each line is one set of coin flips.",))


def documents(data: bytes, name: str) -> Table:
    """One document a line. A blank line is a missing document, so rows keep the lines' numbers."""
    lines = [legible(line.strip()) for line in lines_of(data)]
    levels = sorted(set(lines) - {""})
    if not levels:
        raise file_bytes.empty(name)
    index = {level: at for at, level in enumerate(levels)}
    values = np.array([index.get(line, np.nan) for line in lines], dtype=float)
    column = Column("text", values, tuple(levels))
    note = "Each line is one document; --sep reads it as a table instead."
    return Table(name, (column,), (note,), spelled=partial(_spelled, data))


def _spelled(data: bytes) -> Iterator[Sequence[str]]:
    return ([line] for line in lines_of(data))
