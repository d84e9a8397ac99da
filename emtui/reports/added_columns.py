"""What a fit says about each row, as the columns that follow the source's own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import cast

import numpy as np

from emtui.core.arrays import Flags, Floats
from emtui.core.data import Data
from emtui.engine.model import Inference
from emtui.engine.spaces import Params
from emtui.fits.applying import densities_of
from emtui.fits.result import Result
from emtui.problem.comparable import comparable
from emtui.problem.problem import Problem

_ROUNDED, _EXACT = "%.9g", "%.15g"
_MOST_EXPECTED = 100


@dataclass(frozen=True, eq=False)
class Added:
    name: str
    values: Floats  # NaN is left blank
    form: str | Sequence[str] = _ROUNDED  # a number's format, or the names that values index


def added_columns(fit: Result, problem: Problem) -> list[Added]:
    inference, structure = problem.model.infer(fit.provenance.state), problem.spec.structure
    added = [Added(name, values) for name, values in inference.measures.items()]
    if (labels := inference.labels) is not None:
        responsibilities = inference.responsibilities
        added.append(Added(structure.label_column, labels * 1.0, fit.groups))
        if name := structure.confidence_column:
            added.append(Added(name, responsibilities[np.arange(len(labels)), labels]))
        names = [f"{structure.responsibility_prefix}_{group}" for group in fit.groups]
        added += map(Added, names, responsibilities.T, strict=True)
    if not added:
        added = _expected(problem, fit.provenance.state)
    if not (usable := problem.data.usable & ~np.isnan(inference.responsibilities.sum(1))).all():
        added = [replace(one, values=np.where(usable, one.values, np.nan)) for one in added]
    # A regression predicts its target for the very rows that it cannot score.
    added += _filled(problem, inference, usable | bool(problem.options.target))
    added += [*_densities(fit, problem, inference.log_density), *_ignored(problem)]
    names = _unused([each.name for each in added], problem.table.names)
    return [replace(each, name=name) for each, name in zip(added, names, strict=True)]


def _expected(problem: Problem, params: Params) -> list[Added]:
    """With no groups, whatever a user's E step gives for each row."""
    found, rows = problem.model.e_step(params).statistics, len(problem.table)
    parts = found if isinstance(found, dict) else {"expected": found}
    if isinstance(found, tuple):
        parts = {f"expected_{at + 1}": part for at, part in enumerate(found)}
    added = []
    for name, part in parts.items():
        if isinstance(part, np.ndarray) and part.shape[:1] == (rows,) and part.dtype.kind in "fib":
            columns = part.reshape(rows, -1).T[:_MOST_EXPECTED]
            endings = [f"_{at + 1}" * (part.ndim > 1) for at in range(len(columns))]
            added += [Added(f"{name}{x}", y * 1.0) for x, y in zip(endings, columns, strict=True)]
    return added


def _filled(problem: Problem, inference: Inference, usable: Flags) -> Iterator[Added]:
    if inference.filled is None or inference.spread is None:
        return
    data = cast(Data, problem.data)
    columns = zip(data.names, data.values, inference.filled, inference.spread, strict=True)
    for name, seen, filled, spread in columns:
        if (guessed := usable & ~np.isnan(filled)).any():
            levels = data.levels.get(name)
            hows = (problem.options.transform or {}).get(name, ())
            stem = "_".join([name, *(how for how in hows if how != "none")])
            yield Added(f"{stem}_filled", np.where(guessed, filled, seen), levels or _EXACT)
            spread = np.where(guessed, spread, np.nan)
            yield Added(f"{stem}_{'chance' if levels else 'sd'}", spread)


def _densities(fit: Result, problem: Problem, logs: Floats | None) -> Iterator[Added]:
    if logs is None:
        return
    yield Added("log_density", logs)
    percentiles = np.full(len(logs), np.nan)
    if densities := densities_of(fit):
        percentiles = densities.percentiles(comparable(problem, fit.provenance.state, logs))
    yield Added("percentile", percentiles, "%.4g")


def _ignored(problem: Problem) -> Iterator[Added]:
    """For each row, the columns in which the fit could not take its cell."""
    by_row: dict[int, str] = {}
    for name, rows in problem.ignored.items():
        by_row |= {
            row: f"{by_row[row]} | {name}" if row in by_row else name for row in rows.tolist()
        }
    if by_row:
        places = {text: at for at, text in enumerate(dict.fromkeys(by_row.values()))}
        values = np.full(len(problem.table), np.nan)
        values[[*by_row]] = [places[text] for text in by_row.values()]
        yield Added("ignored_cells", values, [*places])


def _unused(names: Sequence[str], taken: Sequence[str]) -> list[str]:
    """The names, numbered where they would clash with another in any case."""
    seen, chosen = {name.casefold() for name in taken}, []
    for name in names:
        numbered = chain([name], (f"{name}_{number}" for number in count(2)))
        candidate = next(each for each in numbered if each.casefold() not in seen)
        seen.add(candidate.casefold())
        chosen.append(candidate)
    return chosen
