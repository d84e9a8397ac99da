import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from samples import EVERY_CASE, sample, some
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import emtui
from emtui.catalog import MODELS
from emtui.sklearn import EMModel

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # doubts about tiny fits


def blobs():
    rng = np.random.default_rng(0)
    return rng.normal(size=(300, 2)) + 6 * rng.integers(3, size=(300, 1))


# None is expected to fail. scikit-learn skips check_array_api_input unless SCIPY_ARRAY_API is set.
@parametrize_with_checks(some([EMModel(), EMModel(k=2)], 2))
def test_scikit_learns_own_checks(estimator, check, monkeypatch):
    if not EVERY_CASE:
        monkeypatch.setattr("emtui.problem.group_count.USUAL_COUNTS", range(1, 3))
    check(estimator)


def test_it_agrees_with_gaussian_mixture():
    rows = blobs()
    ours = EMModel(k=3, tol=1e-12).fit(rows[:200])
    theirs = GaussianMixture(3, tol=1e-12, reg_covar=0, random_state=0).fit(rows[:200])
    for method in ("score_samples", "score", "bic"):
        found, expected = (getattr(each, method)(rows[200:]) for each in (ours, theirs))
        np.testing.assert_allclose(found, expected, rtol=1e-6)


def test_a_grid_search_over_a_pipeline_finds_k():
    rows = blobs()
    rows[::17, 0] = np.nan
    pipeline = make_pipeline(StandardScaler(), EMModel(covariance="spherical"))
    search = GridSearchCV(pipeline, {"emmodel__k": [1, 2, 3]}, cv=3, error_score="raise").fit(rows)
    assert search.best_params_ == {"emmodel__k": 3}
    assert search.predict_proba(rows).argmax(1).tolist() == search.predict(rows).tolist()


@pytest.mark.parametrize("model", MODELS)
def test_every_model_scores_as_its_fit_does(model):
    columns, options = sample(model)
    y, frame = columns.pop("y", None), pd.DataFrame(columns)
    further = {name: options[name] for name in ("kind", "trials") if name in options}
    estimator = EMModel(model, 2, n_init=1, max_iter=5, options=further).fit(frame, y)
    fit, sign = estimator.result_, -1 if model == "kmeans" else 1
    assert estimator.score(frame, y) == pytest.approx(sign * fit.score() / 80)
    assert estimator.bic(frame, y) == pytest.approx(fit.bic, rel=1e-4)
    assert fit.columns == options["columns"] and len(estimator.predict(frame, y)) == 80


@pytest.mark.parametrize("model", ["gaussian", "mixed"])
def test_no_column_or_cell_is_guessed_away(model):
    rng = np.random.default_rng(0)
    x, hot = rng.normal(20, 2, 90), np.eye(3)[np.arange(90) % 3]
    frame = pd.DataFrame({"id": np.arange(90), "x": x, "copy": 2 * x, "constant": 1.0})
    frame["count"], frame["skewed"] = rng.integers(1, 50, 90), rng.lognormal(0, 2, 90)
    frame["coded"], frame[["c_a", "c_b", "c_c"]] = np.where(x > 22, -999, rng.random(90)), hot
    frame["rating"] = np.tile([1, 2, 3, 4, 5, 9], 15)
    assert emtui.fit(frame, k=1).columns != [*frame]
    fit = EMModel(model, 1).fit(frame).result_
    assert fit.columns == [*frame] and fit.total_weight == 90
    assert not fit.problem().data.has_missing and fit.provenance.options.transform is None


def test_text_columns_and_a_level_that_a_fold_lacks():
    frame = pd.DataFrame(
        {"colour": [*"rrrgggrgb"], "size": [1, 1.2, 0.9, 5, 5.5, 6, 1.4, 5.2, 1.1]}
    )
    estimator = EMModel("mixed", 2).fit(frame[:-1])
    with pytest.warns(UserWarning, match="Row 9, column colour: b is a level"):
        labels = estimator.predict(frame)
    assert labels[-1] == labels[0] != labels[3]


def test_doubts_and_mistakes():
    with pytest.warns(ConvergenceWarning):
        EMModel(k=4, max_iter=1).fit(blobs())
    with pytest.raises(emtui.InputError, match=r"EMModel\(random_state="):
        EMModel(options={"seed": 1}).fit(blobs())
    with pytest.raises(emtui.InputError, match="name a model"):
        EMModel(None).fit(blobs())


def test_emtui_imports_neither_scikit_learn_nor_a_frame_library():
    code = "import sys, emtui; emtui.fit('faithful', k=2).score_samples(); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True, encoding="utf-8"
    )
    assert {"sklearn", "pandas", "polars"} & {*done.stdout.split()} == set()
