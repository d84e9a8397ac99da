"""The installed command, in a real pseudo-terminal."""

import json
import os
import select
import signal
import struct
import subprocess
import sysconfig
import time
from contextlib import contextmanager
from pathlib import Path

import pyte
import pytest

import emtui

fcntl, termios = pytest.importorskip("fcntl"), pytest.importorskip("termios")
COMMAND = Path(sysconfig.get_path("scripts")) / "emtui"


class Terminal:
    def __init__(self):
        self.master, self.slave = os.openpty()
        fcntl.ioctl(self.slave, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
        self.screen, self.received = pyte.Screen(80, 24), b""
        self.stream = pyte.ByteStream(self.screen)

    def wait(self, happened):
        deadline = time.monotonic() + 60  # only so that a failure ends
        while not happened():
            assert time.monotonic() < deadline, "\n".join(self.screen.display)
            self.read(0.02)
        self.read(0)

    def read(self, patience):
        while select.select([self.master], [], [], patience)[0]:
            self.received += (data := os.read(self.master, 1 << 16))
            self.stream.feed(data)

    def wait_for(self, words):
        self.wait(lambda: any(words in " ".join(line.split()) for line in self.screen.display))

    def type(self, text):
        os.write(self.master, text.encode())


@contextmanager
def running(*arguments, piped=None, output=None):
    """Checks on the way out that the terminal is as it was found."""
    terminal = Terminal()
    modes = termios.tcgetattr(terminal.slave)
    unsized = {
        name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")
    }
    process = subprocess.Popen(
        [COMMAND, *arguments],
        stdin=subprocess.PIPE if piped else terminal.slave,
        stdout=output or terminal.slave,
        stderr=terminal.slave,
        env={**unsized, "TERM": "xterm-256color"},
        start_new_session=True,
    )
    try:
        if piped:
            process.stdin.write(piped)
            process.stdin.close()
        yield terminal, process
        terminal.wait(lambda: process.poll() is not None)
        assert termios.tcgetattr(terminal.slave) == modes
        for mode in (b"?1049", b"?1000", b"?2004"):  # the other screen, the mouse, pastes
            assert terminal.received.rindex(mode + b"l") > terminal.received.rindex(mode + b"h")
    finally:
        process.kill()
        process.wait()
        os.close(terminal.master)
        os.close(terminal.slave)


def test_keys_step_the_coins_and_a_burst_of_typing_keeps_its_order():
    with running("--save", "fit.json") as (terminal, process):
        terminal.wait_for("log L -11.321")
        terminal.type(" " * 4)
        terminal.wait_for("log L -9.950")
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


def test_the_result_can_be_redirected_while_the_screen_fills_the_terminal():
    arguments = "faithful", "--json", "--out", "rows.csv"
    with (
        Path("result.json").open("w") as output,
        running(*arguments, output=output) as (terminal, process),
    ):
        terminal.wait_for("q quit")
        fcntl.ioctl(terminal.slave, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 40, 0, 0))
        process.send_signal(signal.SIGWINCH)
        terminal.wait(
            lambda: not any("Responsibilities" in line[:40] for line in terminal.screen.display)
        )
        terminal.type("q")
    result = json.loads(Path("result.json").read_text())
    assert (result["n"], result["converged"]) == (272, True)  # finished, though no step was taken
    assert len(Path("rows.csv").read_text().splitlines()) == 273


def test_without_a_terminal_the_command_points_to_fit():
    done = subprocess.run([COMMAND], capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 2 and "emtui fit" in done.stderr
