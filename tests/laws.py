"""The laws of EM, each a function of a model's name and further options."""

from dataclasses import replace
from itertools import islice, pairwise

import numpy as np
import pytest
from samples import posed, varied

from emtui.engine.bound import bound_along, curve_along, line
from emtui.engine.em_run import EMRun
from emtui.engine.history import History
from emtui.engine.params import shown
from emtui.engine.rounds import evaluate
from emtui.engine.starting import first_start

ROUNDING = 1e-8


def begin(model, extra, seed=0, holes=False):
    columns, options = varied(model, extra, seed, holes=holes)
    problem = posed(columns, **options, seed=seed)
    return problem, first_start(problem.model, problem.options, rough=True)


def score_never_falls(model, extra):
    """Checked on bare steps, since a run would hide a fall by refusing the round."""
    for seed, holes in [(0, False), (1, True), (2, True)]:
        problem, params = begin(model, extra, seed, holes)
        engine, scores = problem.model, []
        for _ in range(15):
            score, statistics = engine.e_step(params)
            new = engine.m_step(statistics, params, ())
            assert (
                engine.q_function(statistics, new)
                >= engine.q_function(statistics, params) - ROUNDING
            )
            scores.append(score)
            params = new
        # A hard E step may give back the very partition that the start was made from.
        assert scores[-1] > scores[0] or (extra.get("e_step") == "hard" and np.ptp(scores) == 0)
        if extra.get("e_step") != "mean-field" and model != "lda":  # those E steps are local
            assert min(np.diff(scores)) > -ROUNDING
        em_run = EMRun(engine, begin(model, extra, seed, holes)[1], problem.options).run(40)
        assert min(np.diff(em_run.trace)) >= 0


def gap_closes_after_e_and_opens_after_m(model, extra):
    problem, start = begin(model, extra, holes=True)
    frames = list(islice(History(problem.model, start, problem.options), 1, 9))
    posterior = begin(model, {**extra, "e_step": None}, holes=True)[0].model.infer
    for before, frame in pairwise(frames):
        if frame.step == "M":
            assert frame.elbo >= before.elbo - ROUNDING
        if frame.log_likelihood is not None:
            assert frame.log_likelihood == pytest.approx(problem.model.log_likelihood(frame.params))
            assert frame.kl >= -ROUNDING
            if frame.step == "E":
                # A restricted q leaves a gap, unless the posterior is as certain as it is.
                certain = posterior(frame.params).shares.max(1).min() > 1 - 1e-6
                assert (
                    abs(frame.kl) < ROUNDING
                    if problem.model.exact
                    else certain or frame.kl > ROUNDING
                )


def gap_is_the_divergence(model, extra):
    """log L − ELBO, found without the data, equals KL(q ‖ posterior) summed over rows."""
    problem, start = begin(model, extra)
    frame = list(islice(History(problem.model, start, problem.options), 3))[-1]
    q = problem.model.infer(frame.q_params).shares
    exact = begin(model, {**extra, "e_step": None})[0].model.infer(frame.params).shares
    terms = q * np.log(np.where(q > 0, q, 1) / np.maximum(exact, 1e-300))
    assert frame.kl == pytest.approx(terms.sum(), abs=1e-7)


def bound_touches_peaks_and_lies_below(model, extra):
    problem, old = begin(model, extra, holes=True)
    engine, at = problem.model, np.array([-0.5, 0, 0.5, 0.98, 1, 1.02, 2])
    point = evaluate(engine, old)
    path = line(engine, (), old, engine.m_step(point.statistics, old, ()))
    bound, curve = bound_along(engine, point, path, at), curve_along(engine, path, at)
    assert bound[1] == pytest.approx(point.score)
    assert at[bound.argmax()] == 1
    assert not (bound > curve + ROUNDING).any()
    assert np.isnan(curve).all() == (model == "lda")


def fixed_blocks_stay_and_the_score_still_rises(model, extra):
    problem, start = begin(model, extra, holes=True)
    engine = problem.model
    for block in engine.blocks:
        params = start
        for _ in range(4):
            statistics = engine.e_step(params).statistics
            old, params = params, engine.m_step(statistics, params, [block.name])
            assert (
                engine.q_function(statistics, params)
                >= engine.q_function(statistics, old) - ROUNDING
            )
        np.testing.assert_array_equal(params[block.name], start[block.name])


def weight_equals_repeated_rows(model, extra):
    columns, options = varied(model, extra, holes=True)
    columns["unit"] = np.arange(80) // (8 if model.startswith("hmm") else 1)
    if model.startswith("hmm"):
        options["sequence"] = "unit"
    if "subject" in options:
        columns["unit"], options["subject"] = columns["who"], "unit"
    counts = np.random.default_rng(1).integers(0, 4, 80)[columns["unit"]]
    copies = [(row, copy) for copy in range(3) for row in np.flatnonzero(counts > copy)]
    rows, copy = np.array(copies).T
    repeated = {name: values[rows] for name, values in columns.items()}
    repeated["unit"] = repeated["unit"] + 1000 * copy
    weighted = posed({**columns, "w": counts}, **options, row_weights="w")
    start = first_start(weighted.model, weighted.options, rough=True)
    settings = replace(weighted.options, tol=0, max_iter=4, accelerate="none")
    one, other = (
        EMRun(problem.model, start, settings).run()
        for problem in (weighted, posed(repeated, **options))
    )
    np.testing.assert_allclose(one.trace, other.trace, rtol=1e-9)
    for name, value in one.point.params.items():
        np.testing.assert_allclose(value, other.point.params[name], rtol=1e-6, atol=1e-9)


def rewind_is_exact(model, extra):
    problem, start = begin(model, extra, holes=True)
    history = History(problem.model, start, problem.options)

    def snapshot(frame):
        values = shown(problem.model.blocks, frame.params).values()
        return frame.score, frame.elbo, [value.tobytes() for value in values]

    seen = [snapshot(frame) for frame in islice(history, 11)]
    assert [snapshot(history[index]) for index in range(len(seen))] == seen
    again = History(problem.model, history[2].params, problem.options)
    assert [snapshot(frame) for frame in islice(again, 1, len(seen) - 2)] == seen[3:]


LAWS = [
    score_never_falls,
    gap_closes_after_e_and_opens_after_m,
    bound_touches_peaks_and_lies_below,
    fixed_blocks_stay_and_the_score_still_rises,
    weight_equals_repeated_rows,
    rewind_is_exact,
]
