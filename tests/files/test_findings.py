"""What a fit says that it found, against sums worked out here."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from samples import sample
from scipy import stats

import emtui
from emtui.catalog import MODELS
from emtui.reports.findings import pane_grid
from emtui.reports.summary import model_pictures


@pytest.fixture
def people():
    rng, group = np.random.default_rng(0), np.repeat([0, 1], [180, 120])
    return pd.DataFrame(
        {
            "noise": rng.normal(size=300),
            "slight": rng.normal(group, 1),
            "height": rng.normal(160 + 22 * group, 5),
            "team": np.where(rng.random(300) < 0.9, group, 1 - group).astype(str),
            "town": rng.choice(["east", "north", "west"], 300),
            "income": rng.normal(50 + 20 * group, 10),
        }
    ).replace({"team": {"0": "red", "1": "blue"}})


def fitted(people, **options):
    return emtui.fit(people, columns=["noise", "slight", "height"], k=2, **options)


def test_a_profile_has_every_usable_column_with_the_most_telling_first(people):
    fit = fitted(people)
    entries, shares = {x["column"]: x for x in fit.profile}, fit.responsibilities()
    assert next(iter(entries)) == "height" and {*[*entries][-2:]} == {"noise", "town"}
    assert [name for name in people if not entries[name]["modelled"]] == ["team", "town", "income"]
    means = people["income"].to_numpy() @ shares / shares.sum(0)
    assert entries["income"]["by_group"] == pytest.approx(means)
    counts = pd.get_dummies(people["town"]).to_numpy(float).T @ shares
    assert [[*x.values()] for x in entries["town"]["by_group"]] == pytest.approx(
        (counts / counts.sum(0)).T
    )
    squares = stats.chi2_contingency(counts).statistic
    assert entries["town"]["strength"] == pytest.approx(squares / 300 - (len(counts) - 2) / 299)


def test_the_adjusted_rand_index_is_that_of_counting_pairs(people):
    fit = fitted(people)
    table, labels, team = fit.cross_tables[0], fit.predict(), people["team"].to_numpy()
    assert table["rows"] == {x: [*row] for x, row in pd.crosstab(team, labels).iterrows()}
    first, second = np.array(list(combinations(range(300), 2))).T
    one, other = labels[first] == labels[second], team[first] == team[second]
    chance = one.mean() * other.mean()
    expected = ((one & other).mean() - chance) / ((one.mean() + other.mean()) / 2 - chance)
    assert table["adjusted_rand"] == pytest.approx(expected)


def test_typical_and_unsure_rows(people):
    fit = fitted(people)
    sure = fit.responsibilities().max(1)
    assert fit.n_unsure == (sure < 0.8).sum() > 0
    assert fit.unsure_rows[0] == sure.argmin() + 1
    heights = people["height"].to_numpy()[np.array(fit.typical_rows) - 1]
    assert heights == pytest.approx(fit.params["means"][:, 2], abs=3)


def test_weights_count_as_repeated_rows(people):
    people["w"] = np.arange(300) % 3
    start = fitted(people).params
    one = fitted(people, row_weights="w", start=start)
    other = fitted(people.loc[people.index.repeat(people["w"])], exclude="w", start=start)
    assert one.n_unsure == other.n_unsure
    assert one.cross_tables == other.cross_tables
    assert one.profile[0]["by_group"] == pytest.approx(other.profile[0]["by_group"])


def test_a_small_group_in_a_large_table_is_described_from_enough_rows():
    rng, rare = np.random.default_rng(0), np.arange(200_000) % 1000 == 0
    rows = {"x": rng.normal(30 * rare), "beside": rng.normal(5 * rare)}
    fit = emtui.fit(rows, columns="x", start={"means": [0, 30], "covariances": 1})
    usual, few = fit.profile[1]["by_group"]
    assert (usual, few) == (pytest.approx(0, abs=0.05), pytest.approx(rows["beside"][rare].mean()))


def test_groups_that_differ_only_in_spread_are_told_apart():
    x = np.random.default_rng(0).normal(0, np.tile(np.repeat([1, 6], 100), 4))
    fit = emtui.fit({"x": x}, model="hmm-gaussian", k=2)
    assert (fit.profile[0]["differs_in"], fit.profile[0]["strength"] > 0.3) == ("spread", True)
    assert " ± " in fit.summary()
    assert fit.usual_stays == pytest.approx(1 / (1 - fit.params["transitions"].diagonal()))
    assert fit.long_run_shares @ fit.params["transitions"] == pytest.approx(fit.long_run_shares)


def test_spells_and_the_series_have_their_dates():
    fit = emtui.fit("nile")
    assert [(x["from"], x["to"], x["steps"]) for x in fit.spells] == [
        ("1871", "1898", 28),
        ("1899", "1970", 72),
    ]
    ticks = model_pictures(fit)[0].x_ticks
    assert all(name == str(1870 + int(step)) for step, name in ticks) and len(ticks) > 2


def test_a_picture_uses_the_two_most_telling_columns(people):
    people["blur"] = np.random.default_rng(1).choice([-3, 3], 300) + people["noise"]
    fit = emtui.fit(people, columns="blur,noise,slight,height", labels="team", covariance="diag")
    assert model_pictures(fit)[0].title == "Model: height by slight"


def test_a_topic_is_shown_by_its_documents():
    fit = emtui.fit("austen", n_init=1)
    best = fit.responsibilities().argmax(0) + 1
    assert [rows[0] for rows in fit.example_rows] == best.tolist()
    assert fit.problem().table.cells(best[0] - 1)[0][:60] in fit.summary()


def test_the_weakest_item_is_named_and_a_reversed_one_called_so():
    columns, options = sample("irt-2pl", rows=600)
    fit = emtui.fit(columns | {"x4": 1 - columns["x4"]}, **options)
    assert next(iter(fit.weakest_items)) == "x4"
    assert "reversed, or miskeyed" in fit.summary()


@pytest.mark.parametrize("model", MODELS)
def test_findings_come_before_the_run_and_the_parameters(model):
    columns, options = sample(model, holes=True)
    text = emtui.fit(columns, **options, k=2, n_init=1, max_iter=3).summary()
    assert text.index("Findings: ") < text.index("\nRun ") and "nan" not in text.split()


def test_the_headline_says_when_one_group_holds_nearly_all():
    x = np.random.default_rng(0).normal(np.repeat([0, 9], [990, 10]))
    assert "2 groups, but one holds 99.0%" in emtui.fit({"x": x}, k=2).summary()


def test_many_groups_come_with_a_simpler_k(tmp_path):
    x = np.random.default_rng(0).normal(np.repeat([0, 7, 14, 1000, 1007, 1014], 60))
    fit = emtui.fit({"x": x}, k="1-6", covariance="tied")
    bic = {row["k"]: row["bic"] for row in fit.sweep}
    part = (bic[1] - bic[2]) / (bic[1] - bic[6])
    fit.save(tmp_path / "fit.json")
    assert f"-k 2 has {part:.0%} of the gain" in emtui.load(tmp_path / "fit.json").summary()[:200]


def test_the_pane_leads_with_the_estimates_of_a_users_model():
    fit = emtui.fit("zero-inflation")
    line = pane_grid(fit).notes[0]
    shown = dict(part.split(" = ") for part in line.removeprefix("Estimates: ").split("; "))
    assert {name: float(x) for name, x in shown.items()} == pytest.approx(fit.params, rel=1e-3)
