"""Each key once, and which does what after the user's own file of changes.

The footer, the help, the palette and the manual all read this table.
"""

import difflib
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from emtui.core.errors import InputError

_NAMED = (
    "space|enter|escape|tab|backspace|delete|insert|home|end|pageup|pagedown|up|down|left|right"
    "|f[1-9]|f1[0-2]"
)
_KEY = re.compile(rf"\S|(ctrl\+|shift\+)?({_NAMED})|ctrl\+[a-z]")


class Key(NamedTuple):
    action: str
    keys: tuple[str, ...]  # a character, or a name such as space, f5 or ctrl+r
    label: str  # a word or two, for the footer
    help: str


def _keys(*rows: tuple[str, str, str, str]) -> tuple[Key, ...]:
    return tuple(Key(action, tuple(keys.split()), *words) for action, keys, *words in rows)


GROUPS = {
    "Step": _keys(
        ("step", "space", "step", "Take one half-step, E or M"),
        ("round", "n", "round", "Go to the end of the next round"),
        ("back", "b backspace", "back", "Go back one half-step"),
        ("play", "r", "run", "Run or pause"),
        ("finish", "f", "finish", "Finish: try the other starts and land on the best peak"),
        ("restart", "0", "restart", "Go back to the start"),
        ("draw", "s", "new start", "Draw a new start"),
        ("next_start", "]", "next start", "Show the next of the starts that were tried"),
        ("previous_start", "[", "previous start", "Show the start before"),
        ("stop", "escape ctrl+c", "stop", "Stop work in progress, or leave zoom"),
    ),
    "Look": _keys(
        ("pane_data", "1", "data", "Go to the data"),
        ("pane_start", "2", "start", "Go to the start and the parameters"),
        ("pane_settings", "3", "settings", "Go to the settings"),
        ("pane_bound", "4", "bound", "Go to the lower bound"),
        ("pane_score", "5", "score", "Go to the score by round"),
        ("pane_rows", "6", "rows", "Go to the responsibilities"),
        ("pane_model", "7", "picture", "Go to the picture of the model"),
        (
            "formula",
            "F",
            "formula",
            "Show the formula for the cursor's row, or hide it",
        ),
        ("close", "X", "close", "Put this pane away"),
        ("next_pane", "tab", "next pane", "Go to the next pane"),
        ("previous_pane", "shift+tab", "previous pane", "Go to the pane before"),
        ("zoom", "z", "zoom", "Give this pane the whole screen, or put it back"),
        ("view", "v", "view", "Show this pane's next view"),
        ("sort", "S", "sort", "Sort the rows least sure first, or put them back in order"),
        ("unusual", "O", "unusual", "Sort the rows most unusual first, or put them back in order"),
        ("up", "k up", "up", "Move up"),
        ("down", "j down", "down", "Move down"),
        ("left", "h left", "less", "Nudge a value down; elsewhere, go back a round"),
        ("right", "l right", "more", "Nudge a value up; elsewhere, go on a round"),
        ("page_up", "pageup", "page up", "Move up a page"),
        ("page_down", "pagedown", "page down", "Move down a page"),
        ("first", "g home", "first", "Go to the first row; on a chart, the first round"),
        ("last", "G end", "last", "Go to the last row; on a chart, the latest round"),
    ),
    "Change": _keys(
        ("edit", "i enter", "edit", "Edit the row, value or setting under the cursor"),
        ("add", "a", "add", "Type new rows, such as HTTHH, 7/10 or numbers"),
        ("delete", "d delete", "delete", "Delete a row, or give a setting its default"),
        ("lock", "x", "lock", "Hold a block of parameters at its start, or free it"),
        ("model", "m", "model", "Choose the model"),
        ("sample", "D", "sample", "Draw a sample from the parameters on show, and fit that"),
        ("undo", "u", "undo", "Undo the last edit"),
        ("redo", "ctrl+r U", "redo", "Redo it"),
    ),
    "Judge": _keys(
        ("compare", "K", "compare k", "Compare numbers of groups by BIC"),
        ("best_k", "B", "best k", "Open the number of groups that BIC prefers"),
        ("intervals", "c", "intervals", "Show standard errors and 95% intervals"),
        ("warnings", "!", "warnings", "Read the warnings and notes in full"),
    ),
    "Files": _keys(
        ("open", "o", "open", "Open a file or a saved fit"),
        ("examples", "e", "examples", "Open an example"),
        ("lessons", "t", "lessons", "List the lessons"),
        ("new", "N", "new table", "Start an empty table"),
        ("preview", "p", "columns", "See how the data was read, and choose its columns"),
        ("save", "w", "save", "Save the fit, the labelled rows, a report, a pane or the rounds"),
        ("save_pane", "P", "save pane", "Save this pane as an SVG picture"),
        ("save_rounds", "R", "save rounds", "Save the run so far as a table of rounds"),
    ),
    "Screen": _keys(
        ("style", "C", "style", "Draw charts in braille, blocks or ASCII"),
        ("theme", "T", "theme", "Switch between dark and light"),
        ("palette", ":", "commands", "Find any command by name"),
        ("help", "?", "help", "List the keys"),
        ("quit", "q ctrl+q", "quit", "Quit"),
    ),
}
KEYS = {key.action: key for group in GROUPS.values() for key in group}


class Keymap:
    def __init__(self, changes: Mapping[str, tuple[str, ...]] | None = None) -> None:
        """A key that is given to one action is taken from any other that had it by default."""
        changes = changes or {}
        taken = {key for keys in changes.values() for key in keys}
        self.keys = {
            action: changes.get(action, tuple(key for key in each.keys if key not in taken))
            for action, each in KEYS.items()
        }
        self.actions = {key: action for action, keys in self.keys.items() for key in keys}

    def first(self, action: str) -> str:
        """The key to show for an action; empty if it has none."""
        return self.spelled(action).partition(" ")[0]

    def spelled(self, action: str) -> str:
        return "  ".join("esc" if key == "escape" else key for key in self.keys[action])


def keymap_path() -> Path:
    home = os.environ.get("XDG_CONFIG_HOME") or os.environ.get("APPDATA")
    return Path(home or Path.home() / ".config") / "emtui" / "keys.toml"


def load_keymap() -> Keymap:
    path = keymap_path()
    try:
        return Keymap(_changes(tomllib.loads(path.read_text("utf-8"))))
    except FileNotFoundError, NotADirectoryError:
        return Keymap()
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {error}") from None


def _changes(entries: Mapping[str, object]) -> dict[str, tuple[str, ...]]:
    changes: dict[str, tuple[str, ...]] = {}
    owners: dict[str, str] = {}
    for action, value in entries.items():
        if action not in KEYS:
            near = difflib.get_close_matches(action, KEYS, 1)
            remedy = f"did you mean {near[0]}?" if near else f"the actions are {', '.join(KEYS)}"
            raise ValueError(f"there is no action {action}; {remedy}")
        keys = value if isinstance(value, list) else [value]
        for key in keys:
            if not (isinstance(key, str) and _KEY.fullmatch(key)):
                remedy = 'write one such as "x", "f5" or "ctrl+n"'
                raise ValueError(f"{action} = {key!r} is not a key; {remedy}")
            if owners.setdefault(key, action) != action:
                raise ValueError(f"{key} is given to both {owners[key]} and {action}")
        changes[action] = tuple(map(str, keys))
    if not Keymap(changes).keys["quit"]:
        raise ValueError("quit is left without a key; give it one")
    return changes
