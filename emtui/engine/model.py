"""What the engine asks of a model."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.errors import Notice
from emtui.core.views import letter
from emtui.engine.params import Block
from emtui.engine.spaces import Params

SAME_PEAK = 0.01  # in log L; equal heights stand for equal peaks, whatever the labels


class Expectation(NamedTuple):
    """What an E step leaves: the ELBO that its q reaches, and q's sufficient statistics."""

    score: float
    statistics: Any


@dataclass(frozen=True, eq=False)
class Inference:
    """What a fit says about some rows."""

    responsibilities: Floats  # rows x groups
    labels: Ints | None = None  # the likeliest group, or the state on the likeliest path
    measures: Mapping[str, Floats] = field(default_factory=dict)  # as ability, in place of groups
    filled: Floats | None = None  # columns x rows; NaN where the cell was seen
    spread: Floats | None = None  # of `filled`: a standard deviation, or a level's probability
    log_density: Floats | None = None  # given the earlier rows of its series or subject, if any

    @property
    def shares(self) -> Floats:
        """The responsibilities, by the name that the manual gives them."""
        return self.responsibilities


class Model(Protocol):
    """A model bound to its data. Every method is pure."""

    k: int
    blocks: tuple[Block, ...]
    weight: float  # rows used, each counted as often as its weight
    cost: float  # rough seconds a pass, from sizes alone so that a search repeats exactly
    most_starts: int = 1  # in a stack that `e_step` and `m_step` can take, and that fits in cache
    budget: float = 3.0  # the most seconds, in the same terms, for the starts of a search
    enough_rows: float = 0.0  # in each group of a fit that is to win on BIC
    scale: float = 1.0  # of a sample: rows of the whole data that each of its rows stands for
    score_name: str = "log L"  # "bound" when q is restricted; "inertia" is scored as its negative
    exact: bool = True  # the E step closes the gap
    smooth: bool = True  # a round is differentiable in the parameters
    one_peak: bool = False  # more starts would be wasted
    starts_can_agree: bool = True
    rows_independent: bool = True  # `infer` on a few rows is cheap
    iterates_by_row: bool = False  # `infer` is dear even on a small table, so ask for few rows
    further_groups: tuple[str, ...] = ()  # after the k, with no parameters of their own
    has_density: bool = False  # `infer` gives each row's
    labelled: bool = False  # known labels name the groups
    trusted: bool = True  # its steps are emtui's own, so a round that lowers the score is not taken
    has_bound: bool = True  # there is a `q_function`

    def e_step(self, params: Params) -> Expectation:
        """q = p(hidden | data, params): the responsibilities, kept only as their sums."""

    def m_step(self, statistics: Any, params: Params, fixed: Collection[str]) -> Params:
        """The parameters that maximise `q_function`, with the fixed blocks as they were."""

    def q_function(self, statistics: Any, params: Params) -> float:
        """Q = Σ q log p(data, hidden | params), up to a constant. ELBO = Q + the entropy of q."""

    def log_likelihood(self, params: Params) -> float | None:
        """The curve above every bound; None if it cannot be computed."""

    def gap(self, statistics: Any, params: Params, score: float) -> float:
        """How far under its score an E step left the ELBO. Only a wrong one leaves any."""
        return 0.0

    def faults(self, seed: int) -> list[Notice]:
        """What a check of its steps finds wrong, unless they are `trusted`."""
        return []

    def group_names(self, known: Sequence[str], count: int) -> list[str]:
        """Of the classes: `known` labels, letters up to `count`, and the further groups."""
        return [*known, *map(letter, range(len(known), count)), *self.further_groups]

    def starts(self, rng: np.random.Generator, turns: Sequence[int]) -> list[Params]:
        """Starts for a search. Successive turns give starts of different kinds."""

    def rough_start(self, rng: np.random.Generator) -> Params:
        """A rough start, which leaves something to watch."""

    def infer(self, params: Params, rows: Ints | None = None, filling: bool = True) -> Inference:
        """Without `filling`, missing cells are left alone, which is quicker."""

    def repeats(self) -> tuple[Ints, Ints] | None:
        """If many rows are alike to `infer`: one of each kind, and each row's kind."""
        return None

    def sizes(self, statistics: Any) -> Floats:
        """Rows' worth of responsibility in each group."""

    def defaults(self) -> Params:
        """Even-handed values for the blocks that do not tell groups apart."""

    def arranged(self, params: Params, by: Params) -> Params:
        """`params`, relabelled in the way that puts the groups of `by` in a stable order."""

    def notices(self, params: Params, statistics: Any, fixed: Collection[str]) -> list[Notice]: ...

    def doubts(self, params: Params) -> Floats:
        """Weighted sums over whatever has a group: of 1, of −log(largest r), and of −Σ r log r."""
        raise NotImplementedError

    def reported(self, params: Params) -> dict[str, Any]:
        """Keys of a result that only some models have, as plain values."""
        return {}

    def variations(self, rng: np.random.Generator, params: Params, count: int) -> list[Params]:
        """Starts that keep most of a good fit and move one group."""
        return self.starts(rng, range(1, 1 + count))

    def partition(self, params: Params) -> Floats | None:
        """A fit as responsibilities, groups x some rows, from which its neighbours can start."""
        return None

    def starts_near(
        self, rng: np.random.Generator, partitions: Sequence[Floats], splits: int = 1
    ) -> list[Params]:
        """One from each partition into k groups, and `splits` from each into one group fewer."""
        return []

    @property
    def rough(self) -> Model:
        """The same with quicker steps, whose scores are right to about 1e-7 a row."""
        return self

    @property
    def classes(self) -> int:
        """How many a row is shared among."""
        return self.k + len(self.further_groups)

    def seconds(self, starts: int) -> float:
        """`cost`, for a stack."""
        return self.cost * starts

    @property
    def each_start(self) -> float:
        """What one more start adds to a stack's `seconds`."""
        return self.cost

    def smallest(self, statistics: Any) -> float:
        """Rows in the smallest group."""
        return float(self.sizes(statistics).min())

    def on_rows_of(self, sample: Model) -> Model:
        """The same model on the rows of another's sample."""
        return self

    def sample(self, rng: np.random.Generator, times: int = 1) -> Model:
        """The same model on few enough rows to try many starts, with scores on the same scale.

        `times` asks for that many times the usual number.
        """
        return self

    def collapsed(self, params: Params, statistics: Any) -> Collection[int]:
        """Groups that have shrunk onto a few values."""
        return ()

    def unit(self, score: float) -> float:
        """How much of the score is worth as much evidence as one unit of log-likelihood."""
        return self.scale
