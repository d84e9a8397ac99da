"""The fourteen covariance shapes, against mclust's peaks and their own definitions."""

import numpy as np
import pytest
from samples import cases, sample, some

import emtui
from emtui.core.shapes import SHAPES, WORDS

CASES = cases("reference", "shapes.json")


@pytest.mark.parametrize("name", [name for name in CASES if "bic" not in CASES[name]])
def test_defaults_reach_the_best_known_peak(name):
    case = CASES[name]
    result = emtui.fit(case["path"], **case["options"])
    assert result.log_likelihood == pytest.approx(case["log_likelihood"], abs=case["tolerance"])
    assert result.n_parameters == case["n_parameters"]
    np.testing.assert_allclose(result.params["means"], case["means"], rtol=0.01)


@pytest.mark.parametrize("name", [name for name in CASES if "bic" in CASES[name]])
def test_a_sweep_does_no_worse_than_mclust(name):
    case = CASES[name]
    result = emtui.fit(case["path"], model="gaussian", columns=case["columns"], k=range(1, 10))
    assert result.bic <= case["bic"] + case["tolerance"]
    assert len(result.sweep) == 3 + 8 * 14  # one group has only three different shapes


@pytest.mark.parametrize("holes", [False, True])
@pytest.mark.parametrize("name", SHAPES)
def test_groups_share_what_the_shape_says_and_no_more(name, holes):
    columns, options = sample("gaussian", rows=200, holes=holes)
    matrices = emtui.fit(columns, k=2, **options, covariance=name, n_init=1).params["covariances"]
    volumes = np.linalg.det(matrices) ** (1 / 3)
    one, other = matrices / volumes[:, None, None]
    shape = SHAPES[name]
    diagonal = np.allclose(matrices, matrices * np.eye(3), atol=1e-9)
    lengths = np.diag if diagonal else np.linalg.eigvalsh
    assert diagonal == (shape.orientation == "I")
    assert np.isclose(*volumes, rtol=1e-7) == (shape.volume == "E")
    assert np.allclose(lengths(one), 1) == (shape.proportions == "I")
    assert np.allclose(lengths(one), lengths(other), rtol=1e-7) == (shape.proportions != "V")
    assert np.allclose(one @ other, other @ one, atol=1e-7) == (shape.orientation != "V")


@pytest.mark.parametrize(("letters", "word"), WORDS.items())
def test_mclust_names_for_the_four_words(letters, word):
    assert emtui.fit("faithful", covariance=letters, n_init=1).provenance.options.covariance == word


def test_a_start_of_another_shape_is_refused():
    with pytest.raises(emtui.InputError, match="equal in volume for every group"):
        emtui.fit("faithful", covariance="EVV", start={"covariances": [1, 5]})


def test_axes_are_not_turned_among_columns_of_vastly_unlike_units():
    columns, options = sample("gaussian")
    columns["x2"] *= 1e20
    with pytest.raises(emtui.InputError, match=r"x2 is over 1e12 times that of x0.*; rescale"):
        emtui.fit(columns, **options, covariance="VEV")
    tried = {row["covariance"] for row in emtui.fit(columns, **options, k=range(2, 4)).sweep}
    assert tried == set(SHAPES) - {"EVE", "VVE", "EEV", "VEV"}


@pytest.mark.parametrize("seed", some([20, 0, 12, 21], 4))
@pytest.mark.parametrize("name", ["VEI", "VEE", "VVE", "VEV", None])
@pytest.mark.long_study
def test_a_group_on_one_repeated_row_never_passes_for_regular(name, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(200, 2)) * [1, 2] + 5 * rng.integers(2, size=(200, 1))
    x[:40] = 10, -3
    result = emtui.fit(x, model="gaussian", k=3 if name else range(1, 5), covariance=name)
    assert np.linalg.eigvalsh(result.params["covariances"]).min() > 1e-4


@pytest.mark.parametrize("name", ["EVI", "EVE", "EVV"])
@pytest.mark.parametrize("seed", some(range(4), 4))
def test_nor_does_a_flat_group_that_keeps_its_volume(name, seed):
    x = np.random.default_rng(seed).normal(size=(200, 4)) * [1, 2, 5, 9]
    x[:60, 0] = 0
    result = emtui.fit(x, k=3, covariance=name)
    flat = np.linalg.eigvalsh(result.params["covariances"]).min() < 1e-7
    assert not flat or "collapse" in [warning["kind"] for warning in result.warnings]
