"""How a table was read, as plain values for JSON."""

from typing import Any

import numpy as np

from emtui.core.table import Column, Table


def describe(table: Table) -> dict[str, Any]:
    return {
        "rows": len(table),
        "columns": [_column(column) for column in table.columns],
        "notes": list(table.notes),
    }


def _column(column: Column) -> dict[str, Any]:
    entry = {
        "name": column.name,
        "kind": column.kind,
        "missing": column.missing,
        "mean": _mean(column),
    }
    return entry | {"fault": str(column.fault)} if column.fault else entry


def _mean(column: Column) -> float | None:
    seen = column.values[~np.isnan(column.values)]
    if column.levels is not None or not len(seen):
        return None
    with np.errstate(over="ignore", invalid="ignore"):
        mean = seen.mean()
    # A sum of huge values can overflow though their mean cannot.
    return float(mean if np.isfinite(mean) else (seen / len(seen)).sum())
