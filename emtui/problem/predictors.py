"""The predictors of a regression or of membership, with text spread over indicator columns."""

from collections.abc import Mapping, Sequence

import numpy as np

from emtui.core.data import Data
from emtui.core.errors import InputError
from emtui.core.table import Column, Table
from emtui.options import flag
from emtui.problem.coding import coded, numbers
from emtui.problem.names import is_boolean

_MOST_LEVELS = 200  # each is a coefficient in every group


def predictors(
    table: Table,
    columns: Sequence[Column],
    known: Mapping[str, tuple[str, ...]],
    applying: bool,
    option: str,
) -> Data:
    """A text column's first level is the baseline. A fit that is applied says which are text."""
    lines, levels = {}, {}
    for column in columns:
        name, is_text = column.name, column.levels is not None and not is_boolean(column)
        if not (known.get(name) if applying else is_text):
            lines[name] = numbers(table, column, option)
            continue
        codes, levels[name] = coded(table, column, known.get(name))
        if not 1 < (count := len(levels[name])) <= _MOST_LEVELS:
            cause = f"{count:,} levels, over the limit of {_MOST_LEVELS}" if count > 1 else ""
            raise InputError(
                f"column {name} has {cause or 'only one level'}, so it cannot be a predictor; "
                f"leave it out of {flag(option)}",
                option=option,
            )
        for code, level in enumerate(levels[name][1:], 1):
            lines[f"{name}={level}"] = np.where(np.isnan(codes), np.nan, codes == code)
    values = np.array(list(lines.values()), float)
    return Data(tuple(lines), values, levels=levels, row_number=table.row_number)
