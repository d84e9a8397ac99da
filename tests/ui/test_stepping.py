import asyncio
import re
import threading

import numpy as np
import pytest
from driving import exploring
from samples import sample

import emtui
from emtui.catalog import MODELS, examples
from emtui.core.shapes import SHAPES
from emtui.engine.history import History
from emtui.families.counts import Poisson
from emtui.pictures.bound.views import bound_view
from emtui.problem.sweep import sweep
from emtui.ui.state import comparing, editing, files


async def test_half_steps_show_the_reference_numbers():
    async with exploring() as screen:
        assert "round 0" in screen.status and "log-likelihood -11.321" in screen.status
        await screen.press("2", "4", "space")
        assert "[E]" in screen.status and "1 5/10 0.45 0.55" in screen.within("rows")
        assert "space M step" in screen.lines[-1]
        await screen.press("space")
        assert "[M]" in screen.status and "log-likelihood -10.086" in screen.status
        assert re.search(r"θA .*0.600 0.713 .*θB .*0.500 0.581", screen.within("start"))
        first_round = screen.text
        await screen.press("n")
        assert "log-likelihood -9.950" in screen.status and "gap 0.062" in screen.within("bound")
        await screen.press("b", "backspace")
        assert screen.lines[0] == first_round.splitlines()[0]
        await screen.press("f")
        assert "round 11" in screen.status and "converged" in screen.status
        assert "0.600 0.797" in screen.within("start")
        for key, reached in ("0", 0), ("l", 1), ("right", 2), ("left", 1), ("G", 11), ("g", 0):
            await screen.press(key)
            assert f"round {reached} " in screen.status


async def test_every_key_counts_while_the_worker_is_held(monkeypatch):
    release, grow = threading.Event(), History.grow
    async with exploring() as screen:
        monkeypatch.setattr(History, "grow", lambda *a, **k: release.wait() and grow(*a, **k))
        screen.send(*["space"] * 10, "?")
        await screen.flush()
        try:
            assert "Take one half-step" in screen.text and "round 0" in screen.status
        finally:
            release.set()
        await screen.press("escape")
        assert "round 5 E ▸[M]" in screen.status


async def test_running_goes_to_the_stop_and_can_be_paused(monkeypatch):
    async with exploring() as screen:
        monkeypatch.setattr("emtui.ui.state.stepping.play_delay", lambda explorer: 1000)
        await screen.press("r", "r")
        assert "round 0" in screen.status and "running" not in screen.status
        monkeypatch.setattr("emtui.ui.state.stepping.play_delay", lambda explorer: 0)
        await screen.press("r")
        assert "round 11" in screen.status


@pytest.mark.parametrize("key", ["escape", "ctrl+c"])
async def test_long_work_can_be_stopped_and_the_run_is_kept(key):
    async with exploring("london-deaths", tol=0, max_iter=10**7, n_init=1) as screen:
        await screen.press("f", key)
        assert "Stopped" in screen.within("narration")
        reached = screen.explorer.run.cursor
        await screen.press("space")
        assert screen.explorer.run.cursor == reached + 1


async def test_finish_lands_on_the_best_peak_and_the_starts_can_be_browsed():
    best = f"log-likelihood {emtui.fit('galaxies').log_likelihood:.3f}"
    async with exploring("galaxies") as screen:
        await screen.press("f")
        assert best in screen.status and "starts reached this peak" in screen.within("narration")
        winner, count = screen.app.latest.starts
        await screen.press("]")
        assert f"start {winner % count + 1} of {count}" in screen.status
        await screen.press("[")
        assert f"start {winner} of {count}" in screen.status and best in screen.status
        await screen.press("]", "]", "f")
        assert f"start {winner} of {count}" in screen.status


async def test_a_warning_shows_at_the_stop_and_can_be_read_in_full():
    async with exploring(start="probabilities=0.5,0.5") as screen:
        assert "warning" not in screen.status
        await screen.press("f")
        assert "log-likelihood -10.278" in screen.status and "1 warning" in screen.status
        assert "are equal" in screen.within("narration")
        await screen.press("!")
        assert "new start" in screen.within("dialog")
        await screen.press("escape", "s", "f")
        assert "log-likelihood -9.797" in screen.status and "warning" not in screen.status


async def test_comparing_k_opens_the_chosen_row():
    async with exploring("faithful", covariance="full") as screen:
        await screen.press("K")
        assert "k = 2 with full covariance has the best BIC" in screen.within("dialog")
        await screen.press("up", "enter")
        assert "log-likelihood -1289.797" in screen.status
        known = screen.explorer.comparison
        await screen.press("K")
        assert screen.explorer.comparison is known


async def test_the_table_of_k_lists_each_best_shape_and_then_tests_it(monkeypatch):
    monkeypatch.setattr(comparing, "USUAL_COUNTS", range(1, 3))
    monkeypatch.setattr("emtui.problem.bootstrap.MOST_REPLICATES", 4)
    async with exploring("faithful", columns="waiting", test_k=True) as screen:
        await screen.press("K")
        table = screen.within("dialog")
        assert all(word in table for word in ("ICL", "entropy", "smallest", " 0.20 ", "tied"))
        assert "2 full" not in " ".join(table.split())
        await screen.press("a")
        assert "2 full" in " ".join(screen.within("dialog").split())


async def test_the_table_of_k_shows_and_answers_keys_while_it_fills(monkeypatch):
    paused, resume = threading.Event(), threading.Event()

    def held_up(problem, counts, watcher):
        for table in sweep(problem, counts, watcher):
            yield table
            while len(table) == 5 and not (resume.wait(0.01) or watcher.halted()):
                paused.set()

    monkeypatch.setattr(comparing, "sweep", held_up)
    async with exploring("faithful", columns="waiting") as screen:
        screen.send("K")
        async with asyncio.timeout(60):
            while not (paused.is_set() and "★ best" in screen.within("dialog")):
                await screen.pilot.pause(0.01)
        assert "Fitting" in screen.within("dialog")
        before = screen.app.screen._compositor.render_strips()
        screen.send("up")
        await screen.pilot.pause(0.05)
        assert screen.app.screen._compositor.render_strips() != before  # the cursor has moved
        resume.set()
        await screen.settle()
        assert "k = 2 with tied covariance has the best BIC" in screen.within("dialog")


async def test_every_shape_is_stepped_and_drawn():
    async with exploring("iris", size=(80, 24)) as screen:
        await screen.press("z")
        for shape in SHAPES:
            screen.app.work(editing.set_options, {"covariance": shape})
            await screen.press("n", "n")
            assert screen.explorer.run.problem.options.covariance == shape
            scores = screen.explorer.run.history.scores()
            assert len(scores) > 1 and min(np.diff(scores)) > 0
            assert "A 2σ" in screen.text and "C 2σ" in screen.text


async def test_a_range_of_k_opens_on_the_table_with_the_best_behind_it():
    async with exploring("london-deaths", k="1-3") as screen:
        assert "k = 2 has the best BIC" in screen.within("dialog")
        await screen.press("escape")
        assert "log-likelihood -1989.946" in screen.status


async def test_intervals_finish_the_run_first():
    error = emtui.fit("two-coins", errors=True).standard_errors["probabilities"][0]
    async with exploring() as screen:
        await screen.press("c")
        assert "95%" in screen.within("dialog") and f"{error:.3f}"[:4] in screen.within("dialog")
        assert "converged" in screen.status


async def test_an_error_in_the_worker_is_reported_and_nothing_is_lost(monkeypatch):
    async with exploring() as screen:
        await screen.press(*"a9/10", "enter", "escape")
        with monkeypatch.context() as patch, pytest.raises(AssertionError):
            patch.setattr(History, "grow", lambda *_: 1 / 0)
            await screen.press("n", "n", "n")
        assert "ZeroDivisionError" in screen.within("narration")
        await screen.press("n")
        assert "6 rows" in screen.within("data") and "round 1" in screen.status


async def test_each_model_steps_in_every_pane_and_each_structure_shows_every_view():
    structures = set()
    async with exploring(size=(110, 28)) as screen:
        await screen.press("5", "4")
        for model, spec in MODELS.items():
            shown = [(name, {}) for name, x in examples().items() if x.options["model"] == model]
            data, options = shown[0] if shown else sample(model)
            screen.app.work(files.load, data, options and options | {"k": 2})
            await screen.press("n", "space")
            assert screen.explorer.run.problem.options.model == model
            frame = screen.explorer.run.history[3]
            assert "round 2 [E]" in screen.status and f"{abs(frame.score):.3f}" in screen.status
            for view in range(1 if spec.structure in structures else 4):
                for pane in "bound", "score", "model":
                    screen.app.worker.pick(pane, view)
                await screen.settle()
                assert screen.panes[-4:] == ["bound", "score", "rows", "model"]
                assert not re.search("Unexpected|Working", screen.text), model
            structures.add(spec.structure)


async def test_a_slow_bound_is_drawn_after_the_rest_coarse_and_then_fine(monkeypatch):
    asked = []

    def noting(scene, which, coarse, halted):
        asked.append((scene.frame.index, coarse, screen.app.worker.newest.scene is scene))
        return bound_view(scene, which, coarse, halted)

    async with exploring() as screen:
        await screen.press("4")
        monkeypatch.setattr("emtui.ui.state.display._QUICK_PASS", 0)
        monkeypatch.setattr("emtui.ui.state.display.bound_view", noting)
        await screen.press("n")
        assert asked == [(2, True, True), (2, False, True)] and "gap" in screen.within("bound")


async def test_a_wrong_m_step_is_not_called_converged(monkeypatch):
    right = Poisson.m_step
    monkeypatch.setattr(Poisson, "m_step", lambda *given: {"rates": 1 / right(*given)["rates"]})
    async with exploring("london-deaths", start={"rates": [1.3, 2.7]}) as screen:
        await screen.press("f")
        assert "fell" in screen.status
        assert "converged" not in screen.text.lower()
