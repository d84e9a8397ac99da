"""The files in tests/saved are what users already hold. Add to them; never write them again.

Those named raw-* are of format 1, from tables on which later rules would give another fit.
"""

import json

import pytest
from samples import TESTS

import emtui

FIXTURES = sorted((TESTS / "saved").glob("*.json"))


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_files_of_every_format_still_open_and_can_be_saved_again(path, tmp_path):
    document, fit = json.loads(path.read_text("utf-8")), emtui.load(path)
    saved = document["result"]
    score = next(saved[key] for key in ("log_likelihood", "inertia", "bound") if key in saved)
    assert {key: fit.to_dict()[key] for key in saved} == saved
    assert fit.score() == pytest.approx(score, rel=1e-5)
    assert fit.agreement in fit.summary()
    fit.save(tmp_path / "again.json")
    again = emtui.load(tmp_path / "again.json").provenance
    assert json.loads((tmp_path / "again.json").read_text("utf-8"))["version"] == 2
    assert (again.preparation, again.ends) == (fit.provenance.preparation, fit.provenance.ends)
    assert again.preparation.early == (document["version"] == 1)


@pytest.mark.parametrize(
    "path", [path for path in FIXTURES if "raw" in path.stem], ids=lambda path: path.stem
)
def test_a_fit_applied_to_its_own_file_has_the_rows_and_score_it_had(path):
    fit = emtui.load(path)
    source = TESTS / "raw" / json.loads(path.read_text("utf-8"))["source"]["name"]
    assert fit.problem(source).rows_used == fit.problem().rows_used == fit.n
    assert fit.score(source) == pytest.approx(fit.log_likelihood, rel=1e-9)


def test_new_rows_still_follow_a_series_of_format_1_whose_dates_are_digits():
    fit = emtui.load(TESTS / "saved" / "raw-dates-as-digits.json")
    notes = [
        fit.problem({"date": [day], "height": [160]}).notes[-1] for day in (20230310, 20230309)
    ]
    assert ["follow the fitted rows" in note for note in notes] == [True, False]


def test_typed_rows_come_back():
    problem = emtui.load(TESTS / "saved" / "typed-coins.json").problem()
    assert [problem.table.cells(row) for row in range(2)] == [["3", "5"], ["9", "10"]]
