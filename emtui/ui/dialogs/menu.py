"""A choice among a few things, or among many that typing narrows."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import NamedTuple

from emtui.core.views import Cell, Grid, Heading, Row
from emtui.ui.contracts import Dialog, Host
from emtui.ui.widgets.field import Field


class Item(NamedTuple):
    name: str
    about: str
    take: Callable[[], object]
    key: str = ""  # chooses it at once, in a menu that is not searched
    section: str = ""  # shown beside the first of its run of items


class Menu(Dialog):
    hints: Sequence[tuple[str, str]] = (("enter", "choose"), ("esc", "cancel"))

    def __init__(
        self,
        ui: Host,
        title: str,
        items: Sequence[Item],
        *,
        question: str = "",
        searched: bool = False,
        current: str | None = None,
        width: int = Dialog.width,
    ) -> None:
        super().__init__(ui)
        self.title, self.width, self._items, self._question = title, width, items, question
        self.field = Field(">", hint="type to narrow the list") if searched else None
        self.cursor = next((at for at, item in enumerate(items) if item.name == current), 0)

    def intro(self) -> Sequence[Cell]:
        return [Cell(self._question if self.matches() else "Nothing matches.")]

    def grid(self, width: int) -> Grid:
        items, rows = self.matches(), list[Row]()
        kept = [any(x.section for x in self._items), any(x.key for x in self._items), True, True]
        for at, item in enumerate(items):
            section = "" if at and item.section == items[at - 1].section else item.section
            cells: Row = (
                Cell(section, "accent"),
                Cell(item.key, "accent"),
                item.name,
                Cell(item.about, "faint"),
            )
            rows.append(list(compress(cells, kept)))
        return Grid.of("", [Heading("", "left")] * sum(kept), rows)

    def press(self, key: str) -> bool:
        keys = [item.key for item in self._items]
        if chosen := self.field is None and key in keys:
            self.choose(keys.index(key))
        return chosen

    def choose(self, index: int) -> None:
        if index < len(found := self.matches()):
            self.ui.dialogs.close(self)
            found[index].take()

    def matches(self) -> list[Item]:
        """Those with every word typed; first the ones whose names start that way."""
        typed = self.field.text.casefold().strip() if self.field else ""
        texts = {
            item: f"{item.name} {item.about} {item.section}".casefold() for item in self._items
        }
        found = [item for item in texts if all(word in texts[item] for word in typed.split())]
        names = {item: item.name.casefold() for item in found}
        return sorted(found, key=lambda i: (names[i] != typed, not names[i].startswith(typed)))
