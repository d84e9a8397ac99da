import numpy as np
from driving import exploring

ROWS = {
    "height": np.random.default_rng(0).normal(np.repeat([160, 190], 40), 3),
    "team": np.repeat(["red", "blue"], 40),
}


async def test_an_ended_run_on_ones_own_rows_shows_findings_with_the_bound_a_key_away():
    async with exploring(ROWS, k=2) as screen:
        assert "Findings" not in screen.text
        await screen.press("f")
        assert "Findings: 2 groups, well apart" in screen.text
        assert "team = red *" in screen.text
        await screen.press("v")
        assert "Bound" in screen.text and "Findings" not in screen.text
        await screen.press("v", "v", "b")
        assert "Bound" in screen.text and "Findings" not in screen.text


async def test_an_example_keeps_its_bound_and_has_findings_last():
    async with exploring("faithful") as screen:
        await screen.press("f")
        assert "Findings" not in screen.text
        await screen.press("v", "v")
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
