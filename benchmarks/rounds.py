"""One round of plain EM beside the same round in a peer, from the same start."""

import numpy as np
from hmmlearn import hmm
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture
from stepmix import StepMix

import emtui
from benchmarks import made_up
from benchmarks.timing import Row, a_round, agree, wall_ms


def _ours(data, **options):
    return lambda rounds: emtui.fit(
        data, max_iter=rounds, tol=0, n_init=1, accelerate="none", **options
    )


def _row(work, ours, rounds, peer, theirs, their_rounds, goal):
    times = a_round(ours, rounds), a_round(theirs, their_rounds, repeats=3)
    return Row(work, times[0], "ms", peer, times[1], goal, a_round(ours, rounds, wall_ms))


def _gaussian(rows, d, k, shape, goal):
    x, means = made_up.blobs(rows, d, k)
    precisions = {
        "full": np.tile(np.eye(d), (k, 1, 1)),
        "tied": np.eye(d),
        "diag": np.ones((k, d)),
        "spherical": np.ones(k),
    }[shape]
    ours = _ours(x, k=k, covariance=shape, start={"means": means, "covariances": 1})

    def theirs(rounds):
        start = {
            "weights_init": np.full(k, 1 / k),
            "means_init": means,
            "precisions_init": precisions,
        }
        settings = {"tol": 0, "reg_covar": 0, "max_iter": rounds, "init_params": "random_from_data"}
        return GaussianMixture(k, covariance_type=shape, **start, **settings).fit(x)

    agree(ours(2).log_likelihood, theirs(2).score(x) * rows)
    rounds = (400, 400) if rows < 1000 else (30, 4)
    work = f"Gaussian round, {shape}, {rows:,} x {d}, k = {k}"
    return _row(work, ours, rounds[0], "scikit-learn", theirs, rounds[1], goal)


def gaussian_full():
    shapes = [(272, 2, 2), (800_000, 1, 4), (600_000, 2, 6), (120_000, 9, 7), (30_000, 28, 9)]
    for shape, goal in zip(shapes, [3, 9, 14, 6, 3], strict=True):
        yield _gaussian(*shape, "full", goal)


def gaussian_shapes():
    for shape in ("diag", "tied", "spherical"):
        yield _gaussian(200_000, 10, 8, shape, 3)


def kmeans():
    for rows, d, k in [(1000, 2, 12), (10**6, 2, 8), (200_000, 10, 8)]:
        # One cloud, so that Lloyd's rounds do not run out before the timing ends.
        x = made_up.generator().normal(size=(rows, d))

        def theirs(rounds, x=x, k=k):
            return KMeans(k, init=x[:k], n_init=1, max_iter=rounds, tol=0).fit(x)

        ours = _ours(x, model="kmeans", k=k, start={"means": x[:k]})
        agree(ours(2).inertia, theirs(2).inertia_)
        rounds = theirs(41).n_iter_ - 1
        work = f"k-means round, {rows:,} x {d}, k = {k}"
        yield _row(work, ours, rounds, "scikit-learn", theirs, rounds, 1 if rows > 1000 else None)


def _chain(model, rows, k, goals, length=None):
    x, start = made_up.series(model, rows, k)
    lengths, sequence = (
        (length and [length] * (rows // length)),
        length and np.arange(rows) // length,
    )
    ours = _ours(x, model=model, k=k, start=start, sequence=sequence)

    def theirs(rounds, implementation):
        settings = {
            "n_iter": rounds,
            "tol": -np.inf,
            "init_params": "",
            "implementation": implementation,
        }
        if model == "hmm-gaussian":
            peer = hmm.GaussianHMM(k, covars_prior=0, **settings)
            peer.means_, peer.covars_ = start["means"], start["covariances"]
        elif model == "hmm-poisson":
            peer = hmm.PoissonHMM(k, **settings)
            peer.lambdas_ = start["rates"][:, None]
        else:
            peer = hmm.CategoricalHMM(k, **settings)
            peer.emissionprob_ = start["emissions"]
        peer.startprob_, peer.transmat_ = start["initial"], start["transitions"]
        return peer.fit(x, lengths)

    agree(ours(2).log_likelihood, theirs(2, "scaling").score(x, lengths))
    rounds = (100, 100) if rows <= 10_000 else (12, 2)
    size = f"{rows // length:,} sequences of {length}" if length else f"{rows:,} steps"
    time, both = a_round(ours, rounds[0]), a_round(ours, rounds[0], wall_ms)
    for implementation, goal in goals.items():
        peer = a_round(lambda count, way=implementation: theirs(count, way), rounds[1], repeats=3)
        yield Row(
            f"{model} round, {size}, k = {k}",
            time,
            "ms",
            f"hmmlearn {implementation}",
            peer,
            goal,
            both,
        )


def hmm_long():
    for rows, k in [(10**6, 2), (10**6, 4), (200_000, 10)]:
        yield from _chain("hmm-gaussian", rows, k, {"log": 8, "scaling": 2})
    for model in ("hmm-poisson", "hmm-categorical"):
        yield from _chain(model, 200_000, 4, {"log": 8, "scaling": 2})


def hmm_short():
    yield from _chain("hmm-gaussian", 200_000, 3, {"scaling": 5}, length=20)
    for model in ("hmm-gaussian", "hmm-poisson", "hmm-categorical"):
        yield from _chain(model, 300, 3, {"scaling": None})


def _stepmix(x, k, measurement):
    settings = {"abs_tol": 0, "rel_tol": 0, "random_state": 0, "verbose": 0, "progress_bar": 0}
    return lambda rounds: StepMix(k, measurement=measurement, max_iter=rounds, **settings).fit(x)


def latent_classes():
    for rows, goal in [(300, None), (50_000, 10)]:
        x = made_up.classes(rows, 12, 4)
        theirs = _stepmix(x, 4, "categorical")
        found = theirs(3).get_parameters()
        start = {"weights": found["weights"], "probabilities": found["measurement"]["pis"]}
        ours = _ours(x, model="categorical", k=4, start=start)
        agree(ours(0).log_likelihood, theirs(3).score(x) * rows)
        rounds = (60, 10) if goal else (300, 100)
        yield _row(
            f"Latent class round, {rows:,} x 12, k = 4",
            ours,
            rounds[0],
            "StepMix",
            theirs,
            rounds[1],
            goal,
        )


def missing_cells():
    complete, means = made_up.blobs(100_000, 6, 4)
    x, start = made_up.with_holes(complete, 0.1), {"means": means}
    work = "Gaussian round, 10% missing, {}, 100,000 x 6, k = 4"
    for shape in ("full", "diag"):
        ours, whole = (_ours(data, k=4, covariance=shape, start=start) for data in (x, complete))
        yield _row(work.format(shape), ours, 30, "emtui, no cell missing", whole, 60, 0.25)
    theirs = _stepmix(x, 4, "gaussian_diag_nan")
    found = theirs(3).get_parameters()
    reached = {"weights": found["weights"], **found["measurement"]}
    agree(
        _ours(x, k=4, covariance="diag", start=reached)(0).log_likelihood,
        theirs(3).score(x) * len(x),
    )
    yield _row(work.format("diag"), ours, 60, "StepMix", theirs, 8, 5)


def without_peers():
    for model in ("binomial", "poisson", "regression"):
        for rows, rounds in [(300, 400), (10**6, 30 if model == "regression" else 4000)]:
            data, options = made_up.table(model, rows)
            yield Row(
                f"{model} round, {rows:,} rows, k = 3", a_round(_ours(data, **options), rounds)
            )


BENCHMARKS = [
    gaussian_full,
    gaussian_shapes,
    kmeans,
    hmm_long,
    hmm_short,
    latent_classes,
    missing_cells,
    without_peers,
]
