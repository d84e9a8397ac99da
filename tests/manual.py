"""Runs the examples of a page of the manual, in the current folder."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from emtui.cli import main

_PLAIN = re.compile(r"emtui [^|&;<>$`\\]+")
_FILE = re.compile(r"printf '([^'%]*)' > (\S+)")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.S | re.M)


def run_commands(page):
    """In this process, which is quicker and needs no shell, unless a block does more."""
    for block in blocks(page, "sh"):
        lines = block.splitlines()
        if not all(_PLAIN.fullmatch(line) or _FILE.fullmatch(line) for line in lines):
            _run_in_bash(block)
            continue
        for line in lines:
            if found := _FILE.fullmatch(line):
                Path(found[2]).write_bytes(found[1].replace(r"\n", "\n").encode())
            else:
                assert main(shlex.split(line, comments=True)[1:]) == 0, line


def _run_in_bash(script):
    if sys.platform == "win32":
        pytest.skip("needs bash")
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(["bash", "-euo", "pipefail", "-c", script], env=os.environ | path, check=True)


def run_programs(page):
    exec("\n".join(blocks(page, "python")), {"__name__": "__main__"})
