"""What each command on a table or a fit does. Each returns its exit status."""

import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import redirect_stdout
from typing import TextIO, cast

from emtui import catalog
from emtui.cli.arguments import Request
from emtui.cli.status import BAD_INPUT, DONE
from emtui.core.errors import InputError
from emtui.core.text import listed
from emtui.fits import fitting
from emtui.fits.applying import assessed, problem_on_new_rows
from emtui.fits.result import Result, plain
from emtui.fits.saved.fit_file import is_saved_fit, load, save
from emtui.fits.writing import check_output, is_standard_output
from emtui.options import flag
from emtui.readers.sources import Origin, Source, open_source, origin_of
from emtui.render.lettering import ChartStyle
from emtui.reports import table_summary
from emtui.reports.export import write_rows
from emtui.reports.summary import applied_lines, chart_section, reading_notes, summary_lines
from emtui.ui import console
from emtui.ui.signals import stopping


def explore(request: Request) -> int:
    from emtui.ui.launch import explored

    if request.outputs:
        saved = is_saved_fit(request.source)
        origin = None if request.source in catalog.lessons() else origin_of(request.source)
        if saved:
            origin = load(request.source, with_rows=False).provenance.origin
        _check_outputs(request, origin, saved)
    wanted = bool(request.outputs or request.json)
    with explored(request.source or None, wanted, {**request.looks, **request.options}) as result:
        if result is None:
            if wanted:
                raise InputError("there was no fit on screen, so nothing was written")
            return DONE
        done = _write_outputs(result, request.outputs)
        if wanted:
            _print(result, request, summary=False)
        return done


def fit(request: Request) -> int:
    opened: Result | Source
    if is_saved_fit(request.source):
        if others := [name for name in request.options if name != "model"]:
            raise InputError(
                f"{request.source} is a finished fit, so {listed(map(flag, others))} "
                "cannot change it; fit its table again instead"
            )
        with _aside():
            opened = load(request.source, model=request.options.get("model"))
        _check_outputs(request, opened.provenance.origin, saved=True)
    else:
        _check_outputs(request, origin_of(request.source))
        opened = open_source(request.source, request.options)
    with stopping() as stop:
        with console.watching(stop) as watcher, _aside():
            result = fitting.fit_source(opened, watcher) if isinstance(opened, Source) else opened
        try:
            _print(result, request, summary=True)
        finally:  # neither a failed file nor a failed print costs the other
            with _aside():
                done = _write_outputs(result, request.outputs)
    return done


def apply(request: Request) -> int:
    reading = dict(request.options)
    with _aside():
        result = load(request.saved, with_rows=False, model=reading.pop("model", None))
    _check_outputs(request, origin_of(request.source))
    for path in request.outputs.values():
        check_output(path, result.provenance.origin, [request.saved])
    with _aside():
        problem = problem_on_new_rows(result, request.source, reading)
        if problem.model.has_density and not result.provenance.densities:  # an older saved fit
            result = load(request.saved, model=request.options.get("model"))
        found = assessed(result, problem)
    if request.json:
        console.show_json(plain(found))
    elif _prints_a_file(request):
        _note(problem.table.notes, found["notes"])
    else:
        lines = applied_lines(result, problem.table.name, found, console.width(), console.style())
        console.show("\n".join(lines))
    _warn(found["warnings"])
    with stopping(), _aside():
        for path in request.outputs.values():
            write_rows(result, path, problem)
    return DONE


def describe(request: Request) -> int:
    source = open_source(request.source, request.options)
    if request.json:
        console.show_json(table_summary.describe_source(source))
    else:
        console.show("\n".join(table_summary.table_lines(source, console.width(), console.style())))
    return DONE


def _aside() -> redirect_stdout[TextIO]:
    """Whatever a user's model writes is kept out of the results."""
    return redirect_stdout(sys.stderr)


def _print(result: Result, request: Request, summary: bool) -> None:
    if request.json:
        console.show_json(result.to_dict())
    elif _prints_a_file(request):
        _note(reading_notes(result), result.notes)
    elif summary:
        width = console.width()
        style = cast(ChartStyle, request.looks.get("style", console.style()))
        lines = summary_lines(result, width, style)
        if width is not None:
            lines += chart_section(result, width, style, colour=not os.environ.get("NO_COLOR"))
        console.show("\n".join(lines))
    _warn(result.warnings)


def _note(reading: Iterable[str], choices: Iterable[str]) -> None:
    """What a summary would say of how the table was read, and of what emtui chose."""
    for note in filter(None, [" ".join(reading), *choices]):
        console.tell("note", note)


def _warn(warnings: Iterable[Mapping[str, str]]) -> None:
    for warning in warnings:
        console.tell("warning", warning["message"])


def _prints_a_file(request: Request) -> bool:
    return any(map(is_standard_output, request.outputs.values()))


def _check_outputs(request: Request, origin: Origin | None, saved: bool = False) -> None:
    """With `saved`, the source is a saved fit, which only --save may replace."""
    taken = ["-"] if request.json else []
    for name, path in request.outputs.items():
        check_output(path, origin, [*taken, request.source] if saved and name != "save" else taken)
        taken.append(path)


def _write_outputs(result: Result, outputs: Mapping[str, str]) -> int:
    done = DONE
    for name, path in outputs.items():
        try:
            if name == "save":
                _warn(map(vars, save(result, path)))
            elif name == "out":
                write_rows(result, path)
            else:
                from emtui.reports.report import write_report  # which loads every picture

                write_report(result, path)
        except InputError as error:
            console.tell("error", str(error))
            done = BAD_INPUT
    return done
