"""A student who presses only what the screen asks for."""

import re

import claims
import pytest
from driving import exploring

from emtui.lessons.script import course
from emtui.render.lettering import shown

SMALL = (80, 24)


def asked_key(screen):
    return re.search(r"[▸>] Press (\S+)", screen.text)[1]


def assert_readable(screen):
    """Every word of the caption is on screen, under figures with room to be read."""
    app, showing = screen.app, screen.app.latest.lesson
    caption, words = showing.caption, screen.within("lesson")
    for text in (caption.say, caption.comment, *(knob.label for knob, _ in showing.dials[:1])):
        assert shown(text, app.chart_style) in words
    assert words.endswith(".") and "?" not in re.findall(r"= (\S)", words)
    assert re.match(r" enter next +backspace previous +esc leave", screen.lines[-1])
    for figure, view in zip(app.tutor.figures.boxes, showing.views, strict=False):
        assert figure.outer_size.height >= 13
        if app.chart_style != "ascii":  # which spells θ out, and may have to cut a title
            assert view.title in screen.lines[1]


async def do_as_asked(screen):
    assert not screen.app.latest.lesson.caption.done
    for _ in range(10):
        await screen.flush()
        assert_readable(screen)
        if (key := asked_key(screen)) == "enter":
            assert screen.app.latest.lesson.caption.borne_out
            return screen.app.latest.lesson.facts
        await screen.press(key)
    pytest.fail("the task was not done after ten presses of the key that it asks for")


@pytest.mark.parametrize("name", course())
async def test_a_lesson_shows_what_it_claims(name):
    lesson, found = course()[name], []
    async with exploring(name, SMALL) as screen:
        for page in lesson.pages:
            if found:
                await screen.press("enter")
            assert screen.app.latest.lesson.study.page is page
            found.append(await do_as_asked(screen))
        assert (lesson.following.title if lesson.following else "list") in screen.within("lesson")
    getattr(claims, name.replace("-", "_"))(*found)


async def test_the_ten_minute_course_in_ascii():
    async with exploring(size=SMALL, style="ascii") as screen:
        assert "New to maximum likelihood" in screen.text and "t lessons" in screen.text
        await screen.press("t", "enter")
        while screen.app.tutor.lesson.part == "Ten-minute course":
            await do_as_asked(screen)
            assert screen.text.isascii()
            await screen.press("enter")
        assert screen.app.tutor.lesson.name == "gap"


@pytest.mark.parametrize(("style", "key"), [("ascii", "enter"), ("blocks", "backspace")])
async def test_one_key_passes_every_page_with_no_task_done(style, key):
    pages = [(lesson, at) for lesson in course().values() for at in range(len(lesson.pages))]
    pages = pages if key == "enter" else pages[::-1]
    async with exploring(size=SMALL, style=style) as screen:
        screen.app.tutor.visit(*pages[0])
        await screen.settle()
        for lesson, at in pages:
            await screen.flush()
            assert screen.app.latest.lesson.study.page is lesson.pages[at]
            assert screen.app.latest.lesson.facts
            assert_readable(screen)
            assert not re.search("[^ -~\n]" if style == "ascii" else "[⠁-⣿]", screen.text)
            await screen.press(key)
        assert ("Lessons" in screen.within("dialog")) == (key == "enter")


@pytest.mark.parametrize(("size", "rows"), [((64, 18), 11), ((50, 16), 8)])
async def test_a_projector_leaves_room_for_the_figure(size, rows):
    async with exploring("likelihood", size, style="blocks") as screen:
        while screen.app.tutor.lesson.part == "Ten-minute course":
            await screen.flush()
            caption = screen.app.latest.lesson.caption
            words = caption.comment if caption.done else caption.say
            assert words in screen.within("lesson")
            assert screen.app.tutor.figures.outer_size.height >= rows, words
            await screen.press(asked_key(screen))
