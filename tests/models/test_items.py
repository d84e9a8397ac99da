"""Item response models: graded items, the codings of answers, reliability and information."""

import csv
import json
import random

import numpy as np
import pandas as pd
import pytest
from samples import posed
from scenes import column, scenes
from scipy import integrate, optimize, special, stats

import emtui
from emtui.core.table import Column
from emtui.engine.starting import first_start
from emtui.pictures.model.handles import dragged
from emtui.pictures.model.views import model_view
from emtui.pictures.rows.views import rows_view
from emtui.problem.answers import is_answer, is_rating
from emtui.problem.ratings import natural_order

SLOPES = np.array([1.2, 2.0, -1.5, 0.9])
THRESHOLDS = [[-1.5, -0.2, 0.6, 1.8], [0.3], [1.0, -0.8], [-1.0, 0.0, 1.2]]
AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def rated(rows=400, holes=0.1):
    """Items of 5, 2, 3 and 4 levels from 1, of which the third is reversed."""
    rng = np.random.default_rng(0)
    ability, columns = rng.normal(size=rows), {}
    for name, slope, thresholds in zip("abcd", SLOPES, THRESHOLDS, strict=True):
        felt = slope * ability + rng.logistic(size=rows)
        levels = np.digitize(felt, slope * np.array(thresholds)) + 1.0
        columns[name] = np.where(rng.random(rows) < holes, np.nan, levels)
    return pd.DataFrame(columns)


def chances(slope, thresholds, ability):
    above = special.expit(slope * np.subtract.outer(ability, thresholds))
    return -np.diff(above, prepend=1, append=0)


def log_likelihood(vector, frame):
    nodes = np.linspace(-8, 8, 161)
    joint = np.tile(0.1 * stats.norm.pdf(nodes), (len(frame), 1))
    for name, slope, own in zip(frame, vector[:4], np.split(vector[4:], [4, 5, 7]), strict=True):
        seen = frame[name].notna().to_numpy()
        joint[seen] *= chances(slope, own, nodes).T[frame[name][seen].astype(int) - 1]
    return np.log(joint.sum(1)).sum()


def flat(blocks):
    return np.concatenate([blocks["discriminations"], *blocks["thresholds"]])


RATED = rated()
RIGHT = (rated(holes=0) > [3, 1, 1, 2]).astype(int)


@pytest.fixture(scope="module")
def graded():
    return emtui.fit(RATED, model="irt-graded", errors=True)


def test_ragged_items_with_holes_reach_the_peak_of_the_likelihood_as_written(graded):
    found = flat(graded.params)
    assert graded.n_parameters == len(found) == 14
    assert graded.log_likelihood == pytest.approx(log_likelihood(found, RATED), abs=1e-4)
    climbed = optimize.minimize(lambda x: -log_likelihood(x, RATED), found, method="L-BFGS-B")
    assert -climbed.fun < graded.log_likelihood + 1e-3
    assert np.sign(graded.params["discriminations"]).tolist() == [1, 1, -1, 1]


def test_standard_errors_are_those_of_the_observed_information(graded):
    here, steps = flat(graded.params), 1e-3 * np.eye(14)

    def bend(one, other):
        corners = [(1, one + other), (1, -one - other), (-1, one - other), (-1, other - one)]
        return sum(sign * log_likelihood(here + step, RATED) for sign, step in corners) / 4e-6

    hessian = np.zeros((14, 14))
    for i, j in zip(*np.triu_indices(14), strict=True):
        hessian[i, j] = hessian[j, i] = bend(steps[i], steps[j])
    expected = np.sqrt(np.linalg.inv(-hessian).diagonal())
    assert flat(graded.standard_errors) == pytest.approx(expected, rel=5e-3)
    assert "threshold 4" in graded.summary() and "nan" not in graded.summary().split()


def test_graded_items_of_two_levels_are_the_two_parameter_model():
    graded, binary = (emtui.fit(RIGHT, model=model) for model in ("irt-graded", "irt-2pl"))
    assert graded.log_likelihood == pytest.approx(binary.log_likelihood, abs=1e-4)
    assert graded.params["thresholds"][:, 0] == pytest.approx(binary.params["difficulties"], 1e-2)
    assert graded.information["test"] == pytest.approx(binary.information["test"], 1e-2)


@pytest.mark.parametrize("fixed", [(), ("thresholds",), ("discriminations",)])
def test_the_m_step_never_lowers_q_from_wild_parameters(fixed):
    model, rng = posed(RATED, model="irt-graded").model, np.random.default_rng(0)
    for scale in np.repeat([1e-3, 1, 10], 8):
        thresholds = np.sort(rng.normal(0, scale, (4, 4)))
        params = {"thresholds": thresholds, "discriminations": rng.uniform(-8, 8, 4)}
        statistics = model.e_step(params).statistics
        new = model.m_step(statistics, params, fixed)
        assert model.q_function(statistics, new) >= model.q_function(statistics, params) - 1e-8


def test_a_level_that_only_unweighted_rows_have_does_not_hold_the_fit_back():
    kept = (RATED["a"] != 3) & (RATED["d"] != 4)
    weighted = emtui.fit(RATED.assign(w=kept * 1), model="irt-graded", row_weights="w")
    without = emtui.fit(RATED[kept], model="irt-graded")
    assert weighted.log_likelihood == pytest.approx(without.log_likelihood, abs=1e-3)


def test_a_start_is_each_items_thresholds_in_order(graded):
    again = emtui.fit(RATED, model="irt-graded", start=graded.params, max_iter=0)
    assert again.log_likelihood == pytest.approx(graded.log_likelihood)
    problem = posed(RATED, model="irt-graded", start={"thresholds": [-1, 0, 1, 2]})
    assert first_start(problem.model, problem.options)["thresholds"][2].tolist() == [-1, 0, 0, 0]
    with pytest.raises(emtui.InputError, match="put those of item 1 in order"):
        emtui.fit(RATED, model="irt-graded", start={"thresholds": [0, -1, 1, 2]})


def test_information_is_fishers_and_reliability_its_mean_share(graded):
    def information(ability):
        total = 0
        for item in zip(graded.params["discriminations"], graded.params["thresholds"], strict=True):
            slope = (chances(*item, ability + 1e-5) - chances(*item, ability - 1e-5)) / 2e-5
            total += (slope**2 / chances(*item, ability)).sum()
        return total

    found = json.loads(json.dumps(graded.to_dict()))
    expected = list(map(information, found["information"]["ability"]))
    assert found["information"]["test"] == pytest.approx(expected, rel=1e-6)
    share = integrate.quad(lambda x: stats.norm.pdf(x) / (1 + 1 / information(x)), -6, 6)[0]
    assert found["reliability"] == pytest.approx(share, abs=1e-5)
    assert f"Reliability  {share:.3f}" in graded.summary()


def test_drawn_ratings_follow_the_model(graded):
    model, state = graded.problem().model, graded.provenance.state
    values, _ = model.draw(state, 40_000, np.random.default_rng(0))
    shares = RATED["a"].value_counts(normalize=True).sort_index().tolist()
    assert np.bincount(values[0].astype(int)) / 40_000 == pytest.approx(shares, abs=0.015)
    assert values.max(1).tolist() == [4, 1, 2, 3]


def test_worded_ratings_are_ordered_saved_and_applied(graded, tmp_path):
    worded = RATED.assign(a=RATED["a"].map(dict(enumerate(AGREEMENT, 1))))
    worded.loc[:50, "a"] = worded["a"][:51].str.lower()
    fit = emtui.fit(worded, model="irt-graded")
    assert fit.log_likelihood == pytest.approx(graded.log_likelihood)
    assert "In a, the ratings rise as Strongly disagree < Disagree < Neutral" in fit.summary()
    fit.save(tmp_path / "fit.json")
    few = worded.assign(a=worded["a"].str.upper())[:3]
    assert emtui.load(tmp_path / "fit.json").predict(few) == pytest.approx(fit.predict()[:3])
    with pytest.raises(emtui.InputError, match="row 1, column b: 7 is a rating that the fit never"):
        fit.predict(few.assign(b=7))


def test_a_frames_ordered_categories_keep_their_order(graded):
    names = ["tin", "bronze", "silver", "gold"]
    medals = pd.Categorical(RATED["d"].map(dict(enumerate(names, 1))), names, ordered=True)
    fit = emtui.fit(RATED.assign(d=medals), model="irt-graded")
    assert fit.levels["d"] == names
    assert fit.log_likelihood == pytest.approx(graded.log_likelihood)


@pytest.mark.parametrize(
    ("model", "cells", "message"),
    [
        ("irt-graded", ["red", "green", "blue"], "row 1, column x: red has no known.*categorical"),
        ("irt-graded", [*AGREEMENT, "Don't know"], "row 6, column x: Don't know .*--missing"),
        ("irt-graded", np.arange(30) / 7, "row 21, column x: .*--model gaussian"),
        ("irt-graded", [3, 3], "column x has only one rating"),
        ("irt-2pl", [1, 2, 3], "row 3, column x: 3 is not an answer; write 2 for.*irt-graded"),
        ("irt-2pl", [0, 1, 2, 0], "row 3, column x: 2 is not an answer; write 1 for.*irt-graded"),
        ("irt-2pl", ["yes", "no", "maybe"], "row 3, column x: maybe is not an answer; write yes"),
    ],
)
def test_what_is_no_answer_or_rating_is_refused_with_a_way_out(model, cells, message):
    with pytest.raises(emtui.InputError, match=message):
        emtui.fit({"x": cells}, model=model, columns=["x"])


def test_a_far_code_among_ratings_is_pointed_out():
    fit = emtui.fit(RATED.assign(a=RATED["a"].fillna(50)), model="irt-graded")
    assert any(note.startswith("In a, 50 counts as a rating") for note in fit.notes)


@pytest.mark.parametrize("codes", [(1, 2), ("FALSE", "TRUE"), ("no", "yes"), ("N", "Y")])
def test_other_codes_of_answers_fit_alike_and_are_kept_for_new_rows(codes, tmp_path):
    plain, written = emtui.fit(RIGHT, model="irt-2pl"), RIGHT.map(codes.__getitem__)
    fit = emtui.fit(written, model="irt-2pl")
    assert fit.params["difficulties"] == pytest.approx(plain.params["difficulties"])
    assert f"In a, b, c and d, {codes[1]} counts as right and {codes[0]} as wrong." in fit.notes
    fit.save(tmp_path / "fit.json")
    all_wrong = {name: [codes[0]] * 2 for name in RIGHT}
    expected = plain.predict({name: [0, 0] for name in RIGHT})
    assert emtui.load(tmp_path / "fit.json").predict(all_wrong) == pytest.approx(expected)


def test_new_rows_in_another_numbering_are_refused():
    for fitted, new in ((RIGHT, RIGHT + 1), (RIGHT + 1, RIGHT)):
        with pytest.raises(emtui.InputError, match=r"not an answer.*as in the fitted rows"):
            emtui.fit(fitted, model="irt-1pl").predict(new)


def test_a_missing_answer_is_filled_in_its_own_code(tmp_path):
    rows = []
    for shift in (0, 1):
        holed = (RIGHT + shift).astype(float)
        holed.loc[0, "a"] = np.nan
        emtui.fit(holed, model="irt-2pl").write_rows(tmp_path / "rows.csv")
        rows.append(next(csv.DictReader((tmp_path / "rows.csv").read_text("utf-8").splitlines())))
    right = float(rows[0]["a_filled"])
    assert rows[1]["a_filled"] == "12"[right > 0.5]
    assert float(rows[1]["a_chance"]) == pytest.approx(max(right, 1 - right))


def test_an_items_picture_holds_its_chances_and_drags_its_thresholds():
    scene = scenes(RATED, model="irt-graded")[-1]
    params, chart = scene.frame.params, model_view(scene, 2)
    curve = chart.series[2]
    expected = chances(params["discriminations"][0], params["thresholds"][0], curve.x)
    assert curve.y == pytest.approx(expected[:, 2])
    last = [mark for mark in chart.marks if mark.handle][-1]
    assert dragged(scene, last.handle, 3.5, 1)["thresholds"][0, 3] == 3.5
    assert dragged(scene, last.handle, -3.5, 1)["thresholds"][0, 3] == params["thresholds"][0, 3]
    first = "".join("?" if np.isnan(cell) else f"{cell:.0f}" for cell in RATED.iloc[0])
    assert column(rows_view(scene), "answers")[0] == first


def test_columns_are_told_to_be_answers_or_ratings():
    def of(*cells):
        if isinstance(cells[0], str):
            return Column("x", np.arange(len(cells), dtype=float), tuple(sorted(cells)))
        return Column("x", np.array(cells, float))

    columns = [
        of(1, 2, 2),
        of("no", "yes"),
        of(1, 3, 4, 5),
        of(*AGREEMENT),
        of("f", "m"),
        of(0.3, 7),
    ]
    assert list(map(is_answer, columns)) == [True, True, False, False, False, False]
    assert not is_answer(Column("sex", np.array([0.0, 0, 1]), ("F", "M")))
    assert list(map(is_rating, columns)) == [True, True, True, True, False, False]


@pytest.mark.parametrize(
    "scale",
    [
        "STRONGLY DISAGREE|Somewhat disagree|Neither agree nor disagree|tend to agree|Agree",
        "Never|Almost never|Rarely|Sometimes|Fairly often|Often|Very often|Always",
        "Very poor|Poor|Fair|Good|Very good|Excellent",
        "low|medium|high|very_high",
        "none|mild|moderate|severe",
        "Very dissatisfied|Dissatisfied|Neutral|Satisfied|Very satisfied",
        "Not at all useful|Not very useful|Slightly useful|Very useful|Extremely useful",
        "Not at all|A little|Moderately|Quite a bit|Extremely",
        "Much worse|Worse|About the same|Better|Much better",
        "Very low|Low",
        "1 - awful|2|3 meh|10 - superb",
        "Under 18|18-24|25 to 64|65+",
        "<$5,000|$5,000-$19,999|$20,000 or more",
        "Totalmente en desacuerdo|En desacuerdo|Ni de acuerdo ni en desacuerdo|Muy de acuerdo",
        "Pas du tout d'accord|Plutôt pas d'accord|Plutôt d’accord|Tout à fait d'accord",
        "Stimme gar nicht zu|Stimme eher nicht zu|teils/teils|Stimme zu|Stimme voll und ganz zu",
        "Discordo totalmente|Discordo|Neutro|Concordo parcialmente|Concordo totalmente",
        "nie|selten|manchmal|häufig|immer",
    ],
)
def test_worded_ratings_have_a_natural_order(scale):
    levels = scale.split("|")
    assert natural_order(random.Random(0).sample(levels, len(levels))) == levels
    assert natural_order(levels[::-1]) == levels


@pytest.mark.parametrize(
    "scale",
    [
        "red|green|blue",
        "male|female",
        "agree|disagree|don't know",
        "rarely|seldom|often",
        "2 days|1 week|3 months",
        "1a|1b|2",
        "good|often",
        "+|-",
    ],
)
def test_no_order_is_guessed(scale):
    assert natural_order(scale.split("|")) is None
