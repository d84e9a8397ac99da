"""Each question's answers, against numbers worked out another way."""

import math
import re

import claims
import pytest
from walks import visited, walk

from emtui.core.errors import InputError
from emtui.core.views import Chart, Grid
from emtui.lessons.arithmetic import evaluated, typed_value
from emtui.lessons.captions import filled
from emtui.lessons.quiz import Quiz, number_of, solution
from emtui.lessons.script import course
from emtui.render.grid_text import grid_lines
from emtui.ui.state.explorer import Explorer

ASKED = [
    (name, at)
    for name, lesson in course().items()
    for at, page in enumerate(lesson.pages, 1)
    if page.question
]


def judged(visit, text):
    quiz = Quiz(visit.question)
    quiz.give(text, visit.judged)
    quiz.judge(visit.judged, done=True)
    return quiz


def words_in(view):
    if isinstance(view, Chart):
        words = [f"{mark.text} {mark.label}" for mark in view.marks]
        return [view.title, *words, *(series.label for series in view.series)]
    if isinstance(view, Grid):
        return grid_lines(view)
    return ["".join(cell.text for cell in line) for line in view.lines(76, 20)]


def test_every_lesson_asks_something():
    assert {name for name, _ in ASKED} == set(course())
    assert set(ASKED) == set(claims.ANSWERS)


@pytest.mark.parametrize(("name", "page"), ASKED)
def test_the_true_answer_is_accepted_and_each_wrong_one_explained(name, page):
    visit = walk(name)[page - 1]
    question, facts, true = visit.question, visit.judged, claims.ANSWERS[name, page]
    typed = {answer: repr(number_of(answer, facts)) for answer in question.numbers}
    typed |= {answer: str(place) for place, answer in enumerate(question.choices, 1)}
    if question.choices:
        assert question.holds
        (true,) = (typed[answer] for answer in question.choices if answer.text.startswith(true))
    quiz = judged(visit, true)
    assert quiz.judgement.right and not quiz.is_open
    wrong = {typed[answer]: answer.why for answer in typed if answer.why}
    assert len(wrong) >= 2
    for text, why in (wrong | ({} if question.choices else {"123456": question.hint})).items():
        quiz = judged(visit, text)
        assert not quiz.judgement.right and quiz.is_open != question.predicts
        assert why and quiz.judgement.text.endswith(filled(why, facts))


@pytest.mark.parametrize(("name", "page"), ASKED)
def test_nothing_in_sight_gives_a_number_away(name, page):
    visit = walk(name)[page - 1]
    question, opened = visit.question, visit.opened
    assert set(question.symbols.values()) <= set(opened.facts)
    assert not opened.caption.comment and not opened.caption.done
    if question.numbers:
        answer = number_of(question.right, visit.judged)
        lines = [opened.caption.say, *(line for view in opened.views for line in words_in(view))]
        numbers = re.findall(r"\d+\.\d+", " ".join(lines))
        assert not [each for each in numbers if float(each) == pytest.approx(answer, rel=0.007)]


@pytest.mark.parametrize(("name", "page"), [each for each in ASKED if each[1] > 1])
def test_a_question_has_the_same_answer_on_resuming_at_its_page(name, page):
    usual, resumed = walk(name)[page - 1], visited(Explorer(), course()[name], page - 1)
    assert (
        solution(resumed.question, resumed.judged) == solution(usual.question, usual.judged) != ""
    )


def test_a_prediction_waits_for_the_run_and_yields_to_it():
    visit = walk("equal-starts")[0]
    quiz = Quiz(visit.question)
    quiz.give("3", {})
    quiz.judge(visit.opened.facts, done=False)
    assert quiz.judgement is None
    quiz.judge({**visit.finished.facts, "apart": 0.3}, done=True)
    assert "no longer applies" in quiz.judgement.text and not quiz.judgement.right


@pytest.mark.parametrize(
    "text", ["7.2", "0.8*9", "80% x 9", ".8×9", "0,8 (9)", "72/10", "-(−7.2)", "07.2", "3^2*8e-1"]
)
def test_sums_as_people_type_them(text):
    assert evaluated(text) == pytest.approx(7.2)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *((text, 0.75 * math.exp(-2)) for text in ("0.75*e^-2", "0.75e^−2", ".75 x e⁻²")),
        ("(1 - pi) exp(-lambda)", 0.75 * math.exp(-2)),
        ("e^−λ λ^3 / 3!", math.exp(-2) * 8 / 6),
        ("3² / (2λ²)", 9 / 8),
        ("½√16 + √(4 + 5)", 5),
        ("2 log 3 + ln3", math.log(27)),
        ("0.75e-2", 0.0075),
    ],
)
def test_sums_as_the_pages_write_them(text, value):
    assert typed_value(text, {"π": 0.25, "λ": 2}) == pytest.approx(value)


def test_pi_is_the_constant_where_no_page_has_taken_it():
    assert typed_value("√(2π) - sqrt(2 pi)", {}) == 0 and typed_value("pi", {}) == math.pi


@pytest.mark.parametrize(
    "text",
    [
        *("", "1/0", "9^9^9", "(-1)^0.5", "1e999", "2+", "1j", "(" * 500, "1 if 1 else 0"),
        *("2.real", "(print(1))", "1 @ 2", "1 549", "999!", "1\0", "9" * 199 + "^9"),
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_anything_else_is_refused_in_words(text):
    with pytest.raises(InputError, match="sum"):
        evaluated(text)
