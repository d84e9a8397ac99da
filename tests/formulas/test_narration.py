"""Stories that are true of their data, and narration that says it in words first."""

import re
from dataclasses import replace

import pytest
from samples import TESTS, posed, sample
from scenes import sampled, scenes

from emtui.catalog import examples
from emtui.engine.history import History
from emtui.engine.search.search import search
from emtui.pictures.narration import lower_peak, narration
from emtui.pictures.scene import Scene
from emtui.pictures.structures import story_of
from emtui.problem.problem import build_problem


@pytest.mark.parametrize("name", examples())
def test_an_example_tells_its_story_and_its_steps(name):
    start, *steps = scenes(name, rounds=1)
    problem, story = start.problem, story_of(start.problem)
    assert str(story) == examples()[name].story and len(str(story)) <= 156
    assert max(map(len, story)) <= 70
    counts = {len(problem.table), round(problem.model.weight), problem.rows_used}
    counts |= {50} if problem.options.subject else set()
    assert {int(x.replace(",", "")) for x in re.findall(r"\d[\d,]*", story.seen)} <= counts
    for text in (narration(each, row=1) for each in (start, *steps)):
        assert len(text) <= 160 and re.search(r"[.:)]( |$)", text[3:79]), text
        assert not re.search(r"\btol\b|nan", text.replace("nant", ""))


def test_a_story_gives_way_once_it_is_no_longer_true():
    for changed in {"k": 3}, {"columns": ["waiting"]}, {"model": "kmeans"}:
        assert "short kind" not in str(story_of(posed("faithful", **changed)))
    assert story_of(posed("two-coins", k=3))[:2] == (
        "heads in 5 sets",
        "which of 3 coins each set is in",
    )
    coins = posed("two-coins")
    edited = build_problem(replace(coins.table, digest=""), coins.options)
    assert "five" not in story_of(edited).seen


@pytest.mark.parametrize(
    ("model", "hidden"),
    [
        ("poisson", "which of 2 groups each row is in"),
        ("hmm-poisson", "which of 2 states each step is in"),
        ("irt-2pl", "the ability behind each row's answers"),
        ("lda", "which of 2 topics each word came from"),
    ],
)
def test_any_table_has_a_story(model, hidden):
    columns, options = sample(model)
    story = story_of(posed(columns, **options))
    assert story.hidden == hidden and " 80 " in story.seen


def test_a_users_model_tells_its_docstring():
    path = TESTS / "own" / "bells.py"
    story = story_of(posed(path.with_suffix(".csv"), model=str(path), k=2))
    assert str(story) and str(story)[:30] in path.read_text("utf-8")


def test_the_two_coins_in_words_and_then_numbers():
    run = scenes("two-coins", rounds=20)
    start, after_e, after_m, again = (narration(each, row=1) for each in run[:4])
    assert start.startswith("Press space to share 5 sets among 2 coins")
    assert after_e.startswith("E: Set 2 looks like coin A, so A gets 80% of it.")
    assert "hard to place, so B gets 55% and A 45%" in narration(run[1], row=0)
    assert after_m == (
        "M: Each coin is refitted to its share: θA 0.600→0.713, θB 0.500→0.581. "
        "log L rose 1.23: the bound rose 1.10, and a gap (called KL) of 0.138 opened."
    )
    assert "gap of 0.138 closes" in again
    assert sum("KL" in narration(each) for each in run) == 1
    assert narration(run[-1]).startswith("Converged") and "Round 11" in narration(run[-1])
    assert "limit on rounds" in narration(scenes("two-coins", max_iter=2)[-1])


@pytest.mark.parametrize(
    ("model", "extra", "words"),
    [
        ("gaussian", {"e_step": "hard"}, "gets all of it. A gap of"),
        ("hmm-gaussian", {"e_step": "mean-field"}, "takes steps as independent"),
        ("gaussian", {"subject": "who"}, "Row 1's subject"),
        ("kmeans", {}, "is nearest to centre"),
        ("irt-graded", {}, "average: ability"),
    ],
    ids=str,
)
def test_each_kind_of_e_step_says_what_it_did(model, extra, words):
    assert words in narration(sampled(model, extra, rounds=1)[1])


def test_a_lower_peak_says_how_much_lower():
    problem = posed("galaxies", n_init=8)
    found = search(problem.model, problem.options)

    def ended(attempt):
        history = History(problem.model, attempt.start, problem.options)
        *_, last = history
        return Scene(problem, history, last)

    best, worse = (ended(peak[0]) for peak in found.peaks[:2])
    short = best.frame.score - worse.frame.score
    assert short > 1 and f"lower peak: {short:.3g} worse" in lower_peak(worse, found)
    assert not lower_peak(best, found) and not lower_peak(worse, None)
