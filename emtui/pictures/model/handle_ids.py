"""What dragging a mark does, packed into the text of its handle."""

import json
from typing import Any, Literal


def handle_id(drags: Literal["centre", "entry", "line", "knob", "row"], *which: object) -> str:
    """None stands for an axis that moves nothing.

    centre, group, x, y: a group's mean, in the columns that run along x and y.
    entry, block, floor, x, y: the block's entries that x, and y's height above floor, stand for.
    line, group, predictor, pivot: a regression line, swung about its point at the pivot.
    knob, name: a lesson's knob, whose value is x.
    row, index, x, y: a row's cells in the columns with those names.
    """
    return json.dumps([drags, *which])


def unpacked(handle: str) -> list[Any]:
    return json.loads(handle) if handle.startswith("[") else [handle]
