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
from emtui.models.hmm import restricted
from emtui.models.hmm.forward_backward import Chain, smooth, viterbi
from emtui.models.hmm.segments import Segments, lay_out, seconds
from emtui.models.hmm.semirings import LOGS, PROBABILITIES
from emtui.models.hmm.starts import STICKY, observed_transitions, random_transitions
from emtui.models.starts.partitions import Random
from emtui.models.starts.starter import Starter, softened

# Probabilities are raised to this so that nothing underflows. If that mattered, logs are used.
_LEAST = 1e-30
_LOG_NEVER = -1e9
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
        """Segments of the length that suits a stack of so many starts."""
        data, k = self.data, self.k
        self.segments = segments = lay_out(data, k, starts)
        cells = segments.rows.ravel()
        spans = batches.spans(self.family, len(cells), k)
        self._batches = batches.cut(self.family, data.values.take(cells, 1), spans, dear=True)
        self._labels = None if data.labels is None else data.labels[cells]
        observed = np.ones(segments.rows.shape) if segments.observed is None else segments.observed
        counted = segments.weights * observed
        self._counted = None if (counted == 1).all() else counted.ravel()
        self._firsts = np.flatnonzero(segments.first)  # the cell of each sequence's first step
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

    def _emissions(
        self,
        kernel: Kernel,
        groups: tuple[int, ...],
        in_logs: bool = True,
        tops: Floats | None = None,
    ) -> tuple[Floats, Any]:
        """States x steps x segments, each relative to its best state, and the log of the rest.

        `tops` is given each cell's part of that rest, without the family's constant.
        """
        emissions, observed = np.empty((*groups, self.segments.rows.size)), self.segments.observed

        def summed(batch: batches.Batch) -> tuple[Floats]:
            scores, out = (
                kernel.log_density(kernel.prepare(batch.packed())),
                emissions[..., batch.rows],
            )
            if self._labels is not None:
                batches.mask_by_labels(scores, self._labels[batch.rows])
            if self.data.initial is not None:
                own = slice(*np.searchsorted(self._firsts, [batch.rows.start, batch.rows.stop]))
                odds = log(self.k * self.data.initial[:, own])
                scores[..., self._firsts[own] - batch.rows.start] += odds
            if observed is not None:
                scores[..., ~observed.ravel()[batch.rows]] = 0
            top = batches.ceiling(scores)[..., 0, :]
            if tops is not None:
                tops.reshape(-1)[batch.rows] = top
            np.subtract(scores, top[..., None, :], out=out if in_logs else scores)
            if self._single and not in_logs:
                batches.exponentiate(single := scores.astype(np.float32), single)
                np.copyto(out, single)
            elif not in_logs:
                batches.exponentiate(scores, out)
            return (top.sum(-1) if self._counted is None else top @ self._counted[batch.rows],)

        (rest,) = parallel.total(summed, self._batches)
        return emissions.reshape(*groups, *self.segments.rows.shape), rest + self._constant

    def _begun(self, params: Params) -> Params:
        """Even initial probabilities, where `_emissions` weighs them by each sequence's own."""
        even = np.full(self.k, 1 / self.k)
        return params if self.data.initial is None else {**params, "initial": even}

    def _exact(
        self, params: Params, kernel: Kernel, segments: Segments, by_step: Floats | None = None
    ) -> tuple[float, Floats, Floats]:
        """log L, the weighted probability of each state in each cell, and the expected moves.

        `by_step` is given each cell's log density given the past, without the family's constant.
        """
        params = self._begun(params)
        initial, transitions = params["initial"], params["transitions"]
        raised = np.maximum(transitions, _LEAST)
        stride = int(150 / max(-np.log10(raised.min()), 1e-3))
        cells, rest = self._emissions(kernel, initial.shape, in_logs=False, tops=by_step)
        score, moves = smooth(
            Chain(PROBABILITIES, np.maximum(initial, _LEAST), raised, stride),
            cells,
            segments,
            by_step,
        )
        firsts = cells[..., 0, segments.first]
        if moves[transitions < _LEAST].sum() + firsts[initial < _LEAST].sum() > 1e-10:
            cells, rest = self._emissions(kernel, initial.shape, tops=by_step)
            score, moves = smooth(Chain(LOGS, *_logs(params), 1), cells, segments, by_step)
        return score + rest, cells, moves * (transitions > 0)

    def _restricted(
        self, params: Params, kernel: Kernel, segments: Segments
    ) -> tuple[float, Floats, Floats]:
        """The same for a hard or mean-field q, with its bound in place of log L."""
        cells, rest = self._emissions(kernel, (self.k,))
        weights = segments.in_order(np.broadcast_to(segments.weights, segments.rows.shape))
        logs = log(self._begun(params)["initial"]), log(params["transitions"])
        series = restricted.LogChain(segments.in_order(cells).copy(), self._begins, weights, *logs)
        if self._e_step == "hard":
            q = (
                segments.in_order(viterbi(*logs, cells, segments)) == np.arange(self.k)[:, None]
            ) * 1.0
        else:
            exact = self._exact(params, kernel, self._unweighted)[1]
            q = restricted.mean_field(series, segments.in_order(exact))
        bound, moves = restricted.bound_and_moves(series, q)
        return bound + rest, segments.in_cells(q * weights), moves

    def _posterior(
        self, params: Params, kernel: Kernel, segments: Segments
    ) -> tuple[float, Floats, Floats]:
        return (self._exact if self.exact else self._restricted)(params, kernel, segments)

    def e_step(self, params: Params) -> Expectation:
        """Each step's responsibilities given the whole series, and the expected moves."""
        kernel = self.family.kernel(params, np.zeros(params["initial"].shape))
        score, cells, moves = self._posterior(params, kernel, self.segments)
        if self.data.steps is not None and self.segments.observed is not None:
            cells *= self.segments.observed  # a step without a row emits nothing
        responsibilities = cells.reshape(*cells.shape[:-2], -1)
        (sums,) = parallel.total(
            lambda batch: (
                kernel.sums(kernel.prepare(batch.packed()), responsibilities[..., batch.rows]),
            ),
            self._batches,
        )
        beginnings = cells[..., 0, self.segments.first].sum(-1) * (params["initial"] > 0)
        return Expectation(score, Counts(beginnings, moves, kernel.statistics(sums)))

    def log_likelihood(self, params: Params) -> float:
        return self._exact(params, self.family.kernel(params, np.zeros(self.k)), self.segments)[0]

    def doubts(self, params: Params) -> Floats:
        kernel = self.family.kernel(params, np.zeros(self.k))
        cells = self._exact(params, kernel, self._unweighted)[1].reshape(self.k, -1)
        terms = batches.doubts(cells)
        return terms.sum(1) if self._counted is None else terms @ self._counted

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

    @cached_property
    def _with_rows(self) -> Flags | slice:
        """Of the steps in order, those that have a row."""
        observed = self.segments.observed
        return slice(None) if observed is None else self.segments.in_order(observed)

    @cached_property
    def _begins(self) -> Flags:
        return self.segments.in_order(
            self.segments.first & (np.arange(len(self.segments.rows)) == 0)[:, None]
        )

    @cached_property
    def _unweighted(self) -> Segments:
        return replace(self.segments, weights=np.ones(len(self.segments.weights)))

    def infer(self, params: Params, rows: Ints | None = None, filling: bool = True) -> Inference:
        """Labels follow the Viterbi path. A few rows cost as much as all."""
        kernel, segments = self.family.kernel(params, np.zeros(self.k)), self._unweighted
        by_step = np.empty(segments.rows.shape)
        with arithmetic():
            cells = self._exact(params, kernel, segments, by_step)[1]
            cells = cells if self.exact else self._restricted(params, kernel, segments)[1]
            scores = self._emissions(kernel, (self.k,))[0]
            path = viterbi(*_logs(self._begun(params)), scores, segments)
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
        lengths = np.diff(np.flatnonzero(self._begins), append=len(self._begins)).tolist()
        states = np.hstack([self.hidden(params, length, rng) for length in lengths])
        return states[self._with_rows][np.argsort(self.order)]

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
        begins = self._begins[self._with_rows][places]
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


def _logs(params: Params) -> tuple[Floats, Floats]:
    initial, transitions = (
        np.where(params[name] > 0, log(params[name]), _LOG_NEVER)
        for name in ("initial", "transitions")
    )
    return initial, transitions
