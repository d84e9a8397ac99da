"""One column of a profile as lines of the findings, with a cell for each group."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from emtui.core import parsing
from emtui.core.text import number
from emtui.core.views import Cell, Row

_BAR, _LONGEST_NAME, _ROOM_FOR_LEVELS = 10, 24, 40
_MOST_NAMED = 4  # groups that leave room for a level's name in each cell

Shares = Sequence[Mapping[str, float]]


def profile_rows(entry: Mapping[str, Any], groups: int, narrow: bool) -> list[Row]:
    """If `narrow`, no cell holds the name of a level."""
    name, cells = _cut(entry["column"], _LONGEST_NAME), entry["by_group"][:groups]
    if "sd_by_group" in entry:
        lines = {
            name: _numbers(cells, entry["sd_by_group"][:groups], entry["differs_in"] == "spread")
        }
    else:
        lines = _levels(name, cells, not narrow and groups <= _MOST_NAMED)
    filled = round(_BAR * entry["strength"])
    bar = Cell("━" * filled, "accent") if filled else Cell("·", "faint")
    return [
        [label + " *" * (not entry["modelled"]), *own, "" if at else bar]
        for at, (label, own) in enumerate(lines.items())
    ]


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _numbers(means: Sequence[float | None], sds: Sequence[float | None], spread: bool) -> list[str]:
    """To three digits of the largest, or as many as tell the groups apart."""
    known = [mean for mean in means if mean is not None] or [0.0]
    usual = float(np.median([sd for sd in sds if sd] or [0.0]))
    largest, width = max(*map(abs, known), usual), max(max(known) - min(known), usual)
    if not 1e-4 < largest < 1e12:
        return ["" if mean is None else number(mean, 3) for mean in means]
    power = math.floor(math.log10(min(largest / 100, width / 10 or math.inf)))

    def spelled(value: float | None) -> str:
        return "" if value is None else f"{value:z,.{min(max(-power, 0), 9)}f}"

    return [spelled(x) + f" ± {spelled(sd)}" * spread for x, sd in zip(means, sds, strict=True)]


def _levels(name: str, groups: Shares, named: bool) -> dict[str, list[str]]:
    """A rating's mean; each group's commonest level, if those differ; or the levels that vary."""
    levels, shares = list(groups[0]), np.array([list(own.values()) for own in groups])
    scores, commonest = np.array(list(map(parsing.number, levels))), shares.argmax(1)
    if len(levels) > 3 and np.isfinite(scores).all():
        return {f"{name} (mean)": [number(mean, 2) for mean in (shares @ scores).tolist()]}
    short = [_cut(level, min(_ROOM_FOR_LEVELS // len(groups), _LONGEST_NAME)) for level in levels]
    named &= len({*short}) == len(levels)
    if len(levels) > 2 and named and (np.ptp(commonest) or len(groups) == 1):
        pairs = zip(commonest, shares.max(1), strict=True)
        return {name: [f"{short[at]} {share:.0%}" for at, share in pairs]}
    varying = np.sort(np.argsort(-np.ptp(shares, 0), kind="stable")[: min(len(groups), 3)])
    return {
        f"{name} = {_cut(levels[at], _LONGEST_NAME)}": [f"{x:.0%}" for x in shares[:, at]]
        for at in (varying if len(levels) > 2 else [-1])
    }
