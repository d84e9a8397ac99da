"""What cannot be fitted, refused before any work with the place, the cause and the remedy."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np

from emtui.catalog import MODELS, Kind
from emtui.data import Data
from emtui.errors import InputError, Notice
from emtui.models.select import informative
from emtui.options import Options, flag
from emtui.table import Table
from emtui.text import counted, listed

if TYPE_CHECKING:
    from emtui.models.words import Corpus

MOST_PARAMETERS = 20_000_000
MOST_CELLS = 1_000_000_000  # rows x k: the shares of a whole table, 8 GB
MOST_STATES = 100


def applies(option: str, kind: Kind) -> bool:
    """Whether a model has any use for an option."""
    return {
        "k": kind.structure != "irt",
        "trials": kind.needs == "trials",
        "target": kind.needs == "target",
        "sequence": kind.structure == "hmm",
        "labels": kind.structure not in ("irt", "lda"),
        "text": kind.cells == "words",
        "covariance": kind.shaped,
        "variance_floor": kind.cells == "number" and kind.structure != "kmeans",
        "document_prior": kind.cells == "words",
        "topic_prior": kind.cells == "words",
        "e_step": kind.structure in ("mixture", "hmm"),
    }.get(option, True)


def options_suit(kind: Kind, options: Options) -> None:
    for option, value in options.given().items():
        # These restate what the model is anyway.
        harmless = (option, value, kind.structure) in (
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


def has_data(data: "Data | Corpus") -> None:
    if not isinstance(data, Data):
        if not (data.counts.sum(1) * (1 if data.weights is None else data.weights)).any():
            raise InputError(
                "every document is empty, once stop words and rare words are dropped; "
                "give more or longer documents, or a table of word counts"
            )


def enough_data(data: "Data | Corpus", kind: Kind, k: int) -> None:
    if not isinstance(data, Data):
        return
    for name, line in zip(data.names, data.values, strict=True):
        if np.isnan(line if data.weights is None else line[data.weights > 0]).all() and (
            data.weight or np.isnan(line).all()
        ):
            raise InputError(f"column {name} has no values; leave it out", option="columns")
    if not data.weight:
        raise InputError("no row has all the cells that the model needs; leave a column out")
    if len(data.label_names) > k:
        raise InputError(
            f"the labels name {len(data.label_names)} groups ({listed(data.label_names)}) but k "
            f"is {k}; raise k or leave it out",
            option="k",
        )
    if kind.cells == "number":
        needed = k if kind.structure == "kmeans" else max(k, 2)
        values = np.nan_to_num(data.used.values, nan=np.inf) if data.has_holes else data.used.values
        if np.unique(values[:, : 20 * needed], axis=1).shape[1] < needed:
            found = np.unique(values, axis=1).shape[1]
            if found < needed:
                cause = (
                    f"fewer than the {k} groups; lower k or"
                    if found < k and found > 1
                    else "so there is no spread to estimate;"
                )
                raise InputError(
                    f"the data has {counted(found, 'distinct row')}, {cause} add rows", option="k"
                )


def fits_in_memory(data: "Data | Corpus", kind: Kind, k: int) -> None:
    if isinstance(data, Data):
        rows, d = len(data), len(data.values)
        each = (
            d * d
            if kind.shaped or kind.needs == "target"
            else sum(map(len, data.levels.values())) or d
        )
    else:
        rows, each = data.counts.shape
    limits = [
        (k * each, MOST_PARAMETERS, "parameters", "lower k or use fewer columns"),
        (k * rows, MOST_CELLS, "shares (rows x k)", "lower k or use fewer rows"),
        (k * (kind.structure == "hmm"), MOST_STATES, "states", "lower k"),
    ]
    for found, most, what, remedy in limits:
        if found > most:
            raise InputError(
                f"this model has {found:,} {what}, over the limit of {most:,}; {remedy}", option="k"
            )


def unused_rows(table: Table, data: "Data | Corpus", kind: Kind) -> list[Notice]:
    rows = list(table.empty_rows)
    if isinstance(data, Data) and data.has_holes and kind.structure != "hmm":
        unusable = np.flatnonzero(~informative(data.values, kind))
        rows += [*map(table.row_number, unusable[:6]), *[len(table) * 2 + 9] * (len(unusable) - 6)]
    if not rows:
        return []
    lack = {"target": "a predictor or the target", "trials": "its count or its trials"}
    message = (
        f"Left out row{'s' * (len(rows) > 1)} {listed(sorted(rows))}: "
        f"{'each' if len(rows) > 1 else 'it'} lacks {lack.get(kind.needs, 'every value')}. "
        "Fill in the cells to use such a row."
    )
    return [Notice("empty-rows", message)]
