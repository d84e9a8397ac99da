"""Which pictures of the model each structure gets, by the kind of its cells."""

from functools import partial
from itertools import combinations

from emtui.pictures.data_summary import data_of, informative_columns, row_trials, target_column
from emtui.pictures.model import chains, histograms, profiles, scatter, topics
from emtui.pictures.model.landscape import has_landscape, landscape_chart
from emtui.pictures.model.picture import Draw, Picture, pages
from emtui.problem.problem import Problem

_MOST_COLUMNS = 4
_FEW_SETS = 12  # so few rows of counts make no histogram, and are shown one by one


def _pairs_and_singles(problem: Problem, pair: Draw, single: Draw) -> list[Picture]:
    columns = informative_columns(problem, _MOST_COLUMNS)
    axes = map(sorted, combinations(columns, 2))
    pairs = [Picture(partial(pair, across=across, up=up), across, up) for across, up in axes]
    return pairs + [Picture(partial(single, column=at), at, reported=True) for at in columns]


def _of_numbers(problem: Problem) -> list[Picture]:
    if (target := target_column(problem)) is not None:
        return [
            Picture(partial(scatter.lines_chart, predictor=column), column, target, reported=True)
            for column in sorted(informative_columns(problem, _MOST_COLUMNS))
        ]
    few = max(problem.rows_used, data_of(problem).weight) <= _FEW_SETS
    coins = few and row_trials(problem) is not None
    single = histograms.coins_chart if coins else histograms.histogram_chart
    return _pairs_and_singles(problem, scatter.pair_chart, single)


def _of_counts(problem: Problem) -> list[Picture]:
    maps = [Picture(landscape_chart, reported=True)] if has_landscape(problem) else []
    return [*_of_numbers(problem), *maps]


def _of_levels(problem: Problem) -> list[Picture]:
    if len(data_of(problem).columns) == 1:
        return [Picture(profiles.level_bars_chart)]
    return pages(profiles.profile_chart, len(profiles.levels(problem)), profiles.LEVELS_A_PAGE)


def _of_series(problem: Problem) -> list[Picture]:
    first, *others = informative_columns(problem, _MOST_COLUMNS)
    views = [(first, False), *[(first, True)] * (len(problem.table) > chains.SHORT_SERIES)]
    opening, *series = (
        Picture(partial(chains.series_chart, column=at, whole=whole), None, at, whole, whole)
        for at, whole in (*views, *((column, False) for column in others))
    )
    transitions = Picture(chains.transitions_grid, reported=True)
    return [opening, transitions, *series, *_of_numbers(problem)]


def _of_symbols(problem: Problem) -> list[Picture]:
    grids = chains.symbols_grid, chains.transitions_grid
    return [*_of_levels(problem), *(Picture(grid, reported=True) for grid in grids)]


def of_mixture(problem: Problem) -> list[Picture]:
    by_cells = {"number": _of_numbers, "count": _of_counts, "level": _of_levels}
    return by_cells[problem.spec.cells](problem)


def of_chain(problem: Problem) -> list[Picture]:
    by_cells = {"number": _of_series, "count": _of_series, "level": _of_symbols}
    return by_cells[problem.spec.cells](problem)


def of_centres(problem: Problem) -> list[Picture]:
    return _pairs_and_singles(problem, scatter.trails_chart, histograms.centres_chart)


def of_topics(problem: Problem) -> list[Picture]:
    each = [Picture(partial(topics.topic_grid, topic=topic)) for topic in range(problem.k)]
    return [Picture(topics.topics_grid), *each]
