import csv
import os
import stat

import numpy as np
import pytest
from samples import sample

import emtui
from emtui.catalog import MODELS
from emtui.fits.writing import writing
from emtui.readers.tables import read_table
from emtui.reports import export

posix = pytest.mark.skipif(os.name != "posix", reason="needs links and modes")


@pytest.fixture
def written(tmp_path):
    def rows(data, **options):
        if isinstance(data, str):
            (tmp_path / "in.csv").write_text(data, "utf-8")
            data = tmp_path / "in.csv"
        fit = emtui.fit(data, **{"k": 2, **options}, n_init=1, max_iter=20)
        fit.write_rows(tmp_path / "out.csv")
        with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
            return fit, list(csv.DictReader(file))

    return rows


@pytest.mark.parametrize("model", MODELS)
def test_rows_hold_their_cells_and_the_fits_answer(model, written):
    columns, options = sample(model)
    fit, rows = written(columns, **options)
    assert {name: [float(row[name]) for row in rows] for name in columns} == {
        name: line.tolist() for name, line in columns.items()
    }
    if not fit.groups:
        assert [float(row["ability"]) for row in rows] == pytest.approx(fit.predict())
        return
    label = {"hmm": "state", "lda": "topic"}.get(model.partition("-")[0], "label")
    assert [row[label] for row in rows] == [fit.groups[group] for group in fit.predict()]
    shares = [float(row["share_B" if model == "lda" else "p_B"]) for row in rows]
    assert shares == pytest.approx(fit.responsibilities()[:, 1])


@pytest.mark.parametrize("cells", [1, 40, 20_000])
def test_rows_keep_their_place_and_spelling(written, monkeypatch, cells):
    monkeypatch.setattr(export, "_CELLS_AT_ONCE", cells)
    text = 'id,x,y\n007,1.50,2\n,,\n,,\n"a,""b""",NA,3\nc,,\nd,2.5e0,5\ne,4,6.5\n'
    fit, rows = written(text, k=1, columns="x,y")
    assert [row["id"] for row in rows] == ["007", "", "", 'a,"b"', "c", "d", "e"]
    assert [row["x"] for row in rows] == ["1.50", "", "", "NA", "", "2.5e0", "4"]
    assert [row["label"] for row in rows] == ["A", "", "", "A", "", "A", "A"]
    assert [bool(row["x_sd"]) for row in rows] == [at == 3 for at in range(7)]
    assert float(rows[3]["x_filled"]) == pytest.approx(fit.infer().filled[0, 1])
    assert (rows[0]["x_filled"], rows[4]["x_filled"]) == ("1.5", "")


def test_a_missing_level_is_filled_in_by_name(written):
    _, rows = written("a,b\nx,u\nx,u\nx,\ny,v\ny,v\n", model="categorical")
    assert rows[2]["b_filled"] == "u" and float(rows[2]["b_chance"]) > 0.9


def test_new_names_give_way_to_the_sources(written):
    _, rows = written("x,Label,label_2,p_A\n1.5,a,b,c\n2.5,d,e,f\n", k=1, columns="x")
    added = ["label_3", "confidence", "p_A_2", "log_density", "percentile"]
    assert list(rows[0]) == ["x", "Label", "label_2", "p_A", *added]


@pytest.mark.parametrize("formula", ["=1+1", "@SUM(A1)", "+A1", "-2+3", "-1-1", "-e1", "＝1", "=7"])
@pytest.mark.parametrize("from_file", [True, False])
def test_formulas_stay_text_and_numbers_stay_numbers(written, formula, from_file):
    data = {"x": [-1.5, -2e-07, 3.5], "=name": [formula, "b", "b"]}
    text = f"x,=name\n-1.5,{formula}\n-2e-07,b\n3.5,b\n"
    _, rows = written(text if from_file else data, labels="=name")
    assert rows[0]["'=name"] == rows[0]["label"] == "'" + formula
    assert [row["x"] for row in rows] == ["-1.5", "-2e-07", "3.5"]


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
def test_decimal_commas_read_back(tmp_path, name):
    (tmp_path / "in.csv").write_text("x;y\n1,250;1\n1,5;2\n;2\n7,75;9\n8,125;8\n9,5;11\n", "utf-8")
    fit = emtui.fit(tmp_path / "in.csv", k=2, covariance="diag")
    fit.write_rows(tmp_path / name)
    back = {column.name: column.values for column in read_table(tmp_path / name).columns}
    assert "." not in (tmp_path / name).read_text("utf-8")
    np.testing.assert_array_equal(back["x"], [1.25, 1.5, np.nan, 7.75, 8.125, 9.5])
    np.testing.assert_allclose(back["p_B"], fit.responsibilities()[:, 1], rtol=1e-8)


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    (path := tmp_path / "out.csv").write_text("old", "utf-8")
    with pytest.raises(emtui.InputError, match="no space left"), writing(path) as file:
        file.write("new")
        raise OSError(28, "No space left on device")
    assert [(each, each.read_text("utf-8")) for each in tmp_path.iterdir()] == [(path, "old")]


@posix
def test_a_write_keeps_links_and_permissions(tmp_path):
    target, link, fresh, usual = (tmp_path / name for name in ("target", "link", "fresh", "usual"))
    target.touch(0o640)
    usual.touch()
    link.symlink_to(target)
    for path in (link, fresh):
        with writing(path) as file:
            file.write("new")
    assert link.is_symlink() and target.read_text("utf-8") == "new"
    assert stat.S_IMODE(target.stat().st_mode) == 0o640
    assert fresh.stat().st_mode == usual.stat().st_mode


@posix
@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize("method", ["write_rows", "write_report", "save"])
def test_the_source_is_never_replaced(tmp_path, link, method):
    (source := tmp_path / "in.csv").write_text("x\n1.5\n2\n4\n", "utf-8")
    link(source, tmp_path / "alias")
    with pytest.raises(emtui.InputError, match="is the source"):
        getattr(emtui.fit(source, k=1), method)(tmp_path / "alias")
