"""Real data with cross-checked answers; reference/SOURCES.md explains the fields."""

from dataclasses import replace

import numpy as np
import pytest
from samples import cases, posed

import emtui
from emtui.engine.em_run import EMRun
from emtui.engine.starting import first_start

CASES = cases("reference")


def fit(name, **more):
    return emtui.fit(CASES[name]["path"], **{**CASES[name]["options"], **more})


def flat(value):
    return np.concatenate([flat(part) for part in value]) if np.iterable(value) else [value]


@pytest.mark.parametrize("name", CASES)
def test_defaults_reach_the_best_known_peak(name):
    case = CASES[name]
    result = fit(name, start=None)
    assert result.converged
    assert result.warnings == []
    if case["model"] == "lda":
        assert result.bound >= case["bound"]["median"]
        assert result.perplexity == pytest.approx(np.exp(-result.bound / case["tokens"]))
        return
    score = "inertia" if case["model"] == "kmeans" else "log_likelihood"
    assert getattr(result, score) == pytest.approx(case[score], abs=case["tolerance"])
    if "bic" in case:
        assert result.n_parameters == case["n_parameters"]
        assert result.bic == pytest.approx(case["bic"], abs=2 * case["tolerance"])
    expected = {key: value for key, value in case["params"].items() if key != "levels"}
    if "sds" in expected:
        expected["variances"] = np.square(expected.pop("sds"))
    if case["model"] == "categorical":
        expected["probabilities"] = list(zip(*expected["probabilities"].values(), strict=True))
        levels = case["params"]["levels"]
        assert result.levels == {column: list(map(str, levels[column])) for column in levels}
    if "sizes" in expected:
        assert result.sizes == expected.pop("sizes")
    for block, value in expected.items():
        np.testing.assert_allclose(flat(result.params[block]), flat(value), rtol=0.01, atol=0.002)


FAMILIES = cases("reference", "families.json")


@pytest.mark.parametrize("name", FAMILIES)
def test_defaults_reach_the_peak_of_each_further_family(name):
    case = FAMILIES[name]
    result = emtui.fit(case["path"], **case["options"])
    assert result.converged
    assert result.log_likelihood == pytest.approx(case["log_likelihood"], abs=case["tolerance"])
    assert result.n_parameters == case["n_parameters"]
    expected = {key: value for key, value in case["params"].items() if key != "levels"}
    assert result.params.keys() == expected.keys()
    for block, value in expected.items():
        found = result.params[block]
        if isinstance(value, dict) and isinstance(found, dict):
            assert found.keys() == value.keys()
            found, value = [found[column] for column in value], list(value.values())
        elif isinstance(value, dict):
            value = list(zip(*value.values(), strict=True))
        np.testing.assert_allclose(flat(found), flat(value), rtol=0.01, atol=0.002, err_msg=block)


def test_two_coins_follows_the_paper():
    trace = CASES["two-coins"]["trace"]
    result = emtui.fit("two-coins")
    assert (result.rounds, result.converged) == (trace["stops_at_round"], True)
    e_steps = [step for step in emtui.steps("two-coins") if step.step == "E"]
    for step, expected in zip(e_steps, trace["rounds"][:11], strict=True):
        np.testing.assert_allclose(step.params["probabilities"], expected["theta"], atol=1e-8)
        np.testing.assert_allclose(step.responsibilities(), expected["responsibilities"], atol=1e-8)
        assert step.log_likelihood == pytest.approx(expected["log_likelihood"], abs=1e-8)
    assert e_steps[10].params["probabilities"].round(2).tolist() == [0.80, 0.52]


def test_two_bells_follows_its_fifty_values():
    trace = CASES["two-bells-full-k2"]["trace"]
    result = emtui.fit("two-bells", tol=0, max_iter=49)
    np.testing.assert_allclose(
        result.trace, trace["log_likelihoods"], rtol=0, atol=trace["tolerance"]
    )


def test_known_labels_are_plain_counting():
    result = emtui.fit("two-coins-labelled", start={"probabilities": [0.3, 0.9]}, max_iter=1)
    np.testing.assert_allclose(result.params["probabilities"], [0.80, 0.45])
    np.testing.assert_allclose(result.params["weights"], [0.6, 0.4])


@pytest.mark.parametrize("name", [name for name in CASES if "imputed" in CASES[name]])
def test_imputed_cells(name):
    """The reference has plain conditional means, so the limit of 0 is taken off."""
    result = fit(name)
    problem = result.problem()
    unlimited = problem.rebuilt(problem.options, replace(problem.data, nonnegative=()))
    filled = unlimited.model.infer(result.provenance.state).filled
    assert np.isfinite(filled).sum() == CASES[name]["missing_cells"]
    for cell in CASES[name]["imputed"]:
        found = filled[result.columns.index(cell["column"]), cell["row"]]
        assert found == pytest.approx(cell["value"], rel=0.01)


def test_rasch_model_by_fixing_the_discrimination():
    expected = CASES["lsat6-1pl"]["discrimination_fixed_at_1"]
    result = fit("lsat6-1pl", fix=["discriminations"])
    assert result.log_likelihood == pytest.approx(expected["log_likelihood"], abs=0.01)
    np.testing.assert_allclose(result.params["difficulties"], expected["difficulties"], rtol=0.01)


@pytest.mark.parametrize("name", [name for name in CASES if "bic_sweep" in CASES[name]])
def test_bic_chooses_the_same_k(name):
    result = fit(name, k=range(1, 7))
    assert result.k == CASES[name]["k"]
    assert [row["k"] for row in result.sweep] == [1, 2, 3, 4, 5, 6]
    assert result.bic == min(row["bic"] for row in result.sweep)


def test_standard_errors_of_two_bells():
    result = fit("faithful-waiting-full-k2", errors=True)
    errors, sds = result.standard_errors, np.sqrt(result.params["covariances"].ravel())
    found = [
        errors["weights"][0],
        *errors["means"].ravel(),
        *errors["covariances"].ravel() / (2 * sds),
    ]
    expected = CASES["faithful-waiting-full-k2"]["standard_errors"]["values"]
    np.testing.assert_allclose(found, expected, rtol=0.01)


def test_standard_errors_on_a_flat_likelihood():
    errors = fit("london-deaths-k2", errors=True).standard_errors
    expected = CASES["london-deaths-k2"]["standard_errors"]["values"]
    np.testing.assert_allclose([errors["weights"][0], *errors["rates"]], expected, rtol=0.01)


@pytest.mark.parametrize(
    ("accelerate", "least", "most"), [("squarem", 1, 80), ("none", 1280, 1295)]
)
def test_passes_to_the_peak_of_the_london_deaths(accelerate, least, most):
    case = CASES["london-deaths-k2"]
    start = case["acceleration"]["runs"][0]["start"]
    problem = posed(case["path"], **case["options"], start=start, accelerate=accelerate, tol=1e-12)
    em_run = EMRun(problem.model, first_start(problem.model, problem.options), problem.options)
    while em_run.score < case["log_likelihood"] - 1e-6 and em_run.stop is None:
        em_run.run(1)
    assert em_run.score >= case["log_likelihood"] - 1e-6
    assert least <= em_run.passes <= most
