"""What dragging a mark does, packed into the text of its handle."""

import json
from collections.abc import Sequence
from typing import Any


def centre_grip(group: int, x: int | None = None, y: int | None = None) -> str:
    """Moves a group's mean, in the columns that run along x and y."""
    return json.dumps(["centre", group, x, y])


def entry_grip(
    block: str, x: Sequence[int] | None = None, y: Sequence[int] | None = None, floor: float = 0.0
) -> str:
    """Sets the entries of a block that x, and y's height above `floor`, stand for."""
    return json.dumps(["entry", block, floor, x, y])


def line_grip(group: int, predictor: int, pivot: float) -> str:
    """Swings a regression line about its point at `pivot`."""
    return json.dumps(["line", group, predictor, pivot])


def unpacked(handle: str) -> list[Any]:
    return json.loads(handle) if handle.startswith("[") else [handle]
