"""Choosing k, through the Python API. Needs `Rscript` with mclust."""

import os
import subprocess
import tempfile
from functools import partial
from importlib.resources import files
from pathlib import Path

import numpy as np
from hmmlearn import hmm

import emtui
from benchmarks import made_up
from benchmarks.stopped import StoppedMix, StoppedMonitor
from benchmarks.timing import ONE_THREAD, Row, timed

_MCLUST = """
suppressMessages(library(mclust))
x <- read.csv(commandArgs(TRUE)[1])
invisible(Mclust(faithful, G = 1:2, verbose = FALSE))
times <- sapply(seq_len(as.integer(commandArgs(TRUE)[2])), function(seed) {
  set.seed(1)
  sum(system.time(fit <<- Mclust(x, verbose = FALSE))[1:2])
})
cat(1000 * min(times), -fit$bic)
"""
_MOST_STARTS, _NEAR = 20, 0.5  # of a peer; and how far under emtui's log L will do


def _beside_mclust(name, x, goal):
    repeats = 3 if len(x) < 1000 else 1
    with tempfile.TemporaryDirectory() as folder:
        script, path = Path(folder, "x.R"), made_up.write_csv(Path(folder, "x.csv"), x)
        script.write_text(_MCLUST, "utf-8")
        command = ["Rscript", script, path, str(repeats)]
        said = subprocess.check_output(command, env=os.environ | ONE_THREAD)
        x = np.loadtxt(path, delimiter=",", skiprows=1)
    peer, bic = map(float, said.split())
    time, fit = timed(partial(emtui.fit, x, model="gaussian", k=range(1, 10)), repeats)
    gain = round(bic - fit.bic, 1)
    verdict = f"BIC {gain + 0.0} lower" if gain >= 0 else f"BIC {-gain} **higher**"
    return Row(f"{name}, {len(x):,} x {x.shape[1]}: {verdict}", time, "ms", "mclust", peer, goal)


def gaussian_sweeps():
    for name, d in [("faithful", 2), ("iris", 4)]:
        with (files("emtui_data") / "examples" / f"{name}.csv").open(encoding="utf-8") as file:
            x = np.loadtxt(file, delimiter=",", skiprows=1, usecols=range(d))
        yield _beside_mclust(f"`{name}`", x, 1)
    sizes = [(100, 3, 2), (200, 6, 3), (300, 2, 3), (300, 5, 4), (2000, 5, 4), (20_000, 4, 4)]
    for (rows, d, k), goal in zip(sizes, [1, 1, 1, 1, 2, 10], strict=True):
        yield _beside_mclust(f"{k} groups", made_up.blobs(rows, d, k)[0], goal)
    time, _ = timed(partial(emtui.fit, made_up.blobs(10**6, 2, 4)[0], k=range(1, 10)))
    yield Row("4 groups, 1,000,000 x 2", time / 1000, "s", goal=15)


def _beside_restarts(model, x, peer, fitted):
    """The peer stops in the round that comes near emtui's row.

    It starts again only for the k that wins, since a poor peak at another changes no choice.
    """
    time, fit = timed(partial(emtui.fit, x, model=model, k=range(1, 7)), 2)
    theirs = 0.0
    for row in fit.sweep:
        enough = row["log_likelihood"] - _NEAR
        for seed in range(_MOST_STARTS if row["k"] == fit.k else 1):
            spent, score = timed(partial(fitted, row["k"], seed, enough))
            theirs += spent
            if score > enough:
                break
    return Row(f"{model}, k = 1 to 6, {len(x):,} x {x.shape[1]}", time, "ms", peer, theirs, 2)


def latent_class_sweeps():
    for rows in (300, 5000):
        x = made_up.classes(rows, 8, 3)

        def fitted(k, seed, enough, x=x):
            settings = {"abs_tol": 0.01 / len(x), "verbose": 0, "progress_bar": 0}
            peer = StoppedMix(k, measurement="categorical", random_state=seed, **settings)
            peer.enough = enough / len(x)
            return peer.fit(x).lower_bound_ * len(x)

        yield _beside_restarts("categorical", x, "StepMix", fitted)


def hmm_sweeps():
    peers = {"gaussian": hmm.GaussianHMM, "poisson": hmm.PoissonHMM}
    for family, peer in peers.items():
        for rows in (300, 5000):
            x = made_up.series(f"hmm-{family}", rows, 3)[0]

            def fitted(k, seed, enough, x=x, peer=peer):
                chain = peer(k, n_iter=1000, random_state=seed, implementation="scaling")
                chain.monitor_ = StoppedMonitor(chain, enough)
                return chain.fit(x).monitor_.history[-1]

            yield _beside_restarts(f"hmm-{family}", x, "hmmlearn scaling", fitted)


BENCHMARKS = [gaussian_sweeps, latent_class_sweeps, hmm_sweeps]
