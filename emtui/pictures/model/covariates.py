"""How each group's weight follows a covariate."""

from typing import cast

import numpy as np

from emtui.core.data import Data
from emtui.core.views import Chart, Mark, Series, letter
from emtui.models.mixture import Mixture
from emtui.pictures.data_summary import data_of, padded, sampled_rows
from emtui.pictures.model.groups import Subject
from emtui.pictures.scene import inferred

_MOST_BINS, _MOST_ROWS = 8, 2000


def membership_chart(subject: Subject, covariate: int) -> Chart:
    """Curves with the other covariates at their means, over the E step's mean shares in bins."""
    problem, rows = subject.problem, sampled_rows(subject.problem, _MOST_ROWS)
    covariates, mixing = (
        cast(Data, data_of(problem).covariates),
        cast(Mixture, problem.model).mixing,
    )
    values, name = covariates.values[:, rows], covariates.columns[covariate]
    x, weights = values[covariate], problem.data.weights
    at, usual = np.linspace(x.min(), x.max(), 60), values.mean(1, keepdims=True).repeat(60, 1)
    usual[covariate] = at
    curves = np.exp(mixing.log_prior(subject.params, mixing.design(usual)))[: problem.k]
    series = [Series("line", at, curve, group) for group, curve in enumerate(curves)]
    if subject.q_params is not None:
        shares = inferred(problem, subject.q_params, rows).responsibilities.T[: problem.k]
        few = len(distinct := np.unique(x)) <= _MOST_BINS
        edges = distinct if few else np.quantile(x, np.arange(_MOST_BINS) / _MOST_BINS)
        members = np.digitize(x, edges) == np.unique(np.digitize(x, edges))[:, None]
        means = members * (1.0 if weights is None else weights[rows])
        means /= means.sum(1, keepdims=True)
        for group, own in enumerate(shares):
            label = "" if group else "mean share of rows"
            series.append(Series("points", means @ x, means @ own, group, label, "○"))
    # Level curves coincide at the start, and then their letters are spread along them.
    apart = np.abs(np.linspace(0, problem.k, 54) - np.arange(problem.k)[:, None] - 0.5)
    tops = (curves[:, 3:-3] - 1e-9 * apart).argmax(1) + 3
    marks = [Mark(at[top], curves[g, top], letter(g), g) for g, top in enumerate(tops.tolist())]
    title, span = f"Model: groups by {name}", padded((at[0], at[-1]), 0.04)
    return Chart(
        title, tuple(series), tuple(marks), span, (0, 1), name, "chance", whole_x=not (x % 1).any()
    )
