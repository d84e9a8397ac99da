"""The one screen, whose painting can wait for a view that the worker is about to make."""

from contextlib import ExitStack

from textual.screen import Screen

_PATIENCE = 0.05  # seconds


class MainScreen(Screen[None]):
    BLANK = True

    def __init__(self) -> None:
        super().__init__()
        self._held = ExitStack()

    def hold_painting(self) -> None:
        """Or a pane that opens would be laid out and painted twice: empty, and then filled."""
        self._held.enter_context(self.app.batch_update())
        self.set_timer(_PATIENCE, self.resume_painting)

    def resume_painting(self) -> None:
        self._held.close()
        self.check_idle()
