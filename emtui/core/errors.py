"""What goes wrong, in words for the user."""

from dataclasses import dataclass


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


@dataclass(frozen=True)
class Notice:
    """A named warning about a fit, with its remedy."""

    kind: str
    message: str
