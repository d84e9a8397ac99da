"""Whatever a user's code does, it is reported by file and line and harms nothing."""

import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from emtui.own import code, time_limit
from emtui.own.code import CodeError, load_code
from emtui.own.steps import Steps

LIVES = (Path(__file__).parent / "lives.py").read_text("utf-8")
LAST = '    return {"mean": expected.mean()}'
LINE = LIVES.splitlines().index(LAST) + 1
DATA = {"time": np.array([1.0, 2.0, 6.0]), "ended": np.array([1.0, 0.0, 1.0])}
START = {"mean": np.array([3.0])}


@pytest.fixture
def steps_with(tmp_path):
    def made(last, encoding="utf-8"):
        (path := tmp_path / "mine.py").write_text(LIVES.replace(LAST, last), encoding)
        return Steps(load_code(path), DATA, 1)

    return made


def one_round(steps):
    return steps.m_step(steps.e_step(START), START)


@pytest.mark.parametrize(
    ("last", "words"),
    [
        ("    return 1 / 0", f"line {LINE}, in m_step: ZeroDivisionError"),
        ("    return np.ones(2) @ np.ones(3)", f"line {LINE}, in m_step: ValueError"),
        ("    return data['tme']", "no column 'tme'; it has time and ended"),
        ("    return input()", "cannot ask for input"),
        ("    raise SystemExit", "SystemExit"),
        ("    return m_step(data, expected, params)", "RecursionError"),
        ("    pass", "must return a dict of blocks"),
        ("    return {'men': 1}", "it returns men, but the blocks are mean"),
        ("    return {'mean': expected}", "`mean` is an array of 3, but it began as one number"),
        ("    return {'mean': 1j}", "a complex for `mean`"),
        ("    return (", f"mine.py, line {LINE}: SyntaxError"),
        (f"{LAST}\ndel start", "there is no start"),
        (f"{LAST}\nm_stp = m_step\ndel m_step", r"is m_stp misspelt\?"),
        (f"{LAST}\nm_step = lambda data: 0", r"def m_step\(data, expected, params\)"),
        (f"{LAST}\nSPACES['mean'] = 'simplex'", "is one number"),
        (f"{LAST}\nSPACES['mean'] = 'postive'", "use one of real, positive"),
    ],
)
def test_a_mistake_is_named(steps_with, last, words):
    with pytest.raises(CodeError, match=words):
        one_round(steps_with(last))


def test_files_as_windows_saves_them(steps_with):
    assert one_round(steps_with(f"{LAST}  # θ\r", "utf-8-sig"))["mean"] == 4
    with pytest.raises(CodeError, match="save it as UTF-8"):
        steps_with(LAST, "utf-16")


def test_code_that_changes_its_arguments_changes_only_copies(steps_with):
    steps = steps_with(
        "    data['time'] *= 0; expected += 1; params.clear()\n"
        "    kept[0] = expected.mean()\n    return {'mean': kept}\nkept = np.zeros(1)"
    )
    expected = steps.e_step(START)
    first = steps.m_step(expected, START)
    steps.m_step(expected + 1, START)
    assert (DATA["time"].sum(), expected.mean(), START["mean"], first["mean"]) == (9, 4, 3, 5)


def test_prints_go_to_standard_error_and_do_not_flood_it(steps_with, capsys):
    steps = steps_with(f"    print('mean', expected.mean())\n{LAST}")
    for _ in range(300):
        one_round(steps)
    out, err = capsys.readouterr()
    assert (out, err.count("mean 4.0"), steps.code.printed[-1]) == ("", 100, "mean 4.0")


@pytest.mark.parametrize(
    "loop", ["    while True: pass", "    while True:\n        try: f = 1\n        except: pass"]
)
def test_an_endless_loop_is_cut_short(steps_with, monkeypatch, loop):
    monkeypatch.setattr(code, "SECONDS", 0.05)
    with pytest.raises(CodeError, match=r"in m_step: still running .* does this loop end"):
        one_round(steps_with(loop))


def test_a_loop_in_an_object_stops_on_request(monkeypatch):
    def start(data, k, rng):
        while True:
            pass

    def run():
        time_limit.stop_when(lambda: True)
        with pytest.raises(CodeError, match="still running") as caught:
            Steps(load_code(SimpleNamespace(start=start, log_joint=lambda data, params: 0)), {}, 1)
        found.append(caught.value.function)

    monkeypatch.setattr(time_limit, "_NOTICEABLE", 0.01)
    monkeypatch.setattr(code, "SECONDS", 1e9)
    found, thread = [], threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(60)
    assert found == ["start"]
