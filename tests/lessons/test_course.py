"""A student who presses only what the screen asks for."""

import re

import claims
import numpy as np
import pytest
from driving import exploring
from walks import walk

from emtui.core.views import Chart, Grid, Passage
from emtui.lessons.captions import filled
from emtui.lessons.script import course
from emtui.render.lettering import printed, shown
from emtui.render.passage import passage_lines

SMALL = (80, 24)


def asked_key(screen):
    words = screen.within("lesson")
    return "tab" if "; tab " in words else re.search(r"▸ Press (\S+)", words)[1]


def assert_readable(screen, words_in="lesson"):
    """Every word of the caption is on screen, with figures that have room to be read."""
    app, showing = screen.app, screen.app.latest.lesson
    caption, words, question = showing.caption, screen.within(words_in), showing.study.page.question
    seen = screen.lines
    texts = [caption.comment] if caption.done else [caption.say, caption.comment]
    if question and not showing.study.revealed:
        texts += [filled(each.text, showing.facts) for each in (question, *question.choices)]
    for text in texts:
        assert shown(text, app.chart_style) in words
    assert "?" not in re.findall(r"= (\S)", words)
    assert re.match(r" enter next +backspace previous +esc leave", seen[-1])
    assert app.tutor.figures.outer_size.height >= 13
    text = "\n".join(seen)
    for figure in app.tutor.figures.boxes[: app.tutor.figures.count]:
        if isinstance(figure.view, Passage):  # with nothing cut from it, or dropped
            lines = passage_lines(figure.view, figure.size.width - 2, 15, app.chart_style)
            assert all(printed(line).strip() in text for line in lines)
        elif isinstance(figure.view, Grid):
            assert all(
                shown(each.text, app.chart_style).strip() in text
                for each in figure.view.headings
                if not each.spare
            )
    return seen


@pytest.mark.parametrize("name", course())
def test_a_lesson_shows_what_it_claims(name):
    for visit in walk(name):
        assert visit.finished.caption.borne_out
        assert bool(visit.presses) == bool(visit.opened.study.page.press)
    getattr(claims, name.replace("-", "_"))(*(visit.finished.facts for visit in walk(name)))


@pytest.mark.parametrize("name", ["bound", "gap", "never-worse", "variational"])
def test_nothing_of_a_bound_is_drawn_above_log_l(name):
    showings = [each for visit in walk(name) for each in (visit.opened, visit.finished)]
    charts = [view for each in showings for view in each.views if isinstance(view, Chart)]
    curves = [(chart, s) for chart in charts for s in chart.series if s.label in ("log L", "log")]
    assert curves
    for chart, curve in curves:
        drawn = [(s.x, s.y) for s in chart.series] + [(m.x, m.y) for m in chart.marks if m.label]
        slack = 0.005 * np.ptp(chart.y_range)  # the curve is interpolated
        for x, y in drawn:
            assert not np.any(y > np.interp(x, curve.x, curve.y, np.inf, np.inf) + slack)


async def test_the_whole_course_by_the_keys_that_it_asks_for():
    async with exploring(size=SMALL) as screen:
        await screen.press("t", "enter")
        for name in sorted(course(), key=lambda name: course()[name].aside):
            if name == "logs":  # enter has passed the side lessons by, and ended at the list
                await screen.enter(name)
            for visit in walk(name):
                assert screen.app.latest.lesson.study.page is visit.opened.study.page
                assert_readable(screen)
                if visit.question:
                    await screen.press("tab")
                if visit.presses:
                    await screen.press(*[asked_key(screen)] * visit.presses)
                assert screen.app.latest.lesson.caption == visit.finished.caption
                assert_readable(screen)
                await screen.press("enter")
        assert screen.app.tutor.lesson.name == "hidden-labels"
        assert screen.app.tutor.bookmark.finished == set(course())


async def test_one_key_passes_every_page_in_ascii_and_none_is_mostly_blank():
    pages = [(lesson, at) for lesson in course().values() for at in range(len(lesson.pages))]
    async with exploring(style="ascii") as screen:
        screen.app.tutor.visit(*pages[-1])
        await screen.settle()
        for lesson, at in reversed(pages):
            if lesson.name == "losses" and screen.app.tutor.lesson.name == "peak":
                screen.app.tutor.visit(lesson, at)
                await screen.settle()
            assert screen.app.latest.lesson.study.page is lesson.pages[at]
            lines = assert_readable(screen, "lesson-words")
            assert "".join(lines).isascii()
            for figure in screen.app.tutor.figures.boxes[: screen.app.tutor.figures.count]:
                box = figure.content_region
                rows = [line[box.x : box.right] for line in lines[box.y : box.bottom]]
                assert sum(not row.strip() for row in rows) <= 3, figure.view.title
            await screen.press("backspace")


async def test_a_projector_leaves_room_for_the_figure():
    async with exploring("em", (50, 16), style="blocks") as screen:
        while screen.app.tutor.lesson.name == "em":
            caption, key = screen.app.latest.lesson.caption, asked_key(screen)
            words = caption.comment if caption.done else caption.say
            assert ("Your answer" if key == "tab" else words) in screen.within("lesson")
            assert screen.app.tutor.figures.outer_size.height >= 8, words
            await screen.press(key)
