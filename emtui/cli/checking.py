"""`emtui check`."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout

from emtui.cli.arguments import Request
from emtui.cli.status import DONE, MODEL_FAULT
from emtui.core.text import counted
from emtui.fits.checking import check_source, opened_for_check
from emtui.own.verdict import Verdict
from emtui.render.lettering import wrapped
from emtui.ui import console


def check(request: Request) -> int:
    with redirect_stdout(sys.stderr):  # whatever the user's code writes
        verdict = check_source(source := opened_for_check(request.source, request.options))
    if request.json:
        console.show_json(verdict.as_dict())
    else:
        console.show("\n".join(_lines(verdict, f"{source.options.model} on {source.table.name}")))
    return DONE if verdict.ok else MODEL_FAULT


def _lines(verdict: Verdict, what: str) -> Iterator[str]:
    width, style = console.width(), console.style()
    found = "no fault found" if verdict.ok else counted(len(verdict.faults), "fault")
    yield from wrapped(f"{what}: {found}.", width, style)
    yield ""
    faults = [each.message for each in verdict.faults]
    for word, texts in ("wrong", faults), ("ok", verdict.passed), ("note", verdict.notes):
        for text in texts:
            for at, line in enumerate(wrapped(text, width and width - 9, style)):
                yield f"  {'' if at else word:7}{line}"
