"""The bundled model files, on their examples and on tables that they have not met."""

import numpy as np
import pytest
from own.plain_em import DATA, TABLES, table
from samples import TESTS

import emtui
from emtui.core.errors import InputError
from emtui.own.check import check
from emtui.own.code import load_code

OWN = TESTS / "own"


def fitted(source, model, **options):
    return emtui.fit(source, model=model, n_init=1, **options)


@pytest.mark.parametrize("model", TABLES)
def test_each_passes_the_check_without_a_note(model):
    verdict = check(load_code(DATA / "models" / f"{model}.py"), *table(model))
    assert (verdict.faults, verdict.notes) == ((), ())


def test_linkage_takes_the_papers_first_step_and_ends_where_it_does():
    assert emtui.fit("linkage", max_iter=1).params["theta"] == pytest.approx(0.608247, abs=1e-6)
    assert emtui.fit("linkage").params["theta"] == pytest.approx(0.6268, abs=5e-5)


@pytest.mark.parametrize(
    ("path", "k", "log_likelihood", "count"),
    [  # by R's factanal, and by direct optimisation
        (OWN / "attitude.csv", 2, -751.021055, 27),
        (DATA / "examples" / "holzinger.csv", 1, -9691.367474, 27),
        (DATA / "examples" / "holzinger.csv", 3, -9546.890270, 42),
    ],
)
def test_factor_analysis_reaches_the_known_peaks(path, k, log_likelihood, count):
    fit = fitted(path, "factor", k=k)
    assert fit.log_likelihood == pytest.approx(log_likelihood, abs=0.01)
    assert fit.n_parameters == count


def test_blood_groups_may_come_in_any_order_or_not_at_all():
    fit = fitted({"group": ["O", "AB", "B", "A"], "count": [231, 17, 49, 212]}, "blood-groups")
    assert fit.log_likelihood == pytest.approx(-540.67524, abs=1e-4)
    fit = fitted({"group": ["O", "A"], "count": [64, 36]}, "blood-groups")
    assert fit.params["alleles"] == pytest.approx([0.2, 0, 0.8], abs=1e-4)


def test_the_mean_life_is_the_time_lived_for_each_death():
    time, ended = np.loadtxt(OWN / "lives.csv", delimiter=",", skiprows=1, encoding="utf-8").T
    for source in (OWN / "lives.csv", {"age": time[::-1], "event": ended, "time": time}):
        mean = fitted(source, "censored").params["mean"]
        assert mean == pytest.approx(time.sum() / ended.sum(), rel=1e-4)


def test_zero_inflation_agrees_with_the_built_in_model():
    built_in = emtui.fit("articles", k=1).log_likelihood
    assert fitted("zero-inflation", "zero-inflation").log_likelihood == pytest.approx(built_in)


def test_raters_of_words_with_blanks_are_ranked_and_beat_the_vote():
    rng, skills = np.random.default_rng(0), np.array([0.9, 0.85, 0.3, 0.2, 0.1])
    truth = rng.integers(3, size=300)
    knows = rng.random((5, 300)) < skills[:, None]
    said = np.where(knows, truth, rng.integers(3, size=(5, 300)))
    said[rng.random(said.shape) < 0.1] = 3
    words = np.array(["cat", "dog", "fox", ""])[said]
    fit = fitted(dict(zip("vwxyz", words, strict=True)), "raters")
    right = fit.params["confusion"].diagonal(0, 1, 2).mean(1)
    assert right == pytest.approx(skills + (1 - skills) / 3, abs=0.08)
    vote = (said[..., None] == np.arange(3)).sum(0).argmax(1)
    assert (fit.predict() == truth).mean() > (vote == truth).mean() + 0.05


def test_the_starter_passes_over_text_and_blanks():
    x = np.random.default_rng(0).normal(np.repeat([0, 10], 30))
    fit = fitted({"name": ["p"] * 61, "x": [*x, np.nan]}, DATA / "models" / "starter.py", k=2)
    assert sorted(fit.params["means"]) == pytest.approx([x[:30].mean(), x[30:].mean()])


@pytest.mark.parametrize(
    ("model", "columns", "words"),
    [
        ("blood-groups", {"type": ["A", "O"], "count": [1, 2]}, "no column 'group'"),
        ("blood-groups", {"group": ["A", "C"], "count": [1, 2]}, "A, B, AB or O"),
        ("linkage", {"count": [1, 2, 3]}, "four rows"),
        ("censored", {"time": [1, 2, 3]}, "no column 'event'"),
        ("censored", {"time": [1, 2, 3], "status": [1, 2, 2]}, "1 if it ended"),
        ("censored", {"time": [1, 2, 3], "event": [0, 0, 0]}, "some must"),
        ("zero-inflation", {"a": [0, 1], "b": [0, 2]}, "--columns"),
        ("zero-inflation", {"a": [0, 1.5]}, "whole number"),
        ("factor", {"a": [1, 2, 4]}, "two or more numeric"),
        ("factor", {"a": [1, 2, 4], "b": [1, np.nan, 3]}, "b has blanks"),
        ("raters", {"id": range(20), "a": [0, 1] * 10, "b": [1, 0] * 10}, "id has too many"),
    ],
)
def test_a_table_of_another_form_is_refused_in_words(model, columns, words):
    with pytest.raises(InputError, match=words):
        fitted(columns, model)
