from pathlib import Path

import pytest
from driving import exploring

import emtui
from emtui.core.errors import InputError
from emtui.ui.launch import prepare
from emtui.ui.state.explorer import Explorer

TABLE = "id,height,mass\n" + "".join(
    f"{row + 1},{row % 2 * 9 + row * 7 % 11 / 5},{row * 5 % 13 + 0.5}\n" for row in range(30)
)


@pytest.fixture
def people():
    Path("people.csv").write_text(TABLE, "utf-8")
    return "people.csv"


async def test_a_file_opens_on_the_suggested_model_and_its_columns_can_be_changed(people):
    async with exploring(people) as screen:
        assert "Chose gaussian because" in screen.within("narration")
        await screen.press("p")
        assert "[ ] id left out" in screen.within("dialog")
        await screen.press(*"jjjjj", "space")
        assert "[ ] mass describes" in screen.within("dialog")
        await screen.press("enter")
        assert "Not modelled" in screen.within("dialog")
        await screen.press("escape", "g", "enter")
        assert screen.explorer.run.problem.options.columns == ("height",)


async def test_a_column_takes_a_role_in_the_preview(people):
    async with exploring(people) as screen:
        await screen.press("p")
        await screen.press(*"jjjjj", "enter")
        await screen.click("target")
        await screen.press("g", "enter")
        assert "regressions" in screen.status


async def test_opening_completes_the_path_and_goes_through_the_preview(people):
    async with exploring() as screen:
        await screen.press(*"opeo", "tab")
        assert "path people.csv" in screen.within("dialog")
        await screen.press("enter")
        assert "30 rows and 3 columns" in screen.within("dialog") and "two-coins" in screen.status
        await screen.press("enter")
        assert "people.csv" in screen.status
        await screen.press(*"onowhere.csv", "enter")
        assert "path nowhere.csv cannot read" in screen.within("dialog")


async def test_an_example_opens_from_the_list():
    async with exploring() as screen:
        await screen.press(*"enile", "enter")
        assert "hidden Markov" in screen.status


async def test_an_ambiguous_file_gets_its_question():
    Path("visits.csv").write_text("shop;visits\nA;1.200\nB;2.400\nC;3.100\n", "utf-8")
    async with exploring("visits.csv") as screen:
        await screen.click("1.200 is 1200")
        await screen.press("g", "enter")
        assert screen.explorer.run.problem.data.values.tolist() == [[1200, 2400, 3100]]


async def test_pasted_lines_go_through_the_preview_and_one_line_into_a_field():
    async with exploring() as screen:
        await screen.paste("HTTH\rHHHH\rTTTH\r")
        assert "Chose binomial" in screen.within("dialog")
        await screen.press("enter", "a")
        await screen.paste("7/10\n")
        await screen.press("enter")
        assert "3 1 4 4 7 10" in screen.within("data")


async def test_saving_finishes_the_run_asks_before_replacing_and_spares_the_source(people):
    async with exploring(people) as screen:
        await screen.press("w", "enter")
        saved = emtui.load("people.json")
        assert saved.converged and f"{saved.log_likelihood:.3f}" in screen.status
        await screen.press("w", "down", "enter", "w", "down", "down", "enter")
        assert len(Path("people-labelled.csv").read_text("utf-8").splitlines()) == 31
        assert "<svg" in Path("people.html").read_text("utf-8")
        Path("people.json").write_text("mine", "utf-8")
        await screen.press("w", "enter")
        await screen.press("n")
        assert Path("people.json").read_text("utf-8") == "mine"
        await screen.press("enter")
        await screen.press("y")
        assert emtui.load("people.json").k == 2
        await screen.press(*"wpeople.csv", "enter")
        assert "source of the data" in screen.within("dialog")
        assert Path(people).read_text("utf-8") == TABLE


async def test_a_saved_fit_reopens_and_steps_again_or_shows_without_its_source(people):
    fit = emtui.fit(people, k=2)
    fit.save("fit.json")
    async with exploring("fit.json") as screen:
        assert f"log-likelihood {fit.log_likelihood:.3f}" in screen.status
        await screen.press("0")
        assert f"log-likelihood {fit.trace[0]:.3f}" in screen.status
    Path(people).unlink()
    async with exploring("fit.json") as screen:
        assert "people.csv" in screen.within("dialog") and "mean height" in screen.within("dialog")


async def test_quitting_asks_only_about_unsaved_typed_rows():
    async with exploring() as screen:
        await screen.press("f", "ctrl+q")
        assert screen.app.return_code == 0
    async with exploring() as screen:
        await screen.press(*"a7/10", "enter", "escape", "q")
        assert "have not been saved" in screen.within("dialog")
        await screen.press("n", "q")
        assert screen.app.return_code is None
        await screen.press("w", "enter")
        assert screen.app.return_code == 0
    assert emtui.load("two-coins.json").n == 6


async def test_rows_that_cannot_be_fitted_yet_can_still_be_saved():
    async with exploring() as screen:
        await screen.press(*"N2.5", "enter", "escape")
        await screen.press("w", "enter")
        assert [path.read_text("utf-8").split() for path in Path().glob("*.csv")] == [["x", "2.5"]]


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        ("nowhere.csv", {}, "cannot read"),
        ("faithful", {"k": "many"}, "k must be"),
        ("faithful", {"columns": "height"}, "no column height"),
        ("faithful", {"start": "means=1,2,3"}, "needs 4 numbers"),
        (None, {"style": "crayon"}, "style must be"),
    ],
)
def test_bad_input_is_refused_before_the_screen_opens(data, options, words):
    with pytest.raises(InputError, match=words):
        prepare(Explorer(), data, options)


@pytest.mark.parametrize("key", ["N", "D", "e", "o", "paste"])
async def test_other_data_asks_before_it_replaces_typed_rows(key):
    async with exploring() as screen:
        await screen.press(*"a7/10", "enter", "escape")
        typed = screen.explorer.setup.table
        for answer in "ny":
            await (screen.paste(TABLE) if key == "paste" else screen.press(key))
            assert "have not been saved" in screen.within("dialog")
            assert screen.explorer.setup.table is typed
            await screen.press(answer)
        if key in ("e", "o", "paste"):
            await screen.enter("" if key == "paste" else "nile")
        assert screen.explorer.setup.table is not typed


async def test_rows_can_be_saved_on_the_way_to_other_data_but_not_by_a_report():
    async with exploring() as screen:
        await screen.press(*"a7/10", "enter", "escape")
        await screen.press("N", "w", "down", "down", "enter")
        assert "have not been saved" in screen.within("dialog")
        await screen.press("w", "enter")
        assert emtui.load("two-coins.json").n == 6 and len(screen.explorer.setup.table) == 0


async def test_all_three_outputs_are_saved_at_once_or_none_is(people):
    Path("people.html").write_text("mine", "utf-8")
    async with exploring(people) as screen:
        await screen.press("w", "up", "enter")
        assert "people.html exists" in screen.within("dialog")
        assert not Path("people.json").exists()
        await screen.press("y")
        assert "people.json, people-labelled.csv, people.html" in screen.within("narration")
    assert emtui.load("people.json").converged and "<svg" in Path("people.html").read_text("utf-8")
    assert len(Path("people-labelled.csv").read_text("utf-8").splitlines()) == 31
