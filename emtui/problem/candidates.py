"""The rows of a choice by BIC, and which of them wins."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from emtui.engine.search.search import Search
from emtui.engine.spaces import Params

CLOSE = 6.0  # in BIC: a smaller difference is not strong evidence (Kass and Raftery, 1995)
_MOST_OF_GAIN = 0.7


@dataclass(frozen=True, eq=False)
class Candidate:
    k: int
    covariance: str | None
    criteria: dict[str, Any]
    start: Params  # of its best run
    collapsed: bool
    too_small: bool  # a group has too few rows for its parameters
    cut_short: bool  # of a search in full, so it may have a higher peak
    search: Search | None = None  # if it had one in full
    baseline: bool = False  # there only for a given k to be tested against

    def row(self) -> dict[str, Any]:
        shape = {"covariance": self.covariance} if self.covariance else {}
        flags = {name: getattr(self, name) for name in ("collapsed", "too_small", "cut_short")}
        return {"k": self.k, **shape, "log_likelihood": None, **self.criteria, **flags}

    @cached_property
    def standing(self) -> tuple[bool, bool, float]:
        return standing({**vars(self), **self.criteria})


def standing(row: Mapping[str, Any]) -> tuple[bool, bool, float]:
    """The lowest wins: by BIC, but a collapsed or too small group never beats a regular fit."""
    return row["collapsed"], row.get("too_small", False), row["bic"]


def best(candidates: Sequence[Candidate]) -> Candidate:
    return min(candidates, key=lambda each: each.standing)


def elbow(candidates: Sequence[Candidate], chosen: Candidate) -> tuple[int, float] | None:
    """The least k with most of the chosen fit's gain in BIC over one group, and its part of it.

    None unless that halves five groups or more. With many rows BIC adds groups for slight gains.
    """
    regular = [each for each in candidates if not (each.collapsed or each.too_small)]
    ones = [each.criteria["bic"] for each in regular if each.k == 1]
    if chosen.k < 5 or not ones or (whole := min(ones) - chosen.criteria["bic"]) <= CLOSE:
        return None
    gains = [(each.k, (min(ones) - each.criteria["bic"]) / whole) for each in regular]
    enough = [(k, part) for k, part in gains if part >= _MOST_OF_GAIN and 2 * k <= chosen.k]
    return min(enough, key=lambda each: (each[0], -each[1]), default=None)


def simpler_rivals(candidates: Sequence[Candidate], chosen: Candidate) -> list[Candidate]:
    """For each smaller k that BIC cannot tell from the chosen one, its best fit."""
    close = (False, False, chosen.criteria["bic"] + CLOSE)
    rivals = [each for each in candidates if each.k < chosen.k and each.standing <= close]
    return [best([x for x in rivals if x.k == k]) for k in sorted({each.k for each in rivals})]
