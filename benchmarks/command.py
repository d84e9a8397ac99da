"""Whole processes: start-up, reading and fitting."""

import json
import tempfile
from pathlib import Path

import numpy as np
from sklearn.mixture import GaussianMixture

from benchmarks import made_up
from benchmarks.timing import Row, command, python
from emtui.options import flag

_SCRIPT = """
import sys, pandas
from sklearn.mixture import GaussianMixture
x = pandas.read_csv(sys.argv[1]).to_numpy()
GaussianMixture(3, tol=0, max_iter=int(sys.argv[2]), random_state=0).fit(x)
"""


def start_up():
    for arguments, goal in [(["--help"], 0.1), (["fit", "two-coins"], 0.4)]:
        usage = command(*arguments, repeats=5, one_thread=False)
        yield Row(f"`emtui {' '.join(arguments)}`", usage.cpu, "s", goal=goal)


def reading():
    for rows, times in [(10**6, 1), (10**7, 10)]:
        with tempfile.TemporaryDirectory() as folder:
            path = made_up.write_csv(Path(folder, "x.csv"), made_up.blobs(rows, 5, 3)[0])
            usage = command("describe", path, repeats=2)
        work = f"`emtui describe`, {rows:,} x 5"
        yield Row(work, usage.cpu, "s", goal=2 * times)
        yield Row(f"{work}, peak memory", usage.memory, "MB", goal=250 * times)


def _rounds_needed(path, enough):
    x = np.loadtxt(path, delimiter=",", skiprows=1)
    peer = GaussianMixture(3, tol=0, max_iter=1, warm_start=True, random_state=0)
    return next(count for count in range(1, 1000) if peer.fit(x).score(x) * len(x) > enough)


def whole_command():
    """The script is charged only for the rounds that bring it within 0.5 of emtui's log L.

    Groups that lie apart are its best case; where they overlap it needs many minutes.
    """
    rng = made_up.generator()
    for name, apart in [("groups apart", 12), ("groups touching", 3)]:
        x = rng.normal(size=(10**6, 2)) + apart * np.eye(3, 2)[rng.integers(3, size=10**6)]
        with tempfile.TemporaryDirectory() as folder:
            path = made_up.write_csv(Path(folder, "x.csv"), x)
            ours = command("fit", path, "-k", "3", "--json", repeats=2)
            both = command("fit", path, "-k", "3", "--json", repeats=2, one_thread=False)
            reached = json.loads(ours.output)["log_likelihood"]
            theirs = python(
                "-c", _SCRIPT, path, str(_rounds_needed(path, reached - 0.5)), repeats=2
            )
        work, peer = f"`emtui fit -k 3`, 1,000,000 x 2, {name}", "pandas and scikit-learn"
        yield Row(work, ours.cpu, "s", peer, theirs.cpu, 3, both.wall)
        yield Row(f"{work}, peak memory", ours.memory, "MB", peer, theirs.memory, 3)


def every_model():
    for model in made_up.MODELS:
        for rows in (500, 200_000):
            data, options = made_up.table(model, rows)
            flags = [f"{flag(name)}={value}" for name, value in options.items()]
            with tempfile.TemporaryDirectory() as folder:
                usage = command("fit", made_up.write_csv(Path(folder, "x.csv"), data), *flags)
            yield Row(
                f"`emtui fit --model {model}`, {len(data):,} x {data.shape[1]}", usage.cpu, "s"
            )


BENCHMARKS = [start_up, reading, whole_command, every_model]
