"""Answering on screen, and coming back another day."""

import pytest
from driving import exploring

from emtui.cli import main
from emtui.lessons.bookmark import Bookmark
from emtui.lessons.script import course

SMALL = (80, 24)


async def test_a_round_of_em_worked_by_hand_with_slips_on_the_way():
    async with exploring("em", SMALL) as screen:
        await screen.press("space", "enter")
        assert "0.0202" not in screen.text
        await screen.enter("0.6^9 * 0.4 *")
        assert "Type a number or a sum" in screen.text
        await screen.enter("0.5")
        assert "multiply by the 10 orders" in screen.within("lesson") and "try again" in screen.text
        await screen.enter("0.6^9*0.4*10*0.5")
        assert "Right: 0.0202." in screen.text and "0.0202" in screen.within("first")
        await screen.press("enter", *"80%", "enter", "enter", *"9", "enter")
        assert "owns only its share" in screen.text
        await screen.press("tab")
        assert "The answer is 7.24." in screen.text
        await screen.press("enter", *"21q", "backspace", "escape")
        assert screen.app.is_running and "Your answer: a number" in screen.within("lesson")
        await screen.paste("0.7124\n")
        await screen.press("enter")
        assert "Right: 0.713." in screen.text
        await screen.press("space")
        assert "θA is now 0.71" in screen.text


async def test_a_question_is_not_lost_to_a_stray_key():
    async with exploring("likelihood", SMALL) as screen:
        await screen.press(*"0.5", "enter", "enter")
        assert "press enter again" in screen.within("lesson") and "page 1/2" in screen.status
        await screen.press("l", "l", "i")
        assert "Answer first" in screen.text and "0.144" not in screen.text
        await screen.press("enter")
        assert "page 1/2" in screen.status
        await screen.press("enter")
        assert "page 2/2" in screen.status


async def test_enter_passes_the_side_lessons_by_and_offers_them():
    async with exploring("peak", SMALL) as screen:
        await screen.press("tab", *"hhh")
        assert "Side lessons, under t: 3 Logs, 4 A bell, 5 Losses" in screen.within("lesson")
        await screen.press("enter")
        assert "Lesson 6" in screen.status
        await screen.press("backspace")
        assert "Lesson 2" in screen.status


async def test_a_prediction_by_mouse_or_arrows_is_judged_by_the_run():
    async with exploring("equal-starts") as screen:
        await screen.click("Where they began")
        assert "Now see" in screen.text and "Not as you" not in screen.text
        await screen.press("f")
        assert "Not as you predicted. Each gets half" in screen.within("lesson-words")
        await screen.press("enter", "backspace", "9", "up", "enter", "f")
        assert "You called it." in screen.text
        await screen.click("Swapped labels")
        assert "Lesson 13" in screen.status


async def test_the_place_and_the_ticks_outlast_the_app():
    async with exploring("likelihood", SMALL) as screen:
        await screen.press("tab", "enter", "h")
        await screen.press("enter")
    async with exploring(size=SMALL) as screen:
        await screen.press("t")
        assert "✓ likelihood" in screen.text and screen.text.count("✓") == 1
        await screen.press("enter")
        assert "The peak page 1/1" in screen.status


@pytest.mark.parametrize(
    "text",
    [b"", b"\xff\xfe{", b"[]", b'{"finished": 3}', b'{"finished": [[]], "at": 1}']
    + [b'{"finished": ["gone"], "at": ["em", %s]}' % page for page in (b"0", b"99", b'"1"')],
)
def test_a_damaged_bookmark_is_started_afresh(tmp_path, text):
    (path := tmp_path / "lessons.json").write_bytes(text)
    bookmark = Bookmark(lambda: path)
    assert bookmark.place is None and not bookmark.finished
    bookmark.mark(course()["em"], 5, finished=True)
    assert Bookmark(lambda: path).place == (course()["bound"], 0)


def test_a_bookmark_that_cannot_be_written_lasts_the_sitting(tmp_path):
    (tmp_path / "file").touch()
    bookmark = Bookmark(lambda: tmp_path / "file" / "lessons.json")
    bookmark.mark(course()["em"], 5, finished=True)
    assert bookmark.finished == {"em"}


def test_the_last_lessons_commands_fault_the_exercise_until_it_is_finished(tmp_path, capsys):
    lesson, path = course()["own-model"], tmp_path / "mine.py"
    new, check, step = (
        text.split()[1:] for text in lesson.cards["commands"].lines.split("`")[1::2]
    )
    assert main(new) == 0 and main(check) == 3
    assert "M step: `rate`" in capsys.readouterr().out
    line = lesson.pages[0].question.right.text
    path.write_text(path.read_text("utf-8").replace("= x.mean()", f"= {line}"), "utf-8")
    assert main(check) == 0 and main(["fit", *step, "--n-init", "1"]) == 0
    assert "-1679.39" in capsys.readouterr().out
