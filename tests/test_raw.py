"""Tables as people have them, in tests/raw. Each case says what went wrong, and what should not."""

import csv
import io
import json

import numpy as np
import pytest
from samples import TESTS

from emtui.cli import main

RAW = TESTS / "raw"
CASES = json.loads((RAW / "cases.json").read_text("utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_raw_table(case, tmp_path, capfd):
    def run(*words):
        status = main([*map(str, words)])
        out, errors = capfd.readouterr()
        assert status == 0, errors
        return out

    saved, want = tmp_path / "fit.json", dict(case)
    fit = json.loads(run("fit", RAW / case["file"], *case["args"], "--json", "--save", saved))
    if "same_as" in case:
        twin = json.loads(run("fit", RAW / case["same_as"], *case["args"], "--json"))
        want |= {key: twin[key] for key in ("log_likelihood", "n", "model")}
        moves = [each["params"].get("transitions", []) for each in (fit, twin)]
        np.testing.assert_allclose(*moves, atol=0.01)
    exact = [key for key in ("model", "k", "n", "columns") if key in want]
    assert {key: fit[key] for key in exact} == {key: want[key] for key in exact}
    if "log_likelihood" in want:
        tolerance = want.get("tolerance", 0.01)
        assert fit["log_likelihood"] == pytest.approx(want["log_likelihood"], abs=tolerance)
    assert {*case.get("includes", ())} <= {*fit["columns"]}
    said = " ".join([*(each["message"] for each in fit["warnings"]), *fit["notes"]]).lower()
    assert [word for word in case.get("mentions", ()) if word not in said] == []
    assert case.get("no_warning") not in [each["kind"] for each in fit["warnings"]]
    if "sizes" in case:
        assert sorted(fit["sizes"]) == pytest.approx(case["sizes"], abs=5)
    if "vocabulary_size" in case:
        assert len(fit["levels"]["words"]) == case["vocabulary_size"]
    if "score" in case:
        rows = csv.DictReader(io.StringIO(run("apply", saved, RAW / case["score"], "--out", "-")))
        assert [row["state"] for row in rows] == case["score_states"]
    if "log_likelihood" in fit:  # what was guessed is saved, and is not guessed differently again
        again = json.loads(run("apply", saved, RAW / case["file"], "--json"))
        assert again["log_likelihood"] == pytest.approx(fit["log_likelihood"], rel=1e-9)
