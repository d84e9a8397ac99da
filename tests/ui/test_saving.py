"""Saving a pane or the rounds, which leaves the run where it is."""

import csv
from pathlib import Path
from xml.etree import ElementTree

from driving import exploring


def words_in(name):
    return " ".join(ElementTree.parse(name).getroot().itertext())


async def test_any_pane_is_saved_as_a_picture_and_never_over_a_file_unasked():
    async with exploring(size=(80, 24)) as screen:
        await screen.press("n")
        for key, pane in screen.app.panes.by_key.items():
            screen.app.perform(pane.action)
            await screen.settle()
            await screen.press("P", "enter")
            assert pane.view.title in words_in(f"two-coins-{key}.svg")
        assert "round 1 " in screen.status
        Path("mine.svg").write_text("mine", "utf-8")
        await screen.press(*"wmine.svg", "enter")
        assert "mine.svg exists" in screen.within("dialog")
        assert Path("mine.svg").read_text("utf-8") == "mine"
        await screen.press("y")
        assert "0.713" in words_in("mine.svg")


async def test_the_rounds_so_far_are_saved_without_finishing():
    async with exploring(size=(80, 24)) as screen:
        await screen.press("n", "n", "w", "down", "down", "down", "down", "enter")
        await screen.press("n", *"Rlater", "enter")
        for name, rounds in ("two-coins-rounds.csv", 2), ("later.csv", 3):
            with Path(name).open(encoding="utf-8") as file:
                assert list(csv.DictReader(file))[-1]["round"] == str(rounds)
        assert "round 3 " in screen.status and not screen.explorer.run.history.finished
        await screen.press(*"Rlater.json", "enter")
        assert "end the name with one of .csv" in screen.within("dialog")


async def test_a_lessons_figure_is_saved_from_the_palette():
    async with exploring("likelihood", size=(80, 24)) as screen:
        await screen.press(*":svg", "enter")
        await screen.press("enter")
        (saved,) = Path().glob("*.svg")
        assert screen.app.tutor.figures.boxes[0].view.title in words_in(saved)
