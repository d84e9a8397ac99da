"""Jobs that save what is on screen now, and so leave the run where it is."""

from collections.abc import Callable
from pathlib import Path

from emtui.core.views import View
from emtui.fits.writing import check_output, writing
from emtui.ui.state.explorer import Explorer


def write_picture(explorer: Explorer, name: str, overwrite: bool, view: View) -> list[Path]:
    from emtui.render.svg_file import view_svg

    return _write(explorer, name, overwrite, lambda: view_svg(view))


def write_rounds(explorer: Explorer, name: str, overwrite: bool) -> list[Path]:
    from emtui.reports.rounds import rounds_table

    run = explorer.running
    return _write(
        explorer, name, overwrite, lambda: rounds_table(run.problem, run.history, run.cursor)
    )


def _write(explorer: Explorer, name: str, overwrite: bool, text: Callable[[], str]) -> list[Path]:
    """Returns the file if it exists and may not be replaced, as `files.write` does."""
    path, origin = Path(name).expanduser(), explorer.setup.origin
    check_output(path, origin)
    if path.exists() and not overwrite:
        return [path]
    with writing(path, origin) as file:
        file.write(text())
    explorer.say(f"Wrote {path}.")
    return []
