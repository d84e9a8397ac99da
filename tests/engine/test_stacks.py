"""Starts that advance together go exactly where each would go alone."""

import numpy as np
import pytest
from samples import posed, variants, varied

from emtui.engine.rounds import em_round
from emtui.engine.stacks import member, stacked


def stacks(model, extra):
    columns, options = varied(model, extra)
    return posed(columns, **options).model.most_starts > 1


STACKED = [(model, extra) for model, extra in variants() if stacks(model, extra)]


@pytest.mark.parametrize("holes", [False, True])
@pytest.mark.parametrize(("model", "extra"), STACKED, ids=str)
def test_a_round_of_a_stack_is_a_round_of_each(model, extra, holes):
    columns, options = varied(model, extra, holes=holes)
    engine = posed(columns, **options, k=3).model
    # One inner cycle, since an M step that iterates goes on while any start in the stack gains.
    engine.family = engine.family.roughened()
    starts = engine.starts(np.random.default_rng(0), range(5))
    assert len(starts) > 1
    together = em_round(engine, stacked(starts), ())
    for index, start in enumerate(starts):
        alone = em_round(engine, start, ())
        assert together.score[index] == pytest.approx(alone.score, rel=1e-8)
        for name, value in member(together.following, index).items():
            np.testing.assert_allclose(value, alone.following[name], rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize(("model", "extra"), STACKED, ids=str)
def test_a_rough_score_is_within_a_millionth_a_row(model, extra):
    columns, options = varied(model, extra)
    engine = posed(columns, **options).model
    (start,) = engine.starts(np.random.default_rng(0), [0])
    exact, rough = engine.e_step(start)[0], engine.rough.e_step(start)[0]
    assert rough == pytest.approx(exact, abs=1e-6 * engine.weight)
