"""The family in docs/extending.md, exactly as it is printed there."""

import re
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
from driving import exploring
from laws import LAWS, gap_is_the_divergence

import emtui
from emtui import catalog
from emtui.catalog import MODELS

PAGE = Path(__file__).parents[2] / "docs" / "extending.md"
SOURCE, CATALOG_LINE = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.S)
TIMES = np.random.default_rng(0).exponential(np.repeat([1, 20], [1200, 800]))


@pytest.fixture(autouse=True)
def extended(monkeypatch):
    module = ModuleType("emtui.families.exponential")
    exec(SOURCE, vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    for prefix, structure in [("", "MIXTURE"), ("hmm-", "HMM")]:
        entry = eval("{" + CATALOG_LINE.replace("MIXTURE", structure) + "}", vars(catalog))
        monkeypatch.setitem(MODELS, f"{prefix}exponential", entry["exponential"])


@pytest.mark.parametrize("model", ["exponential", "hmm-exponential"])
@pytest.mark.parametrize("law", LAWS)
def test_it_obeys_the_laws(law, model):
    law(model, {})


def test_its_gap_is_the_divergence():
    gap_is_the_divergence("exponential", {})


def test_it_finds_the_rates_and_writes_every_output():
    fit = emtui.fit(TIMES, k=2, model="exponential", errors=True)
    misses = (fit.params["rates"][:, 0] - [1 / 20, 1]) / fit.standard_errors["rates"][:, 0]
    assert np.abs(misses).max() < 3
    fit.save("fit.json")
    fit.write_rows("rows.csv")
    fit.write_report("fit.html")
    np.testing.assert_array_equal(emtui.load("fit.json").predict(TIMES), fit.predict())


async def test_it_steps_on_the_screen():
    async with exploring({"wait": TIMES}, model="exponential") as screen:
        await screen.press("space", "space")
        assert "λA" in screen.text
        assert "KL" in screen.text
        await screen.press("f")
        assert f"{emtui.fit(TIMES, k=2, model='exponential').log_likelihood:.3f}" in screen.status
