"""A user's own model, through Python, the command and the screen."""

import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import emtui
from benchmarks import made_up
from benchmarks.screen import exploring
from benchmarks.timing import Row, command, cpu_ms
from emtui.core.own_name import CLASSICS, bundled_file

_SIZES = (300, 100_000)
_SOURCE = bundled_file("starter").read_text("utf-8")
_VERSIONS = {"its own M step": _SOURCE, "numerical M step": _SOURCE + "\ndel m_step\n"}


@contextmanager
def _files(rows, source):
    with tempfile.TemporaryDirectory() as folder:
        (model := Path(folder, "bells.py")).write_text(source, "utf-8")
        yield made_up.write_csv(Path(folder, "x.csv"), made_up.blobs(rows, 1, 2)[0]), str(model)


def own_in_python():
    for rows in _SIZES:
        x, repeats = made_up.blobs(rows, 1, 2)[0], 3 if rows < 1000 else 1
        built_in = cpu_ms(partial(emtui.fit, x, model="gaussian", k=2), repeats)
        for version, source in _VERSIONS.items():
            with _files(rows, source) as (_, model):
                fit, check = (
                    cpu_ms(partial(work, x, model=model, k=2), repeats)
                    for work in (emtui.fit, emtui.check)
                )
            size = f"{version}, {rows:,} rows"
            yield Row(f"`emtui.fit`, {size}", fit, "ms", "emtui's Gaussian", built_in)
            yield Row(f"`emtui.check`, {size}", check)


def own_by_command():
    for rows in _SIZES:
        with _files(rows, _SOURCE) as (table, model):
            for verb in ("fit", "check"):
                usage = command(verb, table, "--model", model, "-k", "2", repeats=2)
                yield Row(f"`emtui {verb} --model bells.py`, {rows:,} rows", usage.cpu, "s")
    times = {name: command("check", name).cpu for name in CLASSICS}
    slowest = max(times, key=times.get)
    yield Row(f"`emtui check`, slowest classic (`{slowest}`)", times[slowest], "s")


def own_on_screen():
    for rows in _SIZES:
        for version, source in _VERSIONS.items():
            with (
                _files(rows, source) as (table, model),
                exploring(table, "--model", model, "-k", "2") as terminal,
            ):
                cost, goal = terminal.key_cpu_ms(" " * 6), 50 if rows < 1000 else None
            yield Row(f"Half-step to repaint, {version}, {rows:,} rows", cost, goal=goal)


BENCHMARKS = [own_in_python, own_by_command, own_on_screen]
