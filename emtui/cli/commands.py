"""What each command does. Each returns whether all of it was done, and imports only its needs."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, cast

from emtui import catalog
from emtui.cli.arguments import Request
from emtui.core.errors import InputError
from emtui.core.text import counted, listed
from emtui.options import flag
from emtui.ui import console
from emtui.ui.signals import stopping

if TYPE_CHECKING:
    from emtui.fits.result import Fit
    from emtui.readers.sources import Origin
    from emtui.render.lettering import ChartStyle


def explore(request: Request) -> bool:
    from emtui.fits.saved.fit_file import is_saved_fit, load
    from emtui.readers.sources import origin_of
    from emtui.ui.launch import explored

    if request.outputs:
        saved = is_saved_fit(request.source)
        origin = None if request.source in catalog.lessons() else origin_of(request.source)
        if saved:
            origin = load(request.source, with_rows=False).recipe.origin
        _check_outputs(request, origin, saved)
    wanted = bool(request.outputs or request.json)
    with explored(request.source or None, wanted, {**request.looks, **request.options}) as result:
        if result is None:
            if wanted:
                raise InputError("there was no fit on screen, so nothing was written")
            return True
        done = _write_outputs(result, request.outputs)
        if request.json:
            console.show_json(result.to_dict())
        elif _prints_a_file(request):
            _note(_notes(result))
        if wanted:
            _warn(result.warnings)
        return done


def fit(request: Request) -> bool:
    from emtui.fits.fitting import fit_source
    from emtui.fits.saved.fit_file import is_saved_fit, load
    from emtui.readers.sources import Source, open_source, origin_of

    opened: Fit | Source
    if is_saved_fit(request.source):
        if request.options:
            raise InputError(
                f"{request.source} is a finished fit, so {listed(map(flag, request.options))} "
                "cannot change it; fit its table again instead"
            )
        opened = load(request.source)
        _check_outputs(request, opened.recipe.origin, saved=True)
    else:
        _check_outputs(request, origin_of(request.source))
        opened = open_source(request.source, request.options)
    with stopping() as stop:
        with console.watching(stop) as watcher:
            result = fit_source(opened, watcher) if isinstance(opened, Source) else opened
        try:
            if request.json:
                console.show_json(result.to_dict())
            elif _prints_a_file(request):
                _note(_notes(result))
            else:
                console.show("\n".join(_summary(result, request)))
            _warn(result.warnings)
        finally:  # neither a failed file nor a failed print costs the other
            done = _write_outputs(result, request.outputs)
    return done


def apply(request: Request) -> bool:
    from emtui.fits.applying import scored
    from emtui.fits.result import plain
    from emtui.fits.saved.fit_file import load
    from emtui.fits.writing import check_output
    from emtui.readers.sources import origin_of
    from emtui.reports.export import write_rows
    from emtui.reports.summary import applied_lines

    result = load(request.saved, with_rows=False)
    _check_outputs(request, origin_of(request.source))
    for path in request.outputs.values():
        check_output(path, result.recipe.origin, [request.saved])
    problem = result.posed(request.source, **request.options)
    found = scored(result, problem)
    if request.json:
        console.show_json(plain(found))
    elif _prints_a_file(request):
        _note([*filter(None, [" ".join(problem.table.notes)]), *found["notes"]])
    else:
        lines = applied_lines(result, problem.table.name, found, console.width(), console.style())
        console.show("\n".join(lines))
    _warn(found["warnings"])
    with stopping():
        for path in request.outputs.values():
            write_rows(result, path, problem)
    return True


def describe(request: Request) -> bool:
    from emtui.readers.describe import describe
    from emtui.readers.sources import open_source
    from emtui.reports.table_summary import table_lines

    source = open_source(request.source, request.options)
    if request.json:
        console.show_json(describe(source.table))
    else:
        console.show("\n".join(table_lines(source, console.width(), console.style())))
    return True


def examples(request: Request) -> bool:
    titles = {
        "example": {name: example.title for name, example in catalog.examples().items()},
        "lesson": {name: lesson["title"] for name, lesson in catalog.lessons().items()},
    }
    if request.json:
        console.show_json(
            [
                {"name": name, "kind": kind, "title": title}
                for kind, entries in titles.items()
                for name, title in entries.items()
            ]
        )
        return True
    width = max(len(name) for entries in titles.values() for name in entries)
    lines = []
    for kind, entries in titles.items():
        lines.append(counted(len(entries), kind))
        lines += [*(f"  {name:{width}}  {title}" for name, title in entries.items()), ""]
    console.show(
        "\n".join([*lines, "Open one with `emtui NAME`, or fit it with `emtui fit NAME`."])
    )
    return True


COMMANDS: dict[str, Callable[[Request], bool]] = {
    "": explore,
    "fit": fit,
    "apply": apply,
    "describe": describe,
    "examples": examples,
}


def _summary(result: "Fit", request: Request) -> list[str]:
    from emtui.reports.summary import chart_section, summary_lines

    width, style = console.width(), cast("ChartStyle", request.looks.get("style", console.style()))
    lines = summary_lines(result, width, style)
    if width is not None:
        lines += chart_section(result, width, style, colour=not os.environ.get("NO_COLOR"))
    return lines


def _notes(result: "Fit") -> list[str]:
    """What the summary would say of how the table was read, and of what emtui chose."""
    from emtui.reports.summary import reading_notes

    return [*filter(None, [" ".join(reading_notes(result))]), *result.notes]


def _note(notes: Iterable[str]) -> None:
    for note in notes:
        console.tell("note", note)


def _warn(warnings: Iterable[Mapping[str, str]]) -> None:
    for warning in warnings:
        console.tell("warning", warning["message"])


def _prints_a_file(request: Request) -> bool:
    from emtui.fits.writing import is_standard_output

    return any(map(is_standard_output, request.outputs.values()))


def _check_outputs(request: Request, origin: "Origin | None", saved: bool = False) -> None:
    """With `saved`, the source is a saved fit, which only --save may replace."""
    from emtui.fits.writing import check_output

    taken = ["-"] if request.json else []
    for name, path in request.outputs.items():
        check_output(path, origin, [*taken, request.source] if saved and name != "save" else taken)
        taken.append(path)


def _write_outputs(result: "Fit", outputs: Mapping[str, str]) -> bool:
    from emtui.fits.saved.fit_file import save

    done = True
    for name, path in outputs.items():
        try:
            if name == "save":
                _warn(map(vars, save(result, path)))
            else:
                (result.write_rows if name == "out" else result.write_report)(path)
        except InputError as error:
            console.tell("error", str(error))
            done = False
    return done
