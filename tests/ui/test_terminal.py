"""The installed command, in a real pseudo-terminal."""

import json
import signal
import struct
import subprocess
from pathlib import Path

import pytest
from pseudo_terminal import COMMAND, fcntl, running, termios

import emtui


def test_keys_step_the_coins_and_a_burst_of_typing_keeps_its_order():
    with running("--save", "fit.json") as (terminal, process):
        terminal.wait_for("-11.321")
        terminal.type(" " * 4)
        terminal.wait_for("-9.950")
        terminal.type("a79\x7f/10\r\r")
        terminal.wait_for("6 7 10")
        terminal.type("q")
        terminal.wait_for("have not been saved")
        terminal.type("y")
    assert process.returncode == 0 and emtui.load("fit.json").n == 6


def test_piped_rows_leave_the_keys_to_the_terminal():
    with running("-", piped=b"x\n1.1\n1.4\n0.8\n7.2\n7.9\n8.3\n") as (terminal, process):
        terminal.wait_for("Chose gaussian")
        terminal.type("f")
        terminal.wait_for("converged")
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 128 + signal.SIGTERM


# Textual's driver for Windows draws on sys.__stdout__, where a redirection has the code page.
AS_ON_WINDOWS = """
import sys
from textual.drivers.linux_driver import LinuxDriver
from emtui.cli import main
sys.stdout.reconfigure(encoding="cp1252")
usual = LinuxDriver.__init__
def drawing_on_standard_output(self, *arguments, **named):
    usual(self, *arguments, **named)
    self._file = sys.__stdout__
LinuxDriver.__init__ = drawing_on_standard_output
raise SystemExit(main())
"""


@pytest.mark.parametrize("script", [None, AS_ON_WINDOWS], ids=["here", "as on Windows"])
def test_the_result_can_be_redirected_while_the_screen_fills_the_terminal(script):
    arguments = "faithful", "--json", "--out", "rows.csv"
    with (
        Path("result.json").open("w", encoding="utf-8") as output,
        running(*arguments, output=output, script=script) as (terminal, process),
    ):
        terminal.wait_for("q quit")
        fcntl.ioctl(terminal.slave, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 40, 0, 0))
        process.send_signal(signal.SIGWINCH)
        terminal.wait(
            lambda: not any("Responsibilities" in line[:40] for line in terminal.screen.display)
        )
        terminal.type("q")
    result = json.loads(Path("result.json").read_text("utf-8"))
    assert (result["n"], result["converged"]) == (272, True)  # finished, though no step was taken
    assert len(Path("rows.csv").read_text("utf-8").splitlines()) == 273


def test_without_a_terminal_the_command_points_to_fit():
    done = subprocess.run(
        [COMMAND], capture_output=True, text=True, stdin=subprocess.DEVNULL, encoding="utf-8"
    )
    assert done.returncode == 2 and "emtui fit" in done.stderr


def test_a_real_alt_key_leaves_a_field_alone_and_a_quick_escape_closes_it():
    with running() as (terminal, _):
        terminal.wait_for("-11.321")
        terminal.type("2ji0.25\x1b[1;3D\x1b[3;3~\x1b[108;3u9")  # alt with left, delete and l
        terminal.wait_for("0.259")
        terminal.type("\x1bn")
        terminal.wait_for("round 1")
        assert "0.259" not in terminal.text
        terminal.type("n")
        terminal.wait_for("-9.950")  # so the start is as it was
        terminal.type("q")
