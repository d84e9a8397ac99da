"""What is written for others holds no more than it needs."""

import json
import os
import subprocess
import sys
from contextlib import suppress

import pytest

import emtui
from emtui.reports.report import report_html

ROWS = "x,y\n1.5,2\n2.5,3\n4.5,9\n7.5,4\n"


def test_lines_that_were_left_out_are_not_quoted(tmp_path):
    text = f"Patient (ward 3): Ann O'Lee\n\n{ROWS}Total,9182\n\nBy Bo (12 Elm Street)\n"
    (tmp_path / "in.csv").write_text(text, "utf-8")
    fit = emtui.fit(tmp_path / "in.csv", k=1)
    fit.save(tmp_path / "fit.json")
    page = report_html(fit)
    assert "Left out line 1 (above the data)." in page and "Ann" in fit.summary()
    shared = page + (tmp_path / "fit.json").read_text("utf-8")
    assert [word for word in ("Patient", "Ann", "Total,", "Elm") if word in shared] == []


@pytest.mark.parametrize(
    ("source", "folder", "paths"),
    [
        ("data/clients/x.csv", "data/clients", ["x.csv"]),
        ("home/ann/work/in/x.csv", "home/ann/work/out", ["../in/x.csv"]),
        ("home/ann/work/x.csv", "elsewhere", ["~/work/x.csv"]),
        ("data/clients/x.csv", "home/ann", []),
    ],
)
def test_a_saved_fit_names_few_folders(tmp_path, monkeypatch, source, folder, paths):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home/ann"))
    source, saved = tmp_path / source, tmp_path / folder / "fit.json"
    for path in (source, saved):
        path.parent.mkdir(parents=True, exist_ok=True)
    source.write_text(ROWS, "utf-8")
    emtui.fit(source, k=1).save(saved)
    assert json.loads(saved.read_text("utf-8"))["source"]["paths"] == paths
    if not paths:
        monkeypatch.chdir(source.parent)
    assert emtui.load(saved).problem().rows_used == 4


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_escape_codes_reach_a_pipe_but_not_a_terminal(tmp_path):
    (tmp_path / "in.csv").write_text("x,n\x1b[1m\n1.5,\x1b[2Ja\n2.5,\x9b2J\n4,c\n", "utf-8")
    command = [sys.executable, "-m", "emtui", "fit", tmp_path / "in.csv", "-k", "1", "--out", "-"]
    assert b"1.5,\x1b[2Ja," in subprocess.run(command, capture_output=True, check=True).stdout
    screen, terminal = os.openpty()
    subprocess.run(command, stdout=terminal, stderr=subprocess.DEVNULL, check=True)
    shown = b""
    os.set_blocking(screen, False)
    with suppress(BlockingIOError):
        while True:
            shown += os.read(screen, 4096)
    os.close(screen), os.close(terminal)
    assert "1.5,\ufffd[2Ja," in shown.decode() and not {"\x1b", "\x9b"} & {*shown.decode()}
