"""Small model files for the tests of running, saving and commands."""

import shutil
from pathlib import Path

HERE = Path(__file__).parent
# Leaves a mark beside itself whenever it is run.
MARK = "\nopen(__file__ + '.ran', 'w', encoding='utf-8').close()\n"


def copied(folder, *names, marked=False):
    for name in names:
        shutil.copy(HERE / name, folder)
        if marked and name.endswith(".py"):
            append(folder / name, MARK)


def append(path, text):
    with path.open("a", encoding="utf-8") as file:
        file.write(text)


def kinds(fit):
    return [warning["kind"] for warning in fit.warnings]
