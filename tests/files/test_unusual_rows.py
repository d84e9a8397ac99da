"""Densities, percentiles and cells that a fit cannot take, as `--out` and `apply` give them."""

import csv
import json
import pickle
import shutil

import numpy as np
import pytest
from samples import TESTS, posed, sample

import emtui
from emtui.catalog import MODELS
from emtui.cli import main
from emtui.fits.applying import assessed


def applied(capsys, saved, rows, folder):
    (folder / "new.csv").write_text(rows, "utf-8")
    assert not main(["apply", *map(str, (saved, folder / "new.csv", "--out", folder / "out.csv"))])
    with (folder / "out.csv").open(encoding="utf-8") as file:
        return [*csv.DictReader(file)], capsys.readouterr()


def test_apply_places_and_counts_new_rows(tmp_path, capsys):
    emtui.fit("faithful", k=2).save(saved := tmp_path / "fit.json")
    rows, said = applied(capsys, saved, "eruptions,waiting\n4.3,80\n,\n9,20\n2,\n", tmp_path)
    assert [*rows[0]][-2:] == ["log_density", "percentile"]
    typical, empty, odd, partial = (row["percentile"] for row in rows)
    assert float(typical) > 90 and (empty, odd) == ("", "0") and 30 < float(partial) < 90
    assert "Unusual  1 row: row 3" in said.out


def test_an_unseen_level_is_flagged_and_stops_nothing(tmp_path, capsys):
    table = {"=a": [*"xxxyyyxy"], "b": [*"uuuvvvvu"], "c": [*"ppqqqqpp"]}
    emtui.fit(table, model="categorical", k=2).save(saved := tmp_path / "fit.json")
    rows, said = applied(capsys, saved, "=a,b,c\nx,u,p\nz,u,p\n,u,p\nz,w,q\n", tmp_path)
    assert [row["ignored_cells"] for row in rows] == ["", "'=a", "", "'=a | b"]
    assert rows[1]["'=a"] == "z" and rows[1]["log_density"] == rows[2]["log_density"] != ""
    assert "Row 2, column =a: z is a level that the fit never saw" in said.err
    assert "1 more cell there (row 4)" in said.err and "Row 4, column b: w" in said.err


@pytest.mark.parametrize(
    ("model", "bad", "more"),
    [
        ("poisson", -1, {}),
        ("poisson", 2.5, {}),
        ("binomial", 99, {}),
        ("gamma", 0, {}),
        ("gaussian", -3, {"transform": "log"}),
        ("gaussian", 1e200, {}),
        ("irt-2pl", 7, {}),
        ("irt-graded", 7, {}),
        ("hmm-categorical", 7, {}),
    ],
)
def test_a_cell_that_the_family_cannot_take_counts_as_missing(model, bad, more):
    columns, options = sample(model)
    fit = emtui.fit(columns, **options, **more, n_init=1, k=1 if "irt" in model else 2)
    columns["x1"][4] = np.nan
    expected = fit.score_samples(columns)
    columns["x1"][4] = bad
    with pytest.warns(UserWarning, match="Row 5, column x1: .* taken as missing"):
        np.testing.assert_array_equal(fit.score_samples(columns), expected)
        assert [*pickle.loads(pickle.dumps(fit.problem(columns))).ignored] == ["x1"]


@pytest.mark.parametrize("model", [name for name in MODELS if name != "lda"])
def test_a_lone_new_row_may_lack_any_of_its_cells(model):
    columns, options = sample(model)
    fit = emtui.fit(columns, **options, n_init=1, max_iter=3, k=posed(columns, **options).k)
    for lacking in (options["columns"][:1], options["columns"]):
        row = {name: [np.nan if name in lacking else own[0]] for name, own in columns.items()}
        problem = fit.problem(row)
        assert assessed(fit, problem).get("n_unusual", 0) == 0
        percentile = fit.to_frame(row).get("percentile")
        judged = len(lacking) == 1 and "target" not in options
        assert percentile is None or percentile.notna().all() == bool(judged)


def test_words_for_numbers_and_bad_weights_still_stop_it():
    fit = emtui.fit({"x": [1.5, 2, 4, 7.5], "w": [1, 2, 1, 1]}, row_weights="w", k=1)
    with pytest.raises(emtui.InputError, match="row 1, column x: low is not a number"):
        fit.predict({"x": ["low", "high"]})
    with pytest.raises(emtui.InputError, match="row 1, column w: -1 is not a weight"):
        fit.predict({"x": [1, 2], "w": [-1, 1]})


@pytest.mark.parametrize("at_hand", [True, False])
def test_an_older_fit_takes_percentiles_from_its_rows(at_hand, tmp_path, capsys):
    for name in ("file-labelled.json", "plants.csv")[: 1 + at_hand]:
        shutil.copy(TESTS / "saved" / name, tmp_path)
    new = (TESTS / "saved" / "plants.csv").read_text("utf-8").replace(",", ".").replace(";", ",")
    rows, said = applied(capsys, tmp_path / "file-labelled.json", new, tmp_path)
    assert all(row["log_density"] and bool(row["percentile"]) == at_hand for row in rows)
    assert ("percentile is blank" in said.out) != at_hand


def test_damaged_quantiles_are_refused(tmp_path):
    emtui.fit("faithful", k=1).save(saved := tmp_path / "fit.json")
    document = json.loads(saved.read_text("utf-8"))
    document["densities"]["quantiles"].reverse()
    saved.write_text(json.dumps(document), "utf-8")
    with pytest.raises(emtui.InputError, match="its densities"):
        emtui.load(saved)
