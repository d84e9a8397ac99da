"""A careless user. EMTUI_WALK sets the number of moves, and EMTUI_WALK_SEED which ones."""

import os
import random

import pytest
from driving import exploring
from textual import events

from emtui.catalog import examples
from emtui.core.errors import InputError
from emtui.lessons.script import course
from emtui.ui.dialogs.models import ModelMenu
from emtui.ui.dialogs.paths import Open, open_named
from emtui.ui.dialogs.saving import Save
from emtui.ui.keymap import KEYS

MOVES = int(os.environ.get("EMTUI_WALK", "150"))
SEED = int(os.environ.get("EMTUI_WALK_SEED", "0"))

PRESSES = [key for each in KEYS.values() if each.action != "quit" for key in each.keys]
PRESSES += ["space", "enter", "escape", "down"] * 6
WORDS = ["HTTHH", "7/10", "3.5", "0", "-1", "1e300", "nan", "1, 2", "1-3", "a[/b]", "NA", "四", ""]
PASTES = [
    "x,a[/b]\n1,2\n3,5\n4,4\n9,1\n8,\n",
    "HTTH\nHHHH\nTTTH\n",
    "a;b\n1,5;2\n2,5;3\n",
    "v\n1,234\n2,345\n",
    "only a header,here\n\n",
    "\x1b]0;title\x07,\x00\n1,2",
    "kind,n\nred,1\nblue,2\nred,7\n",
    "5",
]
SIZES = [(20, 5), (21, 9), (40, 12), (69, 30), (80, 24), (110, 28), (120, 36), (200, 7)]


def mouse(screen, rng):
    app = screen.app
    places = [(rng.randrange(app.size.width), rng.randrange(app.size.height)) for _ in range(2)]
    marks = [
        (x, y) for y, line in enumerate(screen.lines) for x, c in enumerate(line) if c in "●AB"
    ]
    first = rng.choice(marks) if marks and rng.random() < 0.5 else places[0]
    last = rng.choice([first, places[1]])
    for kind, (x, y) in (events.MouseDown, first), (events.MouseMove, last), (events.MouseUp, last):
        app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, x, y))


async def move(screen, rng):
    app, roll = screen.app, rng.random()
    if roll < 0.68:
        screen.send(rng.choice(PRESSES))
    elif roll < 0.78:
        if not isinstance(
            app.dialogs.top, Open | Save | ModelMenu
        ):  # which would wander among the files
            screen.send(*rng.choice(WORDS).replace(" ", ""), "enter")
    elif roll < 0.9:
        mouse(screen, rng)
    elif roll < 0.93:
        app.post_message(events.Paste(rng.choice(PASTES)))
    elif roll < 0.97:
        await screen.pilot.resize_terminal(*rng.choice(SIZES))
    elif not app.dialogs.top:
        open_named(app, rng.choice(list(examples())))


def join_a_lesson(app, rng):
    lesson = rng.choice(list(course().values()))
    if not app.dialogs.top:
        app.tutor.visit(lesson, rng.randrange(len(lesson.pages)))


@pytest.mark.parametrize(("seed", "in_lessons"), [(SEED, 0), (SEED + 1, 1)])
async def test_nothing_breaks_the_screen(seed, in_lessons, monkeypatch):
    surprises = []

    def surprise(error):
        if not isinstance(error, InputError):
            surprises.append(error)
        return str(error)

    for module in ("app", "state.display", "state.worker"):
        monkeypatch.setattr(f"emtui.ui.{module}.unexpected", surprise)
    rng = random.Random(seed)
    async with exploring(size=(80, 24)) as screen:
        for count in range(1, MOVES + 1):
            if in_lessons and (screen.app.tutor.lesson is None or count % 12 == 0):
                join_a_lesson(screen.app, rng)
            await move(screen, rng)
            await screen.flush()
            if surprises:
                raise surprises[0]
            if count % 25 == 0:
                screen.send("escape")
                await screen.flush()
                screen.app.perform("stop")
                await screen.settle()
                latest, run = screen.app.latest, screen.explorer.run
                assert latest.setup is screen.explorer.setup
                assert latest.scene is (run and run.scene)
                assert run is None or run.problem.table is latest.setup.table
                assert (
                    screen.explorer.study and screen.explorer.study.page
                ) is screen.app.tutor.page
        assert screen.app.is_running
