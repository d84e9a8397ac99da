"""A user's model file on screen: edits, exceptions and faults."""

import asyncio
from pathlib import Path

import pytest
from driving import exploring

from emtui.own import code, time_limit
from emtui.ui.state import reloading

OWN = Path(__file__).parents[1] / "own"
RIGHT = (OWN / "blood.py").read_text("utf-8")
M_STEP = '    return {"alleles": expected / expected.sum()}'


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(reloading, "POLL_SECONDS", 0.01)


def opened(text=RIGHT, table="blood.csv"):
    Path("mine.py").write_text(text, "utf-8")
    return exploring(str(OWN / table), model="mine.py")


async def save(screen, text):
    Path("mine.py").write_text(text, "utf-8")
    async with asyncio.timeout(60):
        while reloading.is_due(screen.explorer):
            await asyncio.sleep(0.005)
    await screen.settle()


async def test_saving_replays_the_new_code_to_the_same_round():
    async with opened((OWN / "blood_forgets_a_two.py").read_text("utf-8")) as screen:
        await screen.press("n", "n", "space")
        assert "E step: its bound cuts across log L" in screen.within("narration")
        wrong = screen.explorer.scene
        await save(screen, RIGHT)
        right = screen.explorer.scene
        assert (right.frame.round, right.frame.step) == (3, "E")
        assert (right.history.params(0)["alleles"] == wrong.history.params(0)["alleles"]).all()
        assert right.frame.score > wrong.frame.score + 1
        assert screen.within("narration").startswith("Reloaded mine.py.")
        assert "Checked: the bound touches log L" in screen.app.remark.text
        assert not screen.app.latest.notices


async def test_an_edit_to_start_shows_and_undo_keeps_the_newest_code():
    async with opened() as screen:
        await screen.press("s")
        await save(screen, RIGHT.replace("rng.dirichlet([5, 5, 5])", "np.array([0.2, 0.3, 0.5])"))
        assert screen.explorer.run.start["alleles"].tolist() == [0.2, 0.3, 0.5]
        await screen.press("u")
        await save(screen, Path("mine.py").read_text("utf-8"))
        assert screen.explorer.run.start["alleles"].tolist() == [0.2, 0.3, 0.5]


async def test_an_exception_names_its_line_and_leaves_the_run_and_typed_rows():
    line = RIGHT.splitlines().index(M_STEP) + 1
    async with opened() as screen:
        await screen.press("1", "i", "ctrl+u", *"A, 200", "enter", "n")
        table, scene = screen.explorer.setup.table, screen.explorer.scene
        assert screen.explorer.unsaved
        for broken, words in (
            ("    return {1 / 0: 1}", "in m_step: ZeroDivisionError"),
            ("    return {[red", "SyntaxError"),
            ("    raise SystemExit('[/b] \\x1b[2J')", "SystemExit: [/b] \ufffd[2J"),
        ):
            await save(screen, RIGHT.replace(M_STEP, broken))
            said = screen.within("narration")
            assert f"mine.py, line {line}" in said
            assert words in said
            assert (screen.explorer.setup.table, screen.explorer.scene) == (table, scene)
        await screen.press("space")
        assert "SystemExit" in screen.within("narration")
        await save(screen, RIGHT)
        assert "SystemExit" not in screen.text
        assert screen.explorer.setup.table is table


async def test_a_file_that_fails_from_the_first_opens_and_runs_once_mended():
    async with opened(RIGHT.replace(M_STEP, "    return oops")) as screen:
        assert "NameError" in screen.text
        await save(screen, RIGHT)
        await screen.press("f")
        assert screen.explorer.scene.frame.score == pytest.approx(-540.67524, abs=1e-4)


async def test_a_wrong_m_step_is_named_with_its_block_and_a_partial_one_is_not():
    async with opened((OWN / "bells_n_minus_one.py").read_text("utf-8"), "bells.csv") as screen:
        await screen.press("space")
        assert "Checked: the bound touches" in screen.app.remark.text
        await screen.press("space")
        assert "M step: `variances`" in screen.within("narration")
        assert "but Q peaks at" in screen.within("narration")
        await save(screen, (OWN / "bells_old_means.py").read_text("utf-8"))
        assert not screen.app.remark.warns
        assert "rising is enough" in screen.app.remark.text


async def test_prints_and_an_endless_loop_leave_the_screen_working(monkeypatch):
    monkeypatch.setattr(code, "SECONDS", 0.2)
    async with opened() as screen:
        await save(screen, RIGHT.replace(M_STEP, f"    print('\\x1b[2Jhello')\n{M_STEP}"))
        await screen.press("n")
        assert "hello" not in screen.text
        await screen.press("!")
        assert "[2Jhello" in screen.text
        await screen.press("escape")
        await save(screen, RIGHT.replace(M_STEP, "    while True:\n        pass"))
        assert "does this loop end?" in screen.within("narration")
        await screen.press("n")
        assert screen.explorer.scene.frame.round == 2


@pytest.mark.parametrize("caller", ["check.py", "own_parameters.py"])
async def test_a_key_does_not_wait_for_a_loop_in_the_check_or_a_picture(caller, monkeypatch):
    monkeypatch.setattr(code, "SECONDS", 1e6)
    monkeypatch.setattr(time_limit, "_NOTICEABLE", 0.05)
    stuck = (
        "\nimport pathlib, traceback\n"
        "sound = m_step\n"
        "def m_step(*given):\n"
        "    callers = [each.f_code.co_filename for each, _ in traceback.walk_stack(None)]\n"
        f"    while pathlib.Path('loop').exists() and {caller!r} in str(callers):\n"
        "        pathlib.Path('looping').touch()\n"
        "    return sound(*given)\n"
    )
    async with opened() as screen:
        Path("loop").touch()
        Path("mine.py").write_text(RIGHT + stuck, "utf-8")
        async with asyncio.timeout(60):
            while not await asyncio.to_thread(Path("looping").exists):
                await asyncio.sleep(0.005)
            screen.app.work(lambda explorer: Path("loop").unlink())
            await screen.press("space")
        assert screen.explorer.scene.frame.step == "E" and not screen.app.latest.notices


async def test_a_sample_is_refused_and_a_huge_row_is_drawn():
    async with exploring("censored") as screen:
        await screen.press("D")
        assert "does not say how to draw rows" in screen.within("narration")
        await screen.press("4", "a", *"1e308,1", "enter", "escape")
        assert "Bound" in screen.text and "Unexpected" not in screen.text


async def test_a_lock_that_no_other_block_feels_needs_no_search(monkeypatch):
    monkeypatch.setattr("emtui.own.steps.Objective", None)
    held = {"start": {"prevalence": (0.4, 0.6)}, "fix": ("prevalence",)}
    async with exploring("raters", **held) as screen:
        await screen.press("n", "n")
        frame = screen.explorer.scene.frame
        assert frame.round == 2 and frame.gain > 0
        assert frame.params["prevalence"].tolist() == pytest.approx([0.4, 0.6])
