"""The command line, with its flags made from the options. Imports nothing heavy."""

import argparse
import difflib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from emtui.core import parsing
from emtui.core.errors import InputError
from emtui.core.own_name import CLASSICS
from emtui.options import CHECKING, OPTIONS, Options, choices, flag, spelled

_OVERVIEW = """\
Watch the EM algorithm climb, or fit a model to your own data.

  emtui [SOURCE]                the explorer; without SOURCE, the two coins
  emtui fit SOURCE              the same fit without the screen
  emtui apply FIT.json SOURCE   score and label new rows with a saved fit
  emtui describe SOURCE         how a table was read
  emtui new mine.py             start a model of your own
  emtui check SOURCE --model mine.py
                                find which step of it is wrong
  emtui worksheet               EM to work by hand, with its answers
  emtui examples                the bundled examples and lessons"""
_TRY = """\
try:
  emtui faithful
  emtui fit faithful -k 1-6 --errors --report faithful.html
  emtui fit survey.csv --columns age,income --out labelled.csv --save survey.json"""
_SOURCE = "A file, - for standard input, or the name of an example"
_GROUPS = {"model": "what to fit", "run": "how to run EM", "reading": "how to read the file"}
_OUTPUTS = {
    "out": ("ROWS.csv", "Write every row with its label, responsibilities and filled-in cells"),
    "save": ("FIT.json", "Write a fit to reopen or apply"),
    "report": ("FIT.html", "Write one self-contained page"),
}
_LOOKS = {
    "style": (("braille", "blocks", "ascii"), "The characters that charts are drawn with"),
    "theme": (("dark", "light"), "The colours of the screen"),
}
_EXTRAS: dict[str, dict[str, Any]] = {
    "from": {"metavar": "NAME", "help": f"Copy a bundled model: {', '.join(CLASSICS)}"},
    "seed": {"metavar": "N", "help": "Another seed gives other numbers (default: 1)"},
    "key": {"action": "store_true", "help": "Print the answers in place of the questions"},
}
# Where a command has fewer uses for an option than the others do.
_NARROWER = {
    "model": {"metavar": "FILE.py", "help": "The model's code, which runs only when it is named"},
    "k": {"metavar": "K", "help": "The k that start gets (default: 2)"},
}


def _names(texts: list[str]) -> list[str]:
    return [name for text in texts for name in parsing.names(text)]


# A repeated flag adds to its value, in this way.
_REPEATABLE: dict[str, Callable[[list[str]], object]] = {
    "start": " ".join,
    "fix": ",".join,
    "columns": _names,
    "covariates": _names,
    "exclude": _names,
    "kind": list,
    "transform": list,
    "missing": list,
    "not_missing": list,
}


@dataclass(frozen=True)
class _Command:
    about: str
    operands: str
    groups: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    looks: tuple[str, ...] = ()
    options: tuple[str, ...] = ()  # beside those of its groups
    extras: tuple[str, ...] = ()
    module: str = "commands"  # of this package, which runs it


_COMMANDS = {
    "": _Command(_OVERVIEW, "[SOURCE]", (*_GROUPS,), (*_OUTPUTS,), (*_LOOKS,)),
    "fit": _Command("Fit a model and print it.", "SOURCE", (*_GROUPS,), (*_OUTPUTS,), ("style",)),
    "apply": _Command(
        "Score and label new rows with a saved fit.",
        "FIT.json SOURCE",
        ("reading",),
        ("out",),
        options=("model",),
    ),
    "describe": _Command("Show how a table is read.", "SOURCE", ("reading",)),
    "check": _Command(
        "Judge the steps of your own model. Exit status is 3 if one is wrong.",
        "SOURCE",
        ("reading",),
        options=CHECKING,
        module="checking",
    ),
    "new": _Command(
        "Write a model file that runs.", "FILE.py", extras=("from",), module="starting"
    ),
    "worksheet": _Command(
        "Print EM to work by hand.", "", extras=("seed", "key"), module="starting"
    ),
    "examples": _Command("List the bundled examples and lessons.", "", module="examples"),
}


@dataclass(frozen=True)
class Request:
    command: str  # empty for the explorer
    source: str
    saved: str  # the fit to apply
    options: dict[str, Any]
    outputs: dict[str, str]
    looks: dict[str, str]
    json: bool
    extras: dict[str, Any]
    module: str


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")


def parse(argv: Sequence[str]) -> Request | str:
    """What to do, or the text that answers --help or --version."""
    name = argv[0] if argv and argv[0] in _COMMANDS else ""
    parser, command = _parser(name), _COMMANDS[name]
    flags = parser._option_string_actions
    found, unknown = parser.parse_known_args(_joined(argv[bool(name) :], flags))
    if found.help:
        return parser.format_help().rstrip()
    if found.version:
        from importlib.metadata import version

        return f"emtui {version('emtui')}"
    # Sorted here, since argparse cannot take an operand on each side of a flag.
    operands = [*found.operands, *(word for word in unknown if word != "--")]
    for word in unknown if "--" not in argv else ():
        if word.startswith("-") and word != "-":
            near = difflib.get_close_matches(word.partition("=")[0], flags, 1, 0.7)
            parser.error(f"there is no option {word}" + (f" (try {near[0]})" if near else ""))
    wanted = command.operands.split()
    if len(operands) > len(wanted):
        near = [] if name else difflib.get_close_matches(operands[0], _COMMANDS, 1)
        hint = f" (for the command, put {near[0]} first)" if near else ""
        parser.error(f"did not expect '{operands[len(wanted)]}'{hint}")
    if name and len(operands) < len(wanted):
        parser.error(f"{name} needs {' and '.join(wanted)}")
    given = {key: value for key, value in vars(found).items() if value is not None}
    given |= {key: join(given[key]) for key, join in _REPEATABLE.items() if key in given}
    options, outputs, looks = (
        {key: given[key] for key in keys if key in given} for keys in (OPTIONS, _OUTPUTS, _LOOKS)
    )
    saved, source = ["", "", *operands][-2:]
    if source.lower().endswith(".py") and "SOURCE" in command.operands and name != "describe":
        parser.error(f"{source} is code, so name the table first: TABLE --model {source}")
    extras = {key: given[key] for key in command.extras if key in given}
    return Request(name, source, saved, options, outputs, looks, found.json, extras, command.module)


def _joined(words: Sequence[str], flags: dict[str, argparse.Action]) -> list[str]:
    """Each flag tied to its value, so that a value such as -1e3 is not taken for a flag."""
    joined: list[str] = []
    for word in words:
        action = flags.get(joined[-1]) if joined else None
        if action and action.nargs != 0 and word.startswith("-") and word not in flags:
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _parser(name: str) -> _Parser:
    command = _COMMANDS[name]
    sources = _SOURCE + (", a lesson or a saved fit" if "model" in command.groups else "")
    parser = _Parser(
        f"emtui {name}".strip(),
        " ".join(filter(None, ["%(prog)s", command.operands, "[options]"])),
        command.about,
        _TRY if "model" in command.groups else None,
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, 2, 26),
        add_help=False,
        allow_abbrev=False,
    )
    general = parser.add_argument_group("general")
    about = sources if "SOURCE" in command.operands else argparse.SUPPRESS
    general.add_argument("operands", nargs="*", metavar="SOURCE", help=about)
    general.add_argument("-h", "--help", action="store_true", help="Show this help")
    general.add_argument("--version", action="store_true", help="Show the version")
    for key in command.options:
        general.add_argument(flag(key), dest=key, **_NARROWER.get(key) or _settings(key))
    for key in command.extras:
        general.add_argument(flag(key), **_EXTRAS[key])
    for group in command.groups:
        section = parser.add_argument_group(_GROUPS[group])
        for key in (key for key, option in OPTIONS.items() if option.group == group):
            section.add_argument(flag(key), dest=key, **_settings(key))
    section = parser.add_argument_group("results" if name else "results, on quitting")
    section.add_argument("--json", action="store_true", help="Print the result as JSON")
    for key in command.outputs:
        section.add_argument(flag(key), metavar=_OUTPUTS[key][0], help=_OUTPUTS[key][1])
    for key in command.looks:
        names, about = _LOOKS[key]
        about += f": {', '.join(names)}"
        general.add_argument(flag(key), choices=names, metavar="NAME", help=about)
    return parser


def _settings(name: str) -> dict[str, Any]:
    option, default = OPTIONS[name], getattr(Options, name)
    about = option.help.replace("%", "%%")
    if not option.hint:
        action = argparse.BooleanOptionalAction if default is None else "store_true"
        return {"action": action, "default": None, "help": about}
    if names := choices(name):
        about += ". One of " + ", ".join(each if len(each) > 1 else f"'{each}'" for each in names)
    if spelled(default):
        about += f" (default: {spelled(default)})"
    repeats = "append" if name in _REPEATABLE else "store"
    return {"action": repeats, "metavar": option.hint, "help": about}
