"""What cannot be fitted, refused before any work with the place, the cause and the remedy."""

from typing import TYPE_CHECKING, cast

import numpy as np

from emtui.catalog import ModelSpec
from emtui.core.arrays import Floats
from emtui.core.data import Data
from emtui.core.errors import InputError, Notice
from emtui.core.shapes import shape_named
from emtui.core.text import counted, listed
from emtui.families.scales import measure
from emtui.options import Options
from emtui.problem.roles import Roles

if TYPE_CHECKING:
    from emtui.problem.words import Documents

MOST_PARAMETERS = 20_000_000
MOST_CELLS = 1_000_000_000  # rows x k: the responsibilities of a whole table, 8 GB
_LACKED = {"trials": "its count or its trials", "target": "a predictor or the target"}
_LACKED |= {"event": "its event", "covariates": "a covariate"}


def enough_data(data: Data | Documents, spec: ModelSpec, k: int) -> None:
    if not isinstance(data, Data):
        return
    if data.has_missing:
        rows = data.used if data.weight else data
        for name, column in zip(data.names, rows.values, strict=True):
            if np.isnan(column).all():
                raise InputError(f"column {name} has no values; leave it out", option="columns")
    if not data.weight:
        raise InputError("no row has all the cells that the model needs; leave a column out")
    if "event" in data.roles and not (data.used.values[data.column_of("event")] == 1).any():
        message = f"column {data.roles['event']} has no 1, so no time was observed; check --event"
        raise InputError(message, option="event")
    if len(data.label_names) > k:
        raise InputError(
            f"the labels name {len(data.label_names)} groups ({listed(data.label_names)}) but k "
            f"is {k}; raise k or leave it out",
            option="k",
        )
    needed = spec.fewest_distinct_rows(k)
    found = data.derived(needed, lambda: _distinct_rows(data.used.values, needed)) if needed else 0
    if found < needed:
        cause = f"fewer than the {k} groups; lower k or" if found > 1 else "and so no spread;"
        message = f"the data has {counted(found, 'distinct row')}, {cause} add rows"
        raise InputError(message, option="k")


def _distinct_rows(values: Floats, enough: int) -> int:
    """Counted no further than is needed."""
    seen: set[bytes] = set()
    for first in range(0, values.shape[1], 2000):
        rows = np.nan_to_num(values[:, first : first + 2000].T + 0.0, nan=np.inf)
        seen.update(map(np.ndarray.tobytes, rows))
        if len(seen) >= enough:
            break
    return len(seen)


def comparable_columns(data: Data | Documents, options: Options) -> None:
    """Turning an axis adds columns together, which would round the narrowest one away."""
    if not shape_named(options.covariance).mixes_columns:
        return
    spread = measure(cast(Data, data), options.variance_floor).spread
    if spread.max() > 1e12 * spread.min():
        wide, narrow = data.names[spread.argmax()], data.names[spread.argmin()]
        raise InputError(
            f"the spread of {wide} is over 1e12 times that of {narrow}, too unlike for "
            f"the axes of {options.covariance}; rescale one, or use --covariance full",
            option="covariance",
        )


def fits_in_memory(data: Data | Documents, spec: ModelSpec, k: int, covariance: str | None) -> None:
    d, structure = len(data.names), spec.structure
    each = spec.numbers_a_group(d, covariance)
    remedy = "lower k or use fewer columns"
    remedy += ", or --covariance diag" * (spec.numbers_a_group(d, "diag") < each)
    each = sum(map(len, data.levels.values())) or each
    limits = [
        (k * each, MOST_PARAMETERS, "numbers to keep for its groups", remedy),
        (k * len(data), MOST_CELLS, "shares (rows x k)", "lower k or use fewer rows"),
        (k, structure.most_groups, f"{structure.group_noun}s", "lower k"),
    ]
    for found, most, what, remedy in limits:
        if found > most:
            raise InputError(
                f"this model has {found:,} {what}, over the limit of {most:,}; {remedy}", option="k"
            )


def unused_rows(roles: Roles, data: Data | Documents, spec: ModelSpec) -> list[Notice]:
    table, options, left_out = roles.table, roles.options, np.setdiff1d(data.left_out, roles.firsts)
    blanks = () if roles.preparation.blank_steps else table.empty_rows
    rows = [*blanks, *map(table.row_number, left_out[:6].tolist())]
    if not (count := len(blanks) + len(left_out)):
        return []
    which = f"row {rows[0]}: it" if count == 1 else f"rows {listed(sorted(rows))}: each"
    if count > 6:
        which = f"{count:,} rows (first {listed(sorted(rows)[:5])}): each"
    lacked = [text for option, text in _LACKED.items() if getattr(options, option)]
    lacked = [spec.structure.lacked] * (not spec.roles) + lacked
    return [
        Notice("empty-rows", f"Left out {which} lacks {' or '.join(lacked)}. Fill it in to use it.")
    ]


def small_weights(data: Data | Documents, options: Options) -> list[Notice]:
    """Weights scaled to sum to 1 would pass for a single row of data."""
    weights = data.weights
    if weights is None or (total := weights.sum()) >= 0.25 * np.count_nonzero(weights):
        return []
    message = (
        f"The weights in {options.row_weights} sum to only {total:.3g}, and they count as rows, so "
        "BIC and standard errors see that little data; scale them to sum to the number observed."
    )
    return [Notice("small-weights", message)]
