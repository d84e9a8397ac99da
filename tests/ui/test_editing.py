import re

import pytest
from driving import exploring


async def test_rows_are_added_edited_deleted_and_brought_back():
    async with exploring() as screen:
        await screen.press("n", *"aHHT", "enter", *"1/4", "enter", "enter")
        assert "6 2 3 7 1 4" in screen.within("data")
        assert "round 0" in screen.status and "two-coins*" in screen.status
        await screen.press("g", "i", "home", "delete", "6", "enter")
        assert "1 6 10 2 9 10" in screen.within("data")
        await screen.press("j", "delete")
        assert "1 6 10 2 8 10" in screen.within("data")
        await screen.press(*"uuuu")
        assert "5 rows" in screen.within("data") and "two-coins " in screen.status
        assert "log-likelihood -11.321" in screen.status
        await screen.press("ctrl+r", "U")
        assert "7 rows" in screen.within("data")


@pytest.mark.parametrize(
    ("keys", "pane", "typed", "error"),
    [
        ("a", "data", "12/10", "12 heads in 10 flips"),
        ("2i", "start", "1.5", "the start of probabilities"),
        ("2i", "start", "half", "'half' is not a number"),
        ("3ji", "settings", "0", "k must be a whole number"),
        ("3jji", "settings", "[/b]", "tol must be a number"),
    ],
)
async def test_a_bad_value_stays_in_its_field_beside_its_error(keys, pane, typed, error):
    async with exploring() as screen:
        before = screen.explorer.setup
        await screen.press(*keys)
        await screen.enter(typed)
        assert error in screen.within(pane) and screen.app.panes.current.field.text == typed
        assert screen.explorer.setup is before
        await screen.press("escape")
        assert error not in screen.text


async def test_typing_waits_in_its_field_while_another_pane_is_used():
    async with exploring() as screen:
        await screen.press(*"aHTT")
        await screen.click("7 Model")
        await screen.press("n", "a", "H", "enter")
        assert "6 2 4" in screen.within("data")


async def test_a_start_is_typed_nudged_and_locked():
    async with exploring() as screen:
        await screen.press("2", "enter", *"0.7", "enter", "j", "l", "l", "h")
        assert re.search("θA .*0.700 0.700 θB .*0.510 0.510", screen.within("start"))
        await screen.press("j", "x", "f")
        assert "held" not in screen.within("start") and "0.500 0.523" in screen.within("start")
        await screen.press("k", "x", "f")
        assert "0.510 held" in screen.within("start")
        assert screen.app.latest.scene.frame.params["probabilities"].ravel() == pytest.approx(
            [0.7, 0.51]
        )


async def test_settings_are_typed_nudged_and_reset():
    async with exploring() as screen:
        await screen.press(*"3jjji3", "enter", "f")
        assert "round 3" in screen.status and "max_iter stopped" in screen.within("narration")
        await screen.press("d", "k", "l")
        assert "tol 1e-5 max_iter 10000" in screen.within("settings")
        await screen.press("k", "l")
        assert "θC" in screen.within("start")


async def test_a_model_for_the_same_kind_of_cell_keeps_the_columns():
    async with exploring("articles") as screen:
        await screen.press(*"mnegative", "enter")
        options = screen.explorer.run.problem.options
        assert (options.model, options.columns) == ("negative-binomial", ("articles",))


async def test_changing_the_model_drops_what_no_longer_applies():
    async with exploring("faithful", covariance="diag") as screen:
        await screen.press(*"mregr", "enter")
        assert "The response" in screen.within("dialog")
        await screen.press("down", "enter", "f")
        options = screen.explorer.run.problem.options
        assert (options.target, options.columns) == ("waiting", ("eruptions",))
        assert options.covariance is None and "model regression" in screen.within("settings")


@pytest.mark.parametrize(
    ("rows", "model"),
    [
        (["HTTHH", "7/10", "1/10"], "binomial"),
        (["1.5", "2.5", "9", "9.5"], "gaussian"),
        (["1.5 2", "2.5 7", "9 1", "9.5 3"], "gaussian"),
        (["red", "blue", "red"], "categorical"),
    ],
)
async def test_typed_rows_get_a_suitable_model(rows, model):
    async with exploring() as screen:
        keys = [key for row in rows for key in (*row, "enter")]
        await screen.press("N", *(key.replace(" ", "space") for key in keys), "escape", "n")
        problem = screen.explorer.run.problem
        assert (problem.options.model, len(problem.table)) == (model, len(rows))


async def test_data_that_cannot_be_fitted_is_kept_with_no_chart_left_over():
    async with exploring() as screen:
        await screen.press("f", "4", "5", "N")
        await screen.enter("2.5")
        for pane in ("bound", "score", "model", "rows"):
            assert "1 distinct row" in screen.within(pane)
        assert "1 2.5" in screen.within("data") and "log-likelihood" not in screen.text
        await screen.enter("4")
        assert "log-likelihood" in screen.status


async def test_a_sample_comes_from_the_parameters_on_show():
    async with exploring(start="probabilities=0.9,0.2") as screen:
        await screen.press("D", "f", "1")
        assert "200 rows" in screen.within("data")
        found = screen.app.latest.scene.frame.params["probabilities"].ravel()
        assert sorted(found) == pytest.approx([0.2, 0.9], abs=0.05)
