"""How a table was read, as `emtui describe` prints it."""

from emtui.core.errors import InputError
from emtui.core.table import Column
from emtui.core.text import counted, listed
from emtui.core.views import Grid, Heading
from emtui.problem.problem import settle
from emtui.readers.describe import describe
from emtui.readers.sources import Source
from emtui.render.grid_text import grid_lines
from emtui.render.lettering import ChartStyle, wrapped

_MOST_COLUMNS = 60
_HEADINGS = (
    Heading("column", "left"),
    Heading("kind", "left"),
    Heading("missing"),
    Heading("mean"),
    Heading("values", "left", spare=1),
)


def table_lines(source: Source, width: int | None, style: ChartStyle) -> list[str]:
    table, rows = source.table, []
    for column, entry in zip(
        table.columns[:_MOST_COLUMNS], describe(table)["columns"], strict=False
    ):
        mean = "" if entry["mean"] is None else f"{entry['mean']:.7g}"
        rows.append([column.name, column.kind, f"{entry['missing']:,}", mean, _values(column)])
    title = f"{table.name}: {counted(len(table), 'row')}, {counted(len(table.columns), 'column')}"
    cut = [f"The first {len(rows)} columns; --json lists all."] * (len(rows) < len(table.columns))
    faults = [f"Cannot be used as it is: {each.fault}." for each in table.columns if each.fault]
    sentences = [*table.notes, *faults[:_MOST_COLUMNS], *_suggestion(source)]
    lines = grid_lines(Grid.of(title, _HEADINGS, rows, cut), width, style)
    return [*lines, "", *(line for text in sentences for line in wrapped(text, width, style))]


def _values(column: Column) -> str:
    if column.levels is not None:
        names = [name if len(name) <= 16 else name[:13] + "..." for name in column.levels[:4]]
        return listed([*names, *column.levels[4:]], 4)
    seen = column.values[column.values == column.values]
    return f"{seen.min():.15g} to {seen.max():.15g}" if len(seen) else ""


def _suggestion(source: Source) -> list[str]:
    try:
        options, notes = settle(source.table, source.options)
    except InputError as error:
        return [] if any(error is each.fault for each in source.table.columns) else [f"{error}."]
    columns = listed(options.columns or [options.text], 8)
    return [f"`emtui fit` would fit {options.model} to {columns}.", *notes]
