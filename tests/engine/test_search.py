import numpy as np
import pytest
from samples import posed

import emtui
from emtui.core.shapes import SHAPES
from emtui.engine.search.search import search
from emtui.engine.watch import Watcher
from emtui.fits.fitting import fit_source
from emtui.readers.sources import open_source


def kinds(result):
    return [warning["kind"] for warning in result.warnings]


def test_n_init_keeps_the_best_of_exactly_that_many():
    result = emtui.fit("galaxies", k=4, n_init=12)
    assert len(result.starts) == 12
    assert len(result.peaks) > 1
    assert result.log_likelihood == max(
        peak["score"] for peak in result.peaks if not peak["collapsed"]
    )
    assert sum(peak["starts"] for peak in result.peaks) == 12


def test_a_given_start_is_one_start_and_keeps_its_order():
    result = emtui.fit("faithful", start={"means": [4, 80, 2, 55]})
    assert len(result.starts) == 1
    assert result.params["means"][0, 0] > result.params["means"][1, 0]


def test_the_same_seed_repeats_exactly():
    one, again, other = (emtui.fit("iris", seed=seed).starts for seed in (3, 3, 4))
    assert one == again != other


def test_a_collapsed_run_never_beats_a_regular_one():
    x = np.append(np.random.default_rng(1).normal(size=60), 3.2)
    result = emtui.fit(x, start={"means": [0, 3.2], "covariances": [1, 1e-3]}, n_init=20)
    assert result.starts[0] > result.log_likelihood
    assert "collapse" not in kinds(result)
    assert any("Set aside" in note for note in result.notes)


def test_a_small_far_group_survives_screening_on_a_sample():
    rng = np.random.default_rng(0)
    x = np.concatenate([rng.normal(0, 1, 60_000), rng.normal(5, 1, 40_000), rng.normal(40, 1, 25)])
    problem = posed(x, k=3)
    found = search(problem.model, problem.options)
    assert found.sampled
    np.testing.assert_allclose(
        np.sort(found.best.point.params["means"][:, 0]), [0, 5, 40], atol=0.5
    )


@pytest.mark.parametrize("model", ["gaussian", "hmm-gaussian"])
def test_a_fit_finished_from_a_sample_is_at_its_peak(model):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40_000, 2)) + 1.5 * (np.arange(40_000) // 7 % 3 == 0)[:, None]
    result = emtui.fit(x, k=2, model=model)
    further = emtui.fit(x, model=model, start=result.params, tol=1e-10)
    assert any("sample" in note for note in result.notes)
    assert min(np.diff(result.trace)) >= 0
    assert result.log_likelihood == pytest.approx(further.log_likelihood, abs=1e-4)


@pytest.mark.parametrize("k", [3, range(1, 5)])
def test_stopping_keeps_the_best_so_far(k):
    watcher = Watcher(lambda watcher: watcher.stop.set())
    result = fit_source(open_source("iris", {"k": k}), watcher)
    assert "interrupted" in kinds(result)
    assert np.isfinite(result.log_likelihood)


def test_tol_zero_runs_exactly_max_iter_rounds():
    for accelerate in ("none", "squarem"):
        result = emtui.fit("two-coins", tol=0, max_iter=70, accelerate=accelerate)
        assert (result.rounds, len(result.trace), result.converged) == (70, 71, False)


@pytest.mark.parametrize(("stop_on", "per"), [("total", 1), ("mean", 300)])
def test_tol_stops_at_the_first_small_gain(stop_on, per):
    gains = np.diff(emtui.fit("two-bells", tol=1e-3, stop_on=stop_on).trace) / per
    assert gains[-1] < 1e-3 <= gains[:-1].min()


def test_stopping_on_parameters():
    steps = emtui.steps("two-coins", tol=1e-3, stop_on="params")
    thetas = [step.params["probabilities"] for step in steps if step.step != "E"]
    moves = np.abs(np.diff(thetas, axis=0)).max(1)
    assert moves[-1] < 1e-3 <= moves[:-1].min()


SLOW = {"start": {"weights": [0.3, 0.7], "rates": [1, 2.5]}, "accelerate": "none"}


@pytest.mark.parametrize(
    ("options", "kind"),
    [({"tol": 1e-3, "stop_on": "mean"}, "stopped-early"), ({"max_iter": 5}, "max-iter")],
)
def test_an_early_stop_says_how_much_is_left(options, kind):
    result = emtui.fit("london-deaths", **SLOW, **options)
    left = emtui.fit("london-deaths").log_likelihood - result.log_likelihood
    assert kinds(result) == [kind]
    said = float(result.warnings[0]["message"].split("about ")[1].split(". ")[0])
    assert said == pytest.approx(left, abs=0.06)


@pytest.mark.parametrize(
    ("source", "options", "kind"),
    [
        ("london-deaths", SLOW, "crawl"),
        ("two-coins", {"start": {"probabilities": [0.5, 0.5]}}, "equal-groups"),
        ("two-bells", {"start": {"means": [5, 500]}}, "empty-group"),
        ("iris", {"k": 7, "covariance": "tied", "n_init": 3}, "starts-disagree"),
        (
            {"x": [0.1, 1.3, 0.7, -0.4, 0.9, -1.1, 30]},
            {"k": 2, "covariance": "tied"},
            "too-little-data",
        ),
    ],
)
def test_trouble_is_named(source, options, kind):
    assert kind in kinds(emtui.fit(source, **options))


def test_a_sweep_tries_every_shape_unless_one_is_named():
    result = emtui.fit("faithful", k=range(2, 4))
    assert {row["covariance"] for row in result.sweep} == set(SHAPES)
    assert (result.k, result.provenance.options.covariance) == (3, "tied")


def test_a_rare_latent_class_survives_screening_on_a_sample():
    rng = np.random.default_rng(2)
    chances = np.array([[0.2] * 20, [0.8] * 10 + [0.2] * 10, [0.98] * 20])
    x = rng.random((100_000, 20)) < chances[rng.choice(3, 100_000, p=[0.5, 0.4995, 0.0005])]
    result = emtui.fit(x, k=3)
    assert result.params["probabilities"][np.argmin(result.sizes), :, 1].mean() > 0.9


def test_a_small_tight_group_on_its_own_is_no_collapse():
    x = np.random.default_rng(0).normal(*np.repeat([[0, 30, 60], [1, 1, 0.25]], [300, 300, 15], 1))
    result = emtui.fit(x, k=3)
    np.testing.assert_allclose(result.params["means"][:, 0], [0, 30, 60], atol=0.3)
    assert result.warnings == []


def test_one_wild_row_is_named():
    x = np.append(np.random.default_rng(0).normal(np.repeat([0, 6], 500)), 60)
    (warning,) = emtui.fit(x, k=2).warnings
    assert (warning["kind"], "row 1001" in warning["message"]) == ("outlier", True)


def test_held_weights_reach_the_same_peak_in_either_order():
    one, other = (
        emtui.fit("faithful", start={"weights": weights}, fix="weights").log_likelihood
        for weights in ([0.2, 0.8], [0.8, 0.2])
    )
    assert one == pytest.approx(other, abs=1e-3)


def test_more_parameters_than_the_rows_can_settle():
    assert "not-identified" in kinds(emtui.fit("carcinoma", columns=["A", "C"], k=2))


def test_a_sweep_begins_at_the_number_of_labels():
    result = emtui.fit("iris", labels="species", k=range(1, 4), covariance="full")
    assert [row["k"] for row in result.sweep] == [3]


def test_a_sweep_refuses_weights_that_sum_to_one():
    with pytest.raises(emtui.InputError, match="sum to only 1"):
        emtui.fit("faithful", row_weights=np.full(272, 1 / 272), k=range(1, 4))
