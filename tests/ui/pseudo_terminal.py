"""Runs the installed command in a real pseudo-terminal, and reads its screen as text."""

import os
import select
import signal
import struct
import subprocess
import sys
import sysconfig
import time
from contextlib import contextmanager
from pathlib import Path

import pyte
import pytest

fcntl, termios = pytest.importorskip("fcntl"), pytest.importorskip("termios")
COMMAND = Path(sysconfig.get_path("scripts")) / "emtui"


class Terminal:
    def __init__(self):
        self.master, self.slave = os.openpty()
        fcntl.ioctl(self.slave, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
        self.screen, self.received = pyte.Screen(80, 24), b""
        self.stream = pyte.ByteStream(self.screen)
        self.closed = False

    @property
    def text(self):
        return "\n".join(" ".join(line.split()) for line in self.screen.display)

    def close(self):
        """As when its window is closed."""
        if not self.closed:
            self.closed = True
            os.close(self.master)
            os.close(self.slave)

    def wait(self, happened):
        deadline = time.monotonic() + 60  # only so that a failure ends
        while not happened():
            assert time.monotonic() < deadline, "\n".join(self.screen.display)
            self.read(0.02)
        while not self.closed and select.select([self.master], [], [], 0)[0]:
            self.read(0)

    def read(self, patience):
        watched = [] if self.closed else [self.master]
        if select.select(watched, [], [], patience)[0]:
            self.received += (data := os.read(self.master, 1 << 16))
            self.stream.feed(data)

    def wait_for(self, words):
        self.wait(lambda: words in self.text)

    def type(self, text):
        os.write(self.master, text.encode())


def _take_terminal():
    """As a shell would, whatever signals the test run itself was started to ignore."""
    fcntl.ioctl(2, termios.TIOCSCTTY, 0)
    for number in signal.SIGINT, signal.SIGHUP:
        signal.signal(number, signal.SIG_DFL)


@contextmanager
def running(*arguments, piped=None, output=None, script=None, screen=True):
    """`script` runs in place of the command. Checks that the terminal is left as it was found."""
    terminal = Terminal()
    modes = termios.tcgetattr(terminal.slave)
    unsized = {
        name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")
    }
    process = subprocess.Popen(
        [sys.executable, "-c", script, *arguments] if script else [COMMAND, *arguments],
        stdin=subprocess.PIPE if piped else terminal.slave,
        stdout=output or terminal.slave,
        stderr=terminal.slave,
        env={**unsized, "TERM": "xterm-256color"},
        start_new_session=True,
        preexec_fn=_take_terminal,
    )
    try:
        if piped:
            process.stdin.write(piped)
            process.stdin.close()
        yield terminal, process
        terminal.wait(lambda: process.poll() is not None)
        if terminal.closed:
            return
        assert termios.tcgetattr(terminal.slave) == modes
        for mode in (b"?1049", b"?1000", b"?2004") * screen:  # the other screen, mouse, pastes
            assert terminal.received.rindex(mode + b"l") > terminal.received.rindex(mode + b"h")
    finally:
        process.kill()
        process.wait()
        terminal.close()
