"""Reading a table from a file, standard input or pasted text. See docs/reading.md."""

import hashlib
from dataclasses import replace
from itertools import islice
from pathlib import Path

from emtui.core.errors import InputError
from emtui.core.table import Table, legible
from emtui.readers import file_bytes, lists
from emtui.readers.delimited import lines_of, read_delimited
from emtui.readers.parquet import is_parquet, read_parquet
from emtui.readers.reading import Reading, separator_name
from emtui.readers.rows import reason_to_skip
from emtui.readers.separator import find_separator, is_prose, meaningful
from emtui.readers.workbook import is_workbook, read_workbook

_DECIDE = Reading()


def read_table(source: str | Path, reading: Reading = _DECIDE) -> Table:
    """Read a file, or standard input for `-`."""
    return read_bytes(file_bytes.load(source), file_bytes.name_of(source), reading)


def read_bytes(data: bytes, name: str = "data", reading: Reading = _DECIDE) -> Table:
    digest = _digest(data)
    data = file_bytes.unpack(data, name)
    if is_workbook(data, name):
        return replace(read_workbook(data, name, reading), digest=digest, early=reading.early)
    if reading.sheet is not None:
        raise InputError(f"{name} is not a workbook, so it has no sheets", option="sheet")
    if is_parquet(data):
        return replace(read_parquet(data, name, reading), digest=digest)
    text, encoding = file_bytes.decode(data, name, reading.encoding)
    del data  # so that a large file is never held three times over
    data = file_bytes.tidy(text, name)
    del text
    return _from_bytes(_read(data, name, reading), encoding, digest, reading)


def read_text(text: str, name: str = "pasted text", reading: Reading = _DECIDE) -> Table:
    data = file_bytes.tidy(text, name)
    return replace(_read(data, name, reading), digest=_digest(data), early=reading.early)


def read_clean(data: bytes, name: str) -> Table:
    """Read UTF-8 with commas, decimal points and a header, with nothing to detect or import."""
    table = read_text(data.decode(), name, Reading(sep=",", decimal=".", header=True))
    return replace(table, digest=_digest(data))


def read_documents(source: str | Path, reading: Reading = _DECIDE) -> Table:
    """Read one document a line, as a single text column named `text`."""
    data, name = file_bytes.load(source), file_bytes.name_of(source)
    text, encoding = file_bytes.decode(file_bytes.unpack(data, name), name, reading.encoding)
    table = lists.documents(file_bytes.tidy(text, name), name)
    return _from_bytes(table, encoding, _digest(data), reading)


def _from_bytes(
    table: Table, encoding: file_bytes.Encoding, digest: str, reading: Reading
) -> Table:
    table = replace(table, encoding=encoding.codec, byte_order_mark=encoding.byte_order_mark)
    return replace(table, notes=(encoding.note, *table.notes), digest=digest, early=reading.early)


def _read(data: bytes, name: str, reading: Reading) -> Table:
    written = (legible(line) for line in lines_of(data) if line.strip(" \t,;"))
    first_lines = list(islice((x for x in written if reason_to_skip(x) != "comment"), 200))
    lines = meaningful(first_lines)
    if not lines:
        raise file_bytes.empty(name)
    if reading.sep is None and not reading.header:
        if coins := lists.read_coins(data, name):
            return coins
        if is_prose(lines) and not name.lower().removesuffix(".gz").endswith((".csv", ".tsv")):
            return lists.documents(data, name)
    if len(lines) == 1 and (column := lists.read_one_line(lines[0], name, reading)):
        return column
    sep = find_separator(first_lines, reading)
    table = read_delimited(data, name, sep, reading)
    return replace(table, notes=(f"Separator: {separator_name(sep)}.", *table.notes))


def digests_with_either_line_end(data: bytes) -> set[str]:
    """Git changes line ends between Windows and other systems, and the table stays the same."""
    plain = data.replace(b"\r\n", b"\n")
    return {_digest(plain), _digest(plain.replace(b"\n", b"\r\n"))}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
