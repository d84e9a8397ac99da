"""emtui's models as a scikit-learn estimator. No other module imports this one."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any, Self
from warnings import warn

import numpy as np
from numpy.typing import NDArray

from emtui import api
from emtui.catalog import ROLES
from emtui.columns.missing_codes import could_be_code
from emtui.core.arrays import Floats
from emtui.core.errors import InputError
from emtui.core.table import Column, Table
from emtui.engine.parallel import arithmetic
from emtui.engine.rounds import Point, evaluate
from emtui.options import Options
from emtui.problem.criteria import criteria, scores
from emtui.problem.guesses.modelled import WANTS
from emtui.problem.problem import Problem
from emtui.readers.frames import as_table

try:
    from sklearn.base import BaseEstimator, DensityMixin
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data
except ImportError as error:
    message = "emtui.sklearn needs scikit-learn 1.6 or later; `pip install scikit-learn` adds it"
    raise ImportError(message) from error

_FROM_Y = frozenset({"target"})


class EMModel(DensityMixin, BaseEstimator):  # type: ignore[misc]
    """Fits `model` to every column of X, as it stands. NaN is a missing cell.

    Parameters are those of `emtui.fit`, with `random_state` for its `seed` and any others in the
    dict `options`. `y` is the target of a regression, and other models ignore it.

    After `fit`: `result_` is the `emtui.Fit`, with `k_`, `params_`, `converged_` and `n_iter_`.
    """

    def __init__(
        self,
        model: str = "gaussian",
        k: int | range | None = None,
        *,
        covariance: str | None = None,
        n_init: int | None = None,
        max_iter: int = Options.max_iter,
        tol: float = Options.tol,
        random_state: Any = 0,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.model, self.k, self.covariance = model, k, covariance
        self.n_init, self.max_iter, self.tol = n_init, max_iter, tol
        self.random_state, self.options = random_state, options

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        given = self._given()
        asked = Options().changed(**given)
        spec = asked.spec
        self._from_y = _FROM_Y.intersection(spec.roles) - {*given}
        wants, beside = WANTS[spec.wants], {*ROLES, "covariates", "exclude", "columns"} & {*given}
        self._takes_text = bool(wants.text or wants.predicts or beside)
        table = self._table(X, y, reset=True)
        if y is not None:
            given |= dict.fromkeys(self._from_y, table.names[-1])
        self.result_ = fit = api.fit(table, **_unguessed(table, given))
        self.k_, self.params_ = fit.k, fit.params
        self.converged_, self.n_iter_ = fit.converged, fit.rounds
        for warning in fit.warnings:
            short = warning["kind"] == "max-iter"
            warn(warning["message"], ConvergenceWarning if short else UserWarning, stacklevel=2)
        return self

    def fit_predict(self, X: Any, y: Any = None) -> NDArray[Any]:
        return self.fit(X, y).result_.predict()

    def predict(self, X: Any, y: Any = None) -> NDArray[Any]:
        """Each row's group from 0, or its ability for an item response model."""
        table = self._table(X, y)
        return self.result_.predict(table)

    def predict_proba(self, X: Any, y: Any = None) -> Floats:
        table = self._table(X, y)
        return self.result_.responsibilities(table)

    def score_samples(self, X: Any, y: Any = None) -> Floats:
        table = self._table(X, y)
        return self.result_.score_samples(table)

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log density of a row; or else minus its inertia, or its bound."""
        problem, point = self._evaluated(X, y)
        return float(
            scores(problem, point).get("log_likelihood", point.score) / problem.model.weight
        )

    def bic(self, X: Any, y: Any = None) -> float:
        """On these rows; lower is better."""
        return float(criteria(*self._evaluated(X, y))["bic"])

    def _evaluated(self, X: Any, y: Any) -> tuple[Problem, Point]:
        table = self._table(X, y)
        problem = self.result_.problem(table)
        if not problem.rows_used:
            raise InputError("no row can be scored: each lacks its cells, or a regression its y")
        with arithmetic():
            return problem, evaluate(problem.model, self.result_.provenance.state)

    def _given(self) -> dict[str, Any]:
        own = self.get_params(deep=False)
        further, state = own.pop("options") or {}, own.pop("random_state")
        if self.model is None:
            raise InputError("name a model: a guess could differ from fold to fold", option="model")
        if both := sorted({*own, "seed"} & {*further}):
            name = both[0].replace("seed", "random_state")
            raise InputError(f"options holds {both[0]}; give it as EMModel({name}=...) instead")
        seed = (
            state if isinstance(state, Integral) else check_random_state(state).randint(2**31 - 1)
        )
        return {**own, **further, "seed": int(seed)}

    def _table(self, X: Any, y: Any, reset: bool = False) -> Table:
        """Columns are matched by position, as scikit-learn has checked their names."""
        if not reset:
            check_is_fitted(self, "result_")
        framed = self._takes_text and hasattr(X, "columns")  # each column keeps its own type
        checks = {"ensure_all_finite": "allow-nan", "ensure_min_samples": 1 + reset}
        dtype = None if self._takes_text else np.float64
        X = validate_data(self, X, reset=reset, skip_check_array=framed, dtype=dtype, **checks)
        names = getattr(self, "feature_names_in_", [f"x{at}" for at in range(self.n_features_in_)])
        table = as_table(X, copy=True)
        columns = [replace(x, name=str(name)) for x, name in zip(table.columns, names, strict=True)]
        table = replace(table, columns=tuple(columns))
        if y is None or not self._from_y:
            return table
        return table.with_columns([*columns, _target(y, table)])


def _target(y: Any, table: Table) -> Column:
    column, *others = as_table(np.asarray(y), "y", copy=True).columns
    if others or len(column.values) != len(table):
        raise InputError(f"y has shape {np.shape(y)} for {len(table):,} rows; give one value a row")
    name = "y"
    while name in map(str.casefold, table.names):
        name += "_"
    return replace(column, name=name)


def _unguessed(table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
    """Options that leave the rules for tables nothing to decide, since folds would differ.

    Named columns are never dropped, folded or taken as frequencies, and a named model takes no
    logs. Missing codes are sought from a column's ends inwards, so those are declared values.
    """
    asked = Options().changed(**given)
    taken = {*(getattr(asked, x) for x in ROLES), *(asked.covariates or ()), *asked.exclude}
    columns = asked.columns or [name for name in table.names if name not in taken]
    numbers = (column.values for column in table.columns if column.levels is None)
    ends = {float(end.reduce(values)) for values in numbers for end in (np.fmin, np.fmax)}
    values = [*asked.not_missing, *(f"{end:.15g}" for end in sorted(filter(could_be_code, ends)))]
    return {**given, "columns": None if asked.text else columns, "not_missing": values or None}
