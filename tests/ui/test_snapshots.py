"""Whole screens, against the text in screens/. To write that again, and then read the diff:

EMTUI_SNAPSHOTS=write pytest tests/ui/test_snapshots.py
"""

import difflib
import os
import re
from itertools import zip_longest
from pathlib import Path

import pytest
from driving import exploring

from emtui.lessons.script import course
from emtui.ui.dialogs.paths import open_named

FOLDER = Path(__file__).parent / "screens"
# An example of each kind of model.
MODELS = ["faithful", "iris-kmeans", "london-deaths", "carcinoma", "nile", "lsat", "austen"]
MODELS += ["iris-lines", "penguins", "blood-groups"]
DRAWN = re.compile("[ ⠀-⣿▀-▟]")
STRAY_CELLS = 12  # of a chart's dots and blocks, which another machine's rounding may move

at_each_size = pytest.mark.parametrize("size", [(80, 24), (120, 36)], ids=["80x24", "120x36"])


def alike(seen, kept):
    """In every letter and digit, and in all but a few cells of the drawing."""
    pairs = [
        cells
        for lines in zip_longest(seen.splitlines(), kept.splitlines(), fillvalue="")
        for cells in zip_longest(*lines, fillvalue=" ")
        if cells[0] != cells[1]
    ]
    return len(pairs) <= STRAY_CELLS and all(DRAWN.match(cell) for pair in pairs for cell in pair)


class Album:
    """The screens of one file, each under its name."""

    def __init__(self, subject, size):
        self.path, self.screens = FOLDER / f"{subject}-{size[0]}x{size[1]}.txt", {}

    def add(self, name, screen):
        self.screens[name] = "".join(line.rstrip() + "\n" for line in screen.lines)

    def check(self):
        if os.environ.get("EMTUI_SNAPSHOTS") == "write":
            text = "".join(f"=== {name}\n{lines}" for name, lines in self.screens.items())
            self.path.write_text(text, "utf-8", newline="\n")
        parts = re.split("^=== (.*)\n", self.path.read_text("utf-8"), flags=re.MULTILINE)
        kept = dict(zip(parts[1::2], parts[2::2], strict=True))
        assert [*self.screens] == [*kept], __doc__
        changes = [
            line
            for name, seen in self.screens.items()
            if not alike(seen, kept[name])
            for line in difflib.unified_diff(kept[name].split("\n"), seen.split("\n"), name, n=0)
        ]
        if changes:
            pytest.fail("\n".join([*map(str.rstrip, changes), __doc__]), pytrace=False)


def test_screens_may_differ_by_a_few_dots_but_by_no_digit():
    assert alike("0.80 ⠁⠂ ▄", "0.80 ⠁⠄⠄▅")
    assert not alike("0.80 ⠁⠂", "0.81 ⠁⠂") and not alike("⠁" * 40, "⠂" * 40)


@at_each_size
async def test_the_first_screen_and_each_kind_of_model(size):
    album = Album("explorer", size)
    async with exploring(size=size) as screen:
        album.add("the first screen", screen)
        for name, key in ("E step", "space"), ("M step", "space"), ("formula", "F"):
            await screen.press(key)
            album.add(f"two-coins: {name}", screen)
        await screen.press("F")
        for name in MODELS:
            open_named(screen.app, name)
            await screen.settle()
            await screen.press("n")
            album.add(f"{name}: round 1", screen)
    album.check()


@at_each_size
async def test_every_page_of_the_core_lessons(size):
    album, lessons = Album("lessons", size), [*course().values()]
    async with exploring(lessons[0].name, size) as screen:
        for lesson in (each for each in lessons if each.part == lessons[0].part):
            for index in range(len(lesson.pages)):
                screen.app.tutor.visit(lesson, index)
                await screen.settle()
                album.add(f"{lesson.name}: page {index + 1}", screen)
    album.check()
