"""Each guess is said, gives way to its flag, and is kept for new rows."""

import json
import pickle
import shlex

import numpy as np
import pytest
from samples import posed

import emtui
from emtui.options import Options, spelled
from emtui.readers.sources import open_source
from emtui.reports.table_summary import describe_source
from emtui.ui.state.opening import EXCLUDED, UNUSED, USED, Draft, draft_fit, draft_source

N = 200
RNG = np.random.default_rng(0)
GROUP = np.arange(N) % 2
X, Y = RNG.normal(20 + 5 * GROUP, 1, (2, N))
AMOUNT = RNG.lognormal(5, 1, N)
WORDS = {name: RNG.choice(["yes", "no"], N) for name in "abc"}
JOBS = dict(zip(["job_a", "job_b", "job_c"], np.eye(3)[RNG.integers(3, size=N)].T, strict=True))
CODED = np.where(np.arange(N) % 20, X, 9999)
HISTOGRAM = {
    "Länge": np.arange(10, 31),
    "Fische": (200 * np.exp(-(np.linspace(-3, 3, 21) ** 2))).round(),
}


def reopened(fit, tmp_path):
    fit.save(tmp_path / "fit.json")
    return emtui.load(tmp_path / "fit.json")


@pytest.mark.parametrize(
    ("columns", "model", "modelled", "described"),
    [
        ({"x": X, "y": Y, "a": WORDS["a"]}, "gaussian", "x y", "a"),
        ({"x": X, "y": Y, "debt": AMOUNT * GROUP}, "gaussian", "x y", "debt"),
        ({"x": X, **WORDS}, "mixed", "x a b c", ""),
        (
            {"x": X, "y": Y, "rare": np.where(np.arange(N) < 50, X[::-1], np.nan)},
            "gaussian",
            "x y",
            "rare",
        ),
        ({"x": X, "y": Y, "sum": X + Y}, "gaussian", "x y", ""),
        ({"spend": AMOUNT}, "lognormal", "spend", ""),
        ({"spend": AMOUNT, "x": X}, "mixed", "spend x", ""),
        ({"visits": RNG.negative_binomial(1, 0.1, N)}, "negative-binomial", "visits", ""),
        ({"n": RNG.poisson(2 + 10 * GROUP)}, "poisson", "n", ""),
        ({"change": RNG.standard_t(2, 1000)}, "student", "change", ""),
        ({**JOBS, **WORDS}, "categorical", "a b c job", ""),
        (HISTOGRAM, "gaussian", "Länge", ""),
        ({"id": np.arange(N) // 3 + np.arange(N) % 3 / 10, "x": X}, "gaussian", "x", ""),
        ({"ID": Y, "x": X}, "gaussian", "ID x", ""),
    ],
)
def test_model_and_roles(columns, model, modelled, described):
    problem = posed(columns)
    assert (problem.options.model, problem.options.columns) == (model, (*modelled.split(),))
    assert problem.described == (*described.split(),)
    said = " ".join(problem.notes)
    assert [name for name in columns if name not in modelled.split() and name not in said] == []
    assert pickle.loads(pickle.dumps(problem)).preparation == problem.preparation


@pytest.mark.parametrize(
    ("target", "model"),
    [(X, "regression"), (GROUP, "logistic-regression"), (RNG.poisson(2, N), "poisson-regression")],
)
def test_the_target_picks_the_regression(target, model):
    assert posed({"y": Y, "z": target}, target="z").options.model == model


def test_only_counts_within_their_trials_are_successes():
    rng = np.random.default_rng(1)
    trials = rng.integers(3, 9, N)
    columns = {"age": rng.integers(20, 70, N), "trials": trials}
    assert posed(columns).options.model != "binomial"
    problem = posed(columns | {"right": rng.binomial(trials, 0.6)})
    assert (problem.options.model, problem.options.columns) == ("binomial", ("right",))
    assert problem.described == ("age",)
    with pytest.raises(emtui.InputError, match="row 1, column right"):
        posed(columns | {"right": np.append(12, rng.binomial(trials, 0.6)[1:])})


def test_a_column_is_not_the_trials_just_for_its_name():
    few, many = np.random.default_rng(1).poisson([2, 12], (N, 2)).T
    assert posed({"None": few, "Some": many}, model="poisson").options.columns == ("None", "Some")
    of_twenty = posed({"20": few, "Some": many.clip(max=20)}, model="binomial", trials=20)
    assert of_twenty.options.columns == ("20", "Some")


def test_names_with_a_few_repeats_are_modelled_only_on_request():
    names = {"country": [f"land {x}" for x in [*range(N), 3, 8]]}
    with pytest.raises(emtui.InputError, match=r"no column .* country .* --columns"):
        posed(names)
    assert posed(names, model="categorical").options.columns == ("country",)


def test_the_remedy_for_a_cell_with_a_quote_can_be_pasted_into_a_shell(tmp_path):
    (path := tmp_path / "heights.csv").write_text(
        "\n".join(["height", *map(str, X), "6'ish"]), "utf-8"
    )
    with pytest.raises(emtui.InputError) as raised:
        emtui.fit(path)
    assert shlex.split(str(raised.value).partition("--missing")[2]) == ["6'ish"]


def test_correlated_amounts_are_logged_unless_told_not_to_be():
    columns = {"income": AMOUNT, "spend": AMOUNT * RNG.lognormal(0, 0.3, N)}
    problem = posed(columns)
    assert problem.options.model == "gaussian"
    np.testing.assert_allclose(problem.data.values[0], np.log(AMOUNT))
    np.testing.assert_array_equal(posed(columns, transform="none").data.values[0], AMOUNT)
    np.testing.assert_array_equal(posed(columns, model="gaussian").data.values[0], AMOUNT)


def test_named_columns_are_modelled_whatever_they_are():
    columns = {"id": np.arange(N), "x": X, "copy": X, **JOBS}
    assert posed(columns, columns=[*columns]).options.columns == (*columns,)
    assert posed(HISTOGRAM, columns=[*HISTOGRAM]).options.row_weights is None


def test_an_excluded_column_has_no_role():
    problem = posed({"x": X, "y": Y, **WORDS}, exclude="A,b,y")
    assert (problem.options.columns, problem.described) == (("x",), ("c",))
    assert posed(HISTOGRAM, exclude="Fische").options.row_weights is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exclude": "z"}, r"no column z \(--exclude\)"),
        ({"exclude": "x", "columns": "x"}, "x is in both --exclude and --columns"),
        ({"exclude": "x,y,a"}, "no column .* name some with --columns"),
        ({"transform": "sqrt"}, "must be one of log, diff, returns, standardise, none"),
        ({"transform": "x="}, "must look like price=log"),
        ({"transform": "y=log"}, "row 1, column y: -.* is not above 0"),
        ({"transform": "a=log"}, "column a holds text"),
        ({"transform": "y=diff", "columns": "x"}, "--transform names y, which is not modelled"),
        ({"transform": "log", "columns": "a"}, "no modelled column holds numbers"),
        ({"time": "y", "model": "gaussian"}, "--time does not apply to gaussian"),
        ({"time": "a"}, "row 1, column a: .* is not a date or a number"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(emtui.InputError, match=message):
        posed({"x": X, "y": -Y, "a": WORDS["a"]}, **options)


def test_a_near_copy_only_describes_the_groups_of_independent_columns():
    problem = posed({"x": X, "near": X + (Y - X) / 8, **WORDS})
    assert (problem.options.model, problem.described) == ("mixed", ("near",))


def test_one_columns_family_changes_no_other_columns_role():
    problem = posed({"x": X, "y": Y, "a": WORDS["a"]}, kind="x=student")
    assert (problem.options.columns, problem.described) == (("x", "y"), ("a",))


def test_a_year_of_birth_is_measured_and_a_bare_year_is_a_time():
    years = (1900 + 4 * X).round()
    assert posed({"year_born": years, "y": Y}).options.columns == ("year_born", "y")
    assert posed({"year": years, "y": Y}).options.columns == ("y",)


def test_counts_beside_ranges_are_asked_about():
    rows = {"cm": [f"{x}-{x + 4}" for x in range(10, 50, 5)], "fish": [3, 9, 40, 22, 8, 30, 9, 2]}
    with pytest.raises(emtui.InputError, match=r"cm holds ranges.*midpoint.*--columns fish"):
        posed(rows)
    assert posed(rows, columns="fish").options.columns == ("fish",)


@pytest.mark.parametrize("how", ["diff", "returns"])
def test_a_fit_to_changes_opens_again(how, tmp_path):
    fit = emtui.fit({"x": X}, model="gaussian", transform=how, k=2)
    assert reopened(fit, tmp_path).score() == pytest.approx(fit.log_likelihood)


def test_codes_are_those_of_the_fit(tmp_path):
    fit = reopened(emtui.fit({"x": CODED, "y": Y}, k=2), tmp_path)
    assert any("9999 as missing in x" in note for note in fit.notes)
    new = fit.problem({"x": [9999, -999], "y": [20, 9999]})
    np.testing.assert_array_equal(new.data.values, [[np.nan, -999], [20, 9999]])
    assert "9999 as missing in x" in new.notes[0]
    assert not fit.problem({"x": [9999], "y": [20]}, not_missing="9999").data.has_missing
    assert not posed({"x": CODED, "y": Y}, not_missing="9999").data.has_missing


def test_indicators_are_folded_in_new_rows_too(tmp_path):
    fit = reopened(emtui.fit({**JOBS, **WORDS}, k=2), tmp_path)
    assert fit.levels["job"] == [*JOBS]
    assert fit.score() == pytest.approx(fit.log_likelihood)
    row = {"job_a": [0], "job_b": [1], "job_c": [0], "a": ["YES"], "b": ["no"], "c": ["no"]}
    np.testing.assert_array_equal(fit.problem(row).data.values[:, 0], [1, 0, 0, 1])
    with pytest.raises(emtui.InputError, match="row 1: columns job_a to job_c are one question"):
        fit.problem({**row, "job_a": [1]})
    assert posed({**JOBS, **WORDS}, **fit.provenance.options.given()).levels["job"] == (*JOBS,)


def test_levels_in_any_case_and_in_their_natural_order():
    answers = ["Good", "good", "Poor", "Good", "Excellent", "Fair"] * 5
    columns = {"q": answers, "gene": ["AA", "Aa", "aa"] * 10}
    levels = posed(columns, columns=["q", "gene"]).levels
    assert levels == {"q": ("Poor", "Fair", "Good", "Excellent"), "gene": ("AA", "Aa", "aa")}
    assert "In q, spellings that differ only in case" in posed(columns).notes[1]
    assert len(posed(columns, transform="q=none").levels["q"]) == 5


def test_only_weights_that_are_not_whole_are_scaled():
    weights = RNG.uniform(1000, 3000, N)
    assert posed({"x": X, "w": weights}, row_weights="w").data.weight == pytest.approx(N)
    assert posed({"x": X, "w": weights.round()}, row_weights="w").data.weight > 1000 * N
    assert posed({"x": X, "w": weights}, row_weights="w", transform="w=none").data.weight > 1000 * N


def test_a_cross_table_is_weighted_and_a_yearly_count_is_not():
    table = {"a": [*"xxxxyyyy"], "b": [*"ppqqppqq"], "c": [*"uvuvuvuv"]}
    assert (
        posed({**table, "Personen": [90, 3, 41, 0, 7, 120, 15, 2]}).options.row_weights
        == "Personen"
    )
    yearly = {"year": np.arange(1900, 1921), "count": HISTOGRAM["Fische"]}
    assert posed(yearly).options.columns == ("count",)


@pytest.mark.parametrize(
    ("given", "parsed"),
    [
        ("log", {"": ("log",)}),
        (["standardize", "net worth=log"], {"": ("standardise",), "net worth": ("log",)}),
        ("a=log,diff b, c=returns", {"a": ("log", "diff"), "b, c": ("returns",)}),
        ({"a": ["log", "diff"]}, {"a": ("log", "diff")}),
    ],
)
def test_transforms_as_typed(given, parsed):
    assert Options().changed(transform=given).transform == parsed
    assert Options().changed(transform=spelled(parsed)).transform == parsed


def test_new_rows_get_the_fitted_centre_and_spread(tmp_path):
    columns, how = {"x": X, "spend": AMOUNT}, ["standardise", "spend=log"]
    fit = reopened(emtui.fit(columns, model="kmeans", k=2, transform=how), tmp_path)
    logs = np.log(AMOUNT)
    wanted = [(X[:3] - X.mean()) / X.std(), (logs[:3] - logs.mean()) / logs.std()]
    new = fit.problem({"x": X[:3], "spend": AMOUNT[:3]})
    np.testing.assert_allclose(new.data.values, wanted)


def test_filled_cells_are_named_for_their_units(tmp_path):
    fit = emtui.fit({"x": [np.nan, *X[1:]], "y": Y}, k=2, transform="x=log")
    fit.write_rows(tmp_path / "rows.csv")
    assert (tmp_path / "rows.csv").read_text("utf-8").split("\n")[0].count("x_log_filled") == 1


def test_advice():
    prices = 100 * np.exp(RNG.normal(0, 0.01, N).cumsum())
    assert "--transform returns" in posed({"p": prices}, model="hmm-gaussian").notes[-1]
    regimes = RNG.normal(50 + 10 * (np.arange(N) // 50 % 2))
    assert posed({"p": regimes}, model="hmm-gaussian").notes == ()
    assert "--transform standardise" in posed({"x": X, "g": 1000 * Y}, model="kmeans").notes[-1]
    assert posed({"x": X, "y": Y}, model="kmeans").notes == ()


def test_describe_gives_each_type_and_role():
    found = describe_source(open_source({"id": np.arange(N), "x": X, "a": WORDS["a"]}, {}))
    assert found["types"] == {"id": "row numbers", "x": "measurement", "a": "category"}
    assert found["roles"] == {"x": "modelled", "a": "describes"}
    assert any("Passed over id" in line for line in found["guesses"])


def test_the_preview_overrides_a_guess_with_one_key():
    draft = draft_source(HISTOGRAM, {})
    assert draft.with_role("Fische", UNUSED).role_of("Fische") == EXCLUDED
    both = draft.with_role("Fische", USED).options
    assert (both.columns, both.row_weights) == ((*HISTOGRAM,), None)
    draft = draft_source({**JOBS, **WORDS}, {})
    assert draft.role_of("job_a") == USED
    assert draft.with_role("a", UNUSED).options.columns == ("b", "c", "job")
    assert draft.with_role("job_a", UNUSED).options.columns == ("job_b", "job_c", "a", "b", "c")


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("scales", {"x": [0, 0]}),
        ("weight_scale", -1),
        ("spacing", {"unit": "eon", "size": 1}),
        ("scales", {}),
    ],
)
def test_a_damaged_preparation_is_refused(key, value, tmp_path):
    emtui.fit({"x": X}, k=1, transform="standardise").save(path := tmp_path / "fit.json")
    document = json.loads(path.read_text("utf-8"))
    document["preparation"][key] = value
    path.write_text(json.dumps(document), "utf-8")
    with pytest.raises(emtui.InputError, match="is damaged"):
        emtui.load(path)


def test_a_reopened_fit_is_not_guessed_again_in_the_explorer(tmp_path):
    fit = emtui.fit({"x": CODED, "y": Y}, k=2, not_missing="9999")
    fit.save(path := tmp_path / "fit.json")
    path.write_text(
        path.read_text("utf-8").replace('["9999"]', "[]"), "utf-8"
    )  # as if the rule were newer
    setup = draft_fit(emtui.load(path)).setup
    assert not Draft.of(setup.with_options({"seed": 1})).problem.data.has_missing
