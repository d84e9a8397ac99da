"""What a newcomer sees first, and how the other panes come and go."""

import re
from itertools import pairwise

import pytest
from driving import exploring
from textual.geometry import Region, Size

from emtui.ui.panes.plans import ALWAYS, PaneArea, plan_for
from emtui.ui.panes.tiling import tiles

PANES = ["data", "start", "settings", "bound", "score", "rows", "model"]
SIZES = [(80, 24), (120, 36)]


@pytest.mark.parametrize("size", SIZES)
async def test_the_first_screen_has_the_story_the_rows_the_picture_and_keys_for_the_rest(size):
    async with exploring(size=size) as screen:
        assert screen.panes == ["story", "rows", "model"]
        assert "Hidden which of two coins" in screen.within("story")
        footer = " ".join(screen.lines[-2:])
        for offer in (
            "space E step",
            "4 bound",
            "F formula",
            "v view",
            "z zoom",
            "e examples",
            "t l",
        ):
            assert offer in footer
        await screen.press("5", *"enile", "enter")
        assert {"story", "score"} <= {*screen.panes} and "Nile" in screen.within("story")


async def test_the_bound_comes_with_the_first_m_step_and_other_panes_stay_until_put_away():
    async with exploring() as screen:
        await screen.press("space")
        assert "bound" not in screen.panes and "bound" not in screen.app.latest.views
        await screen.press("space")
        assert "gap" in screen.within("bound") and "4 bound" not in screen.lines[-2]
        await screen.press("5", "7", "n")
        assert screen.panes == ["bound", "score", "rows", "model"]
        await screen.press("X")
        assert "stay in sight" in screen.within("narration")
        await screen.press("2", "X", "5", "X", "4", "X", "n")
        assert screen.panes == ["story", "rows", "model"]


async def test_every_pane_can_be_reached_at_every_size():
    async with exploring(size=(20, 5)) as screen:
        for size in (20, 5), (50, 14), (80, 24), (110, 28):
            await screen.resize(*size)
            for digit, name in enumerate(PANES, 1):
                await screen.press(str(digit))
                assert name in screen.panes
        await screen.press("tab", "tab", "shift+tab", "z")
        assert screen.panes == ["data"] and screen.app.panes.current.region.width == 110
        await screen.press("escape")
        assert {*screen.panes} == {*PANES}


@pytest.mark.parametrize("size", [(20, 5), (70, 18), *SIZES, (200, 50)])
def test_any_open_panes_tile_the_screen_in_the_order_of_their_digits(size):
    order, area = [*PANES[:-1], "formula", "model"], Region(0, 0, size[0], size[1] - 4)
    needs = {"story": 5, "rows": 12, "formula": 20, "data": 300, "start": 6, "settings": 20}

    def need(key, width):
        return needs.get(key)

    others = [key for key in order if key not in ALWAYS]
    for chosen in range(2 ** len(others)):
        opened = [*ALWAYS, *(key for at, key in enumerate(others) if chosen >> at & 1)]
        for current in opened:
            keys = sorted(opened, key=lambda key, current=current: key != current)
            plan = plan_for(keys, PaneArea(Size(*size), area.height), need, chosen % 2 == 0, 0)
            places = dict(tiles(plan, area, need))
            assert current in places
            assert sum(place.area for place in places.values()) == area.area
            assert all(area.contains_region(place) and place.area for place in places.values())
            digits = [key for key in PANES if key in places]
            for first, second in pairwise(digits):
                assert places[first].right <= places[second].x or places[first].y < places[second].y


@pytest.mark.parametrize("size", SIZES)
async def test_the_formula_works_the_cursors_row_through_each_half_step(size):
    async with exploring(size=size) as screen:
        await screen.press("F", "space")
        assert "rows" in screen.panes and "0.551" in screen.within("formula")
        await screen.press("j")
        assert "0.805" in screen.within("formula") and "Set 2" in screen.within("narration")
        await screen.press("space")
        assert re.search("M step.*0.713", screen.within("formula"))
        await screen.press("b", "S")
        await screen.press("j")
        assert "set 5" in screen.within("formula")  # the second least sure
        await screen.press("F", "F")
        assert "formula" not in screen.panes


async def test_the_footer_suits_the_moment_and_a_new_start_offers_undo():
    async with exploring() as screen:
        assert "back" not in screen.lines[-1]
        await screen.press("right", "right")
        assert "round 2" in screen.status and "b back" in screen.lines[-1]
        await screen.press("f")
        assert "space" not in screen.lines[-1] and "w save" in screen.lines[-1]
        await screen.press("s")
        assert re.search("replaced .* u undo", screen.within("narration"))
        await screen.press("u")
        assert "-11.321" in screen.status
