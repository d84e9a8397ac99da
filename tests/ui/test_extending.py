"""The walk-through and the family in docs/extending.md, exactly as they are printed there."""

import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
from driving import exploring
from laws import LAWS, gap_is_the_divergence
from manual import blocks, run_commands

import emtui
from emtui import catalog
from emtui.catalog import MODELS

PAGE = (Path(__file__).parents[2] / "docs" / "extending.md").read_text("utf-8")
OWN_MODEL, SOURCE, CATALOG_LINE = blocks(PAGE, "python")
TIMES = np.random.default_rng(0).rayleigh(np.repeat([1, 20], [1200, 800]))


@pytest.fixture(autouse=True)
def extended(monkeypatch):
    module = ModuleType("emtui.families.rayleigh")
    exec(SOURCE, vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    (spec,) = eval("{" + CATALOG_LINE + "}", vars(catalog)).values()
    monkeypatch.setitem(MODELS, "rayleigh", spec)
    monkeypatch.setitem(MODELS, "hmm-rayleigh", catalog._chained(spec))


def test_the_commands_run_and_the_mistake_gets_the_printed_verdict():
    run_commands(PAGE)
    path = Path("mine.py")
    mistaken = path.read_text("utf-8").replace("2).sum(axis=0) / sizes", "2).sum(0) / (sizes - 1)")
    path.write_text(mistaken, "utf-8")
    (fault,), (printed,) = emtui.check("faithful", model=path).faults, blocks(PAGE, "text")
    assert fault.message.startswith(printed.strip())


def test_a_log_joint_alone_reaches_the_built_in_peak():
    Path("mine.py").write_text(OWN_MODEL, "utf-8")
    own = emtui.fit("earthquakes", model="mine.py", n_init=1)
    built_in = emtui.fit("earthquakes", model="poisson", n_init=1)
    assert own.log_likelihood == pytest.approx(built_in.log_likelihood, abs=0.01)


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
