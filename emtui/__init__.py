"""A terminal explorer for maximum likelihood and the EM algorithm."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from emtui.api import Fit, Step, check, fit, load, steps
    from emtui.core.errors import InputError
    from emtui.ui.launch import explore

__all__ = ["Fit", "InputError", "Step", "check", "explore", "fit", "load", "steps"]

_HOMES = {"InputError": "core.errors", "explore": "ui.launch"}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that the command starts without NumPy or Textual."""
    if name not in __all__:
        raise AttributeError(f"module 'emtui' has no attribute '{name}'")
    return getattr(import_module(f"emtui.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
