"""Hangups, signals and ctrl+c, in a real pseudo-terminal. Nothing here depends on a fit's speed."""

import os
import re
import signal
import stat
from pathlib import Path

import pytest
from pseudo_terminal import running

import emtui

ENDLESS = "faithful", "--n-init", "1", "--tol", "0", "--max-iter", "10000000"
PEAK = pytest.approx(-1130.264, abs=1e-3)
COMMAND = "from emtui.cli import main\nraise SystemExit(main())"
# The first file to be written waits, as a .part file, until the test lets it go.
HELD_WRITE = f"""
import os, time
fsync = os.fsync
def held(descriptor):
    os.fsync = fsync
    open("held", "w").close()
    while not os.path.exists("go"):
        time.sleep(0.01)
os.fsync = held
{COMMAND}
"""
endings = pytest.mark.parametrize("ending", ["SIGHUP", "SIGTERM"])


def end(terminal, process, ending):
    if ending == "SIGHUP":
        terminal.close()  # the kernel sends the signal
    else:
        process.terminate()
        process.send_signal(signal.SIGCONT)  # as `timeout` and systemd do


def status(ending):
    return 128 + getattr(signal, ending)


def wait_for_the_peak(terminal):
    terminal.wait(lambda: re.search(r"round (\d{3}|\d+,\d{3})", terminal.text))


def rescued_rows():
    return [path.read_text("utf-8").splitlines() for path in Path("state").rglob("rows.tsv")]


def assert_best_so_far():
    fit = emtui.load("fit.json")
    assert fit.log_likelihood == PEAK
    assert "interrupted" in [warning["kind"] for warning in fit.warnings]


@pytest.fixture(autouse=True)
def no_part_file(tmp_path):
    yield
    assert list(tmp_path.rglob("*.part")) == []


def test_typed_rows_and_half_a_row_come_back_at_the_next_start():
    with running() as (terminal, process):
        terminal.wait_for("q quit")
        terminal.type("N7/10\r2/9\r31/4")
        terminal.wait_for("+ 31/4")
        end(terminal, process, "SIGHUP")
    assert process.returncode == status("SIGHUP")
    assert rescued_rows() == [["heads\tflips", "7\t10", "2\t9"]]
    (folder,) = Path("state/emtui/rescued").iterdir()
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700

    with running("--out", "rows.csv") as (terminal, process):
        terminal.wait_for("Restore 2 rows of typed data")
        terminal.type("y")
        terminal.wait_for("+ 31/4")
        terminal.type("0\r\rq")
        terminal.wait_for("have not been saved")
        terminal.type("y")
    rows = [line.split(",")[:2] for line in Path("rows.csv").read_text("utf-8").splitlines()]
    assert rows[1:] == [["7", "10"], ["2", "9"], ["31", "40"]]
    assert rescued_rows() == []


def test_a_terminal_that_closes_with_no_signal_ends_the_screen_too():
    script = f"import signal\nsignal.signal(signal.SIGHUP, signal.SIG_IGN)\n{COMMAND}"
    with running(script=script) as (terminal, _):
        terminal.wait_for("q quit")
        terminal.type("a7/10\r\rr")
        terminal.wait_for("running")  # so that it is drawing when the terminal goes
        terminal.close()
    assert [rows[-1] for rows in rescued_rows()] == ["7\t10"]


def test_the_screen_resumes_once_after_a_suspension_and_never_otherwise():
    with running() as (terminal, process):
        terminal.wait_for("q quit")
        process.send_signal(signal.SIGCONT)
        terminal.type("n")
        terminal.wait_for("round 1")
        process.send_signal(signal.SIGTSTP)
        terminal.wait(lambda: os.waitpid(process.pid, os.WUNTRACED | os.WNOHANG)[0])
        process.send_signal(signal.SIGCONT)
        terminal.wait(lambda: terminal.received.count(b"?1049h") > 1)
        terminal.type("nq")
    assert (process.returncode, terminal.received.count(b"?1049h")) == (0, 2)


@endings
def test_the_screen_keeps_typed_rows_and_the_best_so_far_while_fitting(ending):
    with running(*ENDLESS, "--save", "fit.json") as (terminal, process):
        terminal.wait_for("q quit")
        terminal.type("1i\r")  # the first row as it was, which counts as typed
        terminal.wait_for("faithful*")
        terminal.type("f")
        wait_for_the_peak(terminal)
        end(terminal, process, ending)
    assert process.returncode == status(ending)
    assert [len(rows) for rows in rescued_rows()] == [273]
    assert_best_so_far()


def test_a_save_on_screen_ends_whole_and_rows_waiting_behind_it_are_kept():
    ending = "SIGTERM"
    with running(script=HELD_WRITE) as (terminal, process):
        terminal.wait_for("q quit")
        terminal.type("a7/10\r\rwfit.json\r")
        terminal.wait(Path("held").exists)
        terminal.type("a3/8\r1/")
        terminal.wait_for("+ 1/")
        end(terminal, process, ending)
        terminal.wait(lambda: rescued_rows() or process.poll() is not None)
        Path("go").touch()
    assert process.returncode == status(ending) and emtui.load("fit.json").n == 6
    assert [rows[-2:] for rows in rescued_rows()] == [["7\t10", "3\t8"]]


@endings
def test_a_long_fit_saves_its_best_so_far(ending):
    with running("fit", *ENDLESS, "--save", "fit.json", screen=False) as (terminal, process):
        wait_for_the_peak(terminal)
        end(terminal, process, ending)
    assert process.returncode == status(ending)
    assert_best_so_far()


@pytest.mark.parametrize(
    ("command", "ending"),
    [
        ("fit faithful -k 1", "SIGTERM"),
        ("fit old.json", "SIGHUP"),
        ("apply old.json faithful", "SIGTERM"),
        ("", "SIGHUP"),
    ],
)
def test_an_output_being_written_ends_whole(command, ending):
    emtui.fit("faithful", n_init=1).save("old.json")
    arguments = *(command or "faithful").split(), "--out", "rows.csv"
    with running(*arguments, script=HELD_WRITE, screen=not command) as (terminal, process):
        if not command:
            terminal.wait_for("q quit")
            terminal.type("q")
        terminal.wait(Path("held").exists)
        end(terminal, process, ending)
        process.send_signal(getattr(signal, ending))  # as a shell or `timeout` repeats it
        Path("go").touch()
    assert process.returncode == status(ending)
    assert len(Path("rows.csv").read_text("utf-8").splitlines()) == 273


def test_quitting_during_long_work_shows_progress_and_ctrl_c_keeps_the_best_so_far():
    with running(*ENDLESS, "--save", "fit.json") as (terminal, process):
        terminal.wait_for("q quit")
        terminal.type("f")
        wait_for_the_peak(terminal)
        terminal.type("q")
        terminal.wait_for("ctrl+c keeps the best so far")
        terminal.type("\x03")
    assert process.returncode == 0
    assert_best_so_far()
    assert b"warning: Stopped on request" in terminal.received


GUEST = """
import asyncio, signal, sys, emtui
heard = []
for number in signal.SIGTERM, signal.SIGWINCH, signal.SIGTTOU:
    signal.signal(number, lambda number, frame: heard.append(number))
asyncio.set_event_loop(loop := asyncio.new_event_loop())
def state():
    handlers = [signal.getsignal(number) for number in signal.valid_signals()]
    return handlers, sys.__stderr__, asyncio.get_event_loop(), loop.get_task_factory()
before = state()
fit = emtui.explore()
assert state() == before
print("heard", [*map(int, heard)], "rows", fit.n)
"""


@pytest.mark.parametrize("terminated", [False, True])
def test_explore_puts_back_every_handler_and_passes_a_signal_on(terminated):
    with running(script=GUEST) as (terminal, process):
        terminal.wait_for("q quit")
        os.kill(process.pid, signal.SIGTERM) if terminated else terminal.type("q")
    assert process.returncode == 0, terminal.text
    assert f"heard {[int(signal.SIGTERM)] * terminated} rows 5" in terminal.text
