"""Showing an option and asking for its value, for the settings and the preview alike."""

from collections.abc import Callable
from functools import partial

from emtui.catalog import applies, spec_of
from emtui.core.errors import InputError
from emtui.core.own_name import OwnName
from emtui.core.views import Cell, Row
from emtui.options import OPTIONS, Options, choices, spelled
from emtui.ui.contracts import Host
from emtui.ui.dialogs.menu import Item, Menu
from emtui.ui.dialogs.models import ModelMenu, model_items
from emtui.ui.state.setup import Setup
from emtui.ui.widgets.field import Field

_Apply = Callable[[dict[str, object]], object]  # takes the option with its new value
_FIRST = ("model", "k", "tol", "max_iter", "n_init", "seed")
_ELSEWHERE = ("start", "fix", "errors")  # these have panes or keys of their own


def option_names(options: Options, fault: InputError | None) -> list[str]:
    spec = spec_of(options.model)
    return [
        name
        for name in dict.fromkeys([*_FIRST, *OPTIONS])
        if OPTIONS[name].group != "reading" and name not in _ELSEWHERE
        if spec is None or applies(name, spec) or (fault and fault.option == name)
    ]


def option_row(name: str, asked: Options, settled: Options, fault: InputError | None) -> Row:
    unset = "none" if OPTIONS[name].hint.startswith(("COL", "TEXT")) else "auto"
    given = getattr(settled, name)
    value = spelled(given.short if isinstance(given, OwnName) else given) or unset
    if fault is not None and fault.option == name:
        return name, Cell(f"{value} (!)", "bound")
    return name, Cell(value, "main" if name in asked.given() else "faint")


def ask_option(ui: Host, name: str, options: Options, setup: Setup, apply: _Apply) -> Field | None:
    """Opens a menu if the values can be listed, and otherwise returns the field to open."""
    option, now = OPTIONS[name], spelled(getattr(options, name))

    def keep(text: str) -> None:
        given: dict[str, object] = {name: text.strip() or None}
        Options().changed(**given)
        apply(given)

    values = setup.table.names if option.hint == "COL" else choices(name)
    if not (values := values if option.hint else ("yes", "no")):
        return Field(name, now, keep, "default", selected=True)
    items = [Item(value, "", partial(apply, {name: value})) for value in values]
    if name == "model":
        items = model_items(setup.table, setup.options, keep)
    if getattr(Options, name) is None:
        unset = "none" if option.hint == "COL" else "auto"
        items.append(Item(unset, "", partial(apply, {name: None})))
    menu = partial(ModelMenu, keep) if name == "model" else Menu
    question = f"{option.help}."
    ui.dialogs.open(menu(ui, name, items, question=question, searched=len(items) > 6, current=now))
    return None
