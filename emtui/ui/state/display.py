"""All that the screen shows at one moment, as values that no later work will change."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from emtui.core.errors import InputError, Notice
from emtui.core.own_name import OwnName
from emtui.core.views import Chart, View
from emtui.formulas.view import formula_view
from emtui.lessons.lesson_input import LessonInput
from emtui.lessons.study import Showing, showing
from emtui.own.code import CodeError
from emtui.pictures.bound.views import bound_view, bound_view_count
from emtui.pictures.model.views import model_view, model_view_count
from emtui.pictures.narration import lower_peak, narration
from emtui.pictures.progress import score_view, score_view_count
from emtui.pictures.rows.views import RowOrder, row_order, row_order_count, rows_view
from emtui.pictures.scene import Scene
from emtui.pictures.starts import starts_chart
from emtui.reports.findings import pane_grid
from emtui.ui.state.comparing import current_comparison
from emtui.ui.state.explorer import Comparison, Explorer, Remark, ended
from emtui.ui.state.files import current_fit
from emtui.ui.state.opening import Draft
from emtui.ui.state.run import Run
from emtui.ui.state.setup import Setup

_TITLES = {"bound": "Bound", "score": "Score", "rows": "Responsibilities", "model": "Model"}
_TITLES |= {"formula": "Formula"}
# In the seconds of `Model.cost`: under this, a bound is drawn before anything is shown.
_QUICK_PASS = 0.004
_FINDINGS = -1  # as a view of the bound's pane

Picks = Mapping[str, int]  # which view each pane shows; for the rows, a RowOrder
PANES_IN_SIGHT = "beside"  # a pick that is 1 while a lesson shares the screen with a pane
CURSOR = "cursor"  # a pick: its place among the rows, as they are sorted
ON_REQUEST = ("bound", "score", "formula")  # panes whose views are made only while in sight


def in_sight(pane: str) -> str:
    """The pick that is 1 while one of those is."""
    return f"{pane} in sight"


@dataclass(frozen=True, eq=False)
class Display:
    setup: Setup
    scene: Scene | None = None
    fault: InputError | None = None
    starts: tuple[int, int] = (1, 1)  # which of how many
    views: Mapping[str, View] = field(default_factory=dict)
    counts: Mapping[str, int] = field(default_factory=dict)  # of each pane's views
    remark: Remark = field(default_factory=Remark)
    notices: Sequence[Notice] = ()
    code_notes: Sequence[str] = ()  # from the check of the user's own model
    playing: bool = False
    busy: str = ""
    unsaved: bool = False
    draft: Draft | None = None
    comparison: Comparison | None = None
    offer: Comparison | None = None
    lesson: Showing | None = None
    has_findings: bool = False  # in the bound's pane
    leads_with_findings: bool = False  # the run has ended, on someone's own rows
    faulty: bool = False  # the run has stopped, and the model's code fails its check
    debugging: bool = False  # the model is the user's own code, whose mistakes the bound shows


class DisplayMaker:
    """Makes displays, and remakes only the views that a change has touched."""

    def __init__(self, step_key: str = "space") -> None:
        self._step_key = step_key  # for the narration to name
        self._made: dict[str, tuple[object, View]] = {}
        self._bound_is_fine = False
        self._lesson: tuple[object, Showing] | None = None

    def display(self, explorer: Explorer, picks: Picks, busy: str = "") -> Display:
        display = Display(
            explorer.setup,
            fault=explorer.fault,
            remark=explorer.remark,
            playing=explorer.playing,
            busy=busy,
            unsaved=explorer.unsaved,
            draft=explorer.draft,
            comparison=current_comparison(explorer),
            offer=explorer.offer,
            lesson=self._showing(explorer),
        )
        if _panes_hidden(explorer, picks):
            return replace(display, scene=explorer.scene)
        if (run := explorer.run) is None:
            self._made.clear()
            why = _why_no_run(explorer.fault)
            views = {pane: Chart(title, note=why.text) for pane, title in _TITLES.items()}
            remark = explorer.remark if explorer.remark.text else why
            return replace(display, views=views, remark=remark)
        pages = _bound_pages(explorer, run)
        counts = {
            "bound": len(pages),
            "score": score_view_count(run.scene, run.search),
            "rows": row_order_count(run.problem),
            "model": model_view_count(run.problem),
        }
        which = {pane: picks.get(pane, 0) % max(count, 1) for pane, count in counts.items()}
        which["bound"] = pages[which["bound"]]
        which["formula"] = row = _row_at(run.scene, RowOrder(which["rows"]), picks.get(CURSOR, 0))
        wanted = {pane: page for pane, page in which.items() if _shown(pane, picks)}
        drawn = self._views(explorer, run, wanted)
        if busy and len(explorer.watcher.attempts) > 1 and not explorer.watcher.stage:
            drawn["score"] = starts_chart(run.problem, list(explorer.watcher.attempts), 0)
        model = run.problem.options.model
        speaks = explorer.remark.text or explorer.study
        return replace(
            display,
            scene=run.scene,
            starts=(run.attempt + 1, len(run.search.attempts) if run.search else 1),
            views=drawn,
            counts=counts,
            remark=explorer.remark if speaks else _narrated(run, self._step_key, row),
            notices=run.notices,
            has_findings=which["bound"] == _FINDINGS,
            leads_with_findings=pages[0] == _FINDINGS,
            faulty=_faulty(run),
            debugging=isinstance(model, OwnName) and not model.is_classic,
        )

    def refine(self, explorer: Explorer, picks: Picks, halted: Callable[[], bool]) -> bool:
        """Take a slow bound one stage further: coarse, then fine. False if nothing came of it."""
        if (run := explorer.run) is None or _panes_hidden(explorer, picks):
            return False
        if not _shown("bound", picks):
            return False
        pages = _bound_pages(explorer, run)
        if (page := pages[picks.get("bound", 0) % len(pages)]) == _FINDINGS:
            return False
        key = run.scene, page
        coarse = self._made.get("bound", (None,))[0] != key
        if not coarse and (self._bound_is_fine or explorer.playing):
            return False
        view = _drawn("bound", lambda: bound_view(*key, coarse, halted))
        if view is None or halted():
            return False
        self._made["bound"], self._bound_is_fine = (key, view), not coarse
        return True

    def _showing(self, explorer: Explorer) -> Showing | None:
        if (study := explorer.study) is None:
            return None
        run = explorer.run if study.page.example else None
        key = study, run and run.scene
        if self._lesson is None or self._lesson[0] != key:
            notices = run.notices if run and study.page.warns else ()  # they may cost a fit
            about_run = (run.scene, run.search, notices) if run else ()
            self._lesson = key, showing(study, LessonInput(study.values, *about_run))
        return self._lesson[1]

    def _views(self, explorer: Explorer, run: Run, which: Picks) -> dict[str, View]:
        scene = run.scene
        makers: dict[str, Callable[[], View | None]] = {
            "model": lambda: model_view(scene, which["model"]),
            "score": lambda: score_view(scene, which["score"], run.search),
            "rows": lambda: rows_view(scene, RowOrder(which["rows"])),
            "formula": lambda: formula_view(scene, which["formula"]),
        }
        if which.get("bound") == _FINDINGS:
            makers["bound"] = lambda: _findings(explorer)
        elif run.problem.model.cost < _QUICK_PASS:
            makers["bound"] = lambda: bound_view(scene, which["bound"], False, bool)
            self._bound_is_fine = True
        views: dict[str, View] = {}
        for pane, page in which.items():
            key, (made_for, view) = (scene, page), self._made.get(pane, (None, None))
            if made_for != key:
                view = _drawn(pane, makers[pane]) if pane in makers else None
                if view is not None:
                    self._made[pane] = key, view
            views[pane] = view or Chart(_TITLES[pane], note="Working it out…")
        return views


def _why_no_run(fault: InputError | None) -> Remark:
    if isinstance(fault, CodeError):
        return Remark(f"{ended(str(fault))} Save the file to try again.", warns=True)
    return Remark(ended(f"Nothing to fit yet: {fault}"), ("add", "open"))


def _bound_pages(explorer: Explorer, run: Run) -> list[int]:
    """An ended run has findings. They come first for someone's own rows, if the model is sound."""
    bounds = [*range(max(bound_view_count(run.scene), 1))]
    if not run.stopped or explorer.study:
        return bounds
    if explorer.setup.origin.kind == "example" or run.history.em_run.fall or _faulty(run):
        return [*bounds, _FINDINGS]
    return [_FINDINGS, *bounds]


def _faulty(run: Run) -> bool:
    return run.stopped and bool(run.problem.model.faults(run.problem.options.seed))


def _findings(explorer: Explorer) -> View | None:
    fit = current_fit(explorer)
    return None if fit is None else pane_grid(fit)


def _row_at(scene: Scene, by: RowOrder, place: int) -> int:
    place = min(place, len(scene.problem.table) - 1)
    return int(row_order(scene, by)[place]) if by else place


def _shown(pane: str, picks: Picks) -> bool:
    return pane not in ON_REQUEST or bool(picks.get(in_sight(pane)))


def _panes_hidden(explorer: Explorer, picks: Picks) -> bool:
    return explorer.study is not None and not picks.get(PANES_IN_SIGHT)


def _drawn(pane: str, make: Callable[[], View | None]) -> View | None:
    """One picture that fails leaves the other panes standing."""
    try:
        return make()
    except Exception as error:
        return Chart(_TITLES[pane], note=unexpected(error))


def unexpected(error: Exception) -> str:
    if isinstance(error, InputError):  # as from the user's own code, with its file and line
        return str(error)
    return f"Unexpected error ({type(error).__name__}: {error}). Your data is unchanged."


def _narrated(run: Run, step_key: str, row: int) -> Remark:
    if run.stopped and run.notices:
        return Remark(run.notices[0].message, ("warnings",), warns=True)
    if lower := lower_peak(run.scene, run.search):
        return Remark(lower, ("finish",))
    text = narration(run.scene, step_key, row)
    if run.stopped and run.search and len(run.search.attempts) > 1 and run.attempt == run.winner:
        found = f"{len(run.search.peaks[0])} of {len(run.search.attempts)} starts reached this peak"
        return Remark(f"{text} {found}.", ("next_start",))
    return Remark(text)
