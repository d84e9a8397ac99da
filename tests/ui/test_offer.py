"""The comparison of k behind the screen, and the key that takes its result."""

import asyncio
import threading
import time

import numpy as np
import pytest
from driving import exploring

import emtui
from emtui.engine import parallel
from emtui.problem.sweep import sweep
from emtui.ui.state import background, comparing, files


def clumps(k):
    return {"x": np.random.default_rng(0).normal(np.repeat(20.0 * np.arange(k) ** 2, 30))}


async def until(screen, condition):
    async with asyncio.timeout(60):
        while not condition():
            await screen.pilot.pause(0.01)


async def offered(screen):
    await until(screen, lambda: screen.app.latest.offer and screen.app.latest.offer.complete)
    await screen.settle()
    return screen.status


@pytest.fixture
def endless(monkeypatch):
    """Comparisons that make passes until they are cancelled. Holds the thread of each."""
    threads = []

    def passes(*_):
        threads.append(threading.current_thread())
        while True:
            parallel.total(lambda block: (block,), [1])
            time.sleep(0.005)

    monkeypatch.setattr(background, "sweep", passes)
    return threads


async def test_the_offer_changes_nothing_until_its_key():
    async with exploring(clumps(3), (80, 24)) as screen:
        await screen.press("space", "space")
        scene = screen.explorer.scene
        assert "BIC prefers 3 groups: press B" in await offered(screen)
        assert screen.explorer.scene is scene and scene.problem.k == 2
        kept = files.current_fit(screen.explorer)
        assert (kept.k, kept.sweep) == (2, None) and "Assumed k = 2; -k sets it." in kept.notes
        await screen.press("B")
        assert f"{emtui.fit(clumps(3)).log_likelihood:.3f}" in screen.status
        assert "BIC" not in screen.status and files.current_fit(screen.explorer).sweep
        await screen.press("u")
        assert screen.explorer.scene.problem.k == 2 and "BIC prefers 3" in screen.status
        await screen.click("BIC prefers")
        assert screen.explorer.scene.problem.k == 3


@pytest.mark.parametrize(
    ("groups", "words"),
    [(1, "One group is enough: press B"), (2, "BIC agrees"), (6, "BIC prefers 4 groups or more")],
)
async def test_the_words_of_the_offer(groups, words):
    async with exploring(clumps(groups), covariance="tied") as screen:
        assert words in await offered(screen)


async def test_a_new_start_and_the_table_of_k_reuse_it(monkeypatch):
    async with exploring(clumps(3)) as screen:
        await offered(screen)
        for module in (background, comparing):
            monkeypatch.delattr(module, "sweep")
        await screen.press("s")
        assert "BIC prefers 3" in screen.status
        await screen.press("K")
        assert "k = 3 with tied covariance has the best BIC" in screen.within("dialog")


async def test_an_edit_cancels_it_and_begins_another(endless, monkeypatch):
    async with exploring(clumps(3)) as screen:
        await until(screen, lambda: endless)
        await screen.press("space", "space")
        assert "round 1" in screen.status and "comparing k" in screen.status
        await screen.press("1", "d")
        await until(screen, lambda: len(endless) == 2 and not endless[0].is_alive())
        monkeypatch.setattr(background, "sweep", sweep)
        await screen.press("d")
        await offered(screen)
        assert len(screen.app.latest.offer.table) == 88 and not endless[1].is_alive()


async def test_another_model_withdraws_the_offer():
    async with exploring(clumps(3)) as screen:
        await offered(screen)
        await screen.press("m", *"kmeans", "enter")
        assert "k = 2 assumed" in screen.status and screen.explorer.offer is None


async def test_quitting_ends_it(endless):
    async with exploring(clumps(3)) as screen:
        await until(screen, lambda: endless)
        await screen.press("q")
    endless[0].join(60)
    assert not endless[0].is_alive()


async def test_its_key_compares_in_sight_if_nothing_is_on_offer_yet(endless):
    async with exploring(clumps(3)) as screen:
        await screen.press("B")
        assert screen.explorer.scene.problem.k == 3 and screen.explorer.offer is None


async def test_a_failure_leaves_no_offer_and_no_error(monkeypatch):
    monkeypatch.setattr(background, "sweep", lambda *_: 1 / 0)
    async with exploring(clumps(3)) as screen:
        await until(screen, lambda: "k = 2 assumed" in screen.status)
        assert not screen.app.remark.warns


@pytest.mark.parametrize(
    ("data", "options", "k"),
    [
        ("faithful", {}, 2),
        ("lsat", {"model": "categorical"}, 2),
        ("collapse", {}, 2),
        ("fit.json", {}, 2),
        (clumps(3), {"k": 2}, 2),
        (clumps(3), {"start": {"means": [0, 9, 70, 80]}}, 4),
        ({**clumps(3), "g": ["a", "b", *[None] * 88]}, {"labels": "g"}, 2),
    ],
    ids=["example", "example remodelled", "lesson", "saved fit", "k", "start", "labels"],
)
async def test_it_does_not_run_where_k_is_settled(data, options, k):
    if data == "fit.json":
        emtui.fit(clumps(3), k=2).save(data)
    async with exploring(data, **options) as screen:
        assert screen.explorer.offer is None and "assumed" not in screen.status
        assert screen.explorer.scene.problem.k == k
