"""A fit as frames, as a line of text and as HTML."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from samples import posed, sample

import emtui
from emtui.catalog import MODELS

COLUMNS = {"x": [0.1, 0.5, 1.2, None, 5.9, 7.0, 6.1], "y": [1.5, 1.1, 2.2, 8.1, 9.3, 8.8, 7.2]}
ADDED = ["label", "confidence", "p_A", "p_B", "x_filled", "x_sd", "log_density", "percentile"]


@pytest.mark.parametrize("model", MODELS)
def test_every_model_gives_what_it_writes_and_its_tables(model, tmp_path):
    columns, options = sample(model, holes=True)
    fit = emtui.fit(columns, **options, k=posed(columns, **options).k, n_init=1, max_iter=3)
    fit.write_rows(tmp_path / "out.csv")
    frame = fit.to_frame()
    written = pd.read_csv(tmp_path / "out.csv", dtype=frame.dtypes.to_dict())
    pd.testing.assert_frame_equal(frame, written, rtol=1e-3)
    tables = fit.tables()
    assert [*tables] == [*fit.params] and fit._repr_html_().count("<table") > 1
    for name, value in fit.params.items():
        if isinstance(value, np.ndarray) and value.size == tables[name].size:
            np.testing.assert_array_equal(tables[name].to_numpy().ravel(), value.ravel())


def test_a_pandas_frame_keeps_its_index_and_types():
    frame = pd.DataFrame(COLUMNS, index=pd.Index([*"aabcdef"], name="who"))
    frame["when"], frame["label"] = pd.Timestamp("2020-01-01"), 1
    fit, before = emtui.fit(frame, columns=["x", "y"], k=2, covariance="diag"), frame.copy()
    frame.iloc[0, 0] = 99
    for found in (fit.to_frame(), pickle.loads(pickle.dumps(fit)).to_frame(before)):
        pd.testing.assert_frame_equal(found.iloc[:, :4], before)
        assert [*found.columns[4:]] == ["label_2", *ADDED[1:]]
        assert found["log_density"].tolist() == fit.score_samples().tolist()


def test_a_series_and_a_column_beside_it():
    x = pd.Series(COLUMNS["y"], index=range(10, 17), name="size")
    found = emtui.fit(x, row_weights=np.arange(1, 8), k=1).to_frame()
    assert [*found.columns[:3]] == ["size", "row_weights", "label"] and found.index.equals(x.index)


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table, pa.record_batch])
def test_other_frames_come_back_as_their_own_kind(make):
    frame = make(COLUMNS)
    fit = emtui.fit(frame, k=2, covariance="diag")
    found, means = fit.to_frame(), pl.DataFrame(fit.tables()["means"])
    assert type(found) is type(frame) and pl.DataFrame(found).columns == ["x", "y", *ADDED]
    assert pl.DataFrame(found)["x_sd"].null_count() == 6
    assert means.rows() == [(x, *row) for x, row in zip("AB", fit.params["means"], strict=True)]


def test_tables_name_groups_and_columns():
    fit = emtui.fit("faithful", k=2, errors=True)
    covariance = fit.tables()["covariances"].loc[("B", "waiting"), "eruptions"]
    assert covariance == fit.params["covariances"][1, 1, 0]
    error = fit.tables("standard_errors")["means"].loc["A", "waiting"]
    assert error == fit.standard_errors["means"][0, 1]
    thresholds = emtui.fit(*sample("irt-graded")[:1], model="irt-graded").tables()["thresholds"]
    assert thresholds.count(axis=1).tolist() == [1, 2, 3, 1, 2]


def test_a_model_without_a_density_says_so():
    with pytest.raises(emtui.InputError, match="kmeans gives a row no density"):
        emtui.fit("iris-kmeans").score_samples()


def test_the_repr_says_what_was_found():
    assert repr(emtui.fit("faithful", k=2)) == (
        "<Fit gaussian k=2 n=272 log_likelihood=-1130.26 bic=2322.19 groups=[A 36%, B 64%] "
        "columns=[eruptions, waiting] warnings=[]>"
    )


def test_users_text_stays_text():
    name = "<img src=x>\x1b[2J"
    labels = [name, None, None, "b", None, None, None]
    fit = emtui.fit({name: COLUMNS["y"], "g": labels}, labels="g")
    page = fit._repr_html_()
    assert "&lt;img src=x&gt;" in page and "<img" not in page and "\x1b" not in page + repr(fit)
