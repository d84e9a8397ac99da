"""Choosing k by BIC."""

import numpy as np
import pytest
from samples import posed, sample, some, variants, varied
from threadpoolctl import threadpool_limits

import emtui
from emtui.catalog import MODELS, applies
from emtui.engine.watch import Watcher
from emtui.problem.sweep import sweep

COUNTED = [
    (model, extra)
    for model, extra in variants()
    if applies("k", MODELS[model]) and "covariance" not in extra
]


def row_of(result):
    own = (result.k, result.provenance.options.covariance)
    return next(row for row in result.sweep if (row["k"], row.get("covariance")) == own)


@pytest.mark.parametrize(("model", "extra"), some(COUNTED, 2), ids=str)
def test_the_winner_is_the_best_regular_row_and_is_searched_in_full(model, extra):
    columns, options = varied(model, extra, rows=120, holes=True)
    result = emtui.fit(columns, **options, k=range(1, 4))
    regular = [row for row in result.sweep if not (row["collapsed"] or row["too_small"])]
    assert {row["k"] for row in result.sweep} == {1, 2, 3}
    assert result.bic == pytest.approx(min(row["bic"] for row in regular), abs=1e-6)
    assert not row_of(result)["cut_short"]


def test_only_rows_that_are_not_cut_short_claim_their_peak():
    rows = emtui.fit("faithful", k=range(1, 4)).sweep
    assert any(row["cut_short"] for row in rows)
    assert [row["k"] for row in rows if not row["cut_short"]][:3] == [1, 1, 1]
    for row in (row for row in rows if not row["cut_short"]):
        alone = emtui.fit("faithful", k=row["k"], covariance=row["covariance"])
        assert row["bic"] == pytest.approx(alone.bic, abs=0.05), row


def test_a_handful_of_rows_on_a_plane_does_not_win():
    rng = np.random.default_rng(0)
    handful = rng.normal(size=(8, 3)) * [1, 1, 0.5] + 9
    x = np.vstack([rng.normal(size=(200, 3)), handful])
    result = emtui.fit(x, k=range(1, 3), covariance="full")
    one, two = result.sweep
    assert (two["bic"] < one["bic"], two["too_small"], result.k) == (True, True, 1)
    assert any("too few rows for its parameters" in note for note in result.notes)
    assert emtui.fit(x, k=range(1, 3)).k == 2  # a plainer shape can afford that group


def test_a_smaller_k_within_six_is_named():
    close = emtui.fit("faithful", k=range(1, 5))
    assert any("within 6 of this BIC: k = 2 (VVE, +6.0)" in note for note in close.notes)
    assert not any("within 6" in note for note in emtui.fit("two-bells", k=range(1, 4)).notes)


def test_the_table_grows_a_row_at_a_time():
    sizes = [len(table) for table in sweep(posed("faithful"), range(1, 4), Watcher())]
    assert sizes[:31] == list(range(1, 32))


@pytest.mark.parametrize(
    ("model", "rows"),
    [
        ("gaussian", 300),
        pytest.param("gaussian", 90_000, marks=pytest.mark.long_study),
        ("hmm-poisson", 300),
    ],
)
def test_a_seed_repeats_exactly_on_any_number_of_cores(model, rows):
    (columns, options), results = sample(model, rows=rows), []
    for threads in (1, 2):
        with threadpool_limits(threads):
            results.append(emtui.fit(columns, **options, k=range(1, 4), seed=5).to_dict())
    assert results[0] == results[1]


def test_a_given_number_of_starts_goes_to_every_row():
    result = emtui.fit("faithful", k=range(1, 3), n_init=3)
    assert len(result.starts) == 3
    assert not any(row["cut_short"] for row in result.sweep)


def test_labelled_rows_have_one_peak_however_it_was_reached():
    result = emtui.fit("iris", labels="species", k=range(3, 5), covariance="VEV")
    assert (result.k, len(result.peaks), result.warnings) == (3, 1, [])


def test_one_group_is_exact_on_a_table_that_is_sampled():
    columns, options = sample("gaussian", rows=50_000)
    row = emtui.fit(columns, **options, k=range(1, 4)).sweep[0]
    assert not row["cut_short"]
    assert row["bic"] == pytest.approx(emtui.fit(columns, **options, k=1).bic, abs=1e-3)


def test_spare_groups_do_not_win_by_being_settled_first(monkeypatch):
    def only_the_largest(sweep):
        sweep.fitted[-1].settle(np.inf)
        yield sweep.fitted[-1]

    monkeypatch.setattr("emtui.problem.sweep._Sweep._settle", only_the_largest)
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200_000, 2)) + 3 * rng.integers(2, size=(200_000, 1))
    assert emtui.fit(x, k=range(2, 4), covariance="full").k == 2


def test_a_wide_table_is_spared_the_shapes_that_its_rows_cannot_fill():
    x = np.random.default_rng(0).normal(size=(50, 40))
    tried = {(row["k"], row["covariance"]) for row in emtui.fit(x, k=range(1, 3)).sweep}
    assert {(1, "full"), (2, "tied"), (2, "diag")} <= tried
    assert not {(2, "full"), (2, "VVE")} & tried
    assert len(emtui.fit(x, k=range(1, 3), covariance="full").sweep) == 2
