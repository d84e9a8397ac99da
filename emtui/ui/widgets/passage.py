"""A widget that shows formulas or sentences, laid out for its size."""

from collections.abc import Sequence

from emtui.core.views import Passage
from emtui.render.lettering import Line
from emtui.render.passage import passage_lines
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
        key = self.passage, self.size, self.chart_style, palette_of(self)
        if key != self._drawn[0]:
            self._drawn = key, passage_lines(self.passage, *self.size, *key[2:])
        return self._drawn[1]
