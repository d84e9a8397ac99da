"""Each rule by values alone, and the columns that must not trip it."""

import numpy as np
import pytest

from emtui.columns import derived
from emtui.columns.column_types import JudgedColumn
from emtui.columns.missing_codes import missing_codes
from emtui.core.table import Column

N = 300
SEEDS = range(8)


def column(values, name="v"):
    return JudgedColumn(Column(name, np.array(values, float)))


def bells(rng, *groups):
    """From (share, mean, sd) for each group."""
    parts = [rng.normal(mean, sd, round(share * N)) for share, mean, sd in groups]
    return rng.permutation(np.concatenate(parts))


DRAWS = {
    "identifier": {
        "with gaps": lambda rng: np.sort(rng.choice(N + 20, N, replace=False)),
        "restarting": lambda rng: np.arange(N) % 70 + 1,
        "shuffled": lambda rng: 500 + rng.permutation(N),
        "case numbers": lambda rng: np.sort(rng.choice(90_000, N, replace=False)),
        "accounts": lambda rng: rng.integers(10**9, 10**10, N),
        "postcodes": lambda rng: rng.integers(10_000, 100_000, N),
        "uneven subjects": lambda rng: rng.choice(999, 60, replace=False).repeat(
            rng.integers(2, 9, 60)
        ),
        "subjects": lambda rng: np.repeat(100 + 7 * np.arange(N // 5), 5),
    },
    "date": {"years": lambda rng: np.sort(rng.integers(1990, 2020, N))},
    "measurement": {
        "large and whole": lambda rng: rng.normal(5e9, 6e8, N).round(),
        "two large clumps": lambda rng: bells(rng, (0.5, 3e9, 2e8), (0.5, 7e9, 2e8)).round(),
        "even incomes": lambda rng: rng.integers(20_000, 100_000, N),
        "sorted": lambda rng: np.sort(rng.normal(5e6, 1e6, N).round()),
        "sorted ages": lambda rng: np.sort(rng.integers(18, 80, N)),
        "grams near 2000": lambda rng: rng.normal(1950, 30, N).round(),
        "a small far group": lambda rng: bells(rng, (0.9, 10, 1), (0.1, 30, 1)),
        "a wider second group": lambda rng: bells(rng, (0.8, 10, 2.5), (0.2, 32, 6)),
        "an outlier": lambda rng: np.append(rng.normal(50, 5, N), 5000),
    },
    "amount": {
        "lognormal": lambda rng: rng.lognormal(8, 0.8, N),
        "whole": lambda rng: rng.lognormal(14, 1, N).round(),
        "mostly zero": lambda rng: rng.lognormal(7, 1, N).round() * (rng.random(N) < 0.3),
    },
    "count": {
        "poisson": lambda rng: rng.poisson(2, N),
        "long tail": lambda rng: rng.negative_binomial(1, 0.1, N),
    },
    "rating": {
        "five points": lambda rng: rng.integers(1, 6, N),
        "0 to 10": lambda rng: rng.integers(11, size=N),
    },
    "category": {
        "half marks": lambda rng: rng.integers(3, size=N) / 2,
        "cycle": lambda rng: np.arange(N) % 3,
    },
}


@pytest.mark.parametrize(("wanted", "name"), [(x, name) for x in DRAWS for name in DRAWS[x]])
def test_type_by_values(wanted, name):
    found = {column(DRAWS[wanted][name](np.random.default_rng(seed))).type for seed in SEEDS}
    assert found == {wanted}


@pytest.mark.parametrize(
    ("name", "wanted"),
    [("CustomerID", "identifier"), ("PLZ", "identifier"), ("Año", "date"), ("paid", "measurement")],
)
def test_a_name_settles_what_values_leave_open(name, wanted):
    assert column(np.random.default_rng(0).integers(1950, 2020, N), name).type == wanted


def test_a_few_subjects_are_identifiers_only_where_their_rows_lie_together():
    together = np.repeat(np.arange(1, 7), N // 6)
    assert column(together, "Subject").type == "identifier"
    assert column(together, "dose").type == "rating"
    assert column(np.random.default_rng(0).permutation(together), "Subject").type == "rating"
    assert column(together > 3, "patient").type == "category"


@pytest.mark.parametrize(
    ("draw", "family"),
    [
        (lambda rng: rng.poisson(3, 1000), "poisson"),
        (lambda rng: rng.negative_binomial(1, 0.2, 1000), "negative-binomial"),
        (lambda rng: rng.standard_t(2.5, 1000), "student"),
        (lambda rng: rng.normal(size=1000), "gaussian"),
        (lambda rng: rng.lognormal(size=1000) * (rng.random(1000) < 0.5), "lognormal@0"),
        (lambda rng: rng.normal(90, 10, 1000).clip(max=100), "gaussian@100"),
        (
            lambda rng: np.where(rng.random(1000) < 0.4, 12, rng.integers(3, 19, 1000)),
            "categorical",
        ),
    ],
)
def test_family(draw, family):
    assert {str(column(draw(np.random.default_rng(seed))).family) for seed in SEEDS} == {family}


@pytest.mark.parametrize(
    ("values", "extra", "codes"),
    [
        (np.linspace(20, 80, 50), [9999], [9999]),
        (np.linspace(20, 80, 50), [-99, -99, 998, 999, 999], [-99, 998, 999]),
        (np.arange(50) % 5 + 1, [99, 99], [99]),
        (np.linspace(0, 90_000, 50), [-99, -99], [-99]),
        (np.linspace(900, 998, 50), [999, 999], []),
        (np.linspace(20, 80, 50), [99, 99], []),
        (np.linspace(20, 80, 50), [5000], []),
        (np.arange(50) % 2, [-1, -1], []),
        (np.arange(50) % 2 * 3 + 92, [99] * 25, []),
        (np.zeros(50), [99] * 25, []),
        (np.arange(10, 71), [99] * 6, [99]),
        (np.arange(10, 71), [99] * 2, []),
        (np.arange(10, 96), [99] * 20, []),
        (np.linspace(-0.6, 1, 50), [-1] * 10, []),
        (np.arange(50) % 5 + 1, [9] * 3, [9]),
        (np.arange(50) % 5 + 1, [9], []),
        ([1, 3] * 25, [9] * 25, []),
    ],
)
def test_missing_codes(values, extra, codes):
    assert missing_codes(column([*values, *extra, np.nan])) == codes


def test_columns_that_follow_from_others():
    rng = np.random.default_rng(0)
    a, b, c = rng.normal(170, 10, (3, N)).round(1)
    cells = {"sum": a + b + c, "a": a, "b": b, "c": c, "inches": (a / 2.54).round(2)}
    cells |= {"again": b, "near": b + rng.normal(0, 0.15, N), "other": rng.normal(size=N)}
    found = derived.linear([column(values, name) for name, values in cells.items()])
    assert {each.name: why for each, why in found.items()} == {
        "sum": "the total of a, b and c",
        "inches": "follows from a",
        "again": "a copy of b",
    }
    ratio = derived.linear([column(a), column(b), column((a / b**2).round(7), "bmi")], in_logs=True)
    assert [each.name for each in ratio] == ["bmi"]
    logged = derived.monotone([column(a, "a"), column(b, "b"), column(np.log(a), "log")])
    assert [each.name for each in logged] == ["log"]
    bands = derived.binned([column(a > 170, "tall"), column(b > 170, "heavy")], [column(a, "a")])
    assert [each.name for each in bands] == ["tall"]


def test_groups_far_apart_and_two_trends_are_not_copies():
    rng = np.random.default_rng(0)
    far = (1000 * (np.arange(N) % 2) + rng.normal(size=(2, N))).round()
    assert derived.linear([*map(column, far)]) == {}
    assert derived.monotone([*map(column, rng.random((2, N)).cumsum(1))]) == {}
