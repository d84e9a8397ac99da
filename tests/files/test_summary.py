import numpy as np
import pytest
from samples import sample

import emtui
from emtui.catalog import MODELS
from emtui.reports.summary import chart_section, summary_lines


def numbers(fit, name):
    line = next(line for line in summary_lines(fit) if line.startswith(name))
    return [float(word) for word in line.removeprefix(name).split()]


@pytest.mark.parametrize("model", MODELS)
def test_every_model_names_its_columns_within_a_narrow_ascii_terminal(model):
    columns, options = sample(model, holes=True)
    fit = emtui.fit(columns, k=2, **options, n_init=1, errors=True)
    lines = summary_lines(fit, 60, "ascii") + chart_section(fit, 60, "ascii", colour=False)
    assert all(line.isascii() and len(line) <= 60 for line in lines)
    assert fit.columns[-1] in "\n".join(lines[8:])
    name, value = ("perplexity", fit.perplexity) if model == "lda" else ("BIC", fit.bic)
    assert numbers(fit, name) == [pytest.approx(value, abs=1e-3)]


def test_one_bell_shows_the_textbook_estimates():
    x, y = np.random.default_rng(0).multivariate_normal([5, 50], [[1, 3], [3, 25]], 200).T
    fit = emtui.fit({"x": x, "y": y}, k=1, errors=True)
    assert numbers(fit, "mean y") == [pytest.approx(y.mean(), abs=0.01)]
    assert numbers(fit, "sd x") == [pytest.approx(x.std(), abs=0.001)]
    assert numbers(fit, "correlation x, y") == [pytest.approx(np.corrcoef(x, y)[0, 1], abs=0.001)]
    row = [line for line in summary_lines(fit) if line.startswith("mean y")][1].split()[3:]
    mean, error = y.mean(), y.std() / 200**0.5
    expected = [mean, error, mean - 1.96 * error, mean + 1.96 * error]
    assert list(map(float, row)) == pytest.approx(expected, abs=0.01)


def test_transitions_read_from_the_columns_state():
    fit = emtui.fit("geyser", n_init=2)
    assert numbers(fit, "P(next is B)") == pytest.approx(fit.params["transitions"][:, 1], abs=1e-4)


def test_close_means_far_from_zero_differ():
    x = 1e9 + np.random.default_rng(0).normal(np.arange(200) % 2 * 0.01, 0.001)
    fit = emtui.fit({"x": x}, k=2, model="gaussian")
    assert numbers(fit, "mean x") == pytest.approx(fit.params["means"][:, 0], abs=1e-4, rel=0)


@pytest.mark.parametrize("model", ["kmeans", "poisson", "categorical", "irt-1pl", "lda"])
def test_many_columns_stay_on_a_page(model):
    rows = np.random.default_rng(0).integers(0, 2, (12, 300))
    names = [f"column {at + 1}" for at in range(300)]
    lines = summary_lines(emtui.fit(rows, k=2, model=model, columns=names, n_init=1, max_iter=1))
    assert len(lines) < 65 + 12  # the findings add their own dozen
    assert max(map(len, lines)) < 200


def test_a_terminal_is_sent_nothing_to_obey():
    fit = emtui.fit({"x": [1.5, 2, 8, 9], "g": ["\x1b[2Ja", "\x1b[2Ja", "b", "b"]}, labels="g")
    assert "[2Ja" in fit.summary() and "\x1b" not in fit.summary()
