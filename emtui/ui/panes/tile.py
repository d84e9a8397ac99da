"""A box that the layout puts in a place of its choosing."""

from textual.geometry import Region, Size

from emtui.core.views import View
from emtui.ui.state.display import Display
from emtui.ui.widgets.box import ViewBox


class Tile(ViewBox):
    _inside = Size()

    def view_of(self, display: Display) -> View:
        raise NotImplementedError

    def rows_needed(self, width: int) -> int | None:
        """With its border. None for as many as it can get."""
        raise NotImplementedError

    def redraw(self) -> None:
        raise NotImplementedError

    def put(self, place: Region | None) -> None:
        self.display = place is not None
        if place is not None:
            self.known_width, self._inside = place.width, place.size - (2, 2)
            self.styles.offset, self.styles.width, self.styles.height = place.offset, *place.size
