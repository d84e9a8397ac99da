"""What was read and what would be fitted, all of it open to change before the run."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

from emtui.catalog import ROLES, applies, spec_of
from emtui.core.notes import of_kind
from emtui.core.table import Column
from emtui.core.text import counted
from emtui.core.views import Cell, Grid, Heading, Row, Tone
from emtui.options import OPTIONS
from emtui.ui.contracts import Dialog, Host
from emtui.ui.dialogs.comparison import compare
from emtui.ui.dialogs.menu import Item, Menu
from emtui.ui.dialogs.options import ask_option, option_row
from emtui.ui.state import files
from emtui.ui.state.explorer import Explorer
from emtui.ui.state.opening import EXCLUDED, UNUSED, USED, Draft
from emtui.ui.wording import reworded

_READING = [name for name, option in OPTIONS.items() if option.group == "reading"]
_ROLE_NAMES = {USED: "modelled", UNUSED: "left out", EXCLUDED: "excluded"}
_ROLE_NAMES |= {role: role for role in ROLES}
_FIRST_CELLS, _WIDEST_VALUE = 4, 28

# A row is made only when it is in sight, since a table may have thousands of columns.
_Line = tuple[Callable[[], Row], Callable[[], object]]


class Preview(Dialog):
    title = "Preview"
    hints = (("enter", "open, or change"), ("space", "tick a column"), ("esc", "cancel"))
    width = 100

    def intro(self) -> Sequence[Cell]:
        if (draft := self.ui.latest.draft) is None:
            return [Cell("Reading…")]
        table, problem = draft.setup.table, draft.problem
        size = f"{counted(len(table), 'row')} and {counted(len(table.columns), 'column')}."
        read = [Cell(f"{table.name}: {size} {' '.join(table.notes)}")] if draft.readable else []
        if problem is None:
            said, asks = reworded(str(draft.error)), draft.error and draft.error.choices
            # The choices below stand in for the flags that would answer a question.
            question = "".join(said.rpartition("?")[:2]) if asks else ""
            return [Cell(question or said, "bound"), *read]
        warnings = [Cell(notice.message, "bound") for notice in problem.notices]
        below = {*of_kind(problem.notes, "passed-over"), *of_kind(problem.notes, "by-column")}
        guesses = [Cell(reworded(note)) for note in problem.notes if note not in below]
        return [*read, *guesses, *warnings]

    def grid(self, width: int) -> Grid:
        lines, headings = self._lines(), (Heading("", "left"),) * 4
        return Grid("", headings, len(lines), lambda a, b: [row() for row, _ in lines[a:b]])

    def choose(self, index: int) -> None:
        lines = self._lines()
        lines[min(index, len(lines) - 1)][1]()

    def press(self, key: str) -> bool:
        if key != "space" or (draft := self.ui.latest.draft) is None:
            return False
        columns = draft.setup.table.names
        if 0 <= (at := self.cursor - len(self._top_lines(draft))) < len(columns):
            name, revise = columns[at], partial(self.ui.work, files.revise_draft)
            revise(
                lambda d: d.with_role(
                    name, USED if d.role_of(name) in (UNUSED, EXCLUDED) else UNUSED
                )
            )
        return True

    def cancel(self) -> None:
        super().cancel()
        self.ui.work(files.drop_draft)

    def _lines(self) -> list[_Line]:
        if (draft := self.ui.latest.draft) is None:
            return [self._open_line()]
        columns: list[_Line] = [
            (partial(_column_row, draft, column), partial(self._ask_role, draft, column.name))
            for column in draft.setup.table.columns
        ]
        names = [*["transform"] * draft.readable, *(_READING if draft.setup.read else ())]
        return [*self._top_lines(draft), *columns, *(self._option_line(draft, x) for x in names)]

    def _top_lines(self, draft: Draft) -> list[_Line]:
        answers: list[_Line] = [
            (partial(tuple, [Cell(choice.label, "accent")]), partial(self._set, choice.options))
            for choice in (draft.error.choices if draft.error else ())
        ]
        if not draft.readable:
            return answers or [self._open_line()]
        spec = spec_of(draft.options.model)
        names = [x for x in ("model", "k") if spec is None or applies(x, spec)]
        return [*answers, self._open_line(), *(self._option_line(draft, name) for name in names)]

    def _open_line(self) -> _Line:
        return lambda: [Cell("Open", "accent"), Cell("as below", "faint")], self._open

    def _option_line(self, draft: Draft, name: str) -> _Line:
        def ask() -> None:
            if field := ask_option(self.ui, name, draft.options, draft.setup, self._set):
                self.ui.dialogs.ask(field)

        label, value = option_row(name, draft.setup.options, draft.options, draft.error)
        if isinstance(value, Cell) and len(value.text) > _WIDEST_VALUE:
            value = Cell(value.text[: _WIDEST_VALUE - 3] + "...", value.tone)
        about = Cell(OPTIONS[name].help.partition(";")[0].partition(":")[0], "faint")
        return lambda: [label, value, "", about], ask

    def _ask_role(self, draft: Draft, column: str) -> None:
        spec = spec_of(draft.setup.options.model)
        about = {USED: "Part of what the model explains", UNUSED: "Not modelled"}
        about[EXCLUDED] = "Never used, not even to describe the groups"
        about |= {role: OPTIONS[role].help for role in ROLES if not spec or applies(role, spec)}
        give = partial(self.ui.work, files.revise_draft, Draft.with_role, column)
        items = [Item(_ROLE_NAMES[role], about[role], partial(give, role)) for role in about]
        current = _ROLE_NAMES[draft.role_of(column)]
        self.ui.dialogs.open(Menu(self.ui, column, items, current=current))

    def _set(self, given: dict[str, object]) -> None:
        self.ui.work(files.revise_draft, Draft.with_options, given)

    def _open(self) -> None:
        def done(k: object) -> None:
            self.ui.opened()
            if isinstance(k, range):
                compare(self.ui, k)

        def open_draft(explorer: Explorer) -> object:
            files.open_draft(explorer)
            return explorer.run and explorer.setup.options.k

        self.ui.panes.close_fields()
        self.ui.dialogs.close(self)
        self.ui.work(
            open_draft, done=done, failed=lambda _: self.ui.dialogs.open(self), manner="interrupts"
        )


def preview(ui: Host, job: Callable[..., Any], *arguments: object) -> None:
    """Opens at once, so that the next key is its own, and fills when the job has made a draft."""
    ui.dialogs.open(Preview(ui))
    ui.work(job, *arguments, manner="interrupts")


def _column_row(draft: Draft, column: Column) -> Row:
    role = draft.role_of(column.name)
    cells = ", ".join(column.name_of(value)[:30] or "NA" for value in column.values[:_FIRST_CELLS])
    ticked = role not in (UNUSED, EXCLUDED)
    tone: Tone = "main" if ticked else "faint"
    describes = role == UNUSED and column.name in draft.described
    what = draft.problem and draft.problem.types.get(column.name)
    family = (draft.options.kind or {}).get(column.name)
    used = "describes" if describes else family or _ROLE_NAMES[role]
    return (
        Cell(f"[{'x' if ticked else ' '}] {column.name}", tone),
        Cell(used, tone),
        Cell((what or column.kind) + _missing(column), "faint"),
        Cell(str(column.fault), "bound") if column.fault else Cell(cells, "faint"),
    )


@lru_cache(100)
def _missing(column: Column) -> str:
    return f", {missing:,} missing" if (missing := column.missing) else ""
