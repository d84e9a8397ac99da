"""The menu of models: those that suit the open table, and then all by the kind of their data."""

from collections.abc import Callable
from functools import partial

from emtui.catalog import MODELS
from emtui.core.table import Table
from emtui.options import Options
from emtui.problem.guesses.suiting import suiting_models
from emtui.ui.dialogs.menu import Item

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


def model_items(table: Table, options: Options, choose: Callable[[str], object]) -> list[Item]:
    """Each model comes once."""
    sections = dict.fromkeys(suiting_models(table, options), _SUITING)
    for name, spec in MODELS.items():
        sections.setdefault(name, (_SECTIONS[spec.coding], _SERIES)[spec.structure.chained])
    order = [_SUITING, *_SECTIONS.values(), _SERIES]
    names = sorted(sections, key=lambda name: order.index(sections[name]))
    return [Item(x, MODELS[x].title, partial(choose, x), section=sections[x]) for x in names]
