"""Which key does what, after the user's own file of changes."""

import difflib
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path

from emtui.core.errors import InputError
from emtui.ui.keys import KEYS

_NAMED = (
    "space|enter|escape|tab|backspace|delete|insert|home|end|pageup|pagedown|up|down|left|right"
    "|f[1-9]|f1[0-2]"
)
_KEY = re.compile(rf"\S|(ctrl\+|shift\+)?({_NAMED})|ctrl\+[a-z]")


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
    except (FileNotFoundError, NotADirectoryError):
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
