"""Levels, labels, sequences and columns are known by their names as written."""

import json
import shlex

import numpy as np
import pytest
from samples import TESTS

import emtui
from emtui.cli import main
from emtui.readers.tables import read_text
from emtui.reports.command import repeat_command

RAW = TESTS / "raw"
IDS = ["1234567890123456700", "1234567890123456701"]


@pytest.mark.parametrize(
    ("case", "options"),
    [
        ("long-sequence-ids", {"sequence": "user"}),
        ("levels-that-look-like-numbers", {"model": "categorical"}),
    ],
)
def test_names_that_look_like_numbers_fit_as_words_do(case, options):
    raw, clean = (emtui.fit(RAW / f"{case}{end}.csv", k=2, **options) for end in ("", ".clean"))
    assert raw.log_likelihood == pytest.approx(clean.log_likelihood, abs=0.01)


def test_long_labels_stay_apart(tmp_path):
    rows = zip([IDS[0], "", IDS[0], IDS[1], "", IDS[1]], [1, 1.5, 2.2, 8, 9.5, 9], strict=True)
    fit = emtui.fit(read_text("g,x\n" + "".join(f"{g},{x}\n" for g, x in rows)), labels="g")
    fit.save(tmp_path / "fit.json")
    for each in (fit, emtui.load(tmp_path / "fit.json")):
        assert [each.groups[at] for at in each.predict()] == [IDS[0]] * 3 + [IDS[1]] * 3
    with pytest.warns(UserWarning, match="1234567890123456702 is a level that the fit never"):
        fit.predict(read_text("g,x\n1234567890123456702,1\n"))


def test_levels_are_in_order_of_value_and_match_new_rows_by_name_first():
    fit = emtui.fit(read_text("v\n10\n3.10\n3.1\n3.1\n02\nNA\n"), model="categorical", k=1)
    assert fit.levels == {"v": ["02", "3.1", "3.10", "10"]}
    assert fit.score(read_text("v\n3.10\n3.1\n2.0\n")) == pytest.approx(np.log(0.2 * 0.4 * 0.2))
    with pytest.warns(UserWarning, match=r"3\.100 is a level that the fit never saw"):
        assert fit.score(read_text("v\n3.100\n1.5\n")) is None


def test_a_fit_that_named_its_levels_from_floats_opens_and_applies():
    fit = emtui.load(TESTS / "saved" / "float-levels.json")
    assert fit.levels == {"a": ["1", "2"], "b": ["508", "1.23456789012346e+18"], "c": ["3.1", "4"]}
    rows = read_text(f"a,b,c\n1.0,00508,3.10\n2.0,{IDS[0]},4\n")
    assert fit.score(rows) == pytest.approx(np.log(0.75**3 * 0.25**3))


def test_unrounded_columns_show_long_ids_in_full():
    from emtui.problem.names import unrounded

    table = read_text(f"id,x\n{IDS[1]},1.50\n{IDS[0]},2\n")
    ids, x = unrounded(table, table.columns)
    assert list(map(ids.name_of, ids.values)) == IDS[::-1] and x is table.columns[1]


def test_a_fit_applies_to_its_own_guarded_rows(tmp_path):
    text = "=test,b,@group\n+ve,u,+a\n+ve,u,\n-ve,v,-b\n-ve,v,\n-n.d.,v,\n"
    source, rows, saved = (str(tmp_path / name) for name in ("in.csv", "o.csv", "f.json"))
    (tmp_path / "in.csv").write_text(text, "utf-8")
    options = ["--model", "categorical", "--labels", "@group", "--missing=-n.d.", "--header"]
    assert main(["fit", source, *options, "--out", rows, "--save", saved]) == 0
    assert (tmp_path / "o.csv").read_text("utf-8").startswith("'=test,b,'@group,")
    assert main(["apply", saved, rows]) == 0
    fit = emtui.load(saved)
    np.testing.assert_array_equal(fit.responsibilities(rows), fit.responsibilities())


@pytest.mark.parametrize(
    ("header", "given", "columns"),
    [
        ('"height, cm",weight,c', ["height, cm", "weight"], ["height, cm", "weight"]),
        ('"height, cm",weight,c', ["weight,c", "Height, cm"], ["weight", "c", "height, cm"]),
        ('a,b,"a,b"', ["a,b"], ["a,b"]),
        ('a,b,"a,b"', ["a", "b"], ["a", "b"]),
    ],
)
def test_a_whole_name_is_taken_as_it_is(header, given, columns, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = np.random.default_rng(0).normal(size=(20, 3))
    np.savetxt("t.csv", rows, delimiter=",", header=header, comments="")
    flags = [word for name in given for word in ("--columns", name)]
    assert main(["fit", "t.csv", "-k", "1", *flags, "--save", "f.json", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["columns"] == columns
    assert main([*shlex.split(repeat_command(emtui.load("f.json")))[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["columns"] == columns


def test_two_spellings_of_one_number_are_not_a_constant_column():
    table = read_text("version,same,os\n" + "3.1,2.0,a\n3.10,2.0,b\n" * 5)
    fit = emtui.fit(table, k=2, model="categorical", n_init=1)
    assert fit.levels == {"version": ["3.1", "3.10"], "os": ["a", "b"]}
    assert fit.notes == ["Passed over same (constant)."]
