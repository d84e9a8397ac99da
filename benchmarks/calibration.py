"""How often `--test-k` finds a group that is not there."""

import numpy as np

import emtui

HEADINGS = "Truth|Test|Tables|p ≤ 0.05|p ≤ 0.5"
_TABLES = 200


def _rejections(truth, test, draw, **options):
    tables = (draw(np.random.default_rng([7, at])) for at in range(_TABLES))
    fits = (emtui.fit(x, test_k=True, seed=at, **options) for at, x in enumerate(tables))
    p_values = np.array([fit.sweep[-1]["p_value"] for fit in fits])
    return [truth, test, str(_TABLES), *(f"{np.mean(p_values <= x):.1%}" for x in (0.05, 0.5))]


def null_gaussians():
    def one(rng):
        return rng.normal(size=(200, 2)) @ [[1, 0.5], [0, 1]]

    def two(rng):
        return rng.normal(4 * (rng.random(200) < 0.4))

    yield _rejections(
        "One normal, 200 x 2", "2 against 1, any shape", one, model="gaussian", k="1-2"
    )
    yield _rejections("Two normals, 200 x 1", "3 against 2", two, model="gaussian", k=3)


def null_counts():
    def counts(rng):
        return rng.poisson(4, 200)

    def classes(rng):
        return rng.binomial(1, np.where(rng.random((300, 1)) < 0.4, 0.2, 0.75), (300, 6))

    yield _rejections("One Poisson, 200 x 1", "2 against 1", counts, model="poisson", k=2)
    yield _rejections(
        "Two latent classes, 300 x 6", "3 against 2", classes, model="categorical", k=3
    )


def null_rounded():
    def whole(rng):
        return rng.normal(0, 3, 200).round()

    yield _rejections("One normal of sd 3, rounded", "2 against 1", whole, model="gaussian", k=2)


BENCHMARKS = [null_gaussians, null_counts, null_rounded]
