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
TIMES = np.random.default_rng(0).rayleigh(np.repeat([1, 20], [1200, 800]))


@pytest.fixture(autouse=True)
def extended(monkeypatch):
    module = ModuleType("emtui.families.rayleigh")
    exec(SOURCE, vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    (spec,) = eval("{" + CATALOG_LINE + "}", vars(catalog)).values()
    monkeypatch.setitem(MODELS, "rayleigh", spec)
    monkeypatch.setitem(MODELS, "hmm-rayleigh", catalog._chained(spec))


@pytest.mark.parametrize("extra", [{}, {"event": "seen"}])
@pytest.mark.parametrize("model", ["rayleigh", "hmm-rayleigh"])
@pytest.mark.parametrize("law", LAWS)
def test_it_obeys_the_laws(law, model, extra):
    law(model, extra)


def test_its_gap_is_the_divergence():
    gap_is_the_divergence("rayleigh", {})


def test_it_finds_the_scales_and_writes_every_output():
    fit = emtui.fit(TIMES, k=2, model="rayleigh", errors=True)
    misses = (fit.params["scales"] - [1, 20]) / fit.standard_errors["scales"]
    assert np.abs(misses).max() < 3
    fit.save("fit.json")
    fit.write_rows("rows.csv")
    fit.write_report("fit.html")
    np.testing.assert_array_equal(emtui.load("fit.json").predict(TIMES), fit.predict())


async def test_it_steps_on_the_screen():
    async with exploring({"wait": TIMES}, model="rayleigh") as screen:
        await screen.press("space", "space")
        assert "σA" in screen.text
        assert "KL" in screen.text
        await screen.press("f")
        assert f"{emtui.fit(TIMES, k=2, model='rayleigh').log_likelihood:.3f}" in screen.status
