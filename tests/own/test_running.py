"""A user's model runs like any other, and nothing that it does wrong is hidden."""

import json
import runpy
from functools import cache
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from own.own_files import HERE, kinds

import emtui
from emtui.core.own_name import bundled_file
from emtui.problem.problem import build_problem
from emtui.readers.sources import open_source

CASES = json.loads((HERE / "cases.json").read_text("utf-8"))
BY_NAME = {case["name"]: case for case in CASES}


def given(name, **options):
    return {"data": HERE / BY_NAME[name]["file"], "model": HERE / f"{name}.py", **options}


@cache
def fitted(name):
    return emtui.fit(**given(name, k=2, n_init=2, errors=True))


def functions(name):
    return SimpleNamespace(**runpy.run_path(str(HERE / f"{name}.py")))


def columns(name):
    return {x.name: x.values for x in open_source(HERE / BY_NAME[name]["file"], {}).table.columns}


@pytest.mark.parametrize("case", CASES, ids=[*BY_NAME])
def test_a_right_file_reaches_the_peak_and_a_wrong_one_is_warned_of(case):
    fit = fitted(case["name"])
    if "fault" in case:
        assert "model-fault" in kinds(fit)
        assert "do not trust" in fit.summary()
        assert all(np.isnan(each).all() for each in fit.standard_errors.values())
    else:
        assert fit.log_likelihood == pytest.approx(case["log_likelihood"], abs=1e-4)
        assert fit.converged and not fit.warnings


@pytest.mark.parametrize(
    ("name", "falls"),
    [("bells_no_weights", True), ("bells_n_minus_one", False), ("lives_half", True)],
)
def test_steps_are_exactly_the_users_own_even_downhill(name, falls):
    code, data = functions(name), columns(name)
    steps = [step for step in emtui.steps(**given(name)) if step.step != "E"]
    for before, after in pairwise(steps):
        own = code.m_step(data, code.e_step(data, before.params), before.params)
        assert all(np.array_equal(after.params[block], own[block]) for block in own)
    assert (min(np.diff([step.score for step in steps])) < 0) == falls
    # Neither acceleration nor the search lifts it off its own fixed point.
    assert fitted(name).log_likelihood == pytest.approx(steps[-1].score, abs=1e-3)


@pytest.mark.parametrize("spoil", [np.log, lambda shares: shares * np.nan], ids=["log", "nan"])
def test_responsibilities_that_are_none_still_give_a_fit_that_says_so(spoil, tmp_path):
    code = functions("bells")
    right, code.e_step = code.e_step, lambda data, params: spoil(right(data, params))
    emtui.fit(columns("bells"), model=code, k=2, n_init=2).save(tmp_path / "fit.json")
    fit = emtui.load(tmp_path / "fit.json")
    assert kinds(fit) == ["model-not-run", "model-fault", "likelihood-fell"]
    assert fit.profile is None and fit.entropy is None and "do not trust" in fit.summary()


def test_the_bound_of_a_wrong_e_step_misses_by_its_kl():
    code, data = functions("bells_no_weights"), columns("bells_no_weights")
    start = {"weights": [0.8, 0.2], "means": [0, 3], "variances": [1, 1]}
    _, e, m = emtui.steps(**given("bells_no_weights", start=start, max_iter=1))
    q = code.e_step(data, e.params)
    for step in e, m:
        joint = code.log_joint(data, step.params)
        assert step.score == pytest.approx(np.logaddexp.reduce(joint, 1).sum())
        assert step.elbo == pytest.approx((q * (joint - np.log(q))).sum())
    assert e.kl > 1
    assert e.responsibilities() == pytest.approx(q)


def test_with_q_alone_the_bound_is_anchored_and_without_it_there_is_none():
    _, e, m = emtui.steps(**given("blood", max_iter=1))
    assert e.kl == 0 and e.score < m.elbo < m.score
    assert {(x.elbo, x.responsibilities()) for x in emtui.steps(**given("lives"))} == {(None, None)}


def test_standard_errors_match_the_formula_and_a_number_stays_a_number():
    fit, ended = fitted("lives"), columns("lives")["ended"].sum()
    assert type(fit.params["mean"]) is float
    assert fit.standard_errors["mean"] == pytest.approx(fit.params["mean"] / ended**0.5, rel=1e-3)


def test_a_table_of_counts_holds_their_total():
    fit = fitted("blood")
    assert (fit.n, fit.total_weight, fitted("lives").total_weight) == (4, 509, 60)
    assert fit.bic == pytest.approx(2 * np.log(509) - 2 * fit.log_likelihood)


def test_k_is_chosen_only_if_start_uses_it():
    fit = emtui.fit(**given("bells", k=range(1, 4), n_init=1))
    assert (fit.k, len(fit.sweep)) == (2, 3)
    fit = emtui.fit(**given("zeros", n_init=1))
    assert fit.sweep is None and "k=" not in repr(fit) and not fit.notes
    assert fit.summary().startswith("Model zeros.py\n")
    assert len(fit.groups) == 2 and fit.profile[0]["column"] == "visits"


def test_a_fixed_block_stays_and_the_rest_reach_the_same_peak_as_a_built_in_model():
    held = {"start": {"weights": [0.5, 0.5], "means": [0, 4]}, "fix": ["weights"]}
    fit, own = emtui.fit(HERE / "bells.csv", **held), emtui.fit(**given("bells", **held))
    assert own.params["weights"].tolist() == [0.5, 0.5] and own.n_parameters == 4
    assert own.log_likelihood == pytest.approx(fit.log_likelihood, abs=1e-4)


def test_a_collapse_is_named_and_not_laid_on_right_code():
    start = {"weights": [0.5, 0.5], "means": [1, 6], "variances": [0.1, 4]}
    fit = emtui.fit({"x": [1, 1, 1, 1, 3, 5, 6, 7, 8]}, model=HERE / "bells.py", start=start)
    assert kinds(fit) == ["collapse"]


def test_the_code_gets_every_column_as_it_was_and_new_rows_need_only_those_it_reads():
    code, seen = functions("zeros"), []
    start = code.start
    code.start = lambda data, k, rng: (seen.append(data), start(data, k, rng))[1]
    table = {
        "id": [1, 2, 3, 4, 5, 6],
        "visits": [0, 0, 0, 3, 4, 2],
        "town": ["Ely", "ely", None, "Ely", "Rye", "Rye"],
        "age": [30, -999, None, 41, 52, 63],
        "secret": [6, 5, 4, 3, 2, 9],
    }
    fit = emtui.fit(table, model=code, exclude="secret", n_init=1)
    data = seen[-1]
    assert [*data] == ["id", "visits", "town", "age"] and data["id"].dtype == float
    assert data["town"].tolist() == ["Ely", "ely", "", "Ely", "Rye", "Rye"]
    assert np.array_equal(data["age"], [30, -999, np.nan, 41, 52, 63], equal_nan=True)
    assert fit.columns == ["visits"]
    assert fit.predict({"visits": [5]}).tolist() == [1]


def test_rows_that_the_code_passes_over_are_left_blank():
    code = functions("bells")

    def without_blanks(inner):
        return lambda data, *rest: inner({"x": data["x"][~np.isnan(data["x"])]}, *rest)

    for name in ("start", "log_joint", "e_step", "m_step"):
        setattr(code, name, without_blanks(getattr(code, name)))
    x = columns("bells")["x"]
    fit = emtui.fit({"x": np.r_[np.nan, x], "y": np.ones(151)}, model=code, k=2, n_init=1)
    assert fit.n == 150 and kinds(fit) == ["empty-rows"]
    assert np.nansum(fit.score_samples()) == pytest.approx(fit.log_likelihood)


@pytest.mark.parametrize(
    ("name", "added"),
    [
        ("zeros", "label,confidence,p_A,p_B,log_density,percentile"),
        ("lives", "expected"),
        ("blood", "count"),
    ],
)
def test_every_output_is_written(name, added, tmp_path):
    fit = fitted(name)
    fit.write_rows(tmp_path / "rows.csv")
    assert (tmp_path / "rows.csv").read_text("utf-8").splitlines()[0].endswith(added)
    fit.write_report(tmp_path / "fit.html")
    page = (tmp_path / "fit.html").read_text("utf-8")
    assert f"--model {name}.py" in page and "std. error" in page and str(HERE) not in page
    assert json.loads(json.dumps(fit.to_dict(), allow_nan=False))["model"] == f"{name}.py"


@pytest.mark.parametrize(
    "option",
    [
        {"row_weights": "visits"},
        {"labels": "visits"},
        {"covariance": "diag"},
        {"e_step": "hard"},
        {"test_k": True},
        {"k": range(1, 4)},
    ],
    ids=lambda option: next(iter(option)),
)
def test_an_option_that_cannot_apply_is_refused(option):
    with pytest.raises(emtui.InputError, match="leave") as raised:
        emtui.fit(**given("zeros", **option))
    assert raised.value.option in option


def test_the_same_options_keep_their_code_until_it_is_loaded_afresh(tmp_path):
    path = tmp_path / "mine.py"
    path.write_bytes((HERE / "lives.py").read_bytes())
    source = open_source(HERE / "lives.csv", {"model": path})
    options = source.options
    first = build_problem(source.table, options).model.steps.code
    path.write_bytes((HERE / "lives_half.py").read_bytes())
    assert build_problem(source.table, options).model.steps.code is first
    afresh = options.changed(model=options.model.changed(code=None))
    assert afresh == options
    assert build_problem(source.table, afresh).model.steps.code.digest != first.digest


def test_starts_are_tried_on_a_sample_only_where_rows_stand_alone(tmp_path):
    rng = np.random.default_rng(0)
    data = {"x": rng.normal(4.0 * (rng.random(9000) < 0.3))}
    starter = bundled_file("starter").read_text("utf-8")
    built_in = emtui.fit(data, model="gaussian", k=2).log_likelihood
    for text, sampled in (starter, True), (starter.replace("/ len(x)", "/ 9000"), False):
        (path := tmp_path / "mine.py").write_text(text, "utf-8")
        fit = emtui.fit(data, model=path, k=2)
        assert (fit.problem().model.sample(rng).scale > 1) == sampled
        assert fit.log_likelihood == pytest.approx(built_in, abs=1e-3)
