"""A box that the layout puts in a place of its choosing."""

from textual.geometry import Region

from emtui.core.views import View
from emtui.ui.state.display import Display
from emtui.ui.widgets.box import BORDER_ENDS, ViewBox


class Tile(ViewBox):
    _width = 0

    def view_of(self, display: Display) -> View:
        raise NotImplementedError

    def rows_needed(self, width: int) -> int | None:
        """With its border. None for as many as it can get."""
        raise NotImplementedError

    def redraw(self) -> None:
        raise NotImplementedError

    @property
    def border_room(self) -> int:
        """From its place, so that a title need not wait for Textual's layout."""
        return self._width - BORDER_ENDS

    def put(self, place: Region | None) -> None:
        self.display = place is not None
        if place is not None:
            self._width = place.width
            self.styles.offset, self.styles.width, self.styles.height = place.offset, *place.size
