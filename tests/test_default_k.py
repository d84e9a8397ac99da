"""What settles k when it is left out, and what the fit says about it."""

import shlex
from pathlib import Path

import numpy as np
import pytest
from samples import sample, some

import emtui
from emtui.catalog import MODELS, applies, examples
from emtui.engine.params import shown
from emtui.engine.watch import Watcher
from emtui.fits.fitting import fit_source
from emtui.problem import checks
from emtui.readers.sources import open_source
from emtui.reports.command import repeat_command
from emtui.reports.report import report_html

COUNTED = [name for name, spec in MODELS.items() if applies("k", spec)]
ASSUMED = ["kmeans", "lda"]
CHOSEN = [name for name in COUNTED if name not in ASSUMED]


def clumps(k, rows=40):
    return np.random.default_rng(0).normal(np.repeat(20.0 * np.arange(k), rows))


def top(fit):
    return fit.summary().splitlines()[:2]


def test_left_out_it_is_the_range_from_1_to_9():
    x = clumps(3)
    fit = emtui.fit(x)
    assert fit.to_dict() == emtui.fit(x, k=range(1, 10)).to_dict()
    assert top(fit)[1] == "By BIC, 3 groups are the best of 1 to 9; -k sets another number."
    table = fit.summary().partition("Fits compared by BIC\n")[2].splitlines()[1:]
    assert [line.split()[0] for line in table[:10]] == [*"123456789", "The"]


@pytest.mark.parametrize("model", some(CHOSEN, 3))
def test_a_k_too_large_for_the_rows_is_passed_over(model):
    columns, options = sample(model, rows=6)
    fit = emtui.fit(columns, **options, max_iter=20)
    assert fit.sweep[0]["k"] == 1 and fit.k <= 6


def test_a_k_too_large_for_memory_is_passed_over(monkeypatch):
    monkeypatch.setattr(checks, "MOST_CELLS", 4 * 80)
    assert {row["k"] for row in emtui.fit(clumps(2)).sweep} == {1, 2, 3, 4}


@pytest.mark.parametrize(
    ("groups", "words"),
    [
        (1, "By BIC, one group is enough"),
        (12, "The BIC is still falling at the largest k tried, 9; -k 1-18 goes on."),
    ],
)
def test_an_end_of_the_range_is_said_first_everywhere(groups, words, tmp_path):
    x = np.random.default_rng(0).normal(np.repeat(20.0 * np.arange(groups) ** 2, 40))
    fit = emtui.fit(x)
    assert top(fit)[1].startswith(words) and fit.summary().count(words) == 1
    assert any(note.startswith(words) for note in fit.to_dict()["notes"])
    assert words in report_html(fit).partition("<h2>")[0]
    fit.save(tmp_path / "fit.json")
    assert top(emtui.load(tmp_path / "fit.json")) == top(fit)


def test_a_comparison_that_was_stopped_gives_no_verdict():
    watcher = Watcher()
    watcher.stop.set()
    fit = fit_source(open_source(clumps(3), {}), watcher)
    assert fit.k == 1 and not any("enough" in note for note in fit.notes)


@pytest.mark.parametrize("model", ASSUMED)
def test_the_first_line_says_when_k_is_assumed(model, tmp_path):
    columns, options = sample(model)
    fit = emtui.fit(columns, **options, n_init=1)
    assert (fit.k, fit.sweep) == (2, None) and "(k assumed)" in top(fit)[0]
    fit.save(tmp_path / "fit.json")
    assert top(emtui.load(tmp_path / "fit.json")) == top(fit)
    assert "assumed" not in emtui.fit(columns, **options, n_init=1, k=2).summary().lower()


@pytest.mark.parametrize(
    "options",
    [
        {"row_weights": np.full(120, 1 / 120)},
        {"start": {"covariances": 4}},
        {"labels": ["a", *[None] * 119]},
    ],
    ids=lambda options: next(iter(options)),
)
def test_options_that_neither_show_k_nor_allow_a_choice(options):
    fit = emtui.fit(clumps(3), **options)
    assert (fit.k, fit.sweep) == (2, None) and "(k assumed)" in top(fit)[0]


@pytest.mark.parametrize(("model", "k"), [("gaussian", 1), *((name, 3) for name in COUNTED)])
def test_a_start_shows_k(model, k):
    columns, options = sample(model)
    made = emtui.fit(columns, **options, k=k, max_iter=0).provenance
    start = shown(made.blocks, made.state)
    fit = emtui.fit(columns, **options, start=start, max_iter=0)
    assert (fit.k, fit.sweep) == (k, None) and "assumed" not in fit.summary()


def test_a_start_that_suits_no_k_is_refused():
    with pytest.raises(emtui.InputError, match="the start of means needs 4 numbers"):
        emtui.fit(clumps(2).reshape(-1, 2), start={"means": [1, 2, 3]})


def test_labels_settle_k():
    fit = emtui.fit(clumps(4), labels=["a", "b", "c", *[None] * 157])
    assert (fit.k, fit.sweep) == (3, None) and "assumed" not in fit.summary()


def test_fixed_weights_are_held_equal_at_the_chosen_k():
    assert emtui.fit(clumps(3), fix="weights").params["weights"] == pytest.approx([1 / 3] * 3)


def test_steps_keeps_one_k():
    assert len(next(emtui.steps(clumps(3))).params["weights"]) == 2
    assert len(next(emtui.steps(clumps(3), start={"means": [0, 9, 30]})).params["weights"]) == 3


@pytest.mark.parametrize("name", examples())
def test_an_example_neither_chooses_nor_assumes(name):
    fit = emtui.fit(name, max_iter=0)
    assert fit.sweep is None and "assumed" not in fit.summary()


def test_a_fit_saved_under_the_old_default_is_repeated_with_its_k():
    fit = emtui.load(Path(__file__).parent / "saved" / "gaussian.json")
    assert (fit.provenance.asked.k, fit.k) == (None, 2) and "assumed" not in fit.summary()
    words = shlex.split(repeat_command(fit))
    assert words[words.index("-k") + 1] == "2"
