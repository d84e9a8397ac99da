"""A fit's scores, under the names that users see."""

import math
from typing import Any

from emtui.engine.parallel import arithmetic
from emtui.engine.rounds import Point
from emtui.problem.problem import Problem


def as_shown(problem: Problem, score: float) -> float:
    """Inertia is the one score that falls as a fit improves."""
    return abs(score) if problem.model.score_name == "inertia" else score


def scores(problem: Problem, point: Point) -> dict[str, float]:
    """`log_likelihood`, `inertia`, `bound` and `perplexity`, as far as each applies."""
    model: Any = problem.model
    if model.score_name == "inertia":
        return {"inertia": abs(point.score)}
    if model.exact:
        return {"log_likelihood": point.score}
    with arithmetic():
        if (log_likelihood := model.log_likelihood(point.params)) is not None:
            return {"log_likelihood": log_likelihood, "bound": point.score}
    return {"bound": point.score, "perplexity": math.exp(min(-point.score / model.tokens, 700))}


def criteria(problem: Problem, point: Point) -> dict[str, Any]:
    """The scores with `n_parameters`, `bic` and `aic`."""
    model, found = problem.model, scores(problem, point)
    # A block held where emtui drew it still came from the data.
    given = {*(problem.options.start or ()), *model.defaults()} & set(problem.options.fix)
    count = sum(block.count for block in model.blocks if block.name not in given)
    if "inertia" in found:
        # The classification likelihood of equal spherical normals with one shared variance.
        cells = model.weight * len(problem.options.columns or ())
        variance = max(found["inertia"] / cells, 1e-300)
        fitness = -cells / 2 * math.log(2 * math.pi * math.e * variance)
        fitness -= model.weight * math.log(model.k)
    elif "log_likelihood" in found:
        fitness = found["log_likelihood"]
    else:  # LDA's bound has integrated the topics out, so it carries its own penalty
        return {**found, "n_parameters": count, "bic": -2 * point.score, "aic": None}
    bic, aic = count * math.log(model.weight) - 2 * fitness, 2 * (count - fitness)
    return {**found, "n_parameters": count, "bic": bic, "aic": aic}
