"""Seeded laws of the reader, and its limits."""

import csv
import gzip
import io
import random
import sys
from pathlib import Path

import numpy as np
import pytest
from samples import cause_of

from emtui.core.errors import InputError
from emtui.readers import body, file_bytes, scan
from emtui.readers.reading import Reading
from emtui.readers.tables import read_bytes, read_table, read_text
from emtui.reports.table_summary import describe

FORMS = Path(__file__).parents[1] / "forms"


@pytest.mark.parametrize("seed", range(120))
def test_any_supported_form_reads_back(seed):
    chance = random.Random(seed)
    sep = chance.choice(",;\t| ")
    mark = "." if sep == " " else chance.choice(".,")
    gap = chance.choice(["NA", "n/a", "?", "NaN", "-", "." if sep == " " else ""])
    makers = [
        lambda: round(chance.gauss(0, 50), 2),
        lambda: chance.randrange(2000),
        lambda: chance.gauss(0, 1) * 10 ** chance.randrange(-20, 20),
        lambda: chance.choice(["red", "grün", "blue"]),
    ]
    columns = [makers[0], *chance.choices(makers, k=chance.randrange(1, 5))]
    rows = [
        [None if at and chance.random() < 0.1 else make() for at, make in enumerate(columns)]
        for _ in range(chance.randrange(8, 30))
    ]
    names = [f"größe_{letter}" for letter in "abcde"[: len(columns)]]
    text = io.StringIO()
    text.write(chance.choice(["", "Field notes\n\n", "# exported\n"]))
    csv.writer(text, delimiter=sep, lineterminator=chance.choice(["\n", "\r\n"])).writerows(
        [names, *([gap if c is None else str(c).replace(".", mark) for c in r] for r in rows)]
    )
    encoding = chance.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    table = read_bytes(text.getvalue().encode(encoding), "a.csv")
    assert table.names == names
    for column, cells in zip(table.columns, zip(*rows, strict=True), strict=True):
        assert column.fault is None
        found = [
            None if np.isnan(value) else column.name_of(value) if column.levels else value
            for value in column.values
        ]
        assert found == list(cells)


def damaged(chance, seeds):
    pieces = [*'019.,;\t| "\n\n\r#-e+é', "NA", "Total", "x", "1e999", "1.200", "---", "HT", "\x1c"]
    if (way := chance.randrange(4)) == 0:
        return chance.randbytes(chance.randrange(60))
    if way == 1:
        return "".join(chance.choices(pieces, k=chance.randrange(40))).encode()
    data = bytearray(chance.choice(seeds))
    for _ in range(chance.randrange(1, 5)):
        at = chance.randrange(len(data) + 1)
        data[at : at + chance.choice([0, 1, 1, 9])] = chance.choice(["", *pieces]).encode()
    return bytes(data)


def test_any_bytes_give_a_table_or_a_refusal():
    chance = random.Random(0)
    seeds = [path.read_bytes() for path in sorted(FORMS.iterdir()) if path.suffix != ".json"]
    options = [{}, {}, {}, {"header": True}, {"header": False}, {"sep": " "}, {"decimal": ","}]
    tables = 0
    for _ in range(800):
        try:
            table = read_bytes(damaged(chance, seeds), "a", Reading(**chance.choice(options)))
        except InputError as error:
            assert cause_of(error)
            continue
        tables += 1
        assert describe(table)["rows"] == len(list(table.spelled())) > 0
    assert tables > 100


def outcome(text):
    try:
        table = read_text(text)
    except InputError as error:
        return str(error)
    columns = [(c.name, c.levels, str(c.fault or c.values.tolist())) for c in table.columns]
    return columns, table.notes, table.empty_rows, list(table.spelled())


@pytest.mark.parametrize("seed", range(108))
def test_whole_blocks_read_as_single_cells_do(seed, monkeypatch):
    """One oddity far down a long table, read in one careful block and in many quick ones."""
    chance = random.Random(seed)
    sep = chance.choice(",;\t ")
    makers = [
        lambda: f"{chance.gauss(0, 9):.2f}".replace(".", "," if sep == ";" else "."),
        lambda: f"{chance.uniform(1, 99):.3f}",
        lambda: str(chance.randrange(99)),
    ]
    columns = [*chance.choices(makers, k=2), chance.choice([*makers, lambda: chance.choice("abc")])]
    rows = [[make() for make in columns] for _ in range(400)]
    oddities = ["", "NA", "inf", "1e999", "1_0", "980", "1.200", "1,5", "0.5", "٣", '"a\n\nb"', "?"]
    oddities += ['"7"', '""', '"1"2', '1"2"', '"a,b"', ' "3"']
    rows[chance.randrange(220, 300)][chance.randrange(3)] = oddities[seed % len(oddities)]
    rows.insert(330, chance.choice([[""], [""] * 3, ["# a", "1", "2"], ["NA"] * 3]))
    text = "\n".join(map(sep.join, [["x", "y", "z"], *rows]))
    careful = outcome(text)
    monkeypatch.setattr(body, "BLOCK_BYTES", 64)
    monkeypatch.setattr(body, "_ROOM_FOR_FOOTNOTES", 64)
    assert outcome(text) == careful


def test_a_long_plain_table_is_converted_in_whole_blocks(monkeypatch):
    cells, one_by_one = [], scan._numbers
    monkeypatch.setattr(scan, "_numbers", lambda c, *rest: cells.extend(c) or one_by_one(c, *rest))
    table = read_text("x,y,kind\n" + "1.25,,a\n-0.5,3,b\n" * 100_000)
    assert (table.columns[0].values.sum(), table.columns[1].missing) == (75_000, 100_000)
    assert 0 < len(cells) < 100_000


def test_late_rows_can_change_what_a_column_is():
    table = read_text("x;y;z\n" + "1.200;;1\n" * 300 + "2,5;red;1\n")
    assert table.columns[0].values[[0, -1]].tolist() == [1200, 2.5]
    assert table.columns[1].levels == ("red",)


def test_unreadable_sources(tmp_path):
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.7\n1 0 obj\n")
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"x\n1\n2\n")[:-6])
    (tmp_path / "a.xlsx").write_bytes((FORMS / "second-sheet.xlsx").read_bytes()[:900])
    for name, words in [
        ("nowhere.csv", "cannot read"),
        ("a\0b", "cannot read"),
        (".", "folder"),
        ("a.pdf", "a PDF"),
        ("a.gz", "damaged gzip"),
        ("a.xlsx", "damaged workbook"),
    ]:
        with pytest.raises(InputError, match=words):
            read_table(tmp_path / name)


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"x\n1\n2\n"), encoding="utf-8"))
    table = read_table("-")
    assert (table.name, table.columns[0].values.tolist()) == ("standard input", [1, 2])


def test_endless_standard_input_is_cut_off(monkeypatch):
    class Endless:
        buffer = property(lambda self: self)

        def read(self, size):
            return b"1\n" * (size // 2)

    monkeypatch.setattr(file_bytes, "MAX_BYTES", 3_000_000)
    monkeypatch.setattr(sys, "stdin", Endless())
    with pytest.raises(InputError, match=r"at least 3,145,728 bytes and the limit is 3,000,000"):
        read_table("-")


def test_a_gzip_bomb_is_refused_before_it_is_all_unpacked(monkeypatch):
    monkeypatch.setattr(file_bytes, "MAX_BYTES", 1_000_000)
    with pytest.raises(InputError, match="unpacked, holds at least 1,048,576 bytes"):
        read_bytes(gzip.compress(b"0" * 1_000_000) * 500, "bomb.gz")


@pytest.mark.parametrize(
    ("limit", "value", "data", "words"),
    [
        ("MAX_BYTES", 5, b"x\n1\n2\n", "6 bytes and the limit is 5"),
        ("MAX_ROWS", 2, b"x\n1\n2\n3\n", "3 rows and the limit is 2"),
        ("MAX_ROWS", 2, b"1\n" * 2000, "2,000 lines and the limit is 2"),
        ("MAX_COLUMNS", 2, b"x,y,z\n1,2,4\n", "3 columns and the limit is 2"),
        ("MAX_WORKBOOK_BYTES", 5, b"PK\x03\x04....", "8 bytes of workbook and the limit is 5"),
    ],
    ids=["bytes", "rows", "lines", "columns", "workbook"],
)
def test_limits_state_the_size_found(limit, value, data, words, monkeypatch, tmp_path):
    monkeypatch.setattr(file_bytes, limit, value)
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(InputError, match=words):
        read_table(tmp_path / "a")
