"""Notes are strings to users, and keep their kinds through a saved fit or a pickle."""

import pickle

import numpy as np
import pytest
from samples import posed

import emtui
from emtui.core.notes import of_kind
from emtui.fits.fitting import keeps_order

ROWS = np.column_stack([np.random.default_rng(0).normal(size=(40, 2)), np.ones(40)])


def test_kinds_outlast_saving(tmp_path):
    fit = emtui.fit(ROWS, k=2, model="kmeans", errors=True, n_init=1)
    fit.save(tmp_path / "fit.json")
    for each in fit, emtui.load(tmp_path / "fit.json"), pickle.loads(pickle.dumps(fit)):
        assert of_kind(each.notes, "passed-over") == ["Passed over column 3 (constant)."]
        assert of_kind(each.notes, "standard-errors") == fit.notes[1:] != []
        assert each.predict(ROWS).shape == (40,)  # three columns are not one too many
        assert {type(note) for note in each.to_dict()["notes"]} == {str}


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({}, False),
        ({"fix": ["weights", "covariances"]}, False),
        ({"fix": ["means"]}, True),
        ({"start": {"means": [1, -1]}}, True),
        ({"labels": ["a", "b", *[None] * 38]}, True),
    ],
)
def test_when_groups_keep_their_order(options, kept):
    problem = posed(ROWS[:, 0], **options)
    assert keeps_order(problem.model, problem.options) is kept
