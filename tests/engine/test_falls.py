"""A round that lowers the likelihood is a fault, never convergence."""

import numpy as np
import pytest

import emtui
from emtui.families.counts import Poisson

COUNTS = np.random.default_rng(0).poisson(np.repeat([2, 12], 200))


@pytest.fixture(params=[lambda rates: 1 / rates, lambda rates: rates * np.nan], ids=["1/", "nan"])
def broken(request, monkeypatch):
    right = Poisson.m_step
    monkeypatch.setattr(
        Poisson, "m_step", lambda *given: {"rates": request.param(right(*given)["rates"])}
    )


@pytest.mark.parametrize("model", ["poisson", "hmm-poisson"])
@pytest.mark.parametrize("e_step", ["exact", "hard"])
def test_a_wrong_m_step_is_reported_with_its_round(broken, model, e_step):
    fit = emtui.fit(COUNTS, model=model, e_step=e_step, start={"rates": [2, 11]}, errors=True)
    fell = [each["message"] for each in fit.warnings if each["kind"] == "likelihood-fell"]
    assert not fit.converged
    assert len(fell) == 1 and fell[0].startswith("Round 1 of the run")
    assert np.isnan(fit.standard_errors["rates"]).all()


def test_a_search_reports_it_too(monkeypatch):
    right = Poisson.m_step
    monkeypatch.setattr(Poisson, "m_step", lambda *given: {"rates": 1 / right(*given)["rates"]})
    fit = emtui.fit(COUNTS, model="poisson", k=2)
    assert "likelihood-fell" in [each["kind"] for each in fit.warnings]
    assert not fit.converged
