import shutil
from pathlib import Path

import numpy as np
import pytest
from driving import exploring

from emtui.core.own_name import CLASSICS

ROWS = {
    "height": np.random.default_rng(0).normal(np.repeat([160, 190], 40), 3),
    "team": np.repeat(["red", "blue"], 40),
}


def largest(screen):
    return max(screen.panes, key=lambda key: screen.app.query_one(f"#{key}").region.area)


@pytest.mark.parametrize("size", [(80, 24), (120, 36)])
async def test_findings_on_ones_own_rows_take_the_largest_pane_with_the_bound_a_key_away(size):
    async with exploring(ROWS, size, k=2) as screen:
        assert "Findings" not in screen.text
        await screen.press("f")
        assert largest(screen) == "bound" and "v bound" in screen.within("bound")
        assert "Findings: 2 groups, well apart" in screen.text and "team = red *" in screen.text
        await screen.press("v")
        assert "Bound" in screen.text and "Findings" not in screen.text
        await screen.press("b")
        await screen.press("f")
        assert "Findings" in screen.text
        await screen.press("b")
        assert "Bound" in screen.text and "Findings" not in screen.text


async def test_long_findings_stand_beside_the_other_panes():
    columns = {f"x{at}": np.random.default_rng(at).normal(ROWS["height"]) for at in range(8)}
    async with exploring(ROWS | columns, (120, 30), k=2, covariance="diag", n_init=1) as screen:
        await screen.press("f")
        assert screen.panes == ["bound", "rows", "model"] and largest(screen) == "bound"
        assert "Typical rows" in screen.within("bound")


async def test_an_example_keeps_its_bound_and_has_findings_last():
    async with exploring() as screen:
        await screen.press("f")
        assert "Bound" in screen.text and "Findings" not in screen.text
        await screen.press("4", *"v" * (screen.app.latest.counts["bound"] - 1))
        assert "Findings" in screen.text


async def test_the_menu_of_models_begins_with_those_that_suit_the_table():
    counts = {"visits": np.random.default_rng(0).poisson(2, 200)}
    async with exploring(counts, k=2) as screen:
        await screen.press("3", "enter")
        lines = screen.text.splitlines()
        first = next(at for at, line in enumerate(lines) if "this table" in line)
        assert "poisson" in lines[first] and "negative-binomial" in lines[first + 1]
        assert "measurements" in lines[first + 2]
        await screen.press("down", "enter")
        assert screen.explorer.run.problem.options.model == "negative-binomial"


async def test_the_menu_of_models_lists_the_classics_and_takes_a_path():
    own = Path(__file__).parents[1] / "own"
    shutil.copy(own / "bells.py", "my bells.py")
    async with exploring(own / "bells.csv", k=2) as screen:
        await screen.press(*"mclassics")
        assert all(name in screen.within("dialog") for name in CLASSICS)
        await screen.press("ctrl+u", *"my", "tab")
        assert "your own my bells.py" in screen.within("dialog")
        await screen.press("enter", "3")
        assert screen.explorer.run.problem.options.model.path.samefile("my bells.py")
        assert "model my bells.py" in screen.within("settings")
        await screen.press(*"mnowhere.py", "enter")
        assert "nowhere.py" in screen.within("narration")


async def test_a_wrong_model_shows_its_bound_and_what_it_printed():
    own = Path(__file__).parents[1] / "own"
    source = (own / "zeros_plain_mean.py").read_text("utf-8")
    Path("mine.py").write_text(source + "\nprint('loaded [/b]')\n", "utf-8")
    async with exploring(own / "visits.csv", (80, 24), model="mine.py", n_init=1) as screen:
        await screen.press("space")
        assert "bound" in screen.panes
        await screen.press("f")
        assert "Bound" in screen.within("bound") and "Findings" not in screen.text
        assert "stopped on a fault" in screen.status
        await screen.press("!", "end")
        assert "printed loaded [/b]" in screen.within("dialog")
