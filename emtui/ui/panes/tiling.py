"""Sharing out a rectangle: tables get the height that they need, and charts the rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from textual.geometry import Region

type Plan = str | Beside | Stacked
Need = Callable[[str, int], int | None]  # a pane's rows at a width; None for as many as it gets

_FEWEST_ROWS = 9  # that a pane is left by one that is shown whole


@dataclass(frozen=True)
class Beside:
    parts: Sequence[Plan]
    weights: Sequence[float] = ()  # equal if left out

    def widths(self, width: int) -> list[int]:
        weights = self.weights or [1] * len(self.parts)
        edges = (round(width * edge / sum(weights)) for edge in accumulate(weights, initial=0))
        return [right - left for left, right in pairwise(edges)]


@dataclass(frozen=True)
class Stacked:
    parts: Sequence[Plan]
    whole: str = ""  # a part that gets what it needs before the others get their shares


def tiles(plan: Plan, area: Region, need: Need) -> Iterator[tuple[str, Region]]:
    x, y, width, height = area
    if isinstance(plan, str):
        yield plan, area
    elif isinstance(plan, Beside):
        for part, size in zip(plan.parts, plan.widths(width), strict=True):
            yield from tiles(part, Region(x, y, size, height), need)
            x += size
    else:
        for part, size in zip(plan.parts, _heights(plan, area, need), strict=True):
            yield from tiles(part, Region(x, y, width, size), need)
            y += size


def _needed(plan: Plan, width: int, need: Need) -> int | None:
    if isinstance(plan, str):
        return need(plan, width)
    widths = plan.widths(width) if isinstance(plan, Beside) else [width] * len(plan.parts)
    sizes = [_needed(part, size, need) for part, size in zip(plan.parts, widths, strict=True)]
    known = [size for size in sizes if size is not None]
    if len(known) < len(sizes):
        return None
    return max(known) if isinstance(plan, Beside) else sum(known)


def _heights(plan: Stacked, area: Region, need: Need) -> list[int]:
    """From the least need up, each gets it or an equal share. What is over is spread evenly."""
    parts, left = plan.parts, area.height
    needs = [_needed(part, area.width, need) or area.height for part in parts]
    order = sorted(range(len(parts)), key=lambda at: (parts[at] != plan.whole, needs[at], -at))
    heights = [0] * len(parts)
    for served, at in enumerate(order):
        waiting = len(parts) - served
        most = left // waiting
        if parts[at] == plan.whole:
            most = max(most, left - _FEWEST_ROWS * (waiting - 1))
        heights[at] = min(needs[at], most)
        left -= heights[at]
    return [size + (left + at) // len(parts) for at, size in enumerate(heights)]
