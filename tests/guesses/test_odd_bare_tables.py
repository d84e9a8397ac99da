"""With nothing named, any small table gives a problem or a clear error, and never a warning."""

import os

import numpy as np
import pytest
from samples import posed

import emtui

TRIES = int(os.environ.get("EMTUI_ODD_TABLES", "4")) * 10
NAMES = ["x", "y", "id", "year", "date", "time", "month", "count", "freq", "flips", "subject", "z"]


def odd_column(rng, rows):
    places = np.arange(rows)
    numbers = [
        rng.normal(size=rows) * 10.0 ** rng.choice([0, -200, 200, 9]),
        rng.lognormal(0, rng.choice([1, 30]), rows),
        rng.integers(rng.choice([1, 2, 3, 12, 10**6, 10**18]), size=rows),
        rng.choice([0, 99, -99, 5], rows),
        places // rng.choice([1, 4]) + rng.choice([0, 1990]),
        places % rng.choice([2, 12]),
    ]
    texts = [
        rng.choice(["a", "A", "b"], rows),
        np.datetime64("2020-01-01")
        + rng.choice([places, places % 5, rng.permutation(rows)]).astype("m8[D]"),
    ]
    cells = [*numbers, *(each.astype(str) for each in texts)][rng.integers(8)].tolist()
    gaps = rng.random(rows) < rng.choice([0, 0, 0, 0.3, 0.95, 1])
    return [None if gap else cell for cell, gap in zip(cells, gaps, strict=True)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"model": "hmm-mixed"},
        {"model": "kmeans", "transform": "standardise"},
        {"model": "categorical"},
        {"transform": "diff"},
        {"time": "x"},
        {"target": "x"},
        {"row_weights": "x"},
    ],
    ids=str,
)
def test_a_problem_or_an_input_error(options):
    for seed in range(TRIES):
        rng = np.random.default_rng([seed, *str(options).encode()])
        rows, names = rng.choice([1, 2, 5, 30, 240]), ["x", *rng.choice(NAMES, rng.integers(5))]
        columns = {str(name): odd_column(rng, rows) for name in names}
        try:
            problem = posed(columns, **options)
        except emtui.InputError as error:
            assert ";" in str(error) or "?" in str(error), seed  # a cause, then a remedy
        else:
            said = " ".join([*problem.notes, str(problem.options)])
            assert [name for name in columns if name not in said] == [], seed
