"""What a key costs in layouts, and that nothing stale is left behind."""

import numpy as np
import pytest
from driving import exploring
from textual import events

from emtui.ui.widgets.lines import Phrase


async def test_opening_a_pane_or_a_menu_lays_the_screen_out_once(monkeypatch):
    async with exploring("faithful") as screen:
        compositor, layouts = screen.app.screen._compositor, []
        reflow = compositor.reflow
        monkeypatch.setattr(compositor, "reflow", lambda *x: layouts.append(x) or reflow(*x))
        for key in "1", "X", "e", "escape":
            layouts.clear()
            await screen.press(key)
            assert len(layouts) == 1, key


async def test_legends_are_those_of_the_size_on_screen():
    async with exploring("blood-groups", (21, 9)) as screen:
        await screen.press("n", "4", "1")
        await screen.resize(80, 24)
        before = screen.text
        screen.app.panes.redraw()
        await screen.settle()
        assert screen.text == before


async def test_the_scrollbar_can_be_dragged():
    async with exploring("faithful", (80, 24)) as screen:
        region = screen.app.panes.rows.grid.content_region
        x = region.right - 1
        path = (events.MouseDown, region.y), (events.MouseMove, 23), (events.MouseUp, 23)
        for kind, y in path:
            screen.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, x, y))
            await screen.settle()
        assert "272" in screen.within("rows") and screen.app.mouse_captured is None


async def test_short_findings_are_not_padded_on_a_tall_screen():
    rows = {"x": np.random.default_rng(0).normal(np.repeat([0, 9], 20))}
    async with exploring(rows, (200, 50), k=2, n_init=1) as screen:
        await screen.press("f")
        pane = screen.app.panes.by_key["bound"]
        assert "Findings" in screen.text and pane.size.height <= pane.rows_filled(200) + 1


@pytest.mark.parametrize("example", ["two-coins", "linkage"])
async def test_the_first_screen_says_what_the_two_steps_do(example):
    async with exploring(example, (80, 24)) as screen:
        assert "E step: guess what is hidden. M step: refit" in screen.within("story")


async def test_a_line_that_changed_during_another_widgets_paint_is_painted():
    async with exploring() as screen:
        footer, words = screen.app.bars.footer, ["old"]

        def writer(width):
            return [[Phrase(words[0])]]

        for word in "old", "new":
            words[0] = word
            assert screen.text
            footer.show(writer)
            await screen.flush()
            assert screen.lines[-1].strip() == word
