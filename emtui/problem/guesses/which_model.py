"""Which model suits the columns, when the user has not said."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from emtui.catalog import POINT_MASS
from emtui.columns.column_types import JudgedColumn
from emtui.columns.distributions import has_long_tail, is_skewed, with_point_mass
from emtui.columns.facts import sample_rows
from emtui.columns.hints import named
from emtui.options import Options

Columns = Sequence[JudgedColumn]


class Suggestion(NamedTuple):
    model: str
    reason: str
    logged: tuple[str, ...] = ()  # columns to take the logs of


_MIXED = Suggestion("mixed", "the columns need families of their own")


def trials_column(columns: Columns) -> str | None:
    return next((each.name for each in columns if named(each.name, "trials")), None)


def implied_model(columns: Columns, options: Options) -> Suggestion | None:
    """By the other options, or by the shape of the whole table."""
    numbers = [each for each in columns if not each.is_text and each.type != "identifier"]
    numbers = [each for each in numbers if len(each.seen)]
    counts = all(each.is_whole for each in numbers)
    documents = any(each.type == "text" for each in columns) and not options.target
    if options.text or (documents and all(each.unusable for each in numbers)):
        return Suggestion("lda", "the rows are documents")
    if options.target:
        return Suggestion("regression", "a target is given")
    if options.event:
        return Suggestion("weibull", "the times may be censored")
    if options.trials:
        return Suggestion("binomial", "the rows count successes in trials")
    if options.kind:
        return Suggestion("mixed", "--kind is given")
    if options.covariance:
        return Suggestion("gaussian", "--covariance is given")
    if options.zero_inflated:
        return Suggestion(_count_family(numbers), "--zero-inflated is given")
    if counts and len(numbers) >= 50 and np.mean([(x.seen == 0).mean() for x in numbers]) > 0.8:
        return Suggestion(
            "lda", "the table is wide and holds mostly zero counts, as word counts do"
        )
    return None


def model_of_target(target: JudgedColumn, options: Options) -> Suggestion:
    binary = target.distinct == 2 and (target.is_text or (target.low, target.high) == (0, 1))
    if options.trials or binary:
        return Suggestion("logistic-regression", "the target counts successes")
    if options.zero_inflated or target.type == "count":
        return Suggestion("poisson-regression", "the target is a count")
    return Suggestion("regression", "a target is given")


def model_of_columns(columns: Columns, chained: bool) -> Suggestion:
    families = [str(each.family) for each in columns]
    whole = all(each.is_whole for each in columns)
    if whole and all(each.high <= 1 for each in columns):
        return Suggestion("categorical", "the columns hold 0 and 1 (for test answers, try irt-2pl)")
    few = [each.distinct <= 7 < len(each.seen) / 2 for each in columns]
    if whole and len(columns) > 2 and all(few):
        return Suggestion("categorical", "the columns hold a few whole values each, as ratings do")
    # One column of levels says nothing about hidden groups, unless they follow one another.
    lone = len(columns) == 1 and columns[0].type == "rating" and not chained
    counts = sum(each.family.cells == "count" for each in columns)
    if whole and (counts > len(columns) / 2 or lone) and max(x.low for x in columns) <= 1:
        counts = len(columns)
    if counts == len(columns):
        family = _count_family(columns)
        return Suggestion(
            family, "the columns hold counts" + " with long tails" * (family != "poisson")
        )
    if {*families} == {"categorical"} and not lone:
        return Suggestion("categorical", "the columns hold categories")
    if lone or all(each.is_measured for each in columns):
        return _of_measurements(columns, families)
    return _MIXED


def _count_family(columns: Columns) -> str:
    return "negative-binomial" if any(map(has_long_tail, columns)) else "poisson"


def _of_measurements(columns: Columns, families: Sequence[str]) -> Suggestion:
    if {*families} <= {"gaussian", "student", "categorical"}:
        if families.count("student") > len(columns) / 2:
            return Suggestion("student", "the columns hold measurements with heavy tails")
    elif not _correlated(columns):
        alike = {*families} == {"lognormal"}
        return Suggestion("lognormal", "the columns hold skewed amounts") if alike else _MIXED
    # The other families take columns as independent, and would spend groups on a correlation.
    skewed = [x for x in columns if x.family.family == "lognormal" or x.family.cells == "count"]
    logged = (x.name for x in skewed if x.low > 0 and (x.type == "amount" or is_skewed(x)))
    return Suggestion("gaussian", "the columns hold measurements", tuple(logged))


def _correlated(columns: Columns) -> bool:
    """Whether two have a rank correlation over a half."""
    rows = sample_rows(len(columns[0].column.values), 500)
    cells = np.array([each.column.values[rows] for each in columns[:200]])
    seen = ~np.isnan(cells)
    ranks = seen * (cells.argsort(1).argsort(1) - (seen.sum(1, keepdims=True) - 1) / 2)
    ranks /= np.linalg.norm(ranks, axis=1, keepdims=True) + 1e-300
    return bool(np.abs(np.tril(ranks @ ranks.T, -1)).max() > 0.5)


def kind_of_column(each: JudgedColumn, asked: str | None) -> str:
    """A column's family in a mixed model."""
    if asked == POINT_MASS and len(each.seen):
        return str(with_point_mass(each, float(each.values[each.counts.argmax()])))
    return asked if asked and asked != POINT_MASS else str(each.family)
