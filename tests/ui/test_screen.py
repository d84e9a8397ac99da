import re
from pathlib import Path

import pytest
from driving import exploring

from emtui.core.errors import InputError
from emtui.ui.keymap import GROUPS, KEYS, keymap_path, load_keymap


async def test_a_field_and_its_error_show_on_the_smallest_screen():
    async with exploring(size=(20, 5)) as screen:
        await screen.press(*"a12/3")
        await screen.press("enter")
        assert "+ 12/3" in screen.within("data") and "is 12 head" in screen.within("narration")


async def test_rows_scroll_and_sort():
    async with exploring("faithful") as screen:
        await screen.press("6", "end")
        await screen.press("f")
        assert " 272 4.467" in screen.within("rows")
        await screen.press("home", "pagedown", "pagedown", "pageup", "up", "down")
        assert 3 < screen.app.panes.current.grid.cursor < 12
        await screen.press("S")
        assert re.search(r"least sure first .*? 244 2\.9", screen.within("rows"))


async def test_rows_sort_by_how_unusual_they_are():
    async with exploring("stray-point") as screen:
        await screen.press("f")
        await screen.press("O")
        assert re.search(r"most unusual first .*?%ile.*? 31 +!? *0\.0", screen.within("rows"))
        await screen.press("S")
        assert "least sure first" in screen.within("rows")
        await screen.press("O", "O")
        assert "first" not in screen.within("rows") and "%ile" not in screen.within("rows")
    async with exploring("iris-kmeans") as screen:
        await screen.press("O")
        assert "no density" in screen.within("narration")


async def test_dragging_a_letter_moves_the_start_and_undoes_as_one():
    async with exploring() as screen:
        chart, pilot = screen.app.panes.by_key["model"].chart, screen.pilot
        mark, frame = next(m for m in chart.chart.marks if m.handle), chart.drawing.frame
        await pilot.mouse_down(chart, frame.cell(mark.x, mark.y))
        for heads in (7, 8):
            await pilot.hover(chart, frame.cell(heads, mark.y))
            await screen.settle()
        await pilot.mouse_up(chart, frame.cell(9, mark.y))
        await screen.settle()
        assert screen.explorer.run.start["probabilities"].flat[0] == pytest.approx(0.9, abs=0.02)
        await screen.press("u")
        assert screen.explorer.run.start["probabilities"].flat[0] == 0.6


async def test_clicks_find_a_round_a_row_a_pane_and_a_command():
    async with exploring("faithful") as screen:
        await screen.press(*"nnnn5")
        for pane, point in ("score", (2, -1250)), ("model", (5.1, 96)):
            chart = screen.app.panes.by_key[pane].chart
            await screen.pilot.click(chart, chart.drawing.frame.cell(*point))
            await screen.settle()
        assert "round 2" in screen.status and " 149 5.1" in screen.within("rows")
        await screen.resize(80, 24)
        await screen.click("3 settings")
        await screen.click("n round")
        assert "settings" in screen.panes and "round 3" in screen.status


@pytest.mark.parametrize("no_colour", ["", "1"])
async def test_hostile_names_are_shown_as_they_are(no_colour, monkeypatch):
    if no_colour:
        monkeypatch.setenv("NO_COLOR", no_colour)
    data = {"a[/b]": [1.5, 2, 9, 9.5, 4], "[red]\x1b]0;x\x07四": [3, 1.5, 2, 8, 7]}
    async with exploring(data, size=(100, 24), k=2) as screen:
        for keys in (["n"], ["p"], ["escape", "c"], ["escape", "2", "i"]):
            await screen.press(*keys)
            assert "a[/b]" in screen.text and not re.search("[\x1b\x07]", screen.text)


async def test_the_ascii_style_uses_nothing_else_and_the_theme_turns():
    async with exploring("faithful") as screen:
        await screen.press("n", "C")
        assert re.search("[▀▄]", screen.text) and not re.search("[⠁-⣿]", screen.text)
        for keys in (["C"], ["?"], ["q", "p"], ["escape", "w"], ["escape", "a", "é", "enter"]):
            await screen.press(*keys)
            assert screen.text.isascii()
        await screen.press("escape", "T")
        assert screen.app.screen.background_colors[1].brightness > 0.9


async def test_the_palette_has_every_action():
    async with exploring() as screen:
        assert screen.app.actions.keys() == KEYS.keys()
        await screen.press(*":round", "enter")
        assert "round 1" in screen.status


def write_keys(text):
    keymap_path().parent.mkdir(parents=True)
    keymap_path().write_text(text, "utf-8")


async def test_keys_can_be_remapped():
    write_keys('step = ["f5", "n"]')
    async with exploring() as screen:
        assert "f5 E step" in screen.lines[-1] and "n round" not in screen.lines[-1]
        assert "Press f5" in screen.within("narration")
        await screen.press("space", "f5", "n", "n")
        assert "round 2 [E]" in screen.status


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("step = ", "Invalid value"),
        ('stepp = "x"', "did you mean step"),
        ('step = "hyper+x"', "is not a key"),
        ('step = "x"\nback = "x"', "given to both step and back"),
        ("quit = []", "quit is left without a key"),
    ],
)
def test_a_wrong_file_of_keys_is_named_with_its_fault(text, words):
    write_keys(text)
    with pytest.raises(InputError, match=f"keys.toml: .*{words}"):
        load_keymap()


def test_no_key_is_given_twice():
    keys = [key for each in KEYS.values() for key in each.keys]
    assert len(keys) == len(set(keys))


def test_the_manual_lists_the_keys_as_they_are():
    manual = (Path(__file__).parents[2] / "docs" / "screen.md").read_text("utf-8")
    rows = [
        f"| {' '.join(f'`{name}`' for name in key.keys)} | {key.help} | `{key.action}` |"
        for group in GROUPS.values()
        for key in group
    ]
    assert re.findall(r"^\| `.* \| `\w+` \|$", manual, re.MULTILINE) == rows
