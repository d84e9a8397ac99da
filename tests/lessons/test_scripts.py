"""The lesson files and their subjects, without a screen."""

import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import emtui
from emtui.catalog import examples
from emtui.core.errors import InputError
from emtui.lessons.captions import filled
from emtui.lessons.quiz import Quiz
from emtui.lessons.script import course
from emtui.ui.state import editing, stepping, studying
from emtui.ui.state.display import DisplayMaker
from emtui.ui.state.explorer import Explorer

# Each term, and the lesson that explains it.
TERMS = {
    r"log L": "peak",
    r"σ|variance|Gaussian": "bell",
    r"loss|cross-entropy|logistic": "losses",
    r"label|bias": "hidden-labels",
    r"\bEM\b|\b[EM] step|responsibilit|Bayes": "em",
    r"\bbound\b": "bound",
    r"ELBO|\bKL\b|posterior|Jensen": "gap",
    r"\btol\b|converge|n_init|max_iter": "settings",
    r"mixture|k-means": "soft-and-hard",
    r"[Vv]ariational": "variational",
}


def words_of(page):
    """Those that a student who answers rightly has to read."""
    asked = [page.question, *page.question.choices] if page.question else []
    return page.say, page.ask, page.meanwhile, page.then, *(each.text for each in asked)


def prose_of(lesson):
    return re.sub(r"\{.*?\}", "", " ".join(text for p in lesson.pages for text in words_of(p)))


@pytest.mark.parametrize(("term", "home"), TERMS.items())
def test_no_term_comes_before_its_lesson(term, home):
    assert next(name for name, each in course().items() if re.search(term, prose_of(each))) == home


def test_captions_spell_out_no_result():
    numbers = re.findall(r"[0-9]+(?:\.[0-9]+)?", " ".join(map(prose_of, course().values())))
    assert set(numbers) == {"0", "1", "2"}


def test_the_ten_minute_course_can_be_read_in_the_time():
    path = [course()["likelihood"]]
    while (lesson := path[-1].following).part == "Ten-minute course":
        path.append(lesson)
    assert [each.name for each in path] == ["likelihood", "peak", "hidden-labels", "em", "bound"]
    pages = [page for lesson in path for page in lesson.pages]
    assert len(pages) <= 14 and sum(bool(page.question) for page in pages) <= 8
    assert sum(len(" ".join(words_of(page)).split()) for page in pages) <= 700
    assert not re.search("σ|variance|Gaussian|loss", " ".join(map(prose_of, path)))


def test_names_are_not_those_of_examples():
    assert not set(course()) & set(examples())


def test_the_table_in_the_docs():
    text = (Path(__file__).parents[2] / "docs" / "lessons.md").read_text("utf-8")
    rows = re.findall(r"^\| (\d+) \| `([\w-]+)` \| (.+?) \|", text, re.M)
    assert rows == [(str(each.number), each.name, each.title) for each in course().values()]


def test_fitting_a_lesson_uses_its_preset():
    assert emtui.fit("equal-starts").params["probabilities"] == pytest.approx([0.66, 0.66])
    assert "equal-groups" in str(emtui.fit("equal-starts").warnings)
    assert "equal-groups" not in str(emtui.fit("equal-starts", start={"probabilities": [1, 0.1]}))


def test_scipy_stats_waits_until_it_is_asked_for():
    code = """
import sys
from emtui.ui.launch import Explorer, prepare
prepare(Explorer(), "bell", {})
sys.exit("scipy.stats" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def meddle(explorer, page, fresh):
    """Yields after each thing that a student might do. Only `fresh` figures get new rows."""
    for knob in page.knobs:
        for value in (knob.choices[0], knob.choices[-1]) if knob.choices else (knob.low, knob.high):
            studying.put(explorer, knob, value)
            yield
    if not page.example or page.example == "austen" or not fresh:
        return
    width = len(explorer.setup.table.columns)
    edits = [(editing.put_row, None, ",".join([cell] * width)) for cell in ("NA", "0", "900")]
    edits += [(editing.set_options, {"e_step": "hard"}), (editing.set_options, {"max_iter": 0})]
    for job, *arguments in (*edits, (editing.draw_start,), (editing.new_table,)):
        with suppress(InputError):
            job(explorer, *arguments)
            yield
            stepping.move(explorer, 2)
        yield
        explorer.undo()


@pytest.mark.parametrize("lesson", course().values(), ids=course())
@pytest.mark.long_study
def test_every_caption_can_be_filled_whatever_the_student_changes(lesson):
    for index, page in enumerate(lesson.pages):
        fresh = all(page.show != earlier.show for earlier in lesson.pages[:index])
        explorer, composer = Explorer(), DisplayMaker()
        with np.errstate(all="ignore"):
            studying.visit(explorer, lesson, index)
            studying.reveal(explorer)
            for _ in meddle(explorer, page, fresh):
                showing = composer.display(explorer, {}).lesson
                assert not re.search(r"\bnan\b|[{}]", str(showing.caption))
                if page.question and showing.facts:
                    for given in ("1", "2"):
                        quiz = Quiz(page.question)
                        quiz.give(given, showing.facts)
                        quiz.judge(showing.facts, done=True)
                        assert not re.search(r"\bnan\b|[{}]", quiz.judgement.text)
                if showing.caption.done:  # it may never be shown here, so try its blanks too
                    assert "{" not in filled(page.otherwise, showing.facts)
