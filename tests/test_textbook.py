"""The engine follows `textbook.py` round by round."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pytest

import emtui
from emtui import textbook

ROUNDS = 12
same = partial(np.testing.assert_allclose, rtol=0, atol=1e-9)


class Case(NamedTuple):
    e_step: Callable
    m_step: Callable
    data: tuple
    start: dict  # by the engine's names, in the textbook's order
    table: object
    options: dict

    def path(self):
        """The parameters at the start and after each round."""
        start = tuple(np.array(block, dtype=float) for block in self.start.values())
        return [start, *textbook.em(self.e_step, self.m_step, self.data, start, ROUNDS)]

    def run(self, engine, rounds):
        start = {name: np.ravel(block).tolist() for name, block in self.start.items()}
        return engine(self.table, start=start, tol=0, max_iter=rounds, **self.options)

    def check(self, found, params):
        assert found.keys() == self.start.keys()
        for name, block in zip(self.start, params, strict=True):
            same(np.ravel(found[name]), block.ravel(), err_msg=name)


def coins():
    random = np.random.default_rng(1)
    flips = random.integers(5, 15, 60)
    heads = random.binomial(flips, random.choice([0.35, 0.7], 60))
    return Case(
        textbook.coins_e_step,
        textbook.coins_m_step,
        (heads[:, None], flips[:, None]),
        {"weights": [0.4, 0.6], "probabilities": [0.6, 0.5]},
        {"heads": heads, "flips": flips},
        {"model": "binomial", "trials": "flips", "k": 2},
    )


def points(groups, random):
    centres = np.array([[0, 0], [3, 1], [1, 4]])
    return centres[groups] + random.normal(size=(len(groups), 2)) @ [[1, 0.5], [0, 0.8]]


BELLS = {"means": [[2, 2], [-1, 0], [1, 3]], "covariances": [[[2, 0.3], [0.3, 1]]] * 3}


def gaussian():
    random = np.random.default_rng(2)
    x = points(random.integers(3, size=300), random)
    start = {"weights": [0.2, 0.3, 0.5], **BELLS}
    steps = textbook.gaussian_e_step, textbook.gaussian_m_step
    return Case(*steps, (x,), start, x, {"model": "gaussian", "k": 3})


def hmm():
    """Long enough that the likelihood would underflow without scaling."""
    random = np.random.default_rng(3)
    x = points(np.cumsum(random.random(600) < 0.15) % 3, random)
    transitions = [[0.6, 0.3, 0.1], [0.2, 0.5, 0.3], [0.25, 0.15, 0.6]]
    start = {"initial": [0.2, 0.3, 0.5], "transitions": transitions, **BELLS}
    steps = textbook.hmm_e_step, textbook.hmm_m_step
    return Case(*steps, (x,), start, x, {"model": "hmm-gaussian", "k": 3})


@pytest.fixture(params=[coins, gaussian, hmm])
def case(request):
    return request.param()


def test_each_half_step_follows_the_textbook(case):
    path, (_, *steps) = case.path(), case.run(emtui.steps, ROUNDS)
    assert [step.step for step in steps] == ["E", "M"] * ROUNDS
    for before, after, e, m in zip(path, path[1:], steps[::2], steps[1::2], strict=False):
        responsibilities, *_, log_likelihood = case.e_step(*case.data, *before)
        same(e.responsibilities(), responsibilities)
        same([e.log_likelihood, e.elbo], log_likelihood)
        case.check(m.params, after)
        same(m.log_likelihood, case.e_step(*case.data, *after)[-1])


def test_a_plain_fit_follows_the_textbook(case):
    path = case.path()
    expected = [case.e_step(*case.data, *params) for params in path]
    for rounds in range(1, ROUNDS + 1):
        fit = case.run(partial(emtui.fit, accelerate="none"), rounds)
        case.check(fit.params, path[rounds])
        same(fit.responsibilities(), expected[rounds][0])
        same(fit.trace, [each[-1] for each in expected[: rounds + 1]])


def test_the_elbo_after_an_m_step_is_the_textbooks():
    case = gaussian()
    (x,), (start, (weights, *bells), *_) = case.data, case.path()
    responsibilities, _ = textbook.gaussian_e_step(x, *start)
    *_, m = case.run(emtui.steps, 1)
    same(m.elbo, textbook.elbo(weights * textbook.normal_densities(x, *bells), responsibilities))
    assert m.elbo < m.log_likelihood - 1
