"""What cannot be fitted, refused before any work with the place, the cause and the remedy."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np

from emtui.catalog import MODELS, ModelSpec
from emtui.core.arrays import Floats
from emtui.core.data import Data
from emtui.core.errors import InputError, Notice
from emtui.core.table import Table
from emtui.core.text import counted, listed
from emtui.options import Options, flag
from emtui.problem.select import informative

if TYPE_CHECKING:
    from emtui.models.lda.corpus import Corpus

MOST_PARAMETERS = 20_000_000
MOST_CELLS = 1_000_000_000  # rows x k: the shares of a whole table, 8 GB
MOST_STATES = 100


def applies(option: str, kind: ModelSpec) -> bool:
    """Whether a model has any use for an option."""
    return {
        "k": kind.structure.name != "irt",
        "trials": kind.needs == "trials",
        "target": kind.needs == "target",
        "sequence": kind.structure.name == "hmm",
        "labels": kind.structure.name not in ("irt", "lda"),
        "text": kind.cells == "words",
        "covariance": kind.shaped,
        "variance_floor": kind.cells == "number" and kind.structure.name != "kmeans",
        "document_prior": kind.cells == "words",
        "topic_prior": kind.cells == "words",
        "e_step": kind.structure.name in ("mixture", "hmm"),
    }.get(option, True)


def options_suit(kind: ModelSpec, options: Options) -> None:
    for option, value in options.given().items():
        # These restate what the model is anyway.
        harmless = (option, value, kind.structure.name) in (
            ("e_step", "hard", "kmeans"),
            ("e_step", "mean-field", "lda"),
        ) or (option == "k" and isinstance(value, int))
        if not applies(option, kind) and not harmless:
            takers = [name for name, other in MODELS.items() if applies(option, other)]
            raise InputError(
                f"{flag(option)} does not apply to {options.model}; leave it out, or choose "
                f"--model {' or '.join(takers[:3])}",
                option=option,
            )
    if kind.needs and getattr(options, kind.needs) is None:
        what = "the column of trials, or their number" if kind.needs == "trials" else "the response"
        raise InputError(f"{options.model} needs --{kind.needs}: {what}", option=kind.needs)


def separate_roles(columns: Sequence[str], taken: Collection[str]) -> None:
    seen = set()
    for name in columns:
        if name in seen or name in taken:
            raise InputError(
                f"column {name} is used twice; take it out of --columns", option="columns"
            )
        seen.add(name)


def has_words(corpus: "Corpus") -> None:
    if not (corpus.counts.sum(1) * (1 if corpus.weights is None else corpus.weights)).any():
        raise InputError(
            "every document is empty, once stop words and rare words are dropped; "
            "give more or longer documents, or a table of word counts"
        )


def enough_data(data: "Data | Corpus", kind: ModelSpec, k: int) -> None:
    if not isinstance(data, Data):
        return
    if data.has_missing:
        rows = data.used if data.weight else data
        for name, line in zip(data.names, rows.values, strict=True):
            if np.isnan(line).all():
                raise InputError(f"column {name} has no values; leave it out", option="columns")
    if not data.weight:
        raise InputError("no row has all the cells that the model needs; leave a column out")
    if len(data.label_names) > k:
        raise InputError(
            f"the labels name {len(data.label_names)} groups ({listed(data.label_names)}) but k "
            f"is {k}; raise k or leave it out",
            option="k",
        )
    needed = k if kind.structure.name == "kmeans" else max(k, 2)
    if kind.cells == "number" and (found := _distinct_rows(data.used.values, needed)) < needed:
        cause = f"fewer than the {k} groups; lower k or" if found > 1 else "and so no spread;"
        message = f"the data has {counted(found, 'distinct row')}, {cause} add rows"
        raise InputError(message, option="k")


def _distinct_rows(values: Floats, enough: int) -> int:
    """Counted no further than is needed."""
    seen: set[bytes] = set()
    for first in range(0, values.shape[1], 2000):
        seen.update(
            map(
                np.ndarray.tobytes,
                np.nan_to_num(values[:, first : first + 2000].T + 0.0, nan=np.inf),
            )
        )
        if len(seen) >= enough:
            break
    return len(seen)


def fits_in_memory(data: "Data | Corpus", kind: ModelSpec, k: int, covariance: str | None) -> None:
    remedy = "lower k or use fewer columns"
    if isinstance(data, Data):
        rows, d = len(data), len(data.values)
        each = sum(map(len, data.levels.values())) or d * (1 + kind.shaped)
        if kind.needs == "target" or (kind.shaped and covariance in (None, "full", "tied")):
            each = d * d
            remedy += ", or --covariance diag" * kind.shaped
    else:
        rows, each = data.counts.shape
    limits = [
        (k * each, MOST_PARAMETERS, "numbers to keep for its groups", remedy),
        (k * rows, MOST_CELLS, "shares (rows x k)", "lower k or use fewer rows"),
        (k * (kind.structure.name == "hmm"), MOST_STATES, "states", "lower k"),
    ]
    for found, most, what, remedy in limits:
        if found > most:
            raise InputError(
                f"this model has {found:,} {what}, over the limit of {most:,}; {remedy}", option="k"
            )


def unused_rows(table: Table, data: "Data | Corpus", kind: ModelSpec) -> list[Notice]:
    rows, unlisted = list(table.empty_rows), 0
    if isinstance(data, Data) and data.has_missing and kind.structure.name != "hmm":
        unusable = np.flatnonzero(~informative(data.values, kind))
        rows += map(table.row_number, unusable[:6].tolist())
        unlisted = max(0, len(unusable) - 6)
    if not rows:
        return []
    lack = {"target": "a predictor or the target", "trials": "its count or its trials"}
    count = len(rows) + unlisted
    which = f"row {rows[0]}: it" if count == 1 else f"rows {listed(sorted(rows))}: each"
    if count > 6:
        which = f"{count:,} rows (first {listed(sorted(rows)[:5])}): each"
    message = f"Left out {which} lacks {lack.get(kind.needs, 'every value')}. Fill it in to use it."
    return [Notice("empty-rows", message)]


def small_weights(data: "Data | Corpus", options: Options) -> list[Notice]:
    """Weights scaled to sum to 1 would pass for a single row of data."""
    if data.weights is None or (total := data.weights.sum()) >= 0.25 * np.count_nonzero(
        data.weights
    ):
        return []
    message = (
        f"The weights in {options.row_weights} sum to only {total:.3g}, and they count as rows, so "
        "BIC and standard errors see that little data; scale them to sum to the number observed."
    )
    return [Notice("small-weights", message)]
