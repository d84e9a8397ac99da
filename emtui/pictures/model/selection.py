"""Which pictures of the model each structure gets, by the kind of its cells."""

from dataclasses import replace
from functools import partial
from itertools import combinations

from emtui.core.views import View
from emtui.pictures.data_summary import (
    cells_of,
    data_of,
    informative_columns,
    row_trials,
    target_column,
)
from emtui.pictures.model import chains, counts, histograms, overview, profiles, scatter, topics
from emtui.pictures.model.covariates import membership_chart
from emtui.pictures.model.dot_plots import LINES_A_PAGE
from emtui.pictures.model.groups import Subject
from emtui.pictures.model.landscape import has_landscape, landscape_chart
from emtui.pictures.model.picture import Draw, Picture, pages
from emtui.pictures.model.survival import survival_chart
from emtui.problem.problem import Problem

_MOST_COLUMNS = 4
_FEW_SETS = 12  # so few rows of counts make no histogram, and are shown one by one


def _pairs_and_singles(problem: Problem, pair: Draw, single: Draw) -> list[Picture]:
    columns = informative_columns(problem, _MOST_COLUMNS)
    axes = map(sorted, combinations(columns, 2))
    pairs = [Picture(partial(pair, across=across, up=up), across, up) for across, up in axes]
    return pairs + [Picture(partial(single, column=at), at, reported=True) for at in columns]


def _single(subject: Subject, column: int) -> View:
    counted = cells_of(subject.problem, column) == "count"
    return (counts.counts_chart if counted else histograms.histogram_chart)(subject, column)


def _of_numbers(problem: Problem) -> list[Picture]:
    few = max(problem.rows_used, data_of(problem).weight) <= _FEW_SETS
    coins = few and row_trials(problem) is not None
    single = counts.coins_chart if coins else _single
    return _pairs_and_singles(problem, scatter.pair_chart, single)


def _of_amounts(problem: Problem) -> list[Picture]:
    """A histogram of censored times would show the study's length, and not the times."""
    return [Picture(survival_chart, 0)] if problem.options.event else _of_numbers(problem)


def _of_counts(problem: Problem) -> list[Picture]:
    maps = [Picture(landscape_chart, reported=True)] if has_landscape(problem) else []
    return [*_of_numbers(problem), *maps]


def _of_lines(problem: Problem) -> list[Picture]:
    """Indicators come last, since a line between two levels says least."""
    columns, target = informative_columns(problem, _MOST_COLUMNS), target_column(problem)
    named = set(problem.options.columns or ())
    columns = sorted(columns, key=lambda at: (problem.data.names[at] not in named, at))
    return [
        Picture(partial(scatter.lines_chart, predictor=at), at, target, reported=True)
        for at in columns
    ]


def _of_kinds(problem: Problem) -> list[Picture]:
    every = pages(overview.overview_chart, len(overview.lines(problem)), LINES_A_PAGE)
    return [*every, *_of_numbers(problem)]


def _of_levels(problem: Problem) -> list[Picture]:
    if len(data_of(problem).columns) == 1:
        return [Picture(profiles.level_bars_chart)]
    return pages(profiles.profile_chart, len(profiles.levels(problem)), LINES_A_PAGE)


_BY_CODING = {
    "number": _of_numbers,
    "amount": _of_amounts,
    "count": _of_counts,
    "level": _of_levels,
    "any": _of_kinds,
    "predictor": _of_lines,
}


def of_mixture(problem: Problem) -> list[Picture]:
    first, *others = _BY_CODING[problem.spec.coding](problem)
    covariates = data_of(problem).covariates
    count = min(len(covariates.columns), _MOST_COLUMNS) if covariates and problem.k > 1 else 0
    weights = [
        Picture(partial(membership_chart, covariate=at), reported=True) for at in range(count)
    ]
    return [*weights[:1], replace(first, reported=True), *weights[1:], *others]


def of_chain(problem: Problem) -> list[Picture]:
    own = _BY_CODING[problem.spec.coding](problem)
    transitions, target = Picture(chains.transitions_grid, reported=True), target_column(problem)
    if not (columns := informative_columns(problem, _MOST_COLUMNS) if target is None else [target]):
        return [*own, Picture(chains.symbols_grid, reported=True), transitions]
    first, *others = columns
    views = [(first, False), *[(first, True)] * (len(problem.table) > chains.SHORT_SERIES)]
    # The opening steps are for watching means move, and a regression has none.
    views = views[-1:] if problem.telling or target is not None else views
    opening, *series = (
        Picture(partial(chains.series_chart, column=at, whole=whole), None, at, whole, whole)
        for at, whole in (*views, *((column, False) for column in others))
    )
    return [opening, transitions, *series, *own]


def of_centres(problem: Problem) -> list[Picture]:
    return _pairs_and_singles(problem, scatter.trails_chart, histograms.centres_chart)


def of_topics(problem: Problem) -> list[Picture]:
    each = [Picture(partial(topics.topic_grid, topic=topic)) for topic in range(problem.k)]
    return [Picture(topics.topics_grid), *each]
