"""A regression with no `variances`, added as a family and one catalog line, needs nothing else."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import emtui
from emtui.catalog import MIXTURE, MODELS, ModelSpec
from emtui.families.regression import Regression

UNIT = {"variances": np.ones(2)}


class UnitNoise(Regression):
    """y ~ N(intercept + coefficients · x, 1), for two groups."""

    def __init__(self, data, k, options):
        super().__init__(data, k, options)
        self.blocks = self.blocks[:2]

    def kernel(self, params, offsets):
        return super().kernel({**params, **UNIT}, offsets)

    def q_function(self, statistics, params):
        return super().q_function(statistics, {**params, **UNIT})

    def m_step(self, statistics, params, fixed):
        return self._own(super().m_step(statistics, {**params, **UNIT}, fixed))

    def neutral(self):
        return self._own(super().neutral())

    def draw(self, params, *rest):
        return super().draw({**params, **UNIT}, *rest)

    def fill(self, params, *rest):
        return super().fill({**params, **UNIT}, *rest)

    def collapsed(self, params, sizes):
        return ()

    def _own(self, params):
        return {block.name: params[block.name] for block in self.blocks}


@pytest.fixture
def fit(monkeypatch, tmp_path):
    spec = ModelSpec("Lines with unit noise", MIXTURE, f"{__name__}:UnitNoise", "number", "target")
    monkeypatch.setitem(MODELS, "unit-noise", spec)
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 400)
    y = np.where(np.arange(400) % 2, 20 + 3 * x, -x) + rng.normal(size=400)
    return emtui.fit({"x": x, "y": y}, k=2, model="unit-noise", target="y", errors=True, n_init=4)


def test_it_fits_and_prints(fit):
    assert list(fit.params) == ["weights", "intercepts", "coefficients"]
    np.testing.assert_allclose(sorted(fit.params["coefficients"][:, 0]), [-1, 3], atol=0.1)
    summary = fit.summary()
    assert summary.startswith("Lines with unit noise, 2 groups")
    assert summary.count("intercept") == 2  # estimate, and error
    assert summary.count("slope x") == 3  # and finding
    assert "noise" not in summary.partition("\n")[2]


def test_it_writes_rows_and_a_report(fit):
    fit.write_rows("rows.csv")
    fit.write_report("fit.html")
    assert (
        Path("rows.csv").read_text("utf-8").startswith("x,y,label,confidence,p_A,p_B,log_density,")
    )
    assert "slope x" in Path("fit.html").read_text("utf-8")


def test_it_saves_and_loads(fit):
    fit.save("fit.json")
    for again in emtui.load("fit.json"), pickle.loads(pickle.dumps(fit)):
        assert again.summary() == fit.summary()
        np.testing.assert_array_equal(again.predict(), fit.predict())
