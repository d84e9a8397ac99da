"""The options that apply to the model, with emtui's own choices faint."""

from emtui.catalog import MODELS
from emtui.core.views import Grid, Heading, View
from emtui.options import OPTIONS, Options
from emtui.ui.dialogs.comparison import compare
from emtui.ui.dialogs.options import ask_option, option_names, option_row
from emtui.ui.dialogs.preview import preview
from emtui.ui.panes.pane import Pane
from emtui.ui.state import editing, files
from emtui.ui.state.display import Display

_NEEDS = {spec.needs for spec in MODELS.values()} - {""}


class SettingsPane(Pane):
    key, label = "settings", "Settings"
    has_cursor = True
    offers = ("edit", "left", "right")

    def view_of(self, display: Display) -> View:
        asked, settled, fault = display.setup.options, self._settled, display.fault
        rows = [option_row(name, asked, settled, fault) for name in option_names(settled, fault)]
        if isinstance(self.view, Grid) and self.view.rows(0, self.view.length) == rows:
            return self.view
        return Grid.of(self.label, (Heading("", "left"), Heading("", "left")), rows)

    def move(self, where: str) -> None:
        super().move(where)
        name = self._name_at_cursor
        self.ui.say(f"{name}: {OPTIONS[name].help}.")

    def edit(self) -> None:
        self.ask_for(self._name_at_cursor)

    def ask_for(self, name: str) -> None:
        if name == "columns":
            preview(self.ui, files.preview_open_data)
            return

        def apply(given: dict[str, object]) -> None:
            counts = Options().changed(**given).k
            if isinstance(counts, range):
                compare(self.ui, counts)
                return
            self.submit(field, editing.set_options, given, done=ask_for_what_it_needs)

        def ask_for_what_it_needs(lacking: str) -> None:
            if name == "model" and lacking in _NEEDS and not self.ui.dialogs.top:
                self.ui.panes.bring(self.key)
                self.ask_for(lacking)

        field = ask_option(self.ui, name, self._settled, self.ui.latest.setup, apply)
        self.ask(field)

    def nudge(self, direction: int) -> None:
        self.ui.work(editing.nudge_option, self._name_at_cursor, direction, manner="interrupts")

    def delete(self) -> None:
        self.ui.work(editing.set_options, {self._name_at_cursor: None}, manner="interrupts")

    @property
    def _settled(self) -> Options:
        latest = self.ui.latest
        return latest.scene.problem.options if latest.scene else latest.setup.options

    @property
    def _name_at_cursor(self) -> str:
        names = option_names(self._settled, self.ui.latest.fault)
        return names[min(self.grid.cursor or 0, len(names) - 1)]
