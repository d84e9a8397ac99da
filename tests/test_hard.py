"""Inputs built to break a naive EM, under default settings; hard/README.md explains the fields."""

import json
import re

import pytest
from samples import cases

import emtui

CASES = cases("hard")

WARNINGS = {
    "constant-column": "constant-column",
    "collinear-columns": "collinear-columns",
    "far-outlier": "collapse",
    "all-missing-row": "empty-rows",
    "hmm-never-left-state": "no-finite-estimate",
    "irt-constant-item": "no-finite-estimate",
    "lda-empty-documents": "empty-rows",
    "repeated-value": "collapse",
    "more-columns-than-rows": "collapse",
    "no-complete-row": "never-together",
    "empty-component": "equal-groups",
    "regression-exact-lines": "collapse",
    "hmm-all-length-one": "no-finite-estimate",
    "irt-guttman": "no-finite-estimate",
}
# It must fit, but it does have a state to spare, and that is worth saying.
SPARE_STATE = "hmm-never-visited-state"


def assert_names_the_place(message, case):
    where = case.get("where", {})
    assert "row" not in where or re.search(rf"rows? {where['row']}\b", message)
    assert where.get("column", "") in message


@pytest.mark.parametrize("name", [name for name in CASES if CASES[name]["expect"] == "refuse"])
def test_refused(name):
    with pytest.raises(emtui.InputError) as refusal:
        emtui.fit(CASES[name]["path"], **CASES[name]["options"])
    assert_names_the_place(str(refusal.value), CASES[name])


@pytest.mark.parametrize("name", [name for name in CASES if CASES[name]["expect"] != "refuse"])
def test_fitted(name):
    case = CASES[name]
    result = emtui.fit(case["path"], **case["options"])
    assert "null" not in json.dumps([result.to_dict()[key] for key in ("params", "trace")])
    if "log_likelihood" in case:
        assert result.log_likelihood == pytest.approx(case["log_likelihood"], abs=case["tolerance"])
    if "inertia" in case:
        assert result.inertia == pytest.approx(case["inertia"], rel=case["relative_tolerance"])
    messages = {warning["kind"]: warning["message"] for warning in result.warnings}
    if case["expect"] == "fit-with-warning":
        assert_names_the_place(messages[WARNINGS[name]], case)
    elif name == SPARE_STATE:
        assert messages.keys() & {"equal-groups", "empty-group"}
    else:
        assert messages == {}


def test_an_unseen_symbol_is_named():
    case = CASES["hmm-unseen-symbol"]
    result = emtui.fit(case["path"], **case["options"], n_init=1)
    with pytest.warns(UserWarning, match="503"):
        result.predict(case["path"].with_name(case["score_file"]))
