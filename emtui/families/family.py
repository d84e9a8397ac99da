"""What a mixture or a hidden Markov model asks of a family.

Values are columns x rows. Responsibilities and log densities are groups x rows, where a group is
one component of the mixture or one state of the chain.

Parameters may carry one more axis in front, of starts that advance together. `kernel`, what it
returns, and `m_step` then carry it too, so they count axes from the end.
"""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.errors import Notice
from emtui.core.expressions import Expression, Update
from emtui.engine.params import Block
from emtui.engine.spaces import Params
from emtui.families.truncation import Normals

# Sums of squares taken about the old mean lose this part to rounding when moved to the new one.
# Erring upwards, a group that leaps onto a far, narrow cluster gets there in two rounds, not
# with a variance of 0 that lowers the likelihood.
CANCELLED = 1e-14


class Kernel(Protocol):
    """A family's half of the E step at fixed parameters, for one batch of rows after another."""

    def prepare(self, packed: Any) -> Any:
        """Work that `log_density` and `sums` share."""
        return packed

    def log_density(self, prepared: Any) -> Floats:
        """log p(row | group) + the group's offset − `Family.constant`, in a fresh array."""

    def sums(self, prepared: Any, responsibilities: Floats) -> Any:
        """Σ over rows of responsibility x whatever the M step needs. Sums add across batches."""

    def statistics(self, sums: Any) -> Any:
        """What the M step reads, as a NamedTuple of arrays, whose `sizes` is Σ responsibility."""


class Family(Protocol):
    blocks: tuple[Block, ...]
    width: int  # numbers in a packed row
    work: int  # numbers that a pass keeps in cache for each row
    terms: int = 0  # in a group's log density of a row, if more than `width`
    # Rough seconds a round that do not grow with the rows: for each start, and for a whole stack.
    overhead: float = 0.0
    calls: float = 0.0
    discrete: bool = False  # rows repeat, and probabilities can be zero
    eased: Sequence[str] = ()  # otherwise, blocks in which a start must leave no zeros
    dear: bool = False  # packing rows costs much more than a pass over them
    measured: bool = False  # a row can lie any distance from a group, and drag it along
    outcomes: float = np.inf  # how many different rows there can be
    method: str = ""  # its M step in a sentence, unless that is a ratio of the table's sums
    textbook: str = ""  # begins the names of its steps in `textbook.py`, if they are there
    least_rows: float = 1.5  # a group with fewer has too little data

    def pack(self, values: Floats) -> Any:
        """A batch of rows in the form that kernels read."""

    def kernel(self, params: Params, offsets: Floats) -> Kernel: ...

    def q_function(self, statistics: Any, params: Params) -> float:
        """The family's part of Q: Σ responsibility x log p(row | group), without `constant`."""

    def m_step(self, statistics: Any, params: Params, fixed: Collection[str]) -> Params:
        """The family's blocks at the peak of `q_function`, with the fixed ones as they were."""

    def neutral(self) -> Params:
        """Any valid parameters that suit the data, from which starts are made."""

    def draw(self, params: Params, groups: Ints, like: Floats, rng: np.random.Generator) -> Floats:
        """New values for rows of the given groups, with the trials or predictors of `like`."""

    def fill(
        self, params: Params, values: Floats, responsibilities: Floats
    ) -> tuple[Floats, Floats]:
        """The expected value of each cell, were it missing, and its spread."""

    def normals(self, params: Params, values: Floats) -> Normals | None:
        """Of the columns in which `fill` could be negative, so that it can be cut at 0."""
        return None

    def outline(
        self, params: Params, values: Floats, responsibilities: Floats
    ) -> tuple[Floats, Floats]:
        """`fill` as pictures draw it, which needs a finite spread."""
        return self.fill(params, values, responsibilities)

    def means(self, params: Params) -> dict[str, Floats]:
        """Each group's, for the columns in which no parameter is the mean."""
        return {}

    def marginal(self, params: Params, columns: list[int]) -> Params | None:
        """Parameters for this class on those columns alone: quicker than missing out the rest."""
        return None

    def enough_rows(self, k: int) -> float:
        """For a group of a fit that is to win on BIC: as many as it has parameters of its own.

        A row brings a number for each column, so ten always do for independent columns.
        """
        own = sum(block.count // block.shape(k)[0] for block in self.blocks)
        return max(self.least_rows, min(own, 10))

    def roughened(self) -> Family:
        """The same with an M step that may stop short of its peak, if that is much quicker."""
        return self

    def constant(self, values: Floats) -> Floats | None:
        """The part of each row's log density that no parameter touches."""
        return None

    def embed(self, values: Floats) -> Floats:
        """Rows as points, near each other if they could share a group. NaN may stay."""
        return standardised(values)

    def rank(self, params: Params) -> Floats:
        """What groups are sorted by."""
        first = params[self.blocks[0].name]
        return first.reshape(len(first), -1)[:, 0]

    def collapsed(self, params: Params, sizes: Floats) -> Collection[int]:
        """Groups that have shrunk onto a few values, where the likelihood has no bound."""
        return ()

    def stopped_by_floor(self, params: Params, statistics: Any) -> Collection[int]:
        """Collapsed too, though above the floor: an inexact M step can stall on its way there."""
        return ()

    def notices(self, params: Params) -> list[Notice]:
        """What is amiss with the columns."""
        return []

    # For the screen's formulas. Without these, they give its density and the slopes of Q.

    def row_formula(self, params: Params, group: int, cells: Floats) -> Expression | None:
        """p(row | group), unless it is a product over the columns."""
        return None

    def cell_formula(
        self, params: Params, group: int, cells: Floats, column: int
    ) -> Expression | None:
        """One column's factor in p(row | group), for a cell that is not missing."""
        return None

    def updates(self, statistics: Any, params: Params, group: int) -> list[Update]:
        """How the M step that led to `params` set a group's numbers, in its first column."""
        return []


def standardised(values: Floats) -> Floats:
    """Centred on the median and scaled to unit spread, with wild values reined in."""
    points = np.zeros(values.shape)
    for point, column in zip(points, values, strict=True):
        seen = np.sort(column[~np.isnan(column)])
        if seen.size:
            low, middle, high = seen[[seen.size // 20, seen.size // 2, -1 - seen.size // 20]]
            reach = 3 * (high - low) or np.inf
            spread = (seen - middle).clip(-reach, reach).std()
            point[:] = (column - middle) / (spread or 1.0)
    return points.clip(-1e6, 1e6)


def blend(means: Floats, variances: Floats, responsibilities: Floats) -> tuple[Floats, Floats]:
    """Mean and standard deviation over groups, from each group's (groups x columns x rows)."""
    weights = responsibilities[:, None]
    mean = (weights * means).sum(0)
    return mean, np.sqrt((weights * (variances + (means - mean) ** 2)).sum(0))


def with_mass(mean: Floats, sd: Floats, value: float, share: Floats) -> tuple[Floats, Floats]:
    """Mean and standard deviation, once a `share` of the cells are exactly `value`."""
    rest = (1 - share).clip(0, 1)
    return value + rest * (mean - value), np.sqrt(rest * (sd**2 + (1 - rest) * (mean - value) ** 2))


def product(left: Floats, right: Any) -> Floats:
    """left @ right, with the groups of every start in one matrix product."""
    flat = left if left.ndim == 2 else left.reshape(-1, left.shape[-1])
    rows = len(flat)
    # BLAS works on four rows at a time, and takes longer over three than over four.
    if rows % 4 + (rows > 4) > 2 and min(right.shape) > 20 and right.size > 20_000:
        flat = np.concatenate([flat, flat[: -rows % 4]])
    return (flat @ right)[:rows].reshape(*left.shape[:-1], -1)


class Totals(NamedTuple):
    sizes: Floats
    features: Floats  # groups x features: Σ responsibility x feature


class Linear(Family):
    """An exponential family: log p(row | group) = coefficients(group) · features(row) + constant.

    Both steps are then one matrix product. A missing cell has all its features 0.
    """

    def features(self, values: Floats) -> Sequence[Floats | Flags]:
        """Arrays of features x rows, to be stacked."""
        raise NotImplementedError

    def coefficients(self, params: Params) -> list[Floats]:
        """Arrays of groups x features, one for each array of `features`."""
        raise NotImplementedError

    def pack(self, values: Floats) -> Any:
        return np.vstack([np.ones(values.shape[1]), *self.features(values)])

    def kernel(self, params: Params, offsets: Floats) -> Kernel:
        return _LinearKernel(np.concatenate([offsets[..., None], *self.coefficients(params)], -1))

    def q_function(self, statistics: Totals, params: Params) -> float:
        return float(np.vdot(np.concatenate(self.coefficients(params), 1), statistics.features))


class _LinearKernel(Kernel):
    def __init__(self, coefficients: Floats) -> None:
        self._coefficients = coefficients

    def log_density(self, prepared: Any) -> Floats:
        return product(self._coefficients, prepared)

    def sums(self, prepared: Any, responsibilities: Floats) -> Floats:
        return product(responsibilities, prepared.T)

    def statistics(self, sums: Floats) -> Totals:
        return Totals(sums[..., 0], sums[..., 1:])
