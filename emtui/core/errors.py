"""What goes wrong, in words for the user."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the command starts without NumPy
    from emtui.core.arrays import Ints


@dataclass(frozen=True)
class Choice:
    """One answer to an ambiguous file: its wording and the options that settle it."""

    label: str
    options: dict[str, object]


class InputError(ValueError):
    """Input that cannot be used. The message names the place, the cause and the remedy."""

    def __init__(self, message: str, *, option: str = "", choices: tuple[Choice, ...] = ()) -> None:
        super().__init__(message)
        self.option = option  # the field at fault, so that the screen can put the error beside it
        self.choices = choices


class CellError(InputError):
    """Cells of one column that a model cannot take. New rows can be scored without them."""

    column: str
    rows: Ints
    cause: str  # the message without its remedy, for the first of the rows

    @staticmethod
    def of(place: str, reason: str, column: str, rows: Ints, option: str) -> CellError:
        """`place` ends with the first cell, and any remedy in `reason` follows a semicolon."""
        error = CellError(f"{place} {reason}", option=option)
        error.column, error.rows, error.cause = column, rows, f"{place} {reason.partition(';')[0]}"
        return error


@dataclass(frozen=True)
class Notice:
    """A named warning about a fit, with its remedy."""

    kind: str
    message: str


@contextmanager
def until_pipe_closes() -> Iterator[None]:
    """A reader that has seen enough, as `head` has, is no error. Windows reports it as EINVAL."""
    try:
        yield
    except OSError as error:
        if error.errno != errno.EPIPE and (error.errno, sys.platform) != (errno.EINVAL, "win32"):
            raise
