"""The rows by their density at the last E step, and the columns that show it."""

from typing import NamedTuple, cast

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.views import Cell, Heading
from emtui.engine.spaces import Params
from emtui.pictures.memo import remembered
from emtui.pictures.rows.fields import MODELLED, UNKNOWN, Cells, RowColumn, VisibleRows
from emtui.pictures.scene import Scene
from emtui.problem.by_row import by_row
from emtui.problem.comparable import comparable
from emtui.problem.problem import Problem
from emtui.problem.unusual import fitted_densities


class Ranking(NamedTuple):
    order: Ints  # the most unusual first, and last the rows that have no density
    log_density: Floats
    percentiles: Floats
    unusual: Flags


def ranking(problem: Problem, params: Params) -> Ranking:
    def ranked() -> Ranking:
        logs = cast(Floats, by_row(problem, params).log_density)
        found, densities = comparable(problem, params, logs), fitted_densities(problem, params)
        order = found.argsort(kind="stable")
        if densities is None:
            return Ranking(order, logs, np.full(len(logs), np.nan), np.zeros(len(logs), bool))
        return Ranking(order, logs, densities.percentiles(found), found < densities.unusual_below)

    return remembered(problem, "ranking", ranked, params)


def density_fields(scene: Scene) -> list[RowColumn]:
    """An unusual row is marked with !."""
    params = scene.frame.q_params
    found = ranking(scene.problem, params) if params else None

    def percentile(row: int) -> str | Cell:
        if found is None or np.isnan(value := found.percentiles[row]):
            return UNKNOWN
        return Cell(f"! {value:.1f}", "accent") if found.unusual[row] else f"{value:.1f}"

    def log_density(page: VisibleRows) -> Cells:
        logs = np.full(len(page.rows), np.nan) if found is None else found.log_density[page.rows]
        return [UNKNOWN if np.isnan(x) else f"{x:z{'.2f' if x > -1e4 else '.1e'}}" for x in logs]

    return [
        RowColumn(Heading("%ile", width=5), lambda page: [*map(percentile, page.rows.tolist())]),
        RowColumn(Heading("log p", spare=MODELLED, width=6), log_density),
    ]
