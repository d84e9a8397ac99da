"""A cell that was not edited leaves as it came."""

import csv
import io
import pickle
import random

import numpy as np
import pytest

import emtui
from emtui.core.table import Column, Table
from emtui.readers.frames import as_table
from emtui.readers.reading import Reading
from emtui.readers.sources import PIPED, Origin
from emtui.readers.tables import read_bytes, read_text
from emtui.readers.typed import parse_row, row_text, with_row, without_row
from emtui.reports.export import write_table

QUICK = {"model": "gaussian", "columns": "x", "k": 1, "n_init": 1, "max_iter": 1}
PEOPLE = "id,zip,x\n123456789012346679,00508,1.50\n123456789012346680,01001,2.0\n7,02,4\n8,,9.25\n"
CZECH = "město\xa0a okres,x\nPlzeň,1.5\nŠťáhlavy,2\nŽďár,4\n"


@pytest.fixture
def out(tmp_path):
    def written(table):
        write_table(table, tmp_path / "out.csv", Origin("memory"))
        return (tmp_path / "out.csv").read_bytes()

    return written


@pytest.fixture
def reopened(tmp_path):
    def saved(table):
        emtui.fit(table, **QUICK).save(tmp_path / "fit.json")
        return emtui.load(tmp_path / "fit.json").problem().table

    return saved


def test_deleting_a_row_respells_no_other(out, reopened):
    table, expected = without_row(read_text(PEOPLE), 2), PEOPLE.replace("7,02,4\n", "").encode()
    assert out(table) == out(reopened(table)) == expected


def test_editing_a_cell_respells_no_neighbour(out):
    table = read_text(PEOPLE)
    assert row_text(table, 0) == "123456789012346679, 00508, 1.50"
    table = with_row(table, 0, row_text(table, 0).replace("1.50", "3.10"))
    table = with_row(table, 4, "009, 00001, 1e3")
    assert out(table).decode() == PEOPLE.replace("1.50", "3.10") + "009,00001,1e3\n"


def test_a_neighbour_keeps_its_value_though_it_could_not_be_typed():
    text = 'a,b,c,x\n"1,200",-999,n.d.,1\n"1,300.5",5,2,2\n7,6,3,3\n'
    table = read_text(text, reading=Reading(missing=("-999", "n.d.")))
    typed = '"1,200", -999, n.d., 8'
    assert parse_row(typed, table, 0) == {"x": "8"}
    values = [column.values[0] for column in with_row(table, 0, typed).columns]
    np.testing.assert_array_equal(values, [1200, np.nan, np.nan, 8])


def test_a_typed_number_takes_the_tables_decimal_mark(out):
    table = with_row(read_text("x;y\n1,5;2\n2,5;3\n"), 2, "2.50; 1,250")
    assert out(table) == b"x;y\n1,5;2\n2,5;3\n2,50;1,250\n"
    assert table.cells(2) == ["2.5", "1.25"]
    with pytest.raises(emtui.InputError, match=r"the point in '1\.250' could mark"):
        with_row(table, 0, "1.250; 2")


def test_an_edit_keeps_levels_in_their_own_order():
    table = Table("t", (Column("size", np.array([0.0, 1, 2]), ("low", "mid", "high")),))
    assert with_row(table, 3, "extra").columns[0].levels == ("low", "mid", "high", "extra")


def test_a_piped_table_keeps_its_spelling_in_a_saved_fit(tmp_path, monkeypatch, out):
    monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO(PEOPLE.encode()), encoding="utf-8")
    )
    emtui.fit("-", **QUICK).save(tmp_path / "fit.json")
    fit = emtui.load(tmp_path / "fit.json")
    assert fit.provenance.origin.name == PIPED
    assert out(fit.problem().table) == b"x\n1.50\n2.0\n4\n9.25\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("\ufeffGröße,x\nä,1.5\nb,2\nc,4\n", f"utf-{x}") for x in ("8", "16-le", "16-be")),
        ("\ufeffa,x\na,1.5\nb,2\nc,4\n", "utf-8"),
        (CZECH, "cp1250"),
        ("город,x\nМосква,1.5\nКиїв,2\nЃ,4\n", "cp1251"),
        ("都市,x\n東京,1.5\n大阪表ソ,2\n、あ,4\n", "shift_jis"),
    ],
)
@pytest.mark.parametrize("named", [False, True])
def test_the_sources_bytes_survive(out, reopened, text, encoding, named):
    data = text.encode(encoding)
    table = read_bytes(data, reading=Reading(encoding=encoding if named else None))
    assert out(table) == out(reopened(with_row(table, 1, row_text(table, 1)))) == data


def test_a_letter_that_the_encoding_lacks_is_refused_if_typed_and_escaped_if_added(tmp_path):
    (source := tmp_path / "in.csv").write_bytes("name,x\nGröße,1.5\nb,2\n".encode("cp1252"))
    with pytest.raises(emtui.InputError, match="cp1252, which has no 'ň'"):
        with_row(read_bytes(source.read_bytes()), 2, "Plzeň, 3")
    fit = emtui.fit({"x": [1.5, 2, 4], "g": ["Plzeň"] * 3}, labels="g", k=1)
    fit.write_rows(tmp_path / "out.csv", source)
    assert b"Gr\xf6\xdfe,1.5,Plze\\u0148," in (tmp_path / "out.csv").read_bytes()


def test_added_columns_leave_the_others_as_spelled(out):
    table = read_text("id;x\n007;1,50\n008;2,5\n")
    wider = table.with_columns([*table.columns, *as_table({"w": [0.5, None]}).columns])
    assert out(pickle.loads(pickle.dumps(wider))) == b"id;x;w\n007;1,50;0,5\n008;2,5;\n"


@pytest.mark.parametrize(
    "text",
    [PEOPLE, "HTTHH\n7/10\n", "5, 9, 8", "a cat sat on the mat today\nthe dog ran far off\n"],
)
def test_tables_pickle(out, reopened, text):
    read = read_bytes(text.encode())
    edited = without_row(with_row(read, len(read), row_text(read, 0)), 1)
    for table in [read, edited, *([reopened(edited)] if text is PEOPLE else [])]:
        assert out(pickle.loads(pickle.dumps(table))) == out(table)


def cell_makers(rng, mark):
    words = ["Größe", "a,b", 'say "hi"', "x;y", "dark red", "3.10", "NA", "", "b"]
    return [
        lambda: str(rng.randrange(10**18, 10**19)),
        lambda: f"{rng.randrange(3000):05}",
        lambda: f"{rng.uniform(-9, 9):+.{rng.choice([1, 2, 20])}f}".replace(".", mark),
        lambda: rng.choice(["1e3", "1E-02", f"2{mark}50", "-0", "NA", "", "n/a", "1 000"]),
        lambda: rng.choice(words),
    ]


@pytest.mark.parametrize("seed", range(60))
def test_any_edits_leave_the_other_cells_as_they_came(out, reopened, seed):
    rng = random.Random(seed)
    sep, mark = rng.choice([(",", "."), (";", ",")])
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    makers = [lambda: f"{rng.uniform(1, 99):.4f}".replace(".", mark)]
    makers += rng.choices(cell_makers(rng, mark), k=rng.randrange(5))
    names = ["x", *(f"c{at}" for at in range(1, len(makers)))]
    rows = [[make() for make in makers] for _ in range(rng.randrange(12, 30))]
    csv.writer(text := io.StringIO(), delimiter=sep).writerows([names, *rows])
    data = text.getvalue().encode(encoding)
    encoding = "utf-8" if data.isascii() else encoding
    table = read_bytes(data, "t.csv", Reading(sep=sep, header=True))
    for _ in range(rng.randrange(1, 9)):
        index, at = rng.randrange(len(rows)), rng.randrange(len(makers))
        if (edit := rng.choice(["delete", "add", "change"])) == "delete":
            table = without_row(table, index)
            del rows[index]
            continue
        if edit == "add":
            index, cells = len(rows), [make() for make in makers]
            rows.append(cells)
        else:
            cells = next(csv.reader([row_text(table, index)], skipinitialspace=True))
            cells[at] = rows[index][at] = makers[at]()
        csv.writer(typed := io.StringIO(), quoting=csv.QUOTE_ALL).writerow(cells)
        table = with_row(table, index, typed.getvalue())
    for each in (table, reopened(table)):
        lines = out(each).decode(encoding).splitlines()
        assert list(csv.reader(lines, delimiter=sep)) == [names, *rows]
