"""Commands that emtui writes for a shell, and paths that a terminal hands to it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import emtui
from emtui.core import shells
from emtui.core.shells import SH, SHELLS, for_shell, unquoted_path
from emtui.reports.command import repeat_commands
from emtui.ui.dialogs import completion

ALIKE = ["x.csv", "my data.csv", "0.30,0.90", "Größe (cm)", "it's", "a&b|c>d;e", "#N/A", "@a", "=a"]
UNLIKE = ["cost $x", "%PATH%", "5%", 'say "a&b"', "a\\", 'a\\"b', "`x`", "no!", "“it’s” $1"]
SHOW = "import json, sys; print(json.dumps(sys.argv[1:]))"


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("shell", SHELLS)
def test_each_shell_that_is_here_passes_every_word_whole(shell):
    windows = sys.platform == "win32"
    found = {SH: not windows and shutil.which("bash"), "PowerShell": shutil.which("pwsh")}
    if not found.get(shell, windows):
        pytest.skip(f"needs {shell}")
    line = " ".join(
        for_shell(word, shell) for word in [sys.executable, "-c", SHOW, *ALIKE, *UNLIKE]
    )
    command = ["pwsh", "-NoProfile", "-Command", f"& {line}"] if shell == "PowerShell" else line
    printed = subprocess.check_output(command, shell=shell != "PowerShell")
    assert json.loads(printed) == [*ALIKE, *UNLIKE]


@pytest.mark.parametrize(
    ("word", "powershell", "cmd"),
    [
        ("my data.csv", '"my data.csv"', '"my data.csv"'),
        ("it's $5", "'it''s $5'", '"it\'s $5"'),
        ("%PATH%", "'%PATH%'", '^%"PATH"^%'),
        ('6" \\', "'6\" \\'", '"6"" \\\\"'),
    ],
)
def test_spellings_for_the_shells_of_windows(word, powershell, cmd):
    assert (for_shell(word, "PowerShell"), for_shell(word, "cmd.exe")) == (powershell, cmd)


@pytest.mark.parametrize(("column", "named"), [("body mass", [""]), ("cost $", [*SHELLS])])
def test_a_report_has_one_command_unless_the_shells_differ(column, named):
    Path("my data.csv").write_text(f"{column},b\n1.5,2\n2,3.5\n4,1\n5,5.5\n", "utf-8")
    fit = emtui.fit("my data.csv", columns=[column], k=1)
    commands = repeat_commands(fit)
    assert [*commands] == named
    assert all(each.startswith('emtui fit "my data.csv" ') for each in commands.values())
    fit.write_report("fit.html")
    assert Path("fit.html").read_text("utf-8").count("emtui fit ") == len(named)


@pytest.mark.parametrize(
    ("platform", "pasted", "path"),
    [
        ("darwin", r"/Users/me/my\ data\ \(1\).csv ", "/Users/me/my data (1).csv"),
        ("darwin", r"~/it\'s.csv", "~/it's.csv"),
        ("linux", r"'/home/me/it'\''s mine.csv' ", "/home/me/it's mine.csv"),
        ("linux", "it's my data.csv", "it's my data.csv"),
        ("linux", "'tis.csv", "'tis.csv"),
        ("win32", r'"C:\Users\me\my data.csv"', r"C:\Users\me\my data.csv"),
        ("win32", r"\\server\share\new.csv", r"\\server\share\new.csv"),
        ("win32", r"& 'C:\me\it''s.csv'", r"C:\me\it's.csv"),
    ],
)
def test_a_dropped_or_copied_path_is_the_plain_name(platform, pasted, path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(shells.sys, "platform", platform)
        found = unquoted_path(pasted)
    assert found == path


def test_a_name_that_exists_is_taken_as_it_stands():
    Path("'x'").touch()
    assert unquoted_path("'x'") == "'x'"


def test_completion_follows_the_slash_that_was_typed(monkeypatch):
    Path("data/raw").mkdir(parents=True)
    Path("data/rows.csv").touch()
    monkeypatch.setattr(completion, "SLASHES", ("/", "\\"))
    monkeypatch.setattr(completion, "Path", lambda text: Path(text.replace("\\", os.sep)))
    assert completion.completions("da") == ["data\\"]
    assert completion.completions("data\\r") == ["data\\rows.csv", "data\\raw\\"]
    assert completion.completions("data/r") == ["data/rows.csv", "data/raw/"]
