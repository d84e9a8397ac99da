from itertools import islice

import numpy as np
import pandas as pd
import polars as pl
import pytest
from samples import sample

import emtui

COLUMNS, _ = sample("gaussian", holes=True)
ARRAY = np.array(list(COLUMNS.values())).T
FORMS = {
    "array": ARRAY,
    "rows": ARRAY.tolist(),
    "dict": COLUMNS,
    "pandas": pd.DataFrame(COLUMNS),
    "polars": pl.DataFrame(COLUMNS, nan_to_null=True),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_data_gives_the_same_fit_and_labels(form):
    usual, fit = emtui.fit(COLUMNS, k=2, n_init=1), emtui.fit(FORMS[form], k=2, n_init=1)
    assert fit.log_likelihood == pytest.approx(usual.log_likelihood)
    assert fit.params["covariances"].shape == (2, 3, 3)
    np.testing.assert_array_equal(usual.predict(FORMS[form]), usual.predict())
    np.testing.assert_array_equal(fit.predict(COLUMNS), usual.predict())


def test_a_missing_code_applies_to_arrays_too():
    fit = emtui.fit(np.nan_to_num(ARRAY, nan=-999), missing=-999, k=1)
    assert fit.log_likelihood == emtui.fit(ARRAY, k=1).log_likelihood


def test_a_role_may_be_passed_beside_the_data():
    heads, flips = np.array([5, 9, 8, 4, 7]), np.full(5, 10)
    fit = emtui.fit(heads, model="binomial", trials=flips, k=1)
    assert fit.params["probabilities"] == pytest.approx([0.66])
    assert fit.score(heads, trials=flips) == pytest.approx(fit.log_likelihood)
    with pytest.raises(emtui.InputError, match="2 values for 5 rows"):
        emtui.fit(heads, trials=[10, 10])


def test_attributes_are_the_json_keys():
    fit = emtui.fit("faithful", k=range(1, 3), covariance="full")
    assert all(hasattr(fit, key) for key in fit.to_dict())
    assert (fit.k, [row["k"] for row in fit.sweep]) == (2, [1, 2])


def test_steps_follow_the_two_coins():
    start, expectation, maximisation = islice(emtui.steps("two-coins"), 3)
    assert (start.step, expectation.step, maximisation.step) == ("start", "E", "M")
    assert expectation.responsibilities()[0] == pytest.approx([0.45, 0.55], abs=0.005)
    assert maximisation.params["probabilities"] == pytest.approx([0.71, 0.58], abs=0.005)


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        ("faithfull", {}, "did you mean faithful"),
        ("faithful", {"max_iters": 3}, "did you mean max_iter"),
        ("x" * 5000, {}, "no file"),
        (object(), {}, "give an array"),
    ],
    ids=["example", "option", "long name", "type"],
)
def test_bad_input_is_a_value_error(data, options, words):
    with pytest.raises(ValueError, match=words) as caught:
        emtui.fit(data, **options)
    assert caught.type is emtui.InputError
