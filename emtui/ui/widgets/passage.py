"""A widget that shows formulas or sentences, laid out for its size."""

from collections.abc import Sequence

from rich.segment import Segment

from emtui.core.views import Passage
from emtui.render.lettering import Line, shown, styled
from emtui.ui.themes import palette_of
from emtui.ui.widgets.lines import LineWidget


class PassageView(LineWidget):
    DEFAULT_CSS = "PassageView { width: 1fr; height: 1fr; padding: 0 1; }"

    passage = Passage("", lambda width, height: ())
    _drawn: tuple[object, Sequence[Line]] = None, ()

    def show(self, passage: Passage) -> None:
        self.passage = passage
        self.refresh()

    def draw(self) -> Sequence[Line]:
        key = passage, size, style, palette = (
            self.passage,
            self.size,
            self.chart_style,
            palette_of(self),
        )
        if key != self._drawn[0]:
            self._drawn = (
                key,
                [
                    [
                        Segment(shown(cell.text, style), styled(palette.colour(cell.tone)))
                        for cell in line
                    ]
                    for line in passage.lines(*size)
                ],
            )
        return self._drawn[1]
