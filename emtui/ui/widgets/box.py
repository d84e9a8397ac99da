"""A bordered box with room for a chart, a grid and a field. Panes and dialogs are in boxes."""

from collections.abc import Sequence

from rich.text import Text
from textual.containers import Container
from textual.scrollbar import ScrollBarRender

from emtui.core.errors import InputError
from emtui.render.lettering import cut, shown
from emtui.ui.contracts import Host
from emtui.ui.themes import palette_of
from emtui.ui.widgets.chart import ChartView
from emtui.ui.widgets.field import Field
from emtui.ui.widgets.grid import GridView
from emtui.ui.widgets.lines import Lines, Phrase

BORDER_ENDS = 6  # cells that Textual keeps around a border's text


class _WholeCells(ScrollBarRender):
    """A scrollbar without block characters, which the ASCII style cannot have."""

    VERTICAL_BARS = [" "] * 8


class Box(Container):
    def __init__(self, ui: Host, id: str, *above: Lines, cursor: bool = False) -> None:
        self.ui = ui
        self.chart, self.grid, self.typing = ChartView(), GridView(cursor=cursor), Lines()
        self.field: Field | None = None
        super().__init__(*above, self.chart, self.grid, self.typing, id=id)
        self.typing.add_class("typing").display = False

    def on_mount(self) -> None:
        self.grid.vertical_scrollbar.renderer = _WholeCells  # type: ignore[misc]

    def ask(self, field: Field | None) -> None:
        """Open a field, show what has changed in it, or with None close it."""
        self.field, self.typing.display = field, field is not None
        if field is not None:
            self.typing.show(lambda width: field.lines(width, self.ui.chart_style))

    def keep_field(self) -> None:
        """Close the field and hand on its text, unless that is refused."""
        if (field := self.field) is not None:
            self.ask(None)
            try:
                field.keep(field.text)
            except InputError as error:
                self.refuse(field, str(error))

    def refuse(self, field: Field, error: str) -> None:
        field.error, field.selected = error, False
        self.ask(field)

    @property
    def border_room(self) -> int:
        return self.outer_size.width - BORDER_ENDS

    def border_text(self, words: Sequence[Phrase]) -> Text:
        text, style, palette = Text(), self.ui.chart_style, palette_of(self)
        for phrase in words:
            part = cut(shown(phrase.text, style), self.border_room - text.cell_len, style)
            text.append(part, phrase.style(palette))
        return text
