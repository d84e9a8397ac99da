"""Seeded data. Set BENCHMARK_SEED to time inputs that nothing was tuned to."""

import os

import numpy as np

# Those that `table` can make. The others have the section `families`.
MODELS = ["binomial", "gaussian", "kmeans", "poisson", "categorical", "regression"]
MODELS += ["hmm-gaussian", "hmm-poisson", "hmm-categorical", "irt-1pl", "irt-2pl", "lda"]


def generator():
    return np.random.default_rng(int(os.environ.get("BENCHMARK_SEED", "0")))


def blobs(rows, d, k, apart=3.0):
    """Overlapping Gaussian groups of unlike shapes, and centres near theirs."""
    rng = generator()
    centres = rng.normal(size=(k, d)) * apart * k ** (1 / d) / 2
    groups, x = rng.integers(k, size=rows), rng.normal(size=(rows, d))
    for group in range(k):
        shape = np.eye(d) + rng.normal(size=(d, d)) * 0.3 / np.sqrt(d)
        x[groups == group] = x[groups == group] @ shape + centres[group]
    return x, centres + rng.normal(size=(k, d)) * 0.5


def with_holes(x, share):
    x = np.where(generator().random(x.shape) < share, np.nan, x)
    return x[~np.isnan(x).all(1)]


def states(rows, k):
    rng = generator()
    return rng.integers(k, size=rows)[np.cumsum(rng.random(rows) < 0.1).clip(max=rows - 1)]


def series(model, rows, k):
    """A column for a hidden Markov model, and a start near the truth."""
    rng, hidden = generator(), states(rows, k)
    start = {"initial": np.full(k, 1 / k), "transitions": 0.7 * np.eye(k) + 0.3 / k}
    if model == "hmm-gaussian":
        start |= {"means": 2.1 * np.arange(k)[:, None], "covariances": np.full((k, 1), 1.5)}
        return rng.normal(2.0 * hidden)[:, None], start
    if model == "hmm-poisson":
        return rng.poisson(2 + 5 * hidden)[:, None], start | {"rates": 3 + 4.5 * np.arange(k)}
    seen, symbols = np.unique((2 * hidden + rng.poisson(1.5, rows)) % 10, return_inverse=True)
    return symbols[:, None], start | {"emissions": rng.dirichlet(np.full(len(seen), 5.0), k)}


def classes(rows, d, k, levels=3):
    rng = generator()
    cumulative = rng.dirichlet(np.ones(levels), (k, d)).cumsum(2)[rng.integers(k, size=rows)]
    return (rng.random((rows, d, 1)) > cumulative[:, :, :-1]).sum(2)


def answers(rows, items):
    rng = generator()
    logits = rng.lognormal(0, 0.3, items) * (rng.normal(size=(rows, 1)) - rng.normal(size=items))
    return (rng.logistic(size=logits.shape) < logits).astype(int)


def ratings(rows, items, levels=5):
    rng = generator()
    thresholds = np.linspace(-1.5, 1.5, levels - 1) + rng.normal(0, 0.5, (items, 1))
    felt = rng.normal(size=(rows, 1)) + rng.logistic(size=(rows, items)) / rng.uniform(
        0.8, 2.2, items
    )
    return (felt[..., None] > thresholds).sum(2) + 1


def named(x, prefix="x"):
    return {f"{prefix}{j + 1}": column for j, column in enumerate(x.T)}


def mixed(hidden, kinds, missing=0.0):
    """(columns, their kinds), with as many columns of each kind as `kinds` says."""
    rng = generator().spawn(1)[0]  # `hidden` may come from the same seed
    k, columns, kind = hidden.max() + 1, {}, {}
    draw = {
        "gaussian": lambda at: rng.normal(at),
        "lognormal": lambda at: rng.lognormal(at / 2, 0.5),
        "negative-binomial": lambda at: rng.poisson(rng.gamma(3, np.exp(at / 2))),
        "categorical": lambda at: np.digitize(rng.logistic(at), [-1, 1]),
    }
    for family, count in kinds.items():
        for j in range(count):
            cells = draw[family](rng.permutation(np.linspace(-1, 1, k))[hidden])
            columns[f"{family}{j + 1}"] = np.where(rng.random(len(cells)) < missing, np.nan, cells)
            kind[f"{family}{j + 1}"] = family
    return columns, kind


def documents(count, words, topics):
    rng = generator()
    chances = rng.dirichlet(np.full(topics, 0.2), count) @ rng.dirichlet(
        np.full(words, 0.03), topics
    )
    counts = rng.multinomial(rng.poisson(100, count), chances)
    return counts[:, counts.any(0)]


def table(model, rows):
    """(data, options) for any of `MODELS`."""
    rng, options = generator(), {"model": model, "k": 3}
    if model.startswith("hmm"):
        return series(model, rows, 3)[0], options
    hidden = rng.integers(3, size=rows)
    match model:
        case "binomial":
            return rng.binomial(30, 0.2 + 0.25 * hidden)[:, None], options | {"trials": "30"}
        case "poisson":
            return rng.poisson(2 + 6 * hidden)[:, None], options
        case "categorical":
            return classes(rows, 8, 3), options
        case "regression":
            x = rng.normal(size=rows)
            y = rng.normal(hidden + (hidden - 1) * x, 0.4)
            return np.column_stack([x, y]), options | {"target": "column 2"}
        case "irt-1pl" | "irt-2pl":
            return answers(rows, 12), {"model": model}
        case "lda":
            return documents(max(50, rows // 100), 300, 3), options
    return blobs(rows, 2, 3)[0], options


def write_csv(path, x):
    with path.open("w", encoding="utf-8") as file:
        file.write(",".join(f"column {j + 1}" for j in range(x.shape[1])) + "\n")
        line = ",".join(["%d" if x.dtype.kind == "i" else "%.4f"] * x.shape[1]) + "\n"
        for block in np.array_split(x, 1 + x.size // 500_000):
            file.write(line * len(block) % tuple(block.ravel().tolist()))
    return str(path)
