"""The paths that a half-typed one may become."""

import os
from itertools import islice
from pathlib import Path

_MOST_LISTED = 2000
SLASHES = ("/", os.sep)
_TABLES = (".csv", ".tsv", ".txt", ".gz", ".xlsx", ".json")


def completions(typed: str) -> list[str]:
    """Paths that start as typed, folders with their slash. Hidden ones need their dot."""
    folder = typed[: max(map(typed.rfind, SLASHES)) + 1]
    stem, slash = typed.removeprefix(folder), folder[-1:] or SLASHES[-1]
    try:
        with os.scandir(Path(folder).expanduser()) as entries:
            fitting = (
                folder + entry.name + slash * entry.is_dir()
                for entry in entries
                if entry.name.startswith(stem) and (stem or entry.name[0] != ".")
            )
            return sorted(islice(fitting, _MOST_LISTED), key=_likeliest_first)
    except OSError, ValueError, RuntimeError:
        return []


def _likeliest_first(path: str) -> tuple[bool, bool, str]:
    return not path.lower().endswith(_TABLES), not path.endswith(SLASHES), path.lower()
