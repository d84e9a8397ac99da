"""The explorer's whole state: a setup with its undo, the run made from it, and what to say."""

from dataclasses import dataclass, replace

from emtui.core.errors import InputError
from emtui.core.table import Table
from emtui.engine.starting import first_start
from emtui.engine.watch import Watcher
from emtui.fits.result import Result
from emtui.lessons.study import Study
from emtui.pictures.scene import Scene
from emtui.problem.candidates import Candidate
from emtui.problem.group_count import USUAL_COUNTS
from emtui.ui.state.opening import Draft
from emtui.ui.state.run import Run
from emtui.ui.state.setup import Setup

LEFT_BEHIND = "The rows that you typed were not saved; undo brings them back."
_UNDO_CELLS = 50_000_000  # of old tables, about 400 MB
_UNDO_STEPS = 500


@dataclass(frozen=True)
class Remark:
    """A sentence for the narration line, and the actions whose keys it offers."""

    text: str = ""
    actions: tuple[str, ...] = ()
    warns: bool = False


@dataclass(frozen=True, eq=False)
class Comparison:
    """The fits over a range of k, and what they hold for."""

    table: Table
    key: object
    candidates: tuple[Candidate, ...] = ()
    complete: bool = False
    counts: range = USUAL_COUNTS


@dataclass(frozen=True, eq=False)
class BeforeLesson:
    """What was open before a lesson."""

    setup: Setup
    run: Run | None
    unsaved: bool


@dataclass(frozen=True)
class Unloaded:
    """A version of the user's model file that would not run."""

    digest: str
    message: str


class Explorer:
    def __init__(self) -> None:
        self.setup = Setup.empty()
        self.run: Run | None = None
        self.fault: InputError | None = None  # why there is no run
        self.draft: Draft | None = None  # in the preview
        self.comparison: Comparison | None = None
        self.offer: Comparison | None = None  # made unasked, so it is no part of a result
        self.rowless_fit: Result | None = None  # a saved fit whose source is gone
        self.saved_table: Table | None = None
        self.study: Study | None = None
        self.before_lesson: BeforeLesson | None = None
        self.unloaded: Unloaded | None = None
        self.reloaded: Scene | None = None  # where the last reload landed
        self.playing = False
        self.remark = Remark()
        self.watcher = Watcher()  # of the job in hand
        self._undo: list[Setup] = []
        self._redo: list[Setup] = []
        self._open(Draft.of(self.setup))

    @property
    def unsaved(self) -> bool:
        table = self.setup.table
        return self.setup.typed and len(table) > 0 and table is not self.saved_table

    @property
    def running(self) -> Run:
        """The run, for an action that needs one."""
        if self.run is None:
            raise InputError(f"Nothing to fit yet: {self.fault}")
        return self.run

    @property
    def scene(self) -> Scene | None:
        return self.run.scene if self.run else None

    def say(self, text: str, *actions: str, warns: bool = False) -> None:
        self.remark = Remark(text, actions, warns)

    def change(self, to: Setup | Draft, field: str = "", undoable: bool = True) -> None:
        """Restart from another setup. An error in `field` is raised, and nothing changes."""
        before, draft = self.setup, to if isinstance(to, Draft) else Draft.of(to)
        self._open(draft, field)
        if undoable and (before.table.columns or self._undo):
            self._undo.append(before)
            self._redo.clear()
            self._forget_oldest()

    def undo(self) -> None:
        self._restore(self._undo, self._redo, "undo")

    def redo(self) -> None:
        self._restore(self._redo, self._undo, "redo")

    def _restore(self, source: list[Setup], sink: list[Setup], verb: str) -> None:
        if not source:
            self.say(f"Nothing to {verb}.")
            return
        before = self.setup
        self._open(Draft.of(source[-1]))
        source.pop()
        sink.append(before)

    def _open(self, draft: Draft, field: str = "") -> None:
        run, fault = None, draft.error
        if draft.problem is not None:
            try:
                problem = self.study.restricted(draft.problem) if self.study else draft.problem
                start = draft.setup.start or first_start(problem.model, problem.options, rough=True)
                run = Run(problem, start, draft.setup.truth)
            except InputError as error:
                if error.option in ("start", "fix") and field != "start" and self.run:
                    # The start was made for other data, as when a typed row brings a new level.
                    self._open(Draft.of(_without_start(draft.setup, error)), field)
                    self.say("The start no longer suits the data, so a new one was drawn.", "undo")
                    return
                fault = error
        if fault is not None and field and fault.option == field:
            raise fault
        self.setup, self.run, self.fault = draft.setup, run, fault
        self.playing, self.rowless_fit, self.unloaded = False, None, None

    def _forget_oldest(self) -> None:
        del self._undo[:-_UNDO_STEPS]
        while len(self._undo) > 1:
            tables = {setup.table for setup in self._undo}
            if sum(len(table) * len(table.columns) for table in tables) <= _UNDO_CELLS:
                break
            del self._undo[0]


def ended(words: str) -> str:
    """As a sentence that another can follow."""
    return words if words.endswith((".", "?")) else f"{words}."


def _without_start(setup: Setup, error: InputError) -> Setup:
    if not (setup.start or setup.options.start or setup.options.fix):
        raise error
    return replace(setup, start=None, options=replace(setup.options, start=None, fix=()))
