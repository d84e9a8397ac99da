"""How a table was read, as `emtui describe` prints it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from emtui.columns.column_types import judged
from emtui.core.errors import InputError
from emtui.core.table import Column, Table
from emtui.core.text import counted, listed
from emtui.core.views import Grid, Heading
from emtui.problem.guesses.settling import settle
from emtui.problem.roles import named_columns
from emtui.readers.sources import Source
from emtui.render.grid_text import grid_lines
from emtui.render.lettering import ChartStyle, wrapped

_MOST_COLUMNS = 60
_HEADINGS = (
    Heading("column", "left"),
    Heading("type", "left"),
    Heading("role", "left"),
    Heading("missing"),
    Heading("mean"),
    Heading("values", "left", spare=1),
)


def describe(table: Table) -> dict[str, Any]:
    columns = [
        {"name": each.name, "kind": each.kind, "missing": each.missing, "mean": _mean(each)}
        | ({"fault": str(each.fault)} if each.fault else {})
        for each in table.columns
    ]
    return {"rows": len(table), "columns": columns, "notes": list(table.notes)}


def describe_source(source: Source) -> dict[str, Any]:
    """What --json prints."""
    types, roles, guesses = _guessed(source)
    return {**describe(source.table), "types": types, "roles": roles, "guesses": guesses}


def _mean(column: Column) -> float | None:
    seen = column.values[~np.isnan(column.values)]
    if column.levels is not None or not len(seen):
        return None
    with np.errstate(over="ignore", invalid="ignore"):
        mean = seen.mean()
    # A sum of huge values can overflow though their mean cannot.
    return float(mean if np.isfinite(mean) else (seen / len(seen)).sum())


def table_lines(source: Source, width: int | None, style: ChartStyle) -> list[str]:
    table, rows, (types, roles, guesses) = source.table, [], _guessed(source)
    for column in table.columns[:_MOST_COLUMNS]:
        mean = "" if (value := _mean(column)) is None else f"{value:.7g}"
        what = types[column.name], roles.get(column.name, "")
        rows.append([column.name, *what, f"{column.missing:,}", mean, _values(column)])
    title = f"{table.name}: {counted(len(table), 'row')}, {counted(len(table.columns), 'column')}"
    cut = [f"The first {len(rows)} columns; --json lists all."] * (len(rows) < len(table.columns))
    faults = [f"Cannot be used as it is: {each.fault}." for each in table.columns if each.fault]
    sentences = [*table.notes, *faults[:_MOST_COLUMNS], *guesses]
    lines = grid_lines(Grid.of(title, _HEADINGS, rows, cut), width, style)
    return [*lines, "", *(line for text in sentences for line in wrapped(text, width, style))]


def _values(column: Column) -> str:
    if column.levels is not None:
        names = [name if len(name) <= 16 else name[:13] + "..." for name in column.levels[:4]]
        return listed([*names, *column.levels[4:]], 4)
    seen = column.values[column.values == column.values]
    return f"{seen.min():.15g} to {seen.max():.15g}" if len(seen) else ""


def _guessed(source: Source) -> tuple[Mapping[str, str], dict[str, str], list[str]]:
    """Each column's type and role, and what a fit would do."""
    try:
        settled = settle(source.table, source.options)
    except InputError as error:
        said = any(error is each.fault for each in source.table.columns)
        return {x.name: x.type for x in judged(source.table)}, {}, [] if said else [f"{error}."]
    options, sources = settled.options, settled.preparation.sources
    roles = dict.fromkeys(sources(settled.preparation.described), "describes")
    roles |= dict.fromkeys(sources(options.columns or ()), "modelled")
    roles |= {name: role for role, name in named_columns(options).items()}
    fit = (
        f"`emtui fit` would fit {options.model} to {listed(options.columns or [options.text], 8)}."
    )
    return settled.types, roles, [fit, *settled.notes]
