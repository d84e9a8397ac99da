"""A student who does more than the screen asks for."""

import asyncio
import threading

import pytest
from driving import exploring
from textual import events

from emtui.core.errors import InputError
from emtui.lessons.subjects import bell
from emtui.ui.keymap import keymap_path
from emtui.ui.state.worker import NOTICEABLE

SMALL = (80, 24)


def facts(screen):
    return screen.app.latest.lesson.facts


async def drag(screen, figure, mark, across):
    """The last such mark in a figure, above its legend."""
    region, lines = screen.app.query_one(f"#{figure}").region, screen.lines
    x, y = max(
        (x, y)
        for y in range(region.y + 1, region.bottom - 1)
        for x in range(region.x, region.right)
        if lines[y][x] == mark
    )
    moves = (events.MouseDown, 0), (events.MouseMove, across // 2), (events.MouseUp, across)
    for kind, by in moves:
        screen.app.post_message(kind(None, x + by, y, 0, 0, 1, False, False, False, x + by, y))
        await screen.settle()
        await screen.flush()


async def test_typed_rows_wait_behind_lessons_and_are_asked_about_on_quitting():
    async with exploring(size=SMALL) as screen:
        await screen.press(*"N3/9", "enter", *"8/9", "enter", "escape", "space")
        typed, run = screen.explorer.setup.table, screen.explorer.run
        await screen.press(*"tbell", "enter", "t", *"plateau", "enter")
        assert screen.explorer.setup.table.name == "london-deaths"
        await screen.press("escape")
        assert screen.explorer.setup.table is typed and screen.explorer.run is run
        await screen.press(*"tcollapse", "enter", "q")
        assert "have not been saved" in screen.text and screen.explorer.setup.table is typed


async def test_leaving_keeps_the_lessons_run_to_explore():
    async with exploring("collapse", SMALL) as screen:
        await screen.press("f")
        await screen.press("escape")
        assert "stray-point" in screen.status and "collapsed" in screen.within("narration")


async def test_the_caption_follows_a_row_typed_beside_the_figure():
    async with exploring("hidden-labels", SMALL) as screen:
        await screen.press("tab", *"a10,10,B", "enter", "escape")
        assert "Counting" in screen.lines[1] and "Data" in screen.lines[1]
        assert "Press esc, then l" in screen.text
        await screen.press("escape", *"llllll")
        assert "θB = 19 / 30 = 0.63" in screen.within("lesson")


async def test_a_claim_is_dropped_when_the_run_does_not_bear_it_out():
    async with exploring("equal-starts", SMALL) as screen:
        await screen.press("tab", "l", "f")
        assert "stay equal" not in screen.within("lesson")
        assert "ended at 0.80 and 0.52" in screen.within("lesson")


async def test_another_model_suspends_the_words_until_the_page_turns():
    async with exploring("em", SMALL, k=3) as screen:
        assert "written for another model" in screen.within("lesson")
        await screen.press("enter")
        assert "A coin's score" in screen.within("lesson") and facts(screen)["k"] == 2


async def test_a_knob_can_be_typed_and_overshot():
    async with exploring("peak", SMALL) as screen:
        await screen.press("tab", "i", *"7", "enter")
        assert "from 0.01 to 0.99" in screen.text
        await screen.press("backspace", *".1", "enter")
        assert facts(screen)["theta"] == 0.1 and "Press l or →" in screen.text
        await screen.press("j", "i", *"40", "enter")
        assert "12 of 12 heads" in screen.text


async def test_dragging_a_knob_a_point_and_a_start():
    async with exploring("peak", SMALL) as screen:
        await screen.press("tab")
        await drag(screen, "first", "●", 21)
        assert facts(screen)["theta"] == 0.7
        await screen.press(*"tbell", "enter")
        before = facts(screen)["variance"]
        await drag(screen, "first", "○", -12)
        assert facts(screen)["variance"] < before and not screen.explorer.unsaved
        await screen.press("u")
        assert facts(screen)["variance"] == before
        await screen.press(*"tpoor", "enter", "enter", "enter", "enter")
        assert facts(screen)["a"] < 0
        await drag(screen, "first", "●", 36)
        assert facts(screen)["a"] == pytest.approx(facts(screen)["best"], abs=0.05)


async def test_the_bound_frees_every_mean_again_on_leaving():
    async with exploring("bound", SMALL) as screen:
        await screen.press("n")
        assert facts(screen)["b"] == 0
        await screen.press("escape", "n")
        assert screen.explorer.scene.frame.params["means"][1] != 0


async def test_a_caption_asks_for_the_remapped_key():
    keymap_path().parent.mkdir()
    keymap_path().write_text('step = "f5"', "utf-8")
    async with exploring("em", SMALL) as screen:
        assert "Press f5 to" in screen.text


async def test_a_lesson_with_no_table_refuses_options_and_steps():
    with pytest.raises(InputError, match="fits no table"):
        async with exploring("logs", k=3):
            pass
    async with exploring("logs", SMALL) as screen:
        await screen.press("space")
        assert "no use" in screen.text and screen.explorer.run.cursor == 0


async def test_underflow_starts_from_a_hundred_flips():
    async with exploring("logs", SMALL) as screen:
        await screen.press("tab", "enter", "tab", "enter")
        assert "100 flips: L peaks at 2.95e-27" in screen.within("lesson")


async def test_slow_work_is_announced_and_an_impatient_enter_turns_no_page(monkeypatch):
    release, answers = threading.Event(), bell._answers
    async with exploring("bell", SMALL) as screen:
        await screen.press("enter", "enter")
        monkeypatch.setattr(bell, "_answers", lambda x, _: release.wait(60) and answers(x, False))
        screen.send("l")
        async with asyncio.timeout(30):
            while "Working…" not in screen.text:
                await asyncio.sleep(NOTICEABLE)
                await screen.flush()
        await asyncio.sleep(NOTICEABLE)
        screen.send("enter")
        await screen.flush()
        release.set()
        await screen.settle()
        assert "page 3/4" in screen.status and "Press enter to go on" in screen.text


async def test_equal_coins_are_not_called_a_success():
    async with exploring("em", SMALL) as screen:
        await screen.press("h", "h", *["enter"] * 9, *"nnn")
        assert "has not told them apart" in screen.within("lesson")


async def test_resamples_keep_their_axes_as_the_cloud_shrinks():
    async with exploring("little-data", SMALL) as screen:
        few, _ = screen.app.latest.lesson.views
        await screen.press("enter", "tab", "l", "l")
        many, _ = screen.app.latest.lesson.views
        assert (few.x_range, few.y_range) == (many.x_range, many.y_range)


async def test_one_key_reaches_the_figure_that_does_not_fit():
    async with exploring("em", (50, 16)) as screen:
        assert "z other figure" in screen.lines[-1]
        for title in ("Heads", "Two ways"):
            await screen.press("z")
            assert title in screen.lines[1]


async def test_the_list_after_the_last_page_says_how_to_leave():
    async with exploring("own-model", SMALL) as screen:
        await screen.press(*["enter"] * 4)
        assert "esc twice" in screen.within("dialog") and "New to this" not in screen.text
        await screen.press("escape")
        await screen.press("escape")
        assert screen.app.tutor.lesson is None
