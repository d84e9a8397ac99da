"""Dialogs that are only read: the keys, the warnings and the intervals."""

from collections.abc import Sequence
from functools import lru_cache

from emtui.core.notes import of_kind
from emtui.core.own_name import OwnName
from emtui.core.views import Cell, Grid, Heading, Row
from emtui.options import Options
from emtui.render.grid_text import grid_lines
from emtui.render.lettering import ChartStyle, wrapped
from emtui.ui.contracts import Dialog, Host
from emtui.ui.keymap import GROUPS, keymap_path
from emtui.ui.state import files
from emtui.ui.state.explorer import Explorer
from emtui.ui.wording import reworded

Part = Cell | Grid  # a paragraph or a table
_LESSON_KEYS = "enter: next page; backspace: previous page; esc: leave"


class TextDialog(Dialog):
    hints = (("↑↓", "scroll"), ("esc", "close"))
    has_cursor = False
    width = 96

    def __init__(self, ui: Host, title: str, parts: Sequence[Part] = ()) -> None:
        super().__init__(ui)
        self.title, self.parts = title, parts

    def grid(self, width: int) -> Grid:
        return _laid_out(tuple(self.parts), max(width, 1), self.ui.chart_style)


@lru_cache(1)
def _laid_out(parts: tuple[Part, ...], width: int, style: ChartStyle) -> Grid:
    def lines(part: Part) -> list[Cell]:
        if isinstance(part, Cell):
            return [Cell(line, part.tone) for line in wrapped(part.text, width, style)]
        printed = grid_lines(part, width, style)
        return [Cell(line, "main" if at else "accent") for at, line in enumerate(printed)]

    rows = [[cell] for part in parts for cell in (Cell(""), *lines(part))]
    return Grid.of("", [Heading("", "left")], rows[1:])


class Help(Dialog):
    title = "Keys"
    hints = TextDialog.hints
    has_cursor = False
    width = 84

    def grid(self, width: int) -> Grid:
        rows: list[Row] = []
        for group, keys in GROUPS.items():
            rows.append([Cell(group, "faint")])
            rows += [[Cell(self.ui.keymap.spelled(k.action), "accent"), k.help] for k in keys]
            rows.append([])
        rows += [
            [Cell("In a lesson", "faint"), _LESSON_KEYS],
            [],
            [Cell("Mouse", "faint"), "Drag ● or a group's letter to restart from there"],
            ["", "Click a round to go to it, or a point to find its row"],
            [],
            [Cell("Other keys", "faint"), str(keymap_path())],
        ]
        return Grid.of("", [Heading("", "left")] * 2, rows)


def show_warnings(ui: Host) -> None:
    latest = ui.latest
    notes = [*(latest.scene.problem.notes if latest.scene else ()), *latest.setup.table.notes]
    warnings = [f"{notice.kind}: {notice.message}" for notice in latest.notices]
    warnings += [str(latest.fault)] if latest.fault else []
    said = [Cell(reworded(ui.remark.text))] if ui.remark.text not in "".join(warnings) else []
    parts = [Cell(reworded(text), "bound") for text in warnings] or [Cell("No warnings.")]
    parts += [Cell(note) for note in latest.code_notes]
    parts += [*said, *[Cell(reworded(" ".join(notes)), "faint")][not notes :]]
    ui.dialogs.open(TextDialog(ui, "Warnings and notes", [*parts, *_printed(latest.setup.options)]))


def _printed(options: Options) -> list[Part]:
    """By the user's own model, even one that went on to fail."""
    code = options.model.code if isinstance(options.model, OwnName) else None
    if code is None or not (lines := [[line] for line in code.printed.copy()]):
        return []
    return [Grid.of("", [Heading(f"What {code.name} printed", "left")], lines)]


class _Awaited(TextDialog):
    """Empty until the worker has its parts."""

    def intro(self) -> Sequence[Cell]:
        return () if self.parts else [Cell(f"{self.ui.latest.busy or 'working'}…", "faint")]

    def cancel(self) -> None:
        if not self.parts:
            self.ui.worker.interrupt()
        super().cancel()


def show_intervals(ui: Host) -> None:
    def fill(parts: Sequence[Part]) -> None:
        page.parts = parts

    page = _Awaited(ui, "Parameters, with standard errors and 95% intervals")
    ui.dialogs.open(page)
    ui.work(_with_errors, done=fill, failed=lambda error: fill([Cell(error, "bound")]))


def _with_errors(explorer: Explorer) -> list[Part]:
    from emtui.reports.estimates import error_grids, estimate_grids

    fit = files.finished_fit(explorer, errors=True)
    warnings = [Cell(warning["message"], "bound") for warning in fit.warnings]
    reasons = [Cell(note, "bound") for note in of_kind(fit.notes, "standard-errors")]
    return [*warnings, *reasons, *error_grids(fit), *estimate_grids(fit)]
