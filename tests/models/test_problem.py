import numpy as np
import pytest
from samples import posed, sample

import emtui
from emtui.catalog import MODELS, examples
from emtui.engine.params import shown
from emtui.engine.spaces import Tail
from emtui.problem.simulate import simulate

RNG = np.random.default_rng(0)
REAL = RNG.normal(size=40)
WORDS = ["Über die Brücke fährt der Zug", "पानी नदी में बहता रहता था", "The river and the bridge"]


@pytest.mark.parametrize(
    ("columns", "options", "model", "chosen"),
    [
        ({"id": np.arange(40), "x": REAL, "same": np.ones(40)}, {}, "gaussian", ("x",)),
        ({"year": np.arange(1900, 1940), "n": RNG.poisson(2, 40)}, {}, "poisson", ("n",)),
        ({"x": REAL, "sex": np.arange(40) % 2}, {}, "gaussian", ("x",)),
        ({"heads": [5, 9, 8], "flips": [10, 10, 10]}, {}, "binomial", ("heads",)),
        ({"a": list("xyxy"), "b": list("ppqq")}, {}, "categorical", ("a", "b")),
        ({"a": [0, 1, 1, 0], "b": [1, 1, 0, 0]}, {}, "categorical", ("a", "b")),
        ({"x": REAL, "y": REAL**2}, {"target": "y"}, "regression", ("x",)),
        ({"x": REAL, "s": np.arange(40) // 9}, {"sequence": "s"}, "hmm-gaussian", ("x",)),
        ({"note": WORDS}, {}, "lda", None),
    ],
)
def test_the_suggestion_and_its_reason(columns, options, model, chosen):
    problem = posed(columns, **options)
    assert (problem.options.model, problem.options.columns) == (model, chosen)
    assert f"Chose {model} because" in problem.notes[0]


def test_words_are_unicode_and_stop_words_go():
    words = set(posed({"note": WORDS}).levels["words"])
    assert {"über", "brücke", "पानी", "river"} <= words
    assert not {"the", "and"} & words


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("faithful", {"columns": "wating"}, "no column wating .*did you mean waiting"),
        ("iris", {"columns": "species"}, "row 1, column species: setosa is not a number"),
        ("faithful", {"model": "poisson", "columns": "eruptions"}, "row 1, column eruptions: 3.6"),
        ("faithful", {"model": "regression"}, "needs --target"),
        ("faithful", {"trials": 3}, "--trials does not apply to gaussian"),
        ("faithful", {"k": 10**9}, "from 1 to 1,000"),
        ("nile", {"k": 101, "columns": "flow"}, "distinct rows"),
        ("earthquakes", {"k": 101}, "101 states, over the limit of 100"),
        ("faithful", {"start": {"means": [1, 2, 3]}}, r"needs 4 numbers \(2 x 2\), not 3"),
        ("faithful", {"start": {"weights": [0.9, 0.9]}}, "must sum to 1, not 1.8"),
        ("faithful", {"start": {"covariances": [1, 2, 2, 1] * 2}}, "positive definite"),
        ("faithful", {"start": {"means": 1e300}}, "too far from the data"),
        ("faithful", {"fix": "rates"}, "blocks are weights, means and covariances"),
        ("faithful", {"max_itr": 3}, "did you mean max_iter"),
        ("iris", {"labels": "species", "k": 2}, "labels name 3 groups"),
        ("nile", {"row_weights": "year"}, "row 2, column year: 1872 differs"),
    ],
)
def test_refusals_name_the_cause(source, options, message):
    with pytest.raises(emtui.InputError, match=message):
        emtui.fit(source, **options)


def test_a_regression_row_without_its_predictor_is_reported():
    x = REAL.copy()
    x[6] = np.nan
    result = emtui.fit({"x": x, "y": RNG.normal(size=40)}, target="y", k=1)
    assert result.n == 39
    assert "row 7" in result.warnings[0]["message"]


@pytest.mark.parametrize("name", examples())
def test_every_example_is_a_healthy_fit(name):
    result = emtui.fit(name)
    assert result.converged
    assert result.warnings == []


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.long_study
def test_a_fit_to_a_drawn_sample_finds_what_drew_it(model):
    columns, options = sample(model, rows=200)
    provenance = emtui.fit(columns, k=2, **options, n_init=3).provenance
    table, drawn = simulate(provenance.problem, provenance.state, 6000, seed=1)
    truth = shown(provenance.problem.model.blocks, provenance.state)
    refit = emtui.fit(table, **{**drawn.given(), "n_init": 1, "start": truth}).provenance
    tails = [x.name for x in refit.blocks if isinstance(x.space, Tail)]
    for name, value in shown(refit.problem.model.blocks, refit.state).items():
        if name in tails:  # no sample can tell 200 from a million, but both are near 1 / 0
            assert np.abs(1 / value - 1 / truth[name]).max() < 0.1
        elif name not in ("initial", "intercepts"):  # one draw, and a height far outside the data
            assert np.abs(value - truth[name]).max() < 0.2 * np.abs(truth[name]).max(), name


def test_dates_point_to_a_hidden_markov_model_and_to_rows_that_run_backwards():
    dates = [f"2020-{1 + day // 20:02}-{1 + day % 20:02}" for day in range(40)]
    assert any("--model hmm-gaussian" in note for note in posed({"on": dates, "x": REAL}).notes)
    backwards = posed({"on": dates[::-1], "x": REAL}, model="hmm-gaussian")
    assert any("Sorted the rows by on" in note for note in backwards.notes)


def test_a_collapse_names_the_column_that_caused_it():
    columns = {"x": REAL + 9 * (np.arange(40) % 2), "code": np.arange(40) % 2}
    result = emtui.fit(columns, model="gaussian", k=2, columns=["x", "code"], n_init=1)
    assert "all have code = 0" in result.warnings[0]["message"]


def test_names_that_only_look_like_counts_or_measurements():
    ages = np.append(RNG.integers(18, 80, 99), 0)
    columns = {
        "CustomerID": RNG.integers(9, size=100),
        "account": RNG.permutation(ages) + 1,
        "age": ages,
    }
    options = posed(columns).options
    assert (options.model, options.columns) == ("gaussian", ("account", "age"))


def test_a_year_stays_a_predictor():
    columns = {"year": np.arange(1900, 1940), "x": REAL, "y": REAL**2}
    assert posed(columns, target="y").options.columns == ("year", "x")


def test_editing_the_data_afterwards_leaves_the_fit_alone():
    x = REAL.reshape(2, 20).T.copy(order="F")
    result = emtui.fit(x, k=2, n_init=1)
    shares = result.responsibilities()
    x[:] = 0
    np.testing.assert_array_equal(result.responsibilities(), shares)
