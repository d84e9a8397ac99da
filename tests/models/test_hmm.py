from itertools import product

import numpy as np
import pytest
from samples import posed
from scipy.special import logsumexp
from scipy.stats import norm

import emtui
from emtui.models.hmm import segments


def chain(rng, k, zeros):
    transitions, initial = rng.dirichlet(np.ones(k), k), rng.dirichlet(np.ones(k))
    if zeros:  # left to right, with states so sharp that the data fights the zeros
        transitions, initial = np.triu(transitions), np.eye(k)[0]
        transitions /= transitions.sum(1, keepdims=True)
    spacing = 25.0 if zeros else 1.5
    means, variances = spacing * np.arange(k)[:, None], np.ones((k, 1))
    return {
        "initial": initial,
        "transitions": transitions,
        "means": means,
        "covariances": variances,
    }


def enumerated(params, x):
    """log L, each step's state chances, the expected moves and the best path's score."""
    k = len(params["initial"])
    paths = np.array(list(product(range(k), repeat=len(x))))
    scores = np.array([path_score(params, x, path) for path in paths])
    chances = np.exp(scores - logsumexp(scores))
    moves = np.zeros((k, k))
    np.add.at(moves, (paths[:, :-1], paths[:, 1:]), chances[:, None])
    return logsumexp(scores), np.einsum("p,ptk->tk", chances, np.eye(k)[paths]), moves, scores.max()


def path_score(params, x, path):
    with np.errstate(divide="ignore"):
        steps = np.log([params["initial"][path[0]], *params["transitions"][path[:-1], path[1:]]])
    return steps.sum() + np.nansum(-0.5 * (x - params["means"][path, 0]) ** 2 + norm.logpdf(0))


@pytest.mark.parametrize("lane", [1, 2, 4, 6])
@pytest.mark.parametrize("zeros", [False, True])
def test_agrees_with_enumerating_every_path(monkeypatch, lane, zeros):
    monkeypatch.setattr(segments, "_segment_length", lambda *_: lane)
    rng = np.random.default_rng(lane)
    params = chain(rng, 3, zeros)
    sequence = rng.permutation(np.repeat(range(4), [5, 1, 6, 3]))  # interleaved in the table
    x = rng.choice(params["means"][:, 0], len(sequence)) + rng.normal(size=len(sequence))
    x[4] = np.nan
    model = posed({"x": x, "s": sequence}, model="hmm-gaussian", k=3, sequence="s").model
    parts = [enumerated(params, x[sequence == each]) for each in range(4)]

    score, counts = model.e_step(params)
    inference = model.infer(params)
    assert score == pytest.approx(sum(part[0] for part in parts), abs=1e-8)
    np.testing.assert_allclose(counts.moves, sum(part[2] for part in parts), atol=1e-9)
    for each, (_, chances, _, best) in enumerate(parts):
        rows = sequence == each
        np.testing.assert_allclose(inference.shares[rows], chances, atol=1e-9)
        assert path_score(params, x[rows], inference.labels[rows]) == pytest.approx(best)


def test_a_million_steps_with_a_zero_transition():
    rng = np.random.default_rng(0)
    x = rng.normal(size=1_000_000) + 3 * (np.arange(1_000_000) >= 400_000)
    start = {
        "initial": [1, 0],
        "transitions": [0.9, 0.1, 0, 1],
        "means": [0.5, 2],
        "covariances": 1,
    }
    result = emtui.fit(x, model="hmm-gaussian", start=start, max_iter=4, tol=0)
    assert result.params["transitions"][1, 0] == 0
    assert result.params["transitions"][0, 1] == pytest.approx(1 / 400_000, rel=0.01)
    np.testing.assert_allclose(result.params["means"][:, 0], [0, 3], atol=0.01)
    assert abs(result.predict().argmax() - 400_000) < 5


@pytest.mark.parametrize("e_step", ["mean-field", "hard"])
def test_a_restricted_q_leaves_a_gap(e_step):
    result = emtui.fit("earthquakes", e_step=e_step)
    assert result.bound < result.log_likelihood - 1
    assert result.log_likelihood < emtui.fit("earthquakes").log_likelihood
