"""Jobs that bring data in and write results out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from emtui.catalog import imported
from emtui.core.errors import InputError, Notice
from emtui.engine.em_run import EMRun
from emtui.engine.search.search import single
from emtui.fits.fitting import conclude
from emtui.fits.own_model import with_model
from emtui.fits.result import Result
from emtui.fits.writing import check_output
from emtui.reports.export import write_table
from emtui.ui.state.comparing import current_comparison
from emtui.ui.state.explorer import LEFT_BEHIND, Explorer
from emtui.ui.state.opening import Draft, draft_fit, draft_paste, draft_source, saved_fit
from emtui.ui.state.stepping import finish

_MOST_SPELLED = 200  # numbers of a start, in a command


class Output(NamedTuple):
    ending: str  # of the name that is offered
    what: str
    writer: str  # "module:function", imported when it is first used


EVERY = ".*"  # the ending that stands for all the outputs
OUTPUTS = {
    ".json": Output(".json", "The fit, to reopen or apply to new rows", "fits.saved.fit_file:save"),
    ".csv": Output("-labelled.csv", "Every row with its group", "reports.export:write_rows"),
    ".html": Output(".html", "A report with charts, in one page", "reports.report:write_report"),
}


def open_draft(explorer: Explorer, draft: Draft | None = None, field: str = "") -> None:
    """By default, the one in the preview."""
    draft = draft or explorer.draft
    if draft is None:
        return
    if not draft.readable and draft.error:
        raise draft.error
    lost = explorer.unsaved and draft.setup.table is not explorer.setup.table
    explorer.change(draft, field)
    explorer.draft = None
    if lost:
        explorer.say(LEFT_BEHIND, "undo")
    elif draft.problem and draft.problem.notes:
        explorer.say(" ".join(draft.problem.notes), "preview", "step", "finish")


def load(explorer: Explorer, data: object, given: Mapping[str, object]) -> None:
    """A question about how to read it is left in the draft."""
    draft = draft_source(data, given).with_k_of_start()
    if draft.readable:
        open_draft(explorer, draft, "start")
    if draft.error is not None and draft.error.choices:
        explorer.draft = draft


def open_fit(explorer: Explorer, fit: Result, given: Mapping[str, object] | None = None) -> None:
    given = dict(given or {})
    if fit.provenance.code and "model" in given:
        fit = with_model(fit, given.pop("model"))
    draft = draft_fit(fit)
    explorer.change(draft.with_options(given) if given and draft.problem else draft)
    explorer.rowless_fit = None if draft.problem else fit
    if changed := [each["message"] for each in fit.warnings if each["kind"] == "model-changed"]:
        explorer.say(changed[0], warns=True)


def replay(explorer: Explorer, fit: Result) -> None:
    """To the end of a saved fit's run, which can then be stepped through."""
    if (run := explorer.run) and run.run_to_end(explorer.watcher) and fit.converged:
        run.end_at(fit.provenance.state)


def open_named(explorer: Explorer, data: object) -> bool:
    """A saved fit or an example opens at once. Returns whether a draft awaits the preview."""
    explorer.draft = None
    if fit := saved_fit(data):
        open_fit(explorer, fit)
        replay(explorer, fit)
    elif (draft := draft_source(data, {})).setup.origin.kind == "example":
        open_draft(explorer, draft)
    else:
        explorer.draft = draft
    return explorer.draft is not None


def preview_open_data(explorer: Explorer) -> None:
    problem = explorer.run.problem if explorer.run else None
    explorer.draft = Draft(explorer.setup, problem, explorer.fault)


def preview_paste(explorer: Explorer, text: str) -> None:
    explorer.draft = draft_paste(text)


def drop_draft(explorer: Explorer) -> None:
    explorer.draft = None


def revise_draft(explorer: Explorer, revision: Callable[..., Draft], *arguments: object) -> None:
    if explorer.draft is not None:
        explorer.draft = revision(explorer.draft, *arguments)


def current_fit(explorer: Explorer, errors: bool = False) -> Result | None:
    """At the run's latest point, with the letters that are on screen."""
    if (run := explorer.run) is None:
        return explorer.rowless_fit
    problem, comparison = run.problem, current_comparison(explorer)
    if errors:
        problem = replace(problem, options=replace(problem.options, errors=True))
    candidates = comparison.candidates if comparison else ()
    setup = explorer.setup
    if candidates and setup.options.k is None:  # the table did not choose the fit on screen
        setup = replace(setup, options=replace(setup.options, k=problem.k))
    short = sum(value.size for value in run.start.values()) <= _MOST_SPELLED
    if isinstance(run.outcome, EMRun) and short:
        setup = setup.with_start(problem, run.start, run.start.keys())  # so a command repeats it
    found = single(run.outcome) if isinstance(run.outcome, EMRun) else run.outcome
    if explorer.watcher.stop.is_set() and not run.history.finished:
        found = replace(found, interrupted=True)
    compared = comparison.counts if comparison and comparison.complete else None
    return conclude(
        setup.source, problem, found, candidates, explorer.watcher, arrange=False, compared=compared
    )


def last_fit(explorer: Explorer, finishing: bool) -> Result | None:
    """On quitting. If finishing is stopped, this is the best so far, with a warning."""
    run = explorer.run
    if finishing and run and not (run.history.finished or explorer.watcher.stop.is_set()):
        finish(explorer)
    return current_fit(explorer)


def finished_fit(explorer: Explorer, errors: bool = False) -> Result:
    if explorer.rowless_fit is None and not explorer.running.history.finished:
        finish(explorer)
    fit = current_fit(explorer, errors)
    if fit is None or explorer.watcher.stop.is_set():
        raise InputError("Stopped before the fit was finished.")
    return fit


def write(explorer: Explorer, name: str, overwrite: bool) -> list[Path]:
    """Writes nothing if some files exist and may not be replaced, and returns those."""
    names = [name]
    if name.endswith(EVERY):
        names = [name.removesuffix(EVERY) + output.ending for output in OUTPUTS.values()]
    paths = [Path(each).expanduser() for each in names]
    for path in paths:
        check_output(path, explorer.setup.origin)
    if not overwrite and (taken := [path for path in paths if path.exists()]):
        return taken
    notes = [notice.message for path in paths for notice in _write_one(explorer, path)]
    explorer.say(" ".join([f"Wrote {', '.join(map(str, paths))}.", *notes]))
    return []


def _write_one(explorer: Explorer, path: Path) -> Sequence[Notice]:
    output, table = OUTPUTS[path.suffix.lower()], explorer.setup.table
    notices: Sequence[Notice] = ()
    if explorer.run is None and len(table) and output is OUTPUTS[".csv"]:
        write_table(table, path, explorer.setup.origin)  # typed rows that cannot be fitted yet
    else:
        fit = finished_fit(explorer)
        explorer.watcher.doing = f"writing {path.name}"
        explorer.watcher.halted()
        notices = imported(f"emtui.{output.writer}")(fit, path) or ()
    if output is not OUTPUTS[".html"] and not notices:  # a report keeps no rows
        explorer.saved_table = table
    return notices
