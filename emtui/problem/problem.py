"""A table, the options that say what to fit, and the model that they make."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from emtui.catalog import MODELS, ModelSpec, imported
from emtui.core.data import Data
from emtui.core.errors import InputError, Notice
from emtui.core.notes import Note
from emtui.core.table import Table
from emtui.core.text import listed
from emtui.engine.model import Model
from emtui.engine.parallel import arithmetic
from emtui.options import DEFAULT_K, Options
from emtui.problem import checks
from emtui.problem.select import Levels, find, numbers, row_weights, select
from emtui.problem.suggest import (
    is_prose,
    suggest_columns,
    suggest_model,
    time_notes,
    too_coarse,
    trials_column,
)

if TYPE_CHECKING:
    from emtui.models.lda.corpus import Corpus

ROLES = ("trials", "target", "sequence", "row_weights", "labels", "text")


@dataclass(frozen=True, eq=False)
class Problem:
    table: Table
    options: Options  # with the model, the columns and one k settled
    data: "Data | Corpus"
    model: Model
    notes: tuple[str, ...] = ()  # what was chosen for the user, and why
    notices: tuple[Notice, ...] = ()  # about rows that cannot be used

    @property
    def spec(self) -> ModelSpec:
        return MODELS[str(self.options.model)]

    @property
    def k(self) -> int:
        assert isinstance(self.options.k, int)
        return self.options.k

    @property
    def rows_used(self) -> int:
        weights = self.data.weights
        return len(self.table) if weights is None else int(np.count_nonzero(weights))

    @property
    def levels(self) -> Levels:
        """The levels of each categorical column, or the vocabulary under "words"."""
        return self.data.levels if isinstance(self.data, Data) else {"words": self.data.words}

    @property
    def label_names(self) -> tuple[str, ...]:
        """Names that known labels give the first groups."""
        return self.data.label_names if isinstance(self.data, Data) else ()

    def __reduce__(self) -> tuple[Any, ...]:
        """The model is left out of a pickle, since its caches can be many times the data's size."""
        return assembled, (self.table, self.options, self.data, self.notes, self.notices)

    def resized(self, k: int, covariance: str | None) -> "Problem":
        options = replace(self.options, k=k, covariance=covariance)
        checks.enough_data(self.data, self.spec, k)
        return replace(self, options=options, model=_model(self.data, self.spec, options))


def settle(table: Table, options: Options) -> tuple[Options, list[str]]:
    """The options with a model and columns filled in, and a sentence on each choice made."""
    notes: list[str] = []
    taken = {
        column.name
        for role in ROLES
        if (name := getattr(options, role)) and not (role == "trials" and name.isdecimal())
        for column in find(table, [name], role)
    }
    candidates = [column for column in table.columns if column.name not in taken]
    if options.columns is not None:
        candidates = find(table, options.columns, "columns")
        checks.separate_roles([column.name for column in candidates], taken)
    suggested = options.model is None
    if suggested:
        name, reason = suggest_model(table, candidates, options)
        options = replace(options, model=name)
        notes.append(f"Chose {name} because {reason}; --model picks another.")
    kind = MODELS[str(options.model)]
    if suggested or kind.structure.name == "hmm":
        notes += time_notes(table, str(options.model))
    if kind.needs == "trials" and options.trials is None:
        options = replace(options, trials=trials_column(table))
        candidates = [column for column in candidates if column.name != options.trials]
    checks.options_suit(kind, options)
    if kind.cells == "words" and options.text is None:
        texts = [column for column in candidates if column.levels is not None]
        texts = texts if len(candidates) == 1 else list(filter(is_prose, texts))
        options = replace(options, text=texts[0].name if texts else None)
    if options.text is not None:
        return replace(options, columns=None), notes
    if options.columns is None:
        candidates, passed_over = suggest_columns(
            candidates, "predictor" if kind.needs == "target" else kind.cells
        )
        if kind.shaped:
            passed_over |= too_coarse(candidates)
            candidates = [column for column in candidates if column.name not in passed_over]
        for reason in dict.fromkeys(passed_over.values()):
            names = [name for name, why in passed_over.items() if why == reason]
            notes.append(Note(f"Passed over {listed(names)} ({reason}).", "passed-over"))
    if not candidates:
        raise InputError(
            f"{table.name} has no column for {options.model} to model; "
            "name some with --columns, or choose another --model",
            option="columns",
        )
    return replace(options, columns=tuple(column.name for column in candidates)), notes


def build_problem(table: Table, options: Options, known: Levels | None = None) -> Problem:
    """With `known` levels the rows are only to be scored, so they may be few and alike."""
    if not len(table):
        raise InputError(f"{table.name} has no rows; add some")
    options, notes = settle(table, options)
    kind = MODELS[str(options.model)]
    data = (
        _corpus(table, options, known)
        if kind.cells == "words"
        else select(table, kind, options, known or {})
    )
    k, named = options.k, len(data.label_names) if isinstance(data, Data) else 0
    if kind.structure.name == "irt":
        k = 1
    elif isinstance(k, range):
        k = min(max(k[0], named), k[-1])
    elif k is None:
        k = max(DEFAULT_K, named)
    options = replace(options, k=k)
    if known is None:
        checks.enough_data(data, kind, k)
    notices = checks.unused_rows(table, data, kind) + checks.small_weights(data, options)
    return assembled(table, options, data, tuple(notes), tuple(notices))


def assembled(
    table: Table,
    options: Options,
    data: "Data | Corpus",
    notes: tuple[str, ...],
    notices: tuple[Notice, ...],
) -> Problem:
    model = _model(data, MODELS[str(options.model)], options)
    return Problem(table, options, data, model, notes, notices)


def _corpus(table: Table, options: Options, known: Levels | None) -> "Corpus":
    from emtui.models.lda.corpus import Corpus
    from emtui.problem.words import count_words, gather_counts

    if options.text is not None:
        counts, words = count_words(
            find(table, [options.text], "text")[0], known["words"] if known else None
        )
    else:
        columns = find(table, options.columns or (), "columns")
        for column in columns:
            numbers(table, column, "columns")
        counts, words = gather_counts(table, columns), tuple(column.name for column in columns)
    corpus = Corpus(counts, words, row_weights(table, options), table.row_number)
    checks.has_words(corpus)
    return corpus


def _model(data: "Data | Corpus", kind: ModelSpec, options: Options) -> Model:
    k = options.k
    assert isinstance(k, int)
    checks.fits_in_memory(data, kind, k, options.covariance)
    with arithmetic():
        family = imported(kind.family)(data, k, options)
        return imported(kind.structure.builder)(family, data, k, options.e_step)
