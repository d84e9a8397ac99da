"""What the manual of version 0.1.0 showed still works."""

import json
import tomllib
from pathlib import Path

import pytest
from lessons.walks import visited
from manual import blocks, run_commands, run_programs
from samples import TESTS

import emtui
from emtui import catalog
from emtui.lessons.script import _lesson
from emtui.options import OPTIONS, flag
from emtui.ui.keymap import keymap_path, load_keymap
from emtui.ui.state.explorer import Explorer

MANUAL = Path(__file__).with_name("manual-0.1.0.md").read_text("utf-8")


def test_its_commands_and_programs_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_commands(MANUAL)
    run_programs(MANUAL)
    assert {"labelled.csv", "report.html", "air.json"} <= {each.name for each in tmp_path.iterdir()}


def test_its_names_and_flags_are_kept():
    assert {*blocks(MANUAL, "names")[0].split()} <= {*catalog.examples(), *catalog.lessons()}
    assert {*blocks(MANUAL, "flags")[0].split()} <= {*map(flag, OPTIONS)}


def test_its_keys_file_is_read(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    keymap_path().parent.mkdir()
    keymap_path().write_text(blocks(MANUAL, "toml")[0], "utf-8")
    assert load_keymap().actions["f5"] == "step"


def test_its_sample_lesson_runs():
    lesson = _lesson("sample", 1, tomllib.loads(blocks(MANUAL, "toml")[1]))
    assert visited(Explorer(), lesson, 0).finished.caption.comment == "Both are stuck at 0.66."


@pytest.mark.parametrize("path", sorted(TESTS.glob("saved/*.json")), ids=lambda path: path.stem)
def test_saved_fits_open_with_their_rows(path):
    assert emtui.load(path).problem().rows_used == json.loads(path.read_bytes())["result"]["n"]
