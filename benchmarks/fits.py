"""Whole fits through the Python API."""

import tempfile
import tracemalloc
from dataclasses import replace
from functools import partial
from pathlib import Path

import girth
import numpy as np
from scipy.sparse import csr_array
from scipy.special import digamma
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.mixture import GaussianMixture

import emtui
from benchmarks import made_up
from benchmarks.timing import Row, a_round, agree, cpu_ms, timed, wall_ms
from emtui.catalog import MODELS
from emtui.engine.history import History
from emtui.reports.export import write_rows
from emtui.reports.report import write_report


def _no_worse(ours, theirs):
    if ours < theirs:
        raise AssertionError(f"emtui scored {ours!r}, under its peer's {theirs!r}")


def irt():
    for rows, items, goal in [(500, 8, None), (20_000, 30, 10)]:
        x = made_up.answers(rows, items)
        ours = partial(emtui.fit, x, model="irt-2pl")
        (time, fit), (peer, found) = timed(ours, 3), timed(partial(girth.twopl_mml, x.T))
        start = {"difficulties": found["Difficulty"], "discriminations": found["Discrimination"]}
        _no_worse(fit.log_likelihood, ours(start=start, max_iter=0, tol=0).log_likelihood)
        yield Row(
            f"IRT 2PL fit, {rows:,} x {items}", time, "ms", "girth", peer, goal, wall_ms(ours)
        )


def lda():
    """emtui pays for one whole start. The peer is stopped within 1% of the worse perplexity."""
    for documents, words, k, goal in [(200, 400, 4, None), (3000, 3000, 10, 3)]:
        counts = made_up.documents(documents, words, k)
        sparse = csr_array(counts)

        def theirs(rounds, k=k, sparse=sparse):
            return LatentDirichletAllocation(k, max_iter=rounds, random_state=0).fit(sparse)

        ours = partial(emtui.fit, counts, model="lda", k=k, n_init=1)
        (time, fit), model, start = timed(ours, 3), theirs(10), ours(max_iter=0, tol=0)
        agree(start.perplexity, _perplexity_by_peer(model, start, sparse), 1e-3)
        bar = 1.01 * max(fit.perplexity, model.bound_)
        rounds = next(count for count in range(1, 11) if theirs(count).bound_ <= bar)
        peer = cpu_ms(partial(theirs, rounds))
        name = f"LDA, one start, {documents:,} documents, k = {k}"
        yield Row(name, time, "ms", "scikit-learn", peer, goal, wall_ms(ours))


def _perplexity_by_peer(model, fit, counts):
    twin = LatentDirichletAllocation(**model.get_params())
    vars(twin).update(vars(model), components_=fit.provenance.state["topics"])

    logs = digamma(twin.components_) - digamma(twin.components_.sum(1, keepdims=True))
    twin.exp_dirichlet_component_ = np.exp(logs)
    return twin.perplexity(counts)


def time_to_the_peak():
    rng = made_up.generator()
    x = (
        rng.normal(size=(100_000, 2))
        + np.array([[0, 0], [1.8, 0], [0.5, 2]])[rng.choice(3, 100_000, p=[0.5, 0.3, 0.2])]
    )
    ours = partial(emtui.fit, x, k=3)
    time, fit = timed(ours, 2)
    settings = {"tol": 1e-11, "max_iter": 20_000, "random_state": 0}
    peer, model = timed(partial(GaussianMixture(3, **settings).fit, x))
    near = np.array(model.lower_bounds_) * len(x) > fit.log_likelihood - 0.01
    agree(fit.log_likelihood, model.score(x) * len(x))
    # The peer is charged only for the rounds it took to get that near. Each bound lags one round.
    peer *= near.argmax() / len(near)
    work = "To within 0.01 of the peak, overlapping groups, 100,000 x 2"
    yield Row(work + ", defaults", time, "ms", "scikit-learn", peer, 30, wall_ms(ours))
    yield Row(work + ", one start", cpu_ms(partial(ours, n_init=1)), "ms", "scikit-learn", peer, 30)


def default_fits():
    for model in made_up.MODELS:
        data, options = made_up.table(model, 1000)
        counts = range(2, 7) if "k" in MODELS[model].options else [None]
        slowest = max(cpu_ms(partial(emtui.fit, data, **options | {"k": k}), 1) for k in counts)
        work = f"Default {model} fit, {len(data):,} x {data.shape[1]}"
        work += ", slowest of k = 2 to 6" * (len(counts) > 1)
        yield Row(work, slowest, goal=None if model == "lda" else 500)
        data, options = made_up.table(model, 10**6 if model != "lda" else 200_000)
        time = cpu_ms(partial(emtui.fit, data, **options), 1)
        goal = 10_000 if model == "gaussian" else None
        yield Row(f"Default {model} fit, {len(data):,} x {data.shape[1]}", time, goal=goal)


def fits_with_missing_cells():
    for rows in (2000, 20_000):
        x = made_up.blobs(rows, 30, 3)[0]
        ours, whole = (
            cpu_ms(partial(emtui.fit, data, k=3), 1) for data in (made_up.with_holes(x, 0.1), x)
        )
        work = f"Default fit, 10% missing, {rows:,} x 30, k = 3"
        yield Row(work, ours, "ms", "emtui, no cell missing", whole, 0.2)


def after_the_fit():
    for rows in (1000, 10**6):
        x, size = made_up.blobs(rows, 2, 3)[0], f"{rows:,} x 2"
        fit = emtui.fit(x, k=3)
        yield Row(
            f"Default fit with standard errors, {size}",
            cpu_ms(partial(emtui.fit, x, k=3, errors=True), 1),
        )
        with tempfile.TemporaryDirectory() as folder:
            for name, write in [
                ("Export", write_rows),
                ("Report", write_report),
                ("Save", type(fit).save),
            ]:
                yield Row(f"{name}, {size}", cpu_ms(partial(write, fit, Path(folder, name)), 2))


def _megabytes(work, kept=False):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[0 if kept else 1] / 1e6
    tracemalloc.stop()
    return peak


def growth():
    for rows in (10**6, 10**7):
        x, means = made_up.blobs(rows, 2, 5)
        rounds = partial(emtui.fit, x, k=5, start={"means": means}, tol=0, accelerate="none")
        size = f"{rows:,} x 2, k = 5"
        yield Row(
            f"Gaussian round, {size}",
            a_round(lambda count, fit=rounds: fit(max_iter=count), 10, repeats=2),
        )
        yield Row(f"Default fit, {size}", cpu_ms(partial(emtui.fit, x, k=5), 1))
        extra = _megabytes(partial(rounds, max_iter=2)) - x.nbytes / 1e6
        yield Row(
            f"Memory of a fit beyond the data and its copy, {size}",
            extra,
            "MB",
            goal=50 if rows == 10**6 else None,
        )
    # One cloud, so that every round still moves, and none shares its arrays with the one before.
    provenance = emtui.fit(made_up.generator().normal(size=(5000, 10)), k=8, max_iter=0).provenance
    history = History(
        provenance.problem.model, provenance.start, replace(provenance.options, tol=0, max_iter=500)
    )
    work = "History, 10 columns, k = 8: 500 rounds, times 20"
    yield Row(work, 20 * _megabytes(partial(all, history), kept=True), "MB", goal=100)


BENCHMARKS = [
    irt,
    lda,
    time_to_the_peak,
    default_fits,
    fits_with_missing_cells,
    after_the_fit,
    growth,
]
