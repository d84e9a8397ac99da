import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from samples import EVERY_CASE, sample, variants, varied

import emtui
from emtui.catalog import MODELS
from emtui.fits.saved import saved_source
from emtui.fits.saved.fit_file import is_saved_fit
from emtui.readers.tables import read_text
from emtui.reports.report import report_html

QUICK = {"n_init": 1, "max_iter": 8}


def again(fit, path):
    fit.save(path)
    return emtui.load(path)


def kinds(fit):
    return [warning["kind"] for warning in fit.warnings]


@pytest.mark.parametrize(("model", "variant"), list(variants()), ids=str)
def test_a_loaded_fit_scores_its_rows_as_the_fit_did(model, variant, tmp_path):
    columns, options = varied(model, variant, holes=True)
    fit = emtui.fit(columns, k=2, **options, **QUICK, errors=True)
    loaded = again(fit, tmp_path / "fit.json")
    assert loaded.to_dict() == fit.to_dict()
    assert loaded.summary() == fit.summary()
    assert (loaded.provenance.options, loaded.provenance.asked) == (
        fit.provenance.options,
        fit.provenance.asked,
    )
    np.testing.assert_equal(loaded.provenance.start, fit.provenance.start)
    score = next(x for x in (fit.log_likelihood, fit.inertia, fit.bound) if x is not None)
    assert loaded.score(columns) == pytest.approx(score, rel=1e-10)
    for rows in (columns, None):
        np.testing.assert_allclose(
            loaded.responsibilities(rows), fit.responsibilities(), atol=1e-12
        )


@pytest.fixture
def folder(tmp_path):
    """A table, and a fit of it saved in another folder."""
    (tmp_path / "fits").mkdir()
    (tmp_path / "x.csv").write_text("x\n1\n2\n3\n11\n12\n14\n-9\n", "utf-8")
    emtui.fit(tmp_path / "x.csv", k=2, model="gaussian", missing="-9").save(
        tmp_path / "fits/fit.json"
    )
    return tmp_path


@pytest.mark.parametrize(
    ("old", "new", "saved"),
    [("x.csv", "fits/x.csv", "fits/fit.json"), ("fits/fit.json", "fit.json", "fit.json")],
)
def test_a_source_is_found_after_a_move(folder, old, new, saved):
    (folder / old).rename(folder / new)
    assert emtui.load(folder / saved).problem().rows_used == 6


def test_a_copied_folder_uses_its_own_source(folder, tmp_path_factory):
    copy = shutil.copytree(folder, tmp_path_factory.mktemp("copy") / "all")
    assert Path(emtui.load(copy / "fits/fit.json").provenance.origin.name).samefile(copy / "x.csv")


@pytest.mark.parametrize("kind", ["source-missing", "source-changed"])
def test_a_fit_outlives_its_source(folder, kind):
    source, text = folder / "x.csv", (folder / "x.csv").read_bytes()
    source.unlink() if kind == "source-missing" else source.write_bytes(text + b"5\n")
    fit = again(emtui.load(folder / "fits/fit.json"), folder / "second.json")
    assert kinds(fit).count(kind) == 1
    assert "mean x" in fit.summary() and "mean x" in report_html(fit)
    assert fit.predict({"x": [13]}).tolist() == [1]
    with pytest.raises(emtui.InputError, match="no longer at hand"):
        fit.predict()
    source.write_bytes(text)
    assert kind not in kinds(emtui.load(folder / "second.json"))


def test_only_typed_rows_keep_their_unused_columns(tmp_path):
    path, options = tmp_path / "fit.json", {"columns": "X", "row_weights": "W", "k": 1}
    emtui.fit({"x": [1.5, 2, 4], "w": [1, 1, 2], "who": ["ann", "bo", "cy"]}, **options).save(path)
    assert emtui.load(path).problem().table.names == ["x", "w"]
    assert "ann" not in path.read_text("utf-8")
    typed = emtui.fit(read_text("x,w,who\n1.5,1,ann\n2,1,bo\n4,2,cy"), **options)
    assert again(typed, path).problem().table.cells(2) == ["4", "2", "cy"]


def test_a_bad_cell_does_not_come_back_as_a_missing_one(tmp_path):
    typed = emtui.fit(read_text("x,y\n1.5,1.5\n2,oops\n4,2.5\n5,3.5"), columns="x", k=1)
    with pytest.raises(emtui.InputError, match="oops"):
        emtui.fit(again(typed, tmp_path / "fit.json").problem().table, columns="y")


def test_too_many_rows_are_left_out_and_said_to_be(tmp_path, monkeypatch):
    monkeypatch.setattr(saved_source, "MOST_CELLS", 10)
    fit = emtui.fit(np.arange(11) / 7, k=1)
    with pytest.warns(UserWarning, match="not in the saved fit"):
        loaded = again(fit, tmp_path / "fit.json")
    assert kinds(loaded) == ["rows-not-saved"] and loaded.provenance.problem is None


@pytest.mark.parametrize(
    ("text", "words", "meant"),
    [
        ('{"format": "emtui-fit", "version": 3}', "upgrade emtui", True),
        ('{"format": "emtui-fit", "version": 1, "opt', "cut short", True),
        ('{"format": "emtui-fit", "version": 1}', "lacks 'options'", True),
        ('{"name": "other"}', "not a saved fit", True),
        ("[" * 5000, "not a saved fit", False),
        ("a,b\n1,2\n", "not a saved fit", False),
    ],
    ids=lambda value: str(value)[:40],
)
def test_other_files_are_refused(tmp_path, text, words, meant):
    (path := tmp_path / "fit.json").write_text(text, "utf-8")
    assert is_saved_fit(path) == meant
    with pytest.raises(emtui.InputError, match=words):
        emtui.load(path)


def damage(node, rng):
    """Changes or removes one part, at any depth."""
    key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
    if isinstance(node[key], dict | list) and node[key] and rng.random() < 0.8:
        damage(node[key], rng)
    elif rng.random() < 0.25:
        del node[key]
    else:
        odd = [None, True, 0, -1, 3, 0.5, 1e308, -1e308, 10**400, np.nan, "", "x\0", [], {}, [[1]]]
        node[key] = rng.choice(odd)


@pytest.mark.parametrize("model", MODELS)
def test_a_damaged_fit_works_or_is_refused(model, tmp_path):
    columns, options = sample(model, rows=30)
    sizes = {} if model.startswith("irt") else {"k": range(2, 4)}
    path, rng, refused = tmp_path / "fit.json", random.Random(model), 0
    emtui.fit(columns, **options, **sizes, **QUICK, errors=True).save(path)
    text, tries = path.read_text("utf-8"), 100 if EVERY_CASE else 40
    for _ in range(tries):
        damage(document := json.loads(text), rng)
        path.write_text(json.dumps(document), "utf-8")
        try:
            fit = emtui.load(path)
            json.dumps(fit.to_dict(), allow_nan=False)
            fit.summary(), fit.score(columns), fit.predict(columns)
        except emtui.InputError:
            refused += 1
    assert 0 < refused < tries
