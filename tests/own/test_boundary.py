"""A positive parameter whose best value is 0 is said to be so, and a small one is not."""

import numpy as np

import emtui


def kinds(data):
    return [each["kind"] for each in emtui.fit(data, model="factor", k=1).warnings]


def test_a_noise_variance_of_zero_is_on_the_boundary():
    assert "boundary" in kinds("iris")


def test_a_column_in_small_units_is_not():
    rng = np.random.default_rng(0)
    columns = (rng.normal(size=200) + rng.normal(size=(4, 200))) * [[1], [1], [1], [1e-3]]
    assert kinds(dict(zip("abcd", columns, strict=True))) == []
