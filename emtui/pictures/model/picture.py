"""One of the pictures that a model can be shown by."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from emtui.core.views import View
from emtui.pictures.model.groups import Subject

Draw = Callable[..., View]

_MOST_PAGES = 16


@dataclass(frozen=True)
class Picture:
    draw: Callable[[Subject], View]
    across: int | None = None  # the column of the data along x, for finding a clicked row
    up: int | None = None
    whole_series: bool | None = None  # set when x is the step of a series
    reported: bool = False  # worth a place in a report, besides the first


def pages(draw: Draw, count: int, a_page: int) -> list[Picture]:
    numbers = range(min(-(-count // a_page), _MOST_PAGES))
    return [Picture(partial(draw, page=page), reported=True) for page in numbers]
