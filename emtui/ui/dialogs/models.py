"""The menu of models: those that suit the table, all by the kind of their data, and one's own."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from emtui.catalog import MODELS, examples
from emtui.core.own_name import CLASSICS
from emtui.core.shells import unquoted_path
from emtui.core.table import Table
from emtui.options import Options
from emtui.problem.guesses.suiting import suiting_models
from emtui.ui.dialogs.completion import completions
from emtui.ui.dialogs.menu import Item, Menu
from emtui.ui.widgets.field import Field

_SECTIONS = {
    "number": "measurements",
    "amount": "amounts",
    "count": "counts",
    "level": "categories",
    "any": "any columns",
    "predictor": "a target",
    "answer": "test items",
    "rating": "test items",
    "words": "text",
}
_SUITING, _SERIES = "this table", "series"
_CLASSIC, _OWN = "classics", "your own"


def model_items(table: Table, options: Options, choose: Callable[[str], object]) -> list[Item]:
    """Each model comes once."""
    sections = dict.fromkeys(suiting_models(table, options), _SUITING)
    for name, spec in MODELS.items():
        sections.setdefault(name, (_SECTIONS[spec.coding], _SERIES)[spec.structure.chained])
    order = [_SUITING, *_SECTIONS.values(), _SERIES]
    names = sorted(sections, key=lambda name: order.index(sections[name]))
    items = [Item(x, MODELS[x].title, partial(choose, x), section=sections[x]) for x in names]
    about = {name: example.title for name, example in examples().items()}
    return items + [
        Item(x, about.get(x, ""), partial(choose, x), section=_CLASSIC) for x in CLASSICS
    ]


class ModelMenu(Menu):
    """What is typed may also be the path of a model's file. Only choosing one runs it."""

    hints = (("enter", "choose"), ("tab", "complete a path"), ("esc", "cancel"))
    field: Field

    def __init__(self, choose: Callable[[str], object], *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._choose, self._files = choose, list[str]()
        self.field.hint = "type to narrow the list, or the path of a .py file"

    def typed(self) -> None:
        text, self.cursor = unquoted_path(self.field.text), 0
        self._files = [path for path in completions(text) if text and _is_code(path)]
        if _is_code(text) and text not in self._files:
            self._files.insert(0, text)  # so that choosing it says what is wrong

    def press(self, key: str) -> bool:
        if key == "tab":
            found = completions(unquoted_path(self.field.text))
            self.field.complete([x for x in found if _is_code(x) or Path(x).expanduser().is_dir()])
            self.typed()
        return key == "tab"

    def matches(self) -> list[Item]:
        own = [Item(path, "", partial(self._choose, path), section=_OWN) for path in self._files]
        return super().matches() + own


def _is_code(path: str) -> bool:
    return path.lower().endswith(".py")
