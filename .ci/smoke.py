"""Imports every module of an installed emtui, then uses each part that needs its data."""

import importlib
import json
import os
import pty
import select
import subprocess
import sys
import time
from importlib.resources import files
from pathlib import Path

import emtui

checkout = Path(sys.argv[1])
command = str(Path(sys.executable).with_name("emtui"))
assert checkout not in Path(emtui.__file__).parents

needs_an_extra = checkout / "emtui" / "sklearn.py"
for path in {*checkout.glob("emtui/**/[!_]*.py")} - {needs_an_extra}:
    importlib.import_module(".".join(path.relative_to(checkout).with_suffix("").parts))

for example in ("two-coins", "austen"):
    printed = subprocess.check_output([command, "fit", example, "--json", "--report", "fit.html"])
    assert json.loads(printed)["converged"]

models = {path.name for path in checkout.glob("data/models/*.py")}
assert models == {each.name for each in files("emtui_data.models").iterdir() if each.is_file()}
Path("mine.py").unlink(missing_ok=True)
subprocess.run([command, "new", "mine.py"], check=True, stdout=subprocess.DEVNULL)
for arguments in ["faithful", "--model", "mine.py"], ["blood-groups"]:
    assert json.loads(subprocess.check_output([command, "check", *arguments, "--json"]))["ok"]
assert subprocess.check_output([command, "worksheet"])


def explore(arguments, awaited):
    ours, theirs = pty.openpty()
    size = {"TERM": "xterm-256color", "COLUMNS": "120", "LINES": "36"}
    # Rescued typing would open a dialog, and the user's keys might not quit on q.
    folders = dict.fromkeys(("XDG_STATE_HOME", "XDG_CONFIG_HOME"), str(Path.cwd()))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen([command, *arguments], env=os.environ | size | folders, **streams)
    screen = b""
    while awaited.encode() not in screen:
        assert select.select([ours], [], [], 60)[0], f"'{awaited}' never showed: {screen[-2000:]!r}"
        screen += os.read(ours, 65536)
    os.write(ours, b"q")
    deadline = time.monotonic() + 60
    while process.poll() is None:
        assert time.monotonic() < deadline, "q did not quit"
        if select.select([ours], [], [], 0.1)[0]:
            os.read(ours, 65536)
    assert process.returncode == 0


explore([], "-11.32")
entries = json.loads(subprocess.check_output([command, "examples", "--json"]))
lesson = next(entry for entry in entries if entry["kind"] == "lesson")
explore([lesson["name"]], lesson["title"])
print("The installed package runs a fit, a new model's check, the explorer and a lesson.")
