"""Hidden Markov models: each step's group depends on the step before. EM here is Baum-Welch."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.data import Data
from emtui.core.errors import Notice
from emtui.core.expressions import Term, Update
from emtui.core.text import listed
from emtui.core.views import letter
from emtui.engine import parallel
from emtui.engine.model import Expectation, Inference
from emtui.engine.parallel import arithmetic
from emtui.engine.params import GROUPS, Block
from emtui.engine.spaces import Params, Simplex, log
from emtui.engine.stacks import unstacked
from emtui.families.family import Family, Kernel
from emtui.models import batches
from emtui.models.group_notices import EMPTY
from emtui.models.grouped import Grouped
from emtui.models.hmm.segments import Segments, seconds
from emtui.models.hmm.starts import STICKY, observed_transitions, random_transitions
from emtui.models.hmm.trellis import Trellis
from emtui.models.starts.partitions import Random
from emtui.models.starts.starter import Starter, softened

_TEXTBOOK = {"gaussian": "hmm"}  # its name there, for each family that it has in a chain
_USUAL_STACK = 20  # starts
# A sample of a long series: enough stretches to meet rare states, each long enough to show stays.
_WINDOWS, _WINDOW = 40, 250


class Counts(NamedTuple):
    beginnings: Floats
    moves: Floats
    emissions: Any


class HiddenMarkov(Grouped):
    noun = "state"
    rows_independent = False

    def __init__(self, family: Family, data: Data, k: int, e_step: str = "exact") -> None:
        super().__init__(family, data, k)
        self._e_step, self._simplex = e_step, Simplex([k])
        if e_step != "exact":
            self.exact = self.smooth = False
            self.score_name = "bound"
            self.starts_can_agree = e_step == "hard"  # mean-field's own E step has many peaks
        self.blocks = (
            Block("initial", "π", self._simplex, (GROUPS,), k - 1, "P(first)", "mixing"),
            Block(
                "transitions",
                "T",
                self._simplex,
                (GROUPS, GROUPS),
                k * (k - 1),
                "P(next)",
                "mixing",
            ),
            *family.blocks,
        )
        self.most_starts = batches.most_starts(family, len(data), k) if self.exact else 1
        self._constant = batches.constant_total(family, data)
        self._lay_out(1)
        self._allow(len(data))

    def _lay_out(self, starts: int) -> None:
        data, k = self.data, self.k
        self._trellis = Trellis(self.family, data, k, starts, self._constant)
        segments = self._trellis.segments
        chain = seconds(len(segments.rows), len(segments.first), k, segments.linked)
        shared, each = np.add(chain, batches.cost(self.family, data, k)) * (1 if self.exact else 5)
        self._cost = float(shared), float(each)

    @cached_property
    def rough(self) -> Self:
        """It runs the search's stacks, which are quickest with longer segments."""
        rough = super().rough
        if self.most_starts > 1:
            rough._lay_out(min(self.most_starts, _USUAL_STACK))
        return rough

    def _posterior(
        self, params: Params, kernel: Kernel, segments: Segments
    ) -> tuple[float, Floats, Floats]:
        if self.exact:
            return self._trellis.exact(params, kernel, segments, single=self._single)
        return self._trellis.restricted(params, kernel, segments, self._e_step == "hard")

    def e_step(self, params: Params) -> Expectation:
        """Each step's responsibilities given the whole series, and the expected moves."""
        kernel = self.family.kernel(params, np.zeros(params["initial"].shape))
        segments = self._trellis.segments
        score, cells, moves = self._posterior(params, kernel, segments)
        if self.data.steps is not None and segments.observed is not None:
            cells *= segments.observed  # a step without a row emits nothing
        responsibilities = cells.reshape(*cells.shape[:-2], -1)
        (sums,) = parallel.total(
            lambda batch: (
                kernel.sums(kernel.prepare(batch.packed()), responsibilities[..., batch.rows]),
            ),
            self._trellis.batches,
        )
        beginnings = cells[..., 0, segments.first].sum(-1) * (params["initial"] > 0)
        return Expectation(score, Counts(beginnings, moves, kernel.statistics(sums)))

    def log_likelihood(self, params: Params) -> float:
        kernel, trellis = self.family.kernel(params, np.zeros(self.k)), self._trellis
        return trellis.exact(params, kernel, trellis.segments, single=self._single)[0]

    def doubts(self, params: Params) -> Floats:
        kernel, trellis = self.family.kernel(params, np.zeros(self.k)), self._trellis
        cells = trellis.exact(params, kernel, trellis.unweighted, single=self._single)[1]
        terms = batches.doubts(cells.reshape(self.k, -1))
        return terms.sum(1) if trellis.counted is None else terms @ trellis.counted

    def m_step(self, statistics: Counts, params: Params, fixed: Collection[str]) -> Params:
        """P(begin) or P(move) = its expected count, over the total of its kind."""
        new = {**params, **self.family.m_step(statistics.emissions, params, fixed)}
        for name, counts in (("initial", statistics.beginnings), ("transitions", statistics.moves)):
            if name not in fixed:
                new[name] = self._simplex.normalised(counts, params[name])
        return new

    def q_function(self, statistics: Counts, params: Params) -> float:
        beginnings = statistics.beginnings @ log(params["initial"])
        moves = np.vdot(statistics.moves, log(params["transitions"]))
        return float(beginnings + moves) + self.family.q_function(statistics.emissions, params)

    def updates(self, statistics: Counts, params: Params, group: int) -> list[Update]:
        name, to, (firsts, moves, _) = letter(group), (group + 1) % self.k, statistics
        moved = Term(f"moves {name}→{letter(to)}", moves[group, to])
        begun = Term(f"r({name}) at first steps", firsts[group]) / Term("series", firsts.sum())
        return [
            *super().updates(statistics, params, group),
            Update(
                "transitions", (group, to), moved / Term(f"moves from {name}", moves[group].sum())
            ),
            Update("initial", (group,), begun),
        ]

    @property
    def textbook(self) -> str:
        return _TEXTBOOK.get(self.family.textbook, "") * self._is_plain

    def _of_family(self, statistics: Counts) -> Any:
        return statistics.emissions

    @cached_property
    def order(self) -> Ints:
        """The rows, a sequence after another."""
        return self.data.series()[0]

    def infer(self, params: Params, rows: Ints | None = None, filling: bool = True) -> Inference:
        """Labels follow the Viterbi path. A few rows cost as much as all."""
        kernel, segments = self.family.kernel(params, np.zeros(self.k)), self._trellis.unweighted
        by_step = np.empty(segments.rows.shape)
        with arithmetic():
            cells = self._trellis.exact(params, kernel, segments, by_step, self._single)[1]
            cells = cells if self.exact else self._posterior(params, kernel, segments)[1]
            path = self._trellis.likeliest_path(params, kernel)
        places = segments.places(len(self.data))[slice(None) if rows is None else rows]
        responsibilities = cells.reshape(self.k, -1).take(places, 1)
        labels, logs = path.take(places), by_step.take(places)
        data = self.data if rows is None else self.data.take(rows)
        return self._inference(params, data, responsibilities, labels, logs, filling)

    def hidden(self, params: Params, count: int, rng: Random) -> Ints:
        draws = rng.random(count)
        options = [
            np.searchsorted(row.cumsum()[:-1], draws).tolist() for row in params["transitions"]
        ]
        states = [int(rng.choice(self.k, p=params["initial"]))]
        for step in range(1, count):
            states.append(options[states[-1]][step])
        return np.array(states)

    def hidden_again(self, params: Params, rng: Random) -> Ints:
        begins = self._trellis.begins
        lengths = np.diff(np.flatnonzero(begins), append=len(begins)).tolist()
        states = np.hstack([self.hidden(params, length, rng) for length in lengths])
        return states[self._trellis.with_rows][np.argsort(self.order)]

    def defaults(self) -> Params:
        even = np.full(self.k, 1 / self.k)
        return {"initial": even, "transitions": np.tile(even, (self.k, 1)), **super().defaults()}

    @cached_property
    def _starter(self) -> Starter:
        windows = self._windows(
            np.random.default_rng(0), 3 * _WINDOWS if self.scale > 1 else _WINDOWS
        )
        return Starter(self.family, windows, self.k)

    def _fitted(self, responsibilities: Floats, rng: Random | None = None) -> list[Params]:
        count = len(responsibilities)
        return self._chains(
            responsibilities, rng.choice([0, STICKY], count) if rng else np.zeros(count)
        )

    def _chains(self, responsibilities: Floats, stickiness: Floats) -> list[Params]:
        emissions, used = self._starter.fit(responsibilities)
        initial = np.full(used.shape[:2], 1 / self.k)
        transitions = observed_transitions(used, stickiness)
        return unstacked({"initial": initial, "transitions": transitions, **emissions})

    def _drawn(self, rng: Random, turns: Sequence[int]) -> list[Params]:
        """Every third has states that differ little in one step, but may differ much over many."""
        at = np.array(turns)
        alike = at % 3 == 2
        partitions = self._starter.partitions(rng, np.where(alike, 1, at).tolist())
        partitions[alike] = softened(partitions[alike])
        starts = self._chains(partitions, STICKY * (at % 3 == 1))
        drawn = random_transitions(rng, self.k, 0.9 * (at % 2))
        return [
            {**start, "transitions": transitions} if soft else start
            for start, transitions, soft in zip(starts, drawn, alike, strict=True)
        ]

    def rough_start(self, rng: Random) -> Params:
        partitions = self._starter.partitions(rng, [0 if self.exact else 1])
        return self._fitted(softened(partitions) if self.exact else partitions)[0]

    def sample(self, rng: Random, times: int = 1) -> HiddenMarkov:
        if len(self.data) <= (times + 2) * _WINDOWS * _WINDOW:
            return self
        windows = self._windows(rng, times * _WINDOWS)
        return self.on_rows(windows, len(self.data) / len(windows))

    def _windows(self, rng: Random, count: int) -> Data:
        """Stretches from all along the series, in order, weighted to stand for the whole."""
        weights = np.ones(len(self.data)) if self.data.weights is None else self.data.weights
        places = np.flatnonzero(weights[self.order])
        if len(places) > count * _WINDOW:
            gap = len(places) // count
            firsts = gap * np.arange(count) + rng.integers(gap - _WINDOW + 1, size=count)
            places = places[(firsts[:, None] + np.arange(_WINDOW)).ravel()]
        rows = self.order[places]
        begins = self._trellis.begins[self._trellis.with_rows][places]
        sequence = np.cumsum(begins | (np.diff(places, prepend=-2) > 1), dtype=np.intp)
        scaled = weights[rows] * (self.weight / weights[rows].sum())
        return replace(self.data.take(rows), sequence=sequence, weights=scaled)

    def notices(self, params: Params, statistics: Counts, fixed: Collection[str]) -> list[Notice]:
        notices = super().notices(params, statistics, fixed)
        left = statistics.moves.sum(1) / self.row_weight
        unknown = np.flatnonzero((left < 0.01) & (self.sizes(statistics) > EMPTY * self.row_weight))
        if len(unknown) and self.k > 1 and "transitions" not in fixed:
            message = (
                f"No step follows state {listed(map(letter, unknown.tolist()))}, so its "
                "transitions have no estimate. Lower k, add data, or for lone rows fit a mixture."
            )
            notices.append(Notice("no-finite-estimate", message))
        return notices

    def interchangeable(self, params: Params, group: int) -> Flags:
        return np.abs(params["transitions"] - params["transitions"][group]).max(1) < 0.02
