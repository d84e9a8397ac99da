"""Formulas that the families built on the normal density share."""

from emtui.core.expressions import PI, Expression, Term, exp, sqrt


def bell(x: Term, mean: Expression, variance: Term) -> Expression:
    return exp(-((x - mean) ** 2 / (2 * variance))) / sqrt(2 * PI * variance)


def weighted_mean(what: str, total: float, size: float, weight: str = "r") -> Expression:
    return Term(f"Σ {weight}·{what}", total) / Term(f"Σ {weight}", size)
