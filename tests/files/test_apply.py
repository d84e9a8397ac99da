import numpy as np
import pytest
from samples import sample

import emtui
from emtui.catalog import MODELS


def fitted(model, **more):
    columns, options = sample(model, holes=True)
    return columns, emtui.fit(columns, k=2, **options, **more, n_init=1, max_iter=10)


@pytest.mark.parametrize("model", MODELS)
def test_one_new_row_gets_what_it_got_among_the_others(model):
    columns, fit = fitted(model)
    for row in range(6):
        shares = fit.responsibilities({name: line[row : row + 1] for name, line in columns.items()})
        assert shares.sum() == pytest.approx(1)
        if not model.startswith("hmm"):
            np.testing.assert_allclose(shares[0], fit.responsibilities()[row], atol=1e-4)


@pytest.mark.parametrize("model", ["gaussian", "categorical", "binomial", "regression", "lda"])
def test_columns_match_by_name_or_else_by_position(model):
    columns, fit = fitted(model)
    shuffled = {"other": np.ones(80)} | {name.upper(): columns[name] for name in reversed(columns)}
    for data in (shuffled, np.array(list(columns.values())).T):
        np.testing.assert_array_equal(fit.responsibilities(data), fit.responsibilities())


def test_levels_keep_their_meaning_under_another_spelling_of_the_column():
    fit = emtui.fit({"a": list("xxxyyy"), "b": list("uuuvvv")}, k=2, model="categorical")
    assert fit.predict({"A": ["y"], "B": ["v"]})[0] == fit.predict()[-1] != fit.predict()[0]
    with pytest.warns(UserWarning, match="Row 2, column a: z is a level") as caught:
        assert fit.predict({"a": ["x", "z"], "b": ["u", "u"]}).tolist() == [fit.predict()[0]] * 2
    assert caught[0].filename == __file__


def test_what_is_missing_is_named():
    columns, fit = fitted("gaussian")
    with pytest.raises(emtui.InputError, match="no column x1 and x2, which the fit needs"):
        fit.predict({"x0": columns["x0"]})
    with pytest.raises(emtui.InputError, match="2 columns and the fit needs 3"):
        fit.predict(np.ones((4, 2)))
    with pytest.raises(emtui.InputError, match="k is settled"):
        fit.predict(columns, k=3)


def test_a_wider_bare_array_is_not_cut_to_fit():
    rows = np.random.default_rng(0).normal(size=(40, 3))
    with pytest.raises(emtui.InputError, match="3 columns and the fit needs 2"):
        emtui.fit(rows[:, :2], k=1).predict(rows)
    assert len(emtui.fit(rows, k=1, columns=["column 2"]).predict(rows)) == 40
    rows[:, 2] = np.arange(40) + 1
    fit = emtui.fit(rows, k=1)
    assert len(fit.columns) == 2 and len(fit.predict(rows)) == 40


def test_weights_and_labels_count_only_where_they_are_given():
    x = [0.1, 0.5, 1.2, 5.3, 5.9, 7.0]
    known = ["low", None, None, "high", None, None]
    fit = emtui.fit({"x": x, "w": [2] * 6, "g": known}, row_weights="w", labels="g")
    assert fit.score({"x": x, "w": [3] * 6}) == pytest.approx(3 * fit.score({"x": x}))
    assert fit.groups[fit.predict({"x": [0.2]})[0]] == "low"
    assert fit.groups[fit.predict({"x": [0.2], "g": ["high"]})[0]] == "high"


def test_sequences_are_optional():
    columns, options = sample("hmm-poisson")
    fit = emtui.fit(columns, k=2, **options, sequence=np.arange(80) // 10, n_init=1)
    assert fit.score(columns, sequence=np.arange(80) // 10) == pytest.approx(fit.log_likelihood)
    assert fit.score(columns) != pytest.approx(fit.log_likelihood)


def test_a_regression_predicts_a_target_that_is_not_there():
    x = np.arange(20.0)
    fit = emtui.fit({"x": x, "y": 3 + 2 * x + np.cos(x) / 100}, target="y", k=1)
    assert fit.infer({"x": [100.0]}).filled[-1] == pytest.approx([203], abs=0.05)
    assert fit.score([[100.0]]) is None


def test_a_new_file_keeps_the_missing_code_but_not_the_separator(tmp_path):
    (tmp_path / "old.csv").write_text("a;b\n1,5;2\n2,5;-999\n3,5;5\n4,5;4\n", "utf-8")
    (tmp_path / "new.csv").write_text("a,b\n2.5,-999\n", "utf-8")
    fit = emtui.fit(tmp_path / "old.csv", k=1, sep=";", decimal=",", missing=-999)
    assert fit.infer(tmp_path / "new.csv").filled[1] == pytest.approx(fit.infer().filled[1, 1])


def test_new_documents_use_the_fitted_vocabulary(tmp_path):
    texts = ["apple pear plum", "pear plum apple", "iron zinc gold", "gold zinc iron"]
    fit = emtui.fit({"body": texts}, model="lda", text="body")
    (tmp_path / "new.txt").write_text("zinc, gold and tin\nplum pear\n", "utf-8")
    for data in (tmp_path / "new.txt", ["zinc and tin", "plum"]):
        assert fit.predict(data).tolist() == fit.predict()[[2, 0]].tolist()
