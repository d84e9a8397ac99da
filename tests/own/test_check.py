"""The check on the cases with known answers, and on right models at awkward scales."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import emtui
from emtui.own.check import check
from emtui.own.code import load_code

HERE = Path(__file__).parent
CASES = json.loads((HERE / "cases.json").read_text("utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_known_case(case):
    verdict = emtui.check(HERE / case["file"], model=HERE / case["model"])
    if "fault" not in case:
        assert verdict.ok
        assert verdict.log_likelihood == pytest.approx(case["log_likelihood"], abs=1e-4)
        assert ("generalised" in " ".join(verdict.notes)) == (case["name"] == "bells_old_means")
        return
    (fault,) = verdict.faults
    assert fault.step == case["fault"]
    assert "block" not in case or fault.blocks == (case["block"],)


def ellipses(ridge=0.0, fewer=0, same_means=False):
    """A Gaussian mixture with whole covariances, in two columns."""

    def seen(data):
        return np.column_stack([data["x"], data["y"]])

    def start(data, k, rng):
        x = seen(data)
        means = np.tile(x.mean(0), (k, 1)) if same_means else rng.choice(x, k, replace=False)
        return {"w": np.full(k, 1 / k), "means": means, "covs": np.array([np.cov(x.T)] * k)}

    def log_joint(data, params):
        off = seen(data)[:, None] - params["means"]
        distances = np.einsum("nki,kij,nkj->nk", off, np.linalg.inv(params["covs"]), off)
        return np.log(params["w"]) - (distances + np.linalg.slogdet(params["covs"])[1]) / 2

    def m_step(data, r, params):
        x, sizes = seen(data), r.sum(0)
        means = r.T @ x / sizes[:, None]
        off = x[:, None] - means
        covs = np.einsum("nk,nki,nkj->kij", r, off, off) / (sizes - fewer)[:, None, None]
        return {"w": sizes / len(x), "means": means, "covs": covs + ridge * np.eye(2)}

    spaces = {"w": "simplex", "covs": "covariance"}
    return SimpleNamespace(start=start, log_joint=log_joint, m_step=m_step, SPACES=spaces)


def heavy_tails(top=5.0, with_q=True):
    """Student's t with 4 degrees of freedom. Each row's precision is hidden."""

    def log_likelihood(data, params):
        squares = (data["x"] - params["centre"]) ** 2 / params["variance"]
        return np.sum(-2.5 * np.log1p(squares / 4) - np.log(params["variance"]) / 2)

    def m_step(data, u, params):
        centre = u @ data["x"] / u.sum()
        return {"centre": centre, "variance": np.mean(u * (data["x"] - centre) ** 2)}

    def q_function(data, u, params):
        squares = (data["x"] - params["centre"]) ** 2 / params["variance"]
        return -np.sum(u * squares + np.log(params["variance"])) / 2

    return SimpleNamespace(
        start=lambda data, k, rng: {"centre": rng.choice(data["x"]), "variance": data["x"].var()},
        e_step=lambda data, p: top / (4 + (data["x"] - p["centre"]) ** 2 / p["variance"]),
        log_likelihood=log_likelihood,
        m_step=m_step,
        q_function=q_function if with_q else None,
        SPACES={"variance": "positive"},
    )


def clumps(seed, rows=90, scale=1.0, shift=0.0):
    rng = np.random.default_rng(seed)
    x, y = rng.standard_t(5, (2, rows)) + 4 * (rng.random(rows) < 0.4)
    return {"x": x * scale + shift, "y": y}


@pytest.mark.parametrize(("scale", "shift"), [(1e-6, 0), (1e7, 0), (1, 1e6)])
def test_the_units_of_the_data_change_no_verdict(scale, shift):
    data = clumps(1, scale=scale, shift=shift)
    for model, faults in (
        (ellipses(), []),
        (ellipses(fewer=1), [("m_step", ("covs",))]),
        (heavy_tails(), []),
        (heavy_tails(with_q=False), []),
        (heavy_tails(4.0), [("e_step",)]),
        (heavy_tails(4.0, with_q=False), [("round",)]),
    ):
        found = check(load_code(model), data, 2).faults
        assert [(x.step, x.blocks)[: len(faults[0]) if faults else 2] for x in found] == faults


@pytest.mark.parametrize("ridge", [0, 1e-6])
def test_right_steps_are_not_blamed_for_a_collapse(ridge):
    verdicts = [check(load_code(ellipses(ridge)), clumps(seed, 16), 4, seed) for seed in (0, 2)]
    assert [verdict.faults for verdict in verdicts] == [(), ()]
    assert ridge or any("shrank" in note for verdict in verdicts for note in verdict.notes)


def test_a_start_that_cannot_part_its_groups_is_the_fault():
    (fault,) = check(load_code(ellipses(same_means=True)), clumps(2), 2).faults
    assert fault.step == "start"
    assert "means" in fault.blocks


def test_a_large_table_is_sampled_but_a_fault_is_confirmed_on_all_of_it():
    data = clumps(3, 3000)
    assert "2,000 of the 3,000 rows" in check(load_code(heavy_tails()), data, 1).notes[-1]
    counting = heavy_tails()
    inner = counting.m_step
    counting.m_step = lambda data, u, p: inner(data, u * len(u) / 3000, p)
    assert check(load_code(counting), data, 1).ok


def waits(normaliser, with_m_step):
    """A mixture of exponentials, whose density has the rate to the power 1."""

    def log_joint(data, params):
        rates = params["rates"]
        return np.log(params["w"]) + normaliser * np.log(rates) - rates * data["x"][:, None]

    return SimpleNamespace(
        start=lambda data, k, rng: {"w": np.full(k, 1 / k), "rates": rng.uniform(0.1, 2, k)},
        log_joint=log_joint,
        m_step=(lambda data, r, _: {"w": r.mean(0), "rates": r.sum(0) / (data["x"] @ r)})
        if with_m_step
        else None,
        SPACES={"w": "simplex", "rates": "positive"},
    )


@pytest.mark.parametrize("with_m_step", [False, True])
def test_a_missing_normaliser_is_laid_on_the_density(with_m_step):
    data = {"x": np.random.default_rng(0).exponential([1, 8], (60, 2)).ravel()}
    right, absent, halved = (check(load_code(waits(x, with_m_step)), data, 2) for x in (1, 0, 0.5))
    assert (right.faults, right.notes) == ((), ())
    assert [(x.step, x.blocks) for x in absent.faults] == [("log_likelihood", ("rates",))]
    said = [*(fault.message for fault in halved.faults), *halved.notes]
    assert "where a density gives 1" in said[0]
    assert [fault.step for fault in halved.faults] == ["log_likelihood"] * with_m_step
