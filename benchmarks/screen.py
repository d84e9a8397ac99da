"""The installed explorer in a pseudo-terminal of 120 x 36. Linux only, as it reads /proc."""

import os
import pty
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from benchmarks import made_up
from benchmarks.timing import Row
from emtui import catalog
from emtui.options import flag

_QUIET = 0.15  # seconds without output or work, after which a key has been answered in full


class Terminal:
    def __init__(self, process, descriptor):
        self._process, self._descriptor = process, descriptor

    def cpu_ms(self):
        tasks = Path(f"/proc/{self._process.pid}/task").glob("*/schedstat")
        return sum(int(task.read_text("utf-8").split()[0]) for task in tasks) / 1e6

    def _read(self, patience):
        ready = select.select([self._descriptor], [], [], patience)[0]
        return os.read(self._descriptor, 1 << 16) if ready else b""

    def wait_for(self, words):
        seen = b""
        while words.encode() not in seen:
            if not (more := self._read(30)):
                raise TimeoutError(f"'{words}' never showed after {seen[-500:]!r}")
            seen += more

    def settle(self):
        before = -1.0
        while self._read(_QUIET) or (now := self.cpu_ms()) > before + 1:
            before = self.cpu_ms()
        return now

    def send(self, keys):
        os.write(self._descriptor, keys.encode())

    def key_cpu_ms(self, keys):
        """The median over some keys, each given time to be drawn in full."""
        marks = [self.settle()]
        for key in keys:
            self.send(key)
            marks.append(self.settle())
        return statistics.median(after - before for before, after in pairwise(marks))

    def answer_ms(self):
        """Wall time until help shows: the median of five, whatever work is going on."""
        waits = []
        for _ in range(5):
            began = time.perf_counter()
            self.send("?")
            self.wait_for("half-step")
            waits.append(1000 * (time.perf_counter() - began))
            self.send("?")
            deadline = time.perf_counter() + _QUIET
            while time.perf_counter() < deadline:
                self._read(0.01)
        return statistics.median(waits)

    def step_ms(self):
        """Wall time until a half-step shows, after a pause for other work: the slowest of six."""
        waits = []
        for half in "EMEMEM":
            deadline = time.perf_counter() + 2 * _QUIET
            while time.perf_counter() < deadline:
                self._read(0.01)
            began = time.perf_counter()
            self.send(" ")
            self.wait_for(f"[{half}]")
            waits.append(1000 * (time.perf_counter() - began))
        return max(waits)

    def closing_ms(self):
        """Wall time for Enter to close `K`'s table while it fills: the slowest of three."""
        waits = []
        for _ in range(3):
            self.settle()
            self.send("K")
            self.wait_for("ΔBIC")
            began = time.perf_counter()
            self.send("\r")
            self.wait_for("quit")
            waits.append(1000 * (time.perf_counter() - began))
        return max(waits)


@contextmanager
def exploring(*arguments):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (36, 120))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "120", "LINES": "36"}
    command = [sys.executable, "-m", "emtui", *arguments]
    state = tempfile.TemporaryDirectory()  # so that the user's place in the lessons is left alone
    environment |= dict.fromkeys(("XDG_STATE_HOME", "XDG_CONFIG_HOME"), state.name)
    with state, subprocess.Popen(command, env=environment, **streams) as process:
        try:
            terminal = Terminal(process, ours)
            terminal.wait_for("space")
            yield terminal
        finally:
            process.kill()
            process.wait()
            os.close(ours)
            os.close(theirs)


def first_screen():
    times = []
    for _ in range(3):
        with exploring() as terminal:
            times.append(terminal.settle() / 1000)
    yield Row("First screen", min(times), "s", goal=0.8)


def _slowest(work, names, keys):
    times = {}
    for name in names:
        with exploring(name) as terminal:
            times[name] = terminal.key_cpu_ms(keys)
    slowest = max(times, key=times.get)
    yield Row(f"{work}, median of {len(times)}", statistics.median(times.values()), goal=50)
    yield Row(f"{work}, slowest (`{slowest}`)", times[slowest], goal=50)


def keys_on_examples():
    yield from _slowest("Half-step to repaint, examples", catalog.examples(), " " * 6)


def keys_in_lessons():
    yield from _slowest("Key to repaint, lessons", catalog.lessons(), " l l l")


def opening_lessons():
    times = {}
    for name in catalog.lessons():
        with exploring(name) as terminal:
            times[name] = terminal.settle() / 1000
    slowest = max(times, key=times.get)
    yield Row(f"First screen of the slowest lesson (`{slowest}`)", times[slowest], "s")


def formula_keys():
    """Every other press shows it."""
    for rows in (300, 10**6):
        with tempfile.TemporaryDirectory() as folder:
            path = made_up.write_csv(Path(folder, "x.csv"), made_up.blobs(rows, 2, 3)[0])
            with exploring(path, "--model=gaussian", "-k", "3") as terminal:
                terminal.send(" ")
                costs = [terminal.key_cpu_ms(key) for key in "FFFFF"]
        yield Row(f"Formula key, {rows:,} x 2", statistics.median(costs[::2]), goal=50)


def keys_on_large_tables():
    for model in ("gaussian", "categorical", "hmm-gaussian", "irt-2pl", "lda"):
        for rows in (10_000, 10**6):
            data, options = made_up.table(model, rows)
            flags = [f"{flag(name)}={value}" for name, value in options.items()]
            size = f"{model}, {len(data):,} x {data.shape[1]}"
            with tempfile.TemporaryDirectory() as folder:
                path = made_up.write_csv(Path(folder, "x.csv"), data)
                with exploring(path, *flags, "--tol=0", "--max-iter=100000") as terminal:
                    cost = terminal.key_cpu_ms(" " * 6)
                    yield Row(
                        f"Half-step to repaint, {size}", cost, goal=100 if rows < 10**6 else None
                    )
                    if rows == 10**6:
                        terminal.send("f")
                        yield Row(
                            f"A key answered during a search, {size}",
                            terminal.answer_ms(),
                            goal=100,
                        )


def keys_while_choosing_k():
    for rows in (5000, 10**6):
        with tempfile.TemporaryDirectory() as folder:
            path = made_up.write_csv(Path(folder, "x.csv"), made_up.blobs(rows, 4, 4)[0])
            with exploring(path, "--model=gaussian", "-k", "2") as terminal:
                work = f"A key answered while `K` fills its table, {rows:,} x 4"
                yield Row(work, terminal.closing_ms(), goal=100)


def keys_while_k_is_compared_unasked():
    for rows in (2000, 200_000):
        with tempfile.TemporaryDirectory() as folder:
            path = made_up.write_csv(Path(folder, "x.csv"), made_up.blobs(rows, 4, 4)[0])
            for flags, state in ([], "k compared behind it"), (["-k", "2"], "k given"):
                with exploring(path, "--model=gaussian", *flags) as terminal:
                    yield Row(f"A half-step shown, {state}, {rows:,} x 4", terminal.step_ms())


BENCHMARKS = [
    first_screen,
    keys_on_examples,
    keys_in_lessons,
    opening_lessons,
    formula_keys,
    keys_on_large_tables,
    keys_while_choosing_k,
    keys_while_k_is_compared_unasked,
]
