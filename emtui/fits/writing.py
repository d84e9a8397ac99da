"""Output files: checked before the work, and replaced whole or not at all."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from emtui.core.errors import InputError, until_pipe_closes
from emtui.readers.sources import PIPED, Origin

Place = str | os.PathLike[str]

_STANDARD_INPUT, _STANDARD_OUTPUT = 0, 1
_opened = partial(open, encoding="utf-8", errors="replace", newline="")
_NOT_WRITTEN = (".xlsx", ".xls", ".ods", ".parquet", ".gz", ".zip", ".pdf")


def check_output(path: Place, origin: Origin | None = None, others: Iterable[Place] = ()) -> None:
    """Refuse a path that cannot be written, or is the source or one of the `others` in use."""
    with _explained(path):
        if reason := _obstacle(path, origin, others):
            raise InputError(f"cannot write {os.fspath(path) or repr('')}: {reason}")


def _obstacle(path: Place, origin: Origin | None, others: Iterable[Place]) -> str:
    target = real(path)
    if origin is not None and os.fspath(path) != "-" and target.is_file():
        piped = origin.name == PIPED and _same(target, _STANDARD_INPUT)
        if piped or (origin.kind == "file" and _same(target, origin.name)):
            return "it is the source of the data; choose another name"
    for other in others:
        both_printed = is_standard_output(path) and is_standard_output(other)
        same = both_printed or target == real(other) or _same(target, real(other))
        if same and target != Path(os.devnull):
            return "this command already uses it; give each file its own name"
    if is_standard_output(path):
        return ""
    if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        return "it is a folder; name a file in it"
    if target.suffix.lower() in _NOT_WRITTEN:
        return f"emtui writes .csv, .tsv, .json and .html, not {target.suffix}"
    if target.exists() and not os.access(target, os.W_OK):
        return "it is read-only; choose another name"
    if _is_stream(path):
        return ""
    if not target.parent.is_dir():
        return f"there is no folder {Path(path).parent}; make it first"
    if not os.access(target.parent, os.W_OK | os.X_OK):
        return "its folder is read-only; choose another"
    return ""


def real(path: Place) -> Path:
    return Path(os.path.realpath(Path(path).expanduser()))


def is_standard_output(path: Place) -> bool:
    named = os.fspath(path)
    return named == "-" or (named != os.devnull and _same(path, _STANDARD_OUTPUT))


def _is_stream(path: Place) -> bool:
    """A device or a pipe, which must be written to and not replaced."""
    return Path(path).exists() and not Path(path).is_file()


def _same(one: Place, other: Place | int) -> bool:
    try:
        return os.path.samestat(Path(one).stat(), os.stat(other))  # noqa: PTH116 (a descriptor)
    except OSError, ValueError:
        return False


@contextmanager
def writing(path: Place, origin: Origin | None = None) -> Iterator[IO[Any]]:
    """A UTF-8 file that takes the place of `path` once it is complete. `-` is standard output."""
    check_output(path, origin)
    with _explained(path):
        if is_standard_output(path):
            with until_pipe_closes(), _opened(os.dup(_STANDARD_OUTPUT), "w") as file:
                yield file
        elif _is_stream(path):
            with _opened(path, "w") as file:
                yield file
        else:
            with _replacing(real(path)) as file:
                yield file


@contextmanager
def _replacing(target: Path) -> Iterator[IO[Any]]:
    # Not from tempfile, whose files only their owner may read.
    draft = target.with_name(f".emtui-{os.urandom(6).hex()}.part")
    try:
        with _opened(draft, "x") as file:
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _explained(path: Place) -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError) as error:  # RuntimeError: ~ of an unknown user
        reason = getattr(error, "strerror", None) or str(error)
        if isinstance(error, PermissionError) and os.path.isfile(path):  # noqa: PTH113 (never raises)
            reason += "; if another program has it open, close it there"
        raise InputError(f"cannot write {os.fspath(path)}: {reason.lower()}") from None
