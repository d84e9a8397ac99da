"""Typing that was not saved when the screen went down, kept on disk until a later start."""

import json
import os
import shutil
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from emtui.core.errors import InputError
from emtui.fits.saved import saved_source
from emtui.fits.writing import writing
from emtui.options import Options, spelled
from emtui.reports.export import write_table
from emtui.ui.state.explorer import Explorer
from emtui.ui.state.setup import IN_MEMORY, Setup

# The rows are for people. Reading them back would guess at totals and formulas; the table is exact.
_ROWS, _TABLE, _ABOUT = "rows.tsv", "table.json", "about.json"


@dataclass(frozen=True)
class Typing:
    """The text in the fields that were open."""

    row: str = ""
    index: int | None = None  # of the row that it would replace; None for a new one
    others: Sequence[str] = ()  # each as its prompt and its text


@dataclass(frozen=True)
class Rescue:
    folder: Path
    when: str
    typing: Typing
    name: str = ""  # of the table
    rows: int = 0
    options: dict[str, object] = field(default_factory=dict)


def rescue_folder() -> Path:
    home = os.environ.get("XDG_STATE_HOME") or os.environ.get("LOCALAPPDATA")
    return Path(home or Path.home() / ".local" / "state") / "emtui" / "rescued"


def keep(explorer: Explorer, typing: Typing) -> list[Path]:
    """A folder for each table that exists nowhere else. It only reads, so the worker may run."""
    setup, earlier, draft = explorer.setup, explorer.before_lesson, explorer.draft
    kept: list[tuple[Setup | None, Typing]] = []
    if explorer.unsaved or typing.row:
        kept.append((setup, typing))
    elif typing.others:
        kept.append((None, typing))
    behind = [earlier.setup] if earlier and earlier.unsaved else []  # a lesson
    pasted = [draft.setup] if draft and draft.setup.typed and len(draft.setup.table) else []
    kept += [(each, Typing()) for each in (*behind, *pasted) if each.table is not setup.table]
    return [_write(*each) for each in kept]


def _write(setup: Setup | None, typing: Typing) -> Path:
    folder = _private_folder()
    about: dict[str, object] = {"when": time.strftime("%Y-%m-%d %H:%M"), "typing": asdict(typing)}
    if setup is not None:
        table = setup.table
        about |= {"name": table.name, "rows": len(table), "options": setup.options.given()}
        if table.columns:
            write_table(table, folder / _ROWS, IN_MEMORY)
        _write_json(saved_source.table_as_json(table), folder / _TABLE)
    _write_json(about, folder / _ABOUT)  # last, so that only a whole rescue is found
    return folder


def _write_json(value: object, path: Path) -> None:
    with writing(path) as file:
        file.write(json.dumps(value, default=spelled))


def _private_folder() -> Path:
    try:
        rescue_folder().mkdir(0o700, parents=True, exist_ok=True)
        return Path(tempfile.mkdtemp(dir=rescue_folder()))
    except OSError, RuntimeError:  # a home folder that is read-only or unknown
        return Path(tempfile.mkdtemp(prefix="emtui-"))


def found() -> list[Rescue]:
    """The newest first. One that cannot be read is left where it is."""
    rescues = []
    with suppress(OSError, RuntimeError):
        for path in rescue_folder().glob(f"*/{_ABOUT}"):
            with suppress(OSError, ValueError, TypeError, KeyError):
                about = json.loads(path.read_bytes())
                rescues.append(Rescue(path.parent, **about | {"typing": Typing(**about["typing"])}))
    return sorted(rescues, key=lambda rescue: rescue.when, reverse=True)


def restore(explorer: Explorer, rescue: Rescue) -> None:
    """As unsaved rows again, so that quitting asks about them and a hangup rescues them anew."""
    if rescue.name:
        try:
            table = saved_source.table_from_json(json.loads((rescue.folder / _TABLE).read_bytes()))
        except OSError, ValueError:
            raise InputError(f"That rescue is damaged; open {rescue.folder / _ROWS}.") from None
        explorer.change(Setup(table, Options.stored(rescue.options), typed=True))
    discard([rescue.folder])


def discard(folders: Sequence[Path]) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)  # another emtui may have taken it
