"""How the options name a model that is a file of code. Nothing here runs one."""

import os
from importlib.resources import files
from pathlib import Path, PureWindowsPath
from types import ModuleType
from typing import Any, Self

from emtui.core.errors import InputError

CLASSICS = ("blood-groups", "linkage", "censored", "zero-inflation", "factor", "raters")


def bundled_file(name: str) -> Path:
    return Path(str(files("emtui_data") / "models" / f"{name.replace('-', '_')}.py"))


class OwnName(str):
    """Compares and prints as it was typed, and carries the leave to run what it names.

    Only `given` grants that leave. A name that was stored, in a file or a pickle, has none.
    """

    source: object = None  # an absolute path or an object; None if it may not be run
    code: Any = None  # once loaded, so that the same options always make the same model
    # In settled options:
    only_k: int = 0  # that `start` gets, if it has no use for k
    has_groups: bool = True  # the hidden values are few, as log_joint has them
    passed: tuple[str, ...] = ()  # every column that the code gets; `columns` are those it needs
    fitted: Any = None  # a fit's forms of blocks and parameters, so that new rows need no start

    @classmethod
    def given(cls, value: object) -> Self:
        """A classic's name, a path, or any object with a model's functions, from the user."""
        if not isinstance(value, str):
            word = str(getattr(value, "__name__", type(value).__name__)).rpartition(".")[2]
            # Never the name of a bundled model, for which a saved fit would be taken.
            name = cls(f"{word}.py" if isinstance(value, ModuleType) else f"{word} object")
            name.source = value
        elif value in CLASSICS:
            name = cls(value)
            name.source = bundled_file(name)
        else:
            name = cls(value)
            name.source = Path(os.path.abspath(os.path.expanduser(name)))  # noqa: PTH100, PTH111
        return name

    @property
    def path(self) -> Path | None:
        """Of a user's file that may be run."""
        return self.source if isinstance(self.source, Path) and not self.is_classic else None

    @property
    def is_classic(self) -> bool:
        return self in CLASSICS and self.source == bundled_file(self)

    @property
    def short(self) -> Self:
        """Without its folders, for whatever others may read."""
        return self.changed(PureWindowsPath(self).name)

    def refusal(self) -> InputError:
        """To run it without leave."""
        remedy = f"add --model {self.short}, or in Python use fit.with_model(...)"
        message = f"{self.short} is code, which runs only when you name it; {remedy}"
        return InputError(message, option="model")

    def changed(self, text: str = "", **attributes: object) -> Self:
        """`changed(code=None)` loads the file afresh."""
        twin = type(self)(text or self)
        vars(twin).update(vars(self), **attributes)
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        kept = {key: value for key, value in vars(self).items() if key not in ("source", "code")}
        return OwnName.given if self.is_classic else OwnName, (str(self),), kept

    def __deepcopy__(self, _: object) -> Self:
        return self
