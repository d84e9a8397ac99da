"""The command that repeats a fit."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from emtui.core.own_name import CLASSICS, OwnName
from emtui.core.shells import SH, SHELLS, for_shell
from emtui.fits.result import Result
from emtui.options import OPTIONS, Options, flag, spelled
from emtui.readers.sources import PIPED, example_options

STAND_IN = "DATA.csv"  # for rows that have no file


def repeat_commands(fit: Result) -> dict[str, str]:
    """By shell. Nearly always one command suits them all, and then it has no shell's name."""
    commands = {shell: repeat_command(fit, shell) for shell in SHELLS}
    return commands if len({*commands.values()}) > 1 else {"": commands[SH]}


def repeat_command(fit: Result, shell: str = SH) -> str:
    """To be run in the folder of the data, so that it gives away no one's folders."""
    origin, asked = fit.provenance.origin, fit.provenance.asked
    if asked.k is None and fit.spec.group_count(fit.k) and not fit.sweep:  # else it is chosen
        asked = replace(asked, k=fit.k)
    given = asked.given()
    if origin.kind == "example":
        source, given = origin.name, _beyond_example(origin.name, asked)
    elif origin.kind == "file":
        source = Path(origin.name).name
        source = f"./{source}" if source.startswith(("-", "~")) else source
    else:
        source = "-" if origin.name == PIPED else STAND_IN
    own = asked.model
    if isinstance(own, OwnName) and own not in CLASSICS and not own.lower().endswith(".py"):
        given["model"] = "MODEL.py"  # it was an object in Python
    # As they were settled, and a flag each where a comma could be part of a name.
    columns, problem = fit.provenance.options.columns or (), fit.provenance.problem
    if given.get("columns") and "," in "".join(problem.table.names if problem else columns):
        given["columns"] = list(columns)
    flags = [word for name, value in given.items() for word in _words(name, value)]
    return " ".join(for_shell(word, shell) for word in ["emtui", "fit", source, *flags])


def _beyond_example(name: str, asked: Options) -> dict[str, Any]:
    """One at a time, since a changed option can drop some of the example's own."""
    given: dict[str, Any] = {}
    for option in OPTIONS:
        if (value := getattr(asked, option)) != getattr(example_options(name, given), option):
            given[option] = "" if value is None else value
    return given


def _words(name: str, value: object) -> Iterator[str]:
    if isinstance(value, bool):
        yield flag(name if value else f"no_{name}")
        return
    if isinstance(value, Mapping):
        parts = [spelled({block: numbers}) for block, numbers in value.items()]
    elif isinstance(value, list) or (name.endswith("missing") and isinstance(value, tuple)):
        parts = list(value)
    else:
        parts = ["tab" if value == "\t" else spelled(value)]
    for part in parts:
        # Windows PowerShell drops an empty word.
        yield from [f"{flag(name)}={part}"] if part[:1] in ("-", "") else [flag(name), part]
