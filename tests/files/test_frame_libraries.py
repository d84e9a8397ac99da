"""What a column knows beyond its cells: its index, its name, its order and its type."""

import csv
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import emtui
from emtui.readers.frames import as_table
from emtui.readers.sources import open_source

X = np.random.default_rng(0).normal(size=60)
LINE = pd.DataFrame({"x": X, "y": 2 * X + np.random.default_rng(1).normal(0, 0.01, 60)})
SORTED = LINE.sort_values("y")


def shown(table):
    return {c.name: [c.name_of(value) for value in c.values] for c in table.columns}


@pytest.mark.parametrize(
    ("data", "target"),
    [
        (LINE[["x"]], SORTED["y"]),
        (LINE["x"], SORTED["y"]),
        ({"x": LINE["x"]}, SORTED["y"]),
        ({"x": LINE["x"], "y": SORTED["y"]}, "y"),
        (LINE[LINE["x"] > 0][["x"]], SORTED["y"]),
        (SORTED[["x"]].to_numpy(), SORTED["y"]),
    ],
)
def test_a_target_is_matched_by_index(data, target):
    fit = emtui.fit(data, target=target, k=1)
    assert fit.params["coefficients"].item() == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize("role", ["trials", "target", "sequence", "row_weights", "labels"])
def test_every_role_is_matched_by_index(role):
    data, beside = pd.DataFrame({"x": [1, 2, 3]}, [*"abc"]), pd.Series([30, 10, 20], [*"cab"])
    assert shown(open_source(data, {role: beside}).table)[role] == ["10", "20", "30"]


def test_rows_that_are_series_are_matched_by_index():
    rows = [pd.Series({"a": 1, "b": 2}), pd.Series({"b": 4, "a": 3})]
    assert list(shown(as_table(rows)).values()) == [["1", "3"], ["2", "4"]]


@pytest.mark.parametrize(
    ("data", "beside", "reason"),
    [
        (SORTED[["x"]], {"target": LINE["y"].rename(lambda at: at + 1)}, "lacks the label 0"),
        (LINE[["x"]], {"target": LINE["y"].rename({1: 0})}, "repeats the label 0"),
        (LINE[["x"]], {"target": LINE.set_index("x", append=True)["y"]}, "lacks the label 0"),
        (X, {"target": SORTED["y"], "row_weights": LINE["x"] ** 2}, "other columns have none"),
        ({"x": LINE["x"], "y": SORTED["y"], "z": X}, {}, "other columns have none"),
        ({"x": LINE["x"][:50], "y": SORTED["y"]}, {}, "60 labels and x has 50"),
    ],
)
def test_an_index_that_cannot_be_matched_is_refused(data, beside, reason):
    with pytest.raises(emtui.InputError, match=reason):
        emtui.fit(data, k=1, **beside)


@pytest.mark.parametrize(
    "arrow",
    [
        pa.table,
        pa.record_batch,
        lambda columns: pa.table(columns).to_reader(),
        lambda columns: pa.table(columns).to_struct_array(),
    ],
)
def test_arrow_columns_are_matched_by_name(arrow):
    low, high = np.append(X, X + 10), np.append(X[::-1], X[::-1] - 10) + 100
    fit = emtui.fit(arrow({"low": low, "high": high}), k=2)
    assert fit.columns == ["low", "high"]
    labels = fit.predict(arrow({"high": high, "low": low}))
    assert labels.tolist() == [labels[0]] * 60 + [1 - labels[0]] * 60


SIZES, WORN = ["small", "medium", "large", "unused"], ["large", "small", None, "medium"] * 5
ORDERED = pd.Categorical(WORN, SIZES, ordered=True)


@pytest.mark.parametrize(
    "data",
    [
        ORDERED,
        pd.DataFrame({"size": ORDERED}),
        pl.DataFrame({"size": pl.Series(WORN, dtype=pl.Enum(SIZES))}),
        pa.table({"size": pa.chunked_array([pa.array(ORDERED[:7]), pa.array(ORDERED[7:])])}),
        pa.table({"size": pa.array(ORDERED)}).to_pandas(types_mapper=pd.ArrowDtype),
    ],
)
def test_ordered_categories_keep_their_order(data):
    assert list(emtui.fit(data, k=1).levels.values()) == [["small", "medium", "large"]]
    assert list(shown(as_table(data)).values()) == [[size or "" for size in WORN]]


def test_ordered_numbers_stay_numbers_unless_their_order_is_another():
    rising, falling = (pd.Categorical([1, None, 2], x, ordered=True) for x in ([1, 2], [2, 1]))
    table = as_table({"rising": rising, "falling": falling})
    assert [column.levels for column in table.columns] == [None, ("2", "1")]
    assert shown(table) == {"rising": ["1", "", "2"], "falling": ["1", "", "2"]}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (pl.Series([1, None], dtype=pl.Int128), ["1", ""]),
        (pa.chunked_array([pa.array(["a", None]).dictionary_encode()]), ["a", ""]),
        (pa.array([Decimal("1.5"), None]), ["1.5", ""]),
        ([Decimal("sNaN"), Decimal(1)], ["", "1"]),
    ],
)
def test_types_that_numpy_lacks(cells, expected):
    assert shown(as_table({"a": cells})) == {"a": expected}


@pytest.mark.parametrize(
    "cells", [pl.Series([[1], [2]], dtype=pl.List(pl.Int128)), np.array([1, 2], "timedelta64[M]")]
)
def test_a_type_that_cannot_be_read_names_its_column(cells):
    with pytest.raises(emtui.InputError, match="column odd"):
        as_table({"odd": cells})


def written(fit, path):
    fit.write_rows(path)
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


ANSWERS = np.random.default_rng(2).random((60, 4)) < 1 / (1 + np.exp(-X[:, None]))
TICKS = pd.DataFrame(ANSWERS, columns=[*"abcd"])


@pytest.mark.parametrize("frame", [TICKS, TICKS.astype("boolean"), TICKS.to_dict("list")])
def test_booleans_are_the_levels_of_a_files_true_and_false(frame, tmp_path):
    TICKS.map(lambda tick: str(tick).upper()).to_csv(path := tmp_path / "a.csv", index=False)
    of_frame, of_file = emtui.fit(frame, k=1), emtui.fit(path, k=1)
    assert of_frame.levels == of_file.levels == {name: ["FALSE", "TRUE"] for name in "abcd"}
    assert of_frame.score(path) == pytest.approx(of_file.log_likelihood)
    assert of_file.score(frame) == pytest.approx(of_file.log_likelihood)


@pytest.mark.parametrize("model", ["irt-1pl", "categorical"])
def test_booleans_still_count_as_0_and_1(model):
    fit = emtui.fit(TICKS.astype(int), k=2, model=model)
    assert fit.score(TICKS) == pytest.approx(fit.log_likelihood)
    assert emtui.fit(TICKS, k=2, model=model).log_likelihood == pytest.approx(fit.log_likelihood)


IDS = [1234567890123456789] * 30 + [1234567890123456790] * 30


@pytest.mark.parametrize(
    "ids",
    [
        [*IDS[:-1], None],
        np.ma.array(IDS, mask=[False] * 59 + [True]),
        pd.Series([*IDS[:-1], None], dtype="Int64"),
        pd.Series([*IDS[:-1], None], dtype="Int64").astype("category"),
        pl.Series([*IDS[:-1], None]),
        pl.Series([*IDS[:-1], None], dtype=pl.Int128),
        pa.array([*IDS[:-1], None]),
        pa.array([*IDS[:-1], None], pa.decimal128(20)),
    ],
)
def test_long_ids_are_exact_as_levels_and_labels_and_when_written(ids, tmp_path):
    names = [str(IDS[0]), str(IDS[-1])]
    assert emtui.fit({"who": ids}, model="categorical", k=1).levels == {"who": names}
    for fit in emtui.fit({"x": X, "labels": ids}, labels="labels"), emtui.fit(X, labels=ids):
        assert fit.groups == names
        fit.save(tmp_path / "fit.json")
        for again in pickle.loads(pickle.dumps(fit)), emtui.load(tmp_path / "fit.json"):
            rows = written(again, tmp_path / "rows.csv")
            assert [row["labels"] for row in rows] == [*map(str, IDS[:-1]), ""]


def test_long_ids_are_different_sequences():
    long, short = (
        emtui.fit({"x": X, "id": ids}, k=2, sequence="id")
        for ids in (np.array(IDS), np.array(IDS) % 10)
    )
    assert long.problem().data.sequence.tolist() == [0] * 30 + [1] * 30
    assert long.log_likelihood == pytest.approx(short.log_likelihood)


def test_long_ids_are_not_passed_over_as_constant():
    assert emtui.fit({"who": IDS, "a": TICKS["a"]}, k=2, model="categorical").columns == [
        "who",
        "a",
    ]


def test_a_file_keeps_its_spellings_beside_a_column_from_python(tmp_path):
    (path := tmp_path / "a.csv").write_text("zip;x\n00508;1,50\n00509;2,5\n00510;4\n", "utf-8")
    emtui.fit(path, columns=["x"], row_weights=[1.5, 2, 1], k=1).write_rows(tmp_path / "rows.csv")
    assert "\n00508;1,50;1,5;" in (tmp_path / "rows.csv").read_text("utf-8")


@pytest.mark.parametrize("model", ["categorical", "irt-1pl"])
@pytest.mark.parametrize("case", [str.upper, str.title, str.lower])
def test_a_fit_of_booleans_applies_however_they_are_written(model, case, tmp_path):
    TICKS.map(lambda tick: case(str(tick))).to_csv(path := tmp_path / "a.csv", index=False)
    forms = [TICKS, path, TICKS.astype(int)]
    for fit in (emtui.fit(form, k=2, model=model) for form in forms):
        assert list(map(fit.score, forms)) == pytest.approx([fit.log_likelihood] * 3)
