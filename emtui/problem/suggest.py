"""Which model and columns suit a table, when the user has not said."""

import re
from collections.abc import Sequence

import numpy as np

from emtui.catalog import MODELS
from emtui.core.arrays import Floats
from emtui.core.table import Column, Table
from emtui.options import Options
from emtui.problem.names import is_boolean

_ID = re.compile(
    r"(?i:(.*[_ .-])?id|idx|index|row([_ ]?(num|number|names?))?|unnamed: \d+)|.*[a-z]I[Dd]"
)
_COUNT = re.compile(r"(?<![a-z])counts?(?![a-z])", re.I)
_DATE = re.compile(r"\d{4}[-/Q]\d")
_TIME = re.compile(r"year|month|week|day|date|time|timestamp", re.I)
_TRIALS = ("flips", "trials", "tosses", "attempts")
_MOST_LEVELS = 20
_SURVEYED_ROWS = 20_000


def _seen(column: Column) -> Floats:
    """Enough of the cells to judge a column by. Fitting checks them all."""
    values = column.values[:: 1 + len(column.values) // _SURVEYED_ROWS]
    seen = values[~np.isnan(values)]
    return seen if len(seen) > 100 else column.values[~np.isnan(column.values)]


def _share_of_counts(column: Column) -> float:
    seen = _seen(column)
    return float(((seen >= 0) & (seen == np.floor(seen))).mean()) if len(seen) else 0.0


def _is_id(column: Column, predicting: bool = False) -> bool:
    """Whole numbers under such a name, or rising by one. As a predictor, a year is no mere id."""
    values = column.values
    if len(values) < 3 or _share_of_counts(column) < 1:
        return False
    if _ID.fullmatch(column.name):
        return column.name.lower() != "index" or len(np.unique(values)) == len(values)
    if predicting and not column.name.startswith("column "):
        return False
    return bool(values[-1] - values[0] == len(values) - 1 and (np.diff(values) == 1).all())


def is_prose(column: Column) -> bool:
    texts = (column.levels or ())[:200]
    return len(texts) > 1 and sum(len(text.split()) for text in texts) >= 5 * len(texts)


def unsuited(column: Column, cells: str) -> str:
    """Why a model of such cells passes over a column; empty if it does not."""
    if column.fault is not None and column.levels is None:
        return ""  # so that the fault is raised, and the column never dropped in silence
    seen = _seen(column)
    if not len(seen):
        return "empty"
    if cells == "answer" and is_boolean(column):
        return ""
    if column.levels is not None and cells != "level":
        return "text"
    low, high = np.nanmin(column.values), np.nanmax(column.values)
    long_names = cells == "level" and abs(low) >= 2**53  # which differ though their floats do not
    if cells not in ("answer", "words") and low == high and not long_names:
        return "constant"
    if column.levels is None and _is_id(column, cells == "predictor"):
        return "identifiers" if _ID.fullmatch(column.name) else "row numbers"
    if cells == "level" and len(np.unique(seen)) > _MOST_LEVELS:
        return f"over {_MOST_LEVELS} different values"
    if cells == "level" and column.levels and len(column.levels) == len(column.values) > 4:
        return "row names"
    if cells in ("count", "words") and _share_of_counts(column) <= 0.5:
        return "not counts"
    if cells == "answer" and np.isin(seen, (0, 1)).mean() <= 0.5:
        return "not 0 and 1"
    return ""


def suggest_columns(
    candidates: Sequence[Column], cells: str
) -> tuple[list[Column], dict[str, str]]:
    """The columns to model, and why each other one was passed over."""
    reasons = {column.name: unsuited(column, cells) for column in candidates}
    chosen = [column for column in candidates if not reasons[column.name]]
    if not chosen:  # let the model take, or refuse by row, the nearest thing
        fitting = [each for each in candidates if (each.levels is None) != (cells == "level")]
        nearest = [each for each in fitting or candidates if len(_seen(each))]
        chosen = [each for each in nearest if not _is_id(each)] or nearest[-1:]
        chosen = [each for each in chosen if each.levels is None or cells == "level"]
    names = {column.name for column in chosen}
    return chosen, {name: why for name, why in reasons.items() if name not in names}


def too_coarse(columns: Sequence[Column]) -> dict[str, str]:
    """Codes among measurements. A bell would collapse onto each of their values."""
    counts = {column.name: len(np.unique(_seen(column))) for column in columns if not column.fault}
    if max(counts.values(), default=0) <= _MOST_LEVELS:
        return {}
    return {name: "codes with 2 or 3 values" for name, count in counts.items() if count <= 3}


def time_notes(table: Table, model: str) -> list[str]:
    """What a column of dates or years says about the order of the rows."""
    for column in table.columns:
        dated = column.levels and all(map(_DATE.match, column.levels[:50]))
        if len(table) > 20 and (dated or (_TIME.fullmatch(column.name) and not column.levels)):
            steps = np.diff(column.values)  # levels are sorted, so such dates are in order too
            if model.startswith("hmm") and (steps < 0).all():
                return [f"{column.name} runs backwards, and so do the transitions; sort the rows."]
            if f"hmm-{model}" in MODELS and ((steps > 0).all() or (steps < 0).all()):
                return [f"The rows are in order of {column.name}; --model hmm-{model} uses that."]
    return []


def trials_column(table: Table) -> str | None:
    return next((name for name in table.names if name.lower() in _TRIALS), None)


def suggest_model(table: Table, candidates: Sequence[Column], options: Options) -> tuple[str, str]:
    """A model's name, and the reason for it."""
    numbers = suggest_columns(candidates, "number")[0]
    has_text = any(column.levels is not None for column in candidates)
    if options.columns is None and has_text and all(map(_is_id, numbers)):
        numbers = []
    if options.text or (not numbers and any(map(is_prose, candidates))):
        return "lda", "the rows are documents"
    if options.target:
        return "regression", "a target is given"
    if options.trials or (trials_column(table) and len(table.columns) > 1 and _all_counts(numbers)):
        return "binomial", "the rows count successes in trials"
    name, reason = _by_cells(numbers, has_text and options.columns is not None, options)
    if options.sequence or options.e_step == "mean-field":
        chained = f"hmm-{name}" if f"hmm-{name}" in MODELS else "hmm-poisson"
        return chained, f"the rows form sequences and {reason}"
    return name, reason


def _all_counts(columns: Sequence[Column]) -> bool:
    return all(_share_of_counts(column) == 1 for column in columns)


def _by_cells(numbers: Sequence[Column], text: bool, options: Options) -> tuple[str, str]:
    if text or not numbers:
        return "categorical", "the columns hold categories"
    if options.covariance is None and _all_counts(numbers):
        seen = [_seen(column) for column in numbers]
        if len(numbers) >= 50 and np.mean(np.concatenate(seen) == 0) > 0.8:
            return "lda", "the table is wide and holds mostly zero counts, as word counts do"
        if all(values.max() <= 1 for values in seen):
            return "categorical", "the columns hold 0 and 1 (for test answers, try irt-2pl)"
        if len(numbers) > 2 and all(len(np.unique(each)) <= 7 < len(each) / 2 for each in seen):
            return "categorical", "the columns hold a few whole values each, as ratings do"
        if all(
            ((values == 0).mean() > 0.03 and values.max() < 100) or _COUNT.search(column.name)
            for column, values in zip(numbers, seen, strict=True)
        ):
            return "poisson", "the columns hold counts"
    return "gaussian", "the columns hold measurements"
