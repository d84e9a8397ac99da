import numpy as np
import pytest
from samples import posed, variants, varied

import emtui
from emtui.engine.params import Coordinates, shown
from emtui.engine.search.search import search
from emtui.engine.uncertainty import uncertainty

SMOOTH = [
    (model, extra)
    for model, extra in variants()
    if "e_step" not in extra and model not in ("kmeans", "lda")
]


@pytest.mark.parametrize(("model", "extra"), SMOOTH)
def test_agrees_with_differencing_the_likelihood_itself(model, extra):
    columns, options = varied(model, extra, rows=300, holes=True)
    if model.startswith("hmm"):
        columns["s"], options["sequence"] = np.arange(300) // 5, "s"
    problem = posed(columns, **options, n_init=2, tol=1e-10)
    engine, em_run = problem.model, search(problem.model, problem.options).best
    chart = Coordinates(engine.blocks, (), em_run.point.params)
    here = chart.encode(em_run.point.params)
    parts = chart.parts(em_run.point.params)
    spare = np.concatenate([b.space.redundant(parts[b.name]) for b in engine.blocks], axis=None)
    edges = [
        b.space.on_boundary(em_run.point.params[b.name], parts[b.name], 1e-12)
        for b in engine.blocks
    ]
    spare |= np.concatenate(edges, axis=None)  # as for degrees of freedom that reach their limit
    steps = 2e-4 * np.eye(len(here))[~spare]

    def height(step):
        return sum(engine.log_likelihood(chart.decode(here + sign * step)) for sign in (1, -1))

    def values(step):
        return np.concatenate(list(shown(engine.blocks, chart.decode(here + step)).values()), None)

    information = np.zeros((len(steps), len(steps)))
    for i, j in zip(*np.tril_indices(len(steps)), strict=True):
        information[i, j] = information[j, i] = height(steps[i] - steps[j]) - height(
            steps[i] + steps[j]
        )
    slopes = np.array([values(step) - values(-step) for step in steps])
    expected = np.sqrt((slopes * np.linalg.solve(information, slopes)).sum(0))
    found = np.concatenate(list(uncertainty(em_run).errors.values()), None)
    np.testing.assert_allclose(np.nan_to_num(found), expected, rtol=0.01, atol=1e-6)


@pytest.mark.long_study
def test_95_percent_intervals_cover_about_95_percent():
    rng, covered = np.random.default_rng(0), []
    truth = {"weights": [0.35, 0.65], "means": [0, 4], "covariances": [1, 2]}
    for _ in range(200):
        second = rng.random(400) < 0.65
        x = np.where(second, rng.normal(4, 2**0.5, 400), rng.normal(0, 1, 400))
        ends = emtui.fit(x, start=truth, errors=True).intervals
        low, high = (np.concatenate(list(ends[side].values()), None) for side in ("low", "high"))
        true = np.concatenate(list(truth.values()))
        covered.append((low < true) & (true < high))
    assert 0.93 < np.mean(covered) < 0.97
    assert np.mean(covered, 0).min() > 0.9


@pytest.mark.parametrize(
    ("source", "options", "block", "reason"),
    [
        ("two-coins", {}, "weights", "held fixed"),
        ("nile", {}, "initial", "boundary"),
        ("carcinoma", {"columns": ["A", "C"], "k": 3}, "weights", "cannot identify"),
        ("iris-kmeans", {}, "means", "inertia"),
        ("austen", {"n_init": 1}, "topics", "bound"),
        ("london-deaths", {"max_iter": 1, "n_init": 1}, "rates", "short of its peak"),
    ],
)
def test_none_where_there_is_none_and_why(source, options, block, reason):
    result = emtui.fit(source, errors=True, **options)
    assert np.isnan(result.standard_errors[block]).all()
    assert any(reason in note for note in result.notes)
