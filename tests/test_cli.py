import json
import os
import signal
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest
from samples import TESTS

import emtui
from emtui import catalog
from emtui.cli import main
from emtui.fits import fitting
from emtui.options import OPTIONS, flag

KEYS = "model k n columns bic aic n_parameters converged rounds passes trace params starts warnings"
posix = pytest.mark.skipif(os.name != "posix", reason="needs devices and signals")


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    Path("x.csv").write_text("x\n-1.5\n-1\n-2.25\n-999\n2\n2.5\n3.75\n", "utf-8")

    def command(line, *more):
        status = main([*line.split(), *map(str, more)])
        return status, *capfd.readouterr()

    return command


def process(line, env=None, flags=(), **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    command = [sys.executable, *flags, "-m", "emtui", *line.split()]
    return subprocess.run(command, env={**os.environ, **(env or {})}, check=False, **streams)


FOUND, UNUSUAL = "profile cross_tables typical_rows unsure_rows n_unsure", "n_unusual unusual_rows"


@pytest.mark.parametrize(
    ("line", "more"),
    [
        ("two-coins", f"log_likelihood {FOUND} {UNUSUAL}"),
        ("iris-kmeans", f"inertia {FOUND}"),
        (
            "austen --n-init 1 --max-iter 1",
            "bound perplexity levels profile cross_tables example_rows",
        ),
        (
            "titanic -k 1-2 --errors",
            f"log_likelihood levels sweep standard_errors intervals {FOUND} {UNUSUAL}",
        ),
    ],
)
def test_json_keys(run, line, more):
    status, out, _ = run(f"fit {line} --json")
    result = json.loads(out, parse_constant=pytest.fail)
    extras = "icl entropy total_weight groups sizes peaks agreement notes"
    assert (status, set(result)) == (0, set(f"{KEYS} {more} {extras}".split()))


def test_values_may_be_negative_and_flags_repeat(run):
    starts = "--start means=-1,2 --start weights=0.4,0.6 --fix means --fix weights"
    result = json.loads(run(f"fit --missing -9.99e2 --missing -999 x.csv {starts} --json")[1])
    assert result["n"] == 6
    assert (result["params"]["means"], result["params"]["weights"]) == ([[-1], [2]], [0.4, 0.6])


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("fit", "needs SOURCE"),
        ("fit nowhere.csv", "cannot read nowhere.csv"),
        ("fit x.csv -k 0", "whole number"),
        ("fit x.csv -k", "expected one argument"),
        ("fit x.csv --colums x", "try --columns"),
        ("fit x.csv --columns \x1b[2J", "no column \ufffd[2J"),
        ("fitt x.csv", "put fit first"),
        ("apply x.csv x.csv", "not a saved fit"),
        ("describe x.csv -k 2", "no option -k"),
    ],
)
def test_bad_input_is_one_line_and_status_2(run, line, words):
    status, out, err = run(line)
    assert (status, out, err.count("\n")) == (2, "", 1) and words in err


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--out nowhere/a.csv", "no folder nowhere"),
        ("--save .", "is a folder"),
        ("--report ./x.csv", "is the source"),
        ("--out a --save ./a", "already uses it"),
        ("--out - --json", "already uses it"),
        ("--out a.xlsx", "not .xlsx"),
    ],
)
def test_a_bad_output_is_caught_before_the_fit(run, monkeypatch, flags, words):
    monkeypatch.setattr(fitting, "fit_source", lambda *_: pytest.fail("the fit began"))
    status, _, err = run(f"fit x.csv {flags}")
    assert status == 2 and words in err


def test_a_saved_fit_shows_writes_and_applies(run):
    _, summary, warnings = run("fit x.csv -k 2 --missing -999 --save fit.json --out a.csv")
    assert "warning: Left out row 4" in warnings and "warning" not in summary
    assert run("fit fit.json --out b.csv --report b.html") == (0, summary, warnings)
    applied = json.loads(run("apply fit.json --out c.csv x.csv --json")[1])
    assert (applied["n"], applied["log_likelihood"]) == (6, emtui.load("fit.json").log_likelihood)
    assert (
        Path("a.csv").read_text("utf-8")
        == Path("b.csv").read_text("utf-8")
        == Path("c.csv").read_text("utf-8")
    )
    assert run("apply fit.json x.csv --out -")[1] == Path("a.csv").read_text("utf-8")
    assert "6 rows scored" in run("apply fit.json x.csv")[1]
    for line in (
        "fit fit.json -k 3",
        "fit fit.json --out x.csv",
        "apply fit.json a.csv --out a.csv",
    ):
        assert run(line)[0] == 2
    assert run("apply fit.json x.csv --out fit.json")[0] == 2


def test_notes_go_to_standard_error_when_the_rows_take_standard_output(run):
    Path("y.csv").write_text("a;w\n1,5;1\n2,5;2\n1,0;1\n8,5;1\n9,0;2\n7,5;1\n", "utf-8")
    _, out, err = run("fit y.csv -k 2 --row-weights w --out - --save fit.json")
    notes = emtui.load("fit.json").notes
    assert notes and all(f"note: {note}\n" in err for note in notes)
    assert "Separator: semicolon" in err and len(out.splitlines()) == 7
    Path("z.csv").write_text("a\n2.0\n", "utf-8")
    _, out, err = run("apply fit.json z.csv --out -")
    assert "note: There is no column w" in err and len(out.splitlines()) == 2


def test_an_unseen_level_is_named(run):
    table = TESTS / "hard" / "hmm-unseen-symbol.csv"
    run("fit -k 2 --model hmm-categorical --columns symbol --n-init 1 --save fit.json", table)
    status, _, err = run("apply fit.json", table.with_suffix(".score.csv"))
    assert status == 0 and "503" in err


def test_describe(run):
    found = json.loads(run("describe x.csv --missing -999 --json")[1])
    column = {"name": "x", "kind": "number", "missing": 1, "mean": pytest.approx(3.5 / 6)}
    assert (found["rows"], found["columns"]) == (7, [column])
    assert "would fit gaussian to x" in run("describe x.csv")[1]


def test_examples_and_lessons(run, monkeypatch):
    lessons = {"peaks": {"title": "Peaks", "example": "galaxies"}, "talk": {"title": "Talk"}}
    monkeypatch.setattr(catalog, "lessons", lambda: lessons)
    entries = json.loads(run("examples --json")[1])
    assert entries[0]["name"] == "two-coins" and entries[0]["kind"] == "example"
    assert entries[-1] == {"name": "talk", "kind": "lesson", "title": "Talk"}
    assert all(entry["title"] in run("examples")[1] for entry in entries)
    assert run("fit peaks --n-init 1") == run("fit galaxies --n-init 1")
    assert "is a lesson" in run("fit talk")[2]


def test_the_explorers_fit_is_written_on_quitting(run, monkeypatch):
    calls = []

    def explored(source, finish, options):
        calls.append((source, {"finish": finish, **options}))
        return nullcontext(emtui.fit("two-coins"))

    monkeypatch.setitem(sys.modules, "emtui.ui.launch", SimpleNamespace(explored=explored))
    assert run("") == (0, "", "")
    out = run("x.csv --theme light -k 3 --save fit.json --json")[1]
    assert calls == [
        (None, {"finish": False}),
        ("x.csv", {"finish": True, "theme": "light", "k": "3"}),
    ]
    assert json.loads(out) == emtui.load("fit.json").to_dict()


def test_help_lists_every_option(run):
    assert all(flag(name) in run("fit --help")[1] for name in OPTIONS)
    assert run("--version")[1].startswith("emtui 0.")


@pytest.mark.parametrize(
    ("line", "light", "heavy"),
    [("--help", "argparse", "numpy"), ("fit two-coins", "numpy", "textual")],
)
def test_start_up_imports_only_what_it_needs(line, light, heavy):
    imported = process(line, flags=["-X", "importtime"]).stderr.decode().split()
    assert light in imported and heavy not in imported


def test_piped_rows_and_an_ascii_stream():
    done = process("fit - -k 1", {"PYTHONIOENCODING": "ascii"}, input="größe\n1.5\n2\n4\n".encode())
    assert done.returncode == 0 and "mean gro" in done.stdout.decode("ascii")


@posix
def test_a_closed_pipe_is_no_error_and_costs_no_file(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    done = process("fit two-coins --save fit.json", stdout=writer, cwd=tmp_path)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"") and (tmp_path / "fit.json").exists()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_costs_only_that_file(run):
    status, out, err = run("fit two-coins --out /dev/full --save fit.json")
    assert status == 2 and "log L" in out and "no space left" in err
    assert Path("fit.json").exists()


def test_running_out_of_memory_is_explained(run, monkeypatch):
    monkeypatch.setattr(fitting, "fit_source", lambda *_: bytearray(1 << 62))
    status, _, err = run("fit two-coins")
    assert status == 2 and "out of memory" in err


@posix
@pytest.mark.parametrize(("presses", "status"), [(1, 0), (2, 130)])
def test_ctrl_c_keeps_the_best_so_far(run, monkeypatch, presses, status):
    fit_source = fitting.fit_source

    def interrupted(source, watcher):
        for _ in range(presses):
            signal.raise_signal(signal.SIGINT)
        return fit_source(source, watcher)

    monkeypatch.setattr(fitting, "fit_source", interrupted)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    found, out, err = run("fit iris")
    signal.signal(signal.SIGINT, before)
    assert found == status
    assert ("log L" in out and "best fit so far" in err) == (presses == 1)
