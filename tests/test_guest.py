"""emtui inside someone else's program: pickles, threads and memory."""

import pickle
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from samples import sample
from threadpoolctl import threadpool_info, threadpool_limits

import emtui
from emtui.catalog import MODELS, examples
from emtui.engine import parallel


@pytest.mark.parametrize("model", MODELS)
def test_a_fit_pickles_and_scores_the_same(model):
    columns, options = sample(model, holes=True)
    fit, new = emtui.fit(columns, k=2, **options, n_init=2), sample(model, seed=1)[0]
    again = pickle.loads(pickle.dumps(fit))
    assert again.to_dict() == fit.to_dict()
    assert (again.score(), again.score(new)) == (fit.score(), fit.score(new))
    np.testing.assert_array_equal(again.predict(), fit.predict())


@pytest.mark.parametrize("example", examples())
def test_a_fit_of_a_file_pickles_with_its_rows(example, tmp_path):
    fit = emtui.fit(example, n_init=1, max_iter=1, tol=0)
    fit.write_rows(tmp_path / "before.csv")
    pickle.loads(pickle.dumps(fit)).write_rows(tmp_path / "after.csv")
    assert (tmp_path / "after.csv").read_bytes() == (tmp_path / "before.csv").read_bytes()


def blas_threads():
    return [each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"]


LIMIT_FROM_ANOTHER_THREAD = """
import threading, emtui
from threadpoolctl import threadpool_info, threadpool_limits
def limited():
    with threadpool_limits(3):
        print({each["num_threads"] for each in threadpool_info()})
emtui.fit("faithful", n_init=1)
threading.Thread(target=limited).start()
"""


def test_other_threads_can_set_limits_after_a_fit():
    printed = subprocess.check_output(
        [sys.executable, "-c", LIMIT_FROM_ANOTHER_THREAD], text=True, encoding="utf-8"
    )
    assert printed.strip() == "{3}"


def test_work_that_overlaps_on_two_threads_leaves_the_limits_as_they_were():
    before, inside, released = blas_threads(), threading.Event(), threading.Event()

    def outlast():
        with parallel.arithmetic():
            inside.set()
            released.wait()
            return min(blas_threads())

    with ThreadPoolExecutor(1) as pool:
        with parallel.arithmetic():
            later = pool.submit(outlast)
            inside.wait()
        released.set()
    assert later.result() == 1
    assert blas_threads() == before


class PerThreadBlas(threading.local):
    """Stands in for MKL."""

    num_threads = 2

    @property
    def lib_controllers(self):
        return [self]

    def limit(self, limits):
        self.num_threads = limits
        return threadpool_limits(None)


def test_workers_limit_a_blas_that_counts_by_thread(monkeypatch):
    monkeypatch.setattr(parallel, "_PER_THREAD", blas := PerThreadBlas())
    monkeypatch.setattr(parallel, "_thread_counts", lambda libraries: [2])

    def visit(_):
        return ([(threading.current_thread().name.startswith("emtui"), blas.num_threads)],)

    assert set(parallel.total(visit, range(16))[0]) == {(True, 1)}


@pytest.mark.parametrize("name", ["OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"])
def test_one_thread_is_honoured_where_blas_cannot_be_asked(name, monkeypatch):
    monkeypatch.setattr(parallel, "_thread_counts", lambda libraries: [])
    monkeypatch.setenv(name, "1")
    (threads,) = parallel.total(lambda _: ([threading.current_thread()],), range(16))
    assert set(threads) == {threading.current_thread()}


def megabytes(work):
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def test_many_levels_take_memory_in_proportion():
    rng = np.random.default_rng(0)
    columns = {f"c{j}": rng.permutation(np.arange(3000) % 1500).astype(str) for j in range(15)}
    fit, peak = megabytes(
        lambda: emtui.fit(
            columns, k=2, model="categorical", columns=list(columns), n_init=2, max_iter=3
        )
    )
    assert fit.n_parameters == 2 * 15 * 1499 + 1
    assert peak < 300


@pytest.mark.long_study
def test_five_thousand_independent_columns_fit(tmp_path):
    x = np.random.default_rng(0).normal(np.repeat([0, 1], 30)[:, None], size=(60, 5000))
    fit, peak = megabytes(lambda: emtui.fit(x, k=2, covariance="diag", n_init=3))
    assert (fit.n_parameters, fit.predict().tolist()) == (20_001, [0] * 30 + [1] * 30)
    np.testing.assert_allclose(fit.params["covariances"], [x[:30].var(0), x[30:].var(0)])
    assert peak < 300
    assert "sd column 1" in fit.summary()
    fit.write_report(tmp_path / "fit.html")
    fit.save(tmp_path / "fit.json")
    assert emtui.load(tmp_path / "fit.json").score(x) == pytest.approx(fit.log_likelihood)


def test_whole_covariances_that_wide_are_refused_with_the_remedy():
    with pytest.raises(emtui.InputError, match=r"50,000,000 numbers.*--covariance diag"):
        emtui.fit(np.random.default_rng(0).normal(size=(20, 5000)), k=2)
