"""A finished fit. Its attributes are the keys of the command's JSON."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any
from warnings import warn

import numpy as np
from numpy.typing import NDArray

from emtui.core.arrays import Floats
from emtui.core.errors import InputError
from emtui.core.text import printable
from emtui.engine.model import Inference
from emtui.engine.spaces import Params
from emtui.fits.writing import check_output
from emtui.options import Options
from emtui.problem.continuing import SeriesEnds
from emtui.problem.problem import Problem
from emtui.readers.sources import Origin, origin_of

SCORES = {
    "log_likelihood": "log L",
    "inertia": "inertia",
    "bound": "bound",
    "perplexity": "perplexity",
}
# Keys that the JSON has only where they apply.
_OPTIONAL = (*SCORES, "levels", "standard_errors", "intervals", "sweep")


@dataclass(frozen=True, eq=False)
class Provenance:
    """What it takes to apply a fit or to run it again."""

    options: Options  # with the model, the columns and k settled
    asked: Options  # as the user gave them
    origin: Origin
    start: Params  # of the winning run; like `state`, as the engine keeps it
    state: Params
    label_names: tuple[str, ...]
    problem: Problem | None  # None once a saved fit's source has moved or changed
    ends: SeriesEnds | None = None  # of a hidden Markov model's series


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit:
    model: str
    k: int
    n: int
    total_weight: float
    columns: list[str]
    log_likelihood: float | None = None
    inertia: float | None = None
    bound: float | None = None
    perplexity: float | None = None
    bic: float
    aic: float | None
    n_parameters: int
    converged: bool
    rounds: int
    passes: int
    trace: list[float]
    params: dict[str, Any]
    levels: dict[str, list[str]] | None = None
    groups: list[str]  # letters, or the known labels
    sizes: list[float]
    standard_errors: dict[str, Any] | None = None
    intervals: dict[str, dict[str, Any]] | None = None  # "low" and "high", shaped like `params`
    starts: list[float]
    peaks: list[dict[str, Any]]  # score, starts and collapsed; the winner's first
    agreement: str
    sweep: list[dict[str, Any]] | None = None
    warnings: list[dict[str, str]]
    notes: list[str]
    recipe: Provenance

    def __repr__(self) -> str:
        name = next(name for name in SCORES if getattr(self, name) is not None)
        kinds = [warning["kind"] for warning in self.warnings]
        score = f"{name}={getattr(self, name):.6g}"
        return f"<Fit {self.model} k={self.k} n={self.n} {score} warnings={kinds}>"

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON's values: lists for arrays, and None for NaN."""
        values = {
            each.name: getattr(self, each.name) for each in fields(self) if each.name != "recipe"
        }
        absent = [name for name in _OPTIONAL if values[name] is None]
        return plain({name: value for name, value in values.items() if name not in absent})

    def posed(self, data: object = None, **reading: Any) -> Problem:
        """The fitted model bound to new rows, matched by column name; by default to its own."""
        recipe = self.recipe
        if data is not None:
            from emtui.fits.applying import pose_new_rows

            return pose_new_rows(self, data, reading)
        if recipe.problem is None:
            raise InputError(
                "the fitted rows are no longer at hand; name the rows to use, as in "
                "`emtui apply FIT.json ROWS.csv` or `fit.predict(rows)`"
            )
        return recipe.problem

    def infer(self, data: object = None, **reading: Any) -> Inference:
        return self.posed(data, **reading).model.infer(self.recipe.state)

    def responsibilities(self, data: object = None, **reading: Any) -> Floats:
        """Rows x groups: each group's share of each row."""
        return self.infer(data, **reading).responsibilities

    def predict(self, data: object = None, **reading: Any) -> NDArray[Any]:
        """Each row's group from 0; the Viterbi path for an HMM, and ability for IRT."""
        inference = self.infer(data, **reading)
        return inference.measures["ability"] if inference.labels is None else inference.labels

    def score(self, data: object = None, **reading: Any) -> float | None:
        """The rows' log L, or else their inertia or bound. None if no row can be scored."""
        from emtui.fits.applying import scored

        found = scored(self, self.posed(data, **reading))
        return next((found[name] for name in SCORES if name in found), None)

    def summary(self) -> str:
        """What `emtui fit` prints, followed by any warnings."""
        from emtui.reports.summary import summary_lines

        alerts = [printable(f"warning: {warning['message']}") for warning in self.warnings]
        return "\n".join([*summary_lines(self), *alerts])

    def save(self, path: str | os.PathLike[str]) -> None:
        from emtui.fits.saved.fit_file import save

        for notice in save(self, path):
            warn(notice.message, stacklevel=2)

    def write_rows(self, path: str | os.PathLike[str], data: object = None, **reading: Any) -> None:
        """Every row with its label, responsibilities and filled-in cells, as CSV."""
        from emtui.reports.export import write_rows

        if isinstance(data, str | os.PathLike):
            check_output(path, origin_of(os.fspath(data)))
        write_rows(self, path, self.posed(data, **reading))

    def write_report(self, path: str | os.PathLike[str]) -> None:
        from emtui.reports.report import write_report

        write_report(self, path)


def plain(value: Any) -> Any:
    match value:
        case np.ndarray() | np.generic():
            return value.tolist() if np.isfinite(value).all() else plain(value.tolist())
        case str():
            return str(value)
        case float():
            return value if math.isfinite(value) else None
        case Mapping():
            return {name: plain(part) for name, part in value.items()}
        case list() | tuple():
            return [plain(part) for part in value]
    return value
