"""Where each group of a fit lies along a column, for any family."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.engine.spaces import Params
from emtui.pictures.data_summary import as_rates, data_of, grouped, usual_trials
from emtui.pictures.parameters import block_named
from emtui.pictures.scene import inferred, whole_inference
from emtui.problem.problem import Problem


@dataclass(frozen=True, eq=False)
class Subject:
    """What a picture of the model shows."""

    problem: Problem
    params: Params
    q_params: Params | None  # these colour the rows, so E recolours and M moves the groups
    trail: Sequence[Params] = ()  # earlier parameters, from the start

    def labels(self, rows: Ints) -> Ints:
        """Each row's likeliest group; -1 before the first E step."""
        found = (
            None if self.q_params is None else inferred(self.problem, self.q_params, rows).labels
        )
        return np.full(len(rows), -1) if found is None else found


def covariances(problem: Problem, params: Params, lines: Sequence[int]) -> Floats | None:
    """Groups x lines x lines, without making the whole matrices. None unless they are bells."""
    if "means" not in params or "covariances" not in params:
        return None
    shown = block_named(problem, "covariances").space.show(params["covariances"][:, lines])
    return shown if shown.ndim == 3 else shown[:, :, None] * np.eye(len(lines))


def _blank_rows(problem: Problem, count: int, trials: float) -> Floats:
    values = np.full((len(data_of(problem).values), count), np.nan)
    if problem.spec.needs == "trials":
        values[-1] = trials
    return values


def moments(problem: Problem, params: Params, line: int) -> tuple[Floats, Floats]:
    """Each group's mean and standard deviation in one column, as charts place them."""
    if "means" in params:
        k, bells = problem.k, covariances(problem, params, [line])
        means = params["means"].reshape(k, -1)[:, line]
        if bells is not None or problem.spec.structure.name == "kmeans":
            return means, np.zeros(k) if bells is None else np.sqrt(bells[:, 0, 0])
    # A row wholly in one group has its missing cell filled in with just these two numbers.
    trials = usual_trials(problem).max(initial=1)
    blank = _blank_rows(problem, problem.k, trials)
    means, spreads = grouped(problem).family.fill(params, blank, np.eye(problem.k))
    per = trials if as_rates(problem) else 1.0
    return means[line] / per, spreads[line] / per


def densities(problem: Problem, params: Params, line: int, at: Floats) -> Floats:
    """Groups x places: each group's density in one column, or its chance of each count."""
    if covariances(problem, params, [line]) is not None:
        means, spreads = (each[:, None] for each in moments(problem, params, line))
        return np.exp(-0.5 * ((at - means) / spreads) ** 2) / (spreads * np.sqrt(2 * np.pi))
    if not as_rates(problem):
        return _chances(problem, params, line, at, usual_trials(problem).max(initial=1))
    total = np.zeros((problem.k, len(at)))
    for trials in usual_trials(problem):
        counts = np.unique((at * trials).round().clip(0, trials))
        chances = _chances(problem, params, line, counts, trials)
        total += [np.interp(at, counts / trials, each * trials) for each in chances]
    return total / len(usual_trials(problem))


def _chances(problem: Problem, params: Params, line: int, at: Floats, trials: float) -> Floats:
    model, values = grouped(problem), _blank_rows(problem, len(at), trials)
    values[line] = at
    constant = model.family.constant(values)
    logs = model.log_densities(params, values, np.zeros(problem.k))
    return np.exp(logs if constant is None else logs + constant)


def portions(problem: Problem, params: Params, q_params: Params | None) -> Floats:
    """Each group's part of the rows. A chain has no weights, so its shares are counted."""
    if problem.spec.structure.name != "hmm":
        return params.get("weights", np.full(problem.k, 1 / problem.k))
    shares = whole_inference(problem, q_params or params).responsibilities
    return np.average(shares, 0, data_of(problem).weights)
