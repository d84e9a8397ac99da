"""The files in tests/saved are what users already hold. Add to them; never write them again."""

import json

import pytest
from samples import TESTS

import emtui

FIXTURES = sorted((TESTS / "saved").glob("*.json"))


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_files_of_format_1_still_open(path):
    saved, fit = json.loads(path.read_text())["result"], emtui.load(path)
    assert {key: fit.to_dict()[key] for key in saved} == saved
    score = next(saved[key] for key in ("log_likelihood", "inertia", "bound") if key in saved)
    assert fit.score() == pytest.approx(score, rel=1e-5)
    assert fit.agreement in fit.summary()


def test_typed_rows_come_back():
    problem = emtui.load(TESTS / "saved" / "typed-coins.json").problem()
    assert [problem.table.cells(row) for row in range(2)] == [["3", "5"], ["9", "10"]]
