"""The further families and options: a real case and a large made-up table for each.

A peer is a function of (columns, options, emtui's fit). It returns its name, its time, how far
under emtui's log L it ended, and how many starts it made.
"""

from functools import partial

import girth
import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.special import expit

import emtui
from benchmarks import made_up
from benchmarks.reference import cases
from benchmarks.stopped import StoppedMix
from benchmarks.timing import Row, timed

_CASES = cases("reference", "families.json")
_ROWS = 100_000
_NEAR = 0.1  # under emtui's log L, which counts as the same peak
_MOST_STARTS, _MOST_MS = 10, 20_000  # of a peer


def _real(name, **changes):
    """(title, columns, options). Text becomes codes from 0, so that both sides get numbers."""
    case = _CASES[name]
    frame, options = pd.read_csv(case["path"]), case["options"] | changes
    if weights := options.pop("row_weights", None):
        frame = frame.loc[frame.index.repeat(frame[weights])]
    for column in frame.select_dtypes(exclude="number"):
        frame[column] = pd.Series(pd.factorize(frame[column])[0]).where(frame[column].notna())
    columns = {column: frame[column].to_numpy() for column in frame}
    return f"`{case['file'].removesuffix('.csv')}`", columns, options


def _made(model, k, modelled, beside=None, **options):
    options |= {"model": model, "k": k, "columns": list(modelled)}
    return "made up", modelled | (beside or {}), options


def _timed(work):
    """Short work is repeated, which also leaves out what its first call imports."""
    time, result = timed(work)
    return timed(work, 7 if time < 100 else 2) if time < 1500 else (time, result)


def _verdict(who, gap):
    return f": {who} ends {gap:,.1f} lower" if gap > _NEAR else ""


def _rows(name, tables, peer=None):
    for title, columns, options in tables:
        ours = partial(emtui.fit, columns, **options)
        time, fit = _timed(ours)
        work = f"{name}, {title}, {fit.n:,} x {len(options['columns'])}"
        work += f", k = {fit.k}" * bool(fit.sizes)
        if peer is None:
            yield Row(work, time)
            continue
        who, theirs, gap, starts = peer(columns, options, fit)
        verdict = _verdict(who.split()[0], gap) + _verdict("**emtui**", -gap)
        if len(fit.starts) <= 2 * starts:
            yield Row(work + verdict, time, "ms", who, theirs, 2)
            continue
        yield Row(f"{work}, {len(fit.starts)} starts{verdict}", time, "ms", who, theirs, 2)
        time, few = _timed(partial(ours, n_init=starts))
        gap -= fit.log_likelihood - few.log_likelihood
        verdict = _verdict(who.split()[0], gap) + _verdict("**emtui**", -gap)
        yield Row(f"The same, `n_init={starts}` like the peer{verdict}", time, "ms", who, theirs, 2)


def _matrix(columns, names):
    return np.column_stack([columns[name] for name in names])


def _restarted(started):
    """One start after another, only until one reaches the peak."""
    spent, least = 0.0, np.inf
    for seed in range(_MOST_STARTS):
        who, time, gap, _ = started(seed)
        spent, least = spent + time, min(least, gap)
        if gap <= _NEAR or spent > _MOST_MS:
            break
    return who, spent, least, seed + 1


def _stepmix(columns, options, fit):
    kinds = options.get("kind") or dict.fromkeys(options["columns"], "categorical")
    parts, measurement = [], {}
    for kind, model in [("gaussian", "gaussian_diag"), ("categorical", "categorical")]:
        if names := [name for name in kinds if kinds[name] == kind]:
            cells = _matrix(columns, names)
            parts.append(cells - np.nanmin(cells, 0) * (kind == "categorical"))
            model += "_nan" * bool(np.isnan(cells).any())
            measurement[kind] = {"model": model, "n_columns": len(names)}
    x, z = np.hstack(parts), None
    settings = {"measurement": measurement, "abs_tol": 1e-3 / len(x), "progress_bar": 0}
    if "covariates" in options:
        z, settings["structural"] = _matrix(columns, options["covariates"]), "covariate"

    def fitted(seed):
        peer = StoppedMix(fit.k, random_state=seed, **settings)
        peer.enough = (fit.log_likelihood - _NEAR) / len(x)
        return peer.fit(x, z).lower_bound_ * len(x)

    def started(seed):
        time, score = _timed(partial(fitted, seed))
        return "StepMix", time, fit.log_likelihood - score, 1

    return _restarted(started)


def _quickest(ways, gap):
    """Of statsmodels' ways to fit, the quickest that reaches the peak.

    If none does, it gets the time of the quickest and the score of the highest.
    """
    tried = []
    for name, way in ways.items():
        try:
            time, params = _timed(way)
        except np.linalg.LinAlgError, RuntimeError:  # this way diverged
            continue
        tried.append((f"statsmodels {name}", time, np.nan_to_num(gap(params), nan=np.inf), 1))
    who, time, _, _ = min(
        tried, key=lambda each: (each[2] > _NEAR, each[1]), default=("statsmodels", 0, 0, 1)
    )
    return who, time, min((each[2] for each in tried), default=np.inf), 1


def _statsmodels(model, family=None, methods=("newton", "bfgs", "lbfgs")):
    """A regression on the predictors, or on a constant alone. No standard errors are asked for."""

    def peer(columns, options, fit):
        names = options["columns"]
        y, predictors = columns[options.get("target", names[0])], names * ("target" in options)
        x = np.column_stack([np.ones(len(y)), *map(columns.get, predictors)])

        def by(method):
            return model(y, x).fit(method=method, maxiter=500, disp=0, skip_hessian=True).params

        ways = {method: partial(by, method) for method in methods}
        if family:
            ways["GLM"] = lambda: sm.GLM(y, x, family()).fit().params
        # Until it is fitted, NegativeBinomial does not say which scale its dispersion is on.
        scorer = model(y, x)
        scorer._transparams = False
        return _quickest(ways, lambda params: fit.log_likelihood - scorer.loglike(params))

    return peer


def _markov_regression(columns, options, fit):
    """Its chain starts in the steady state, so it is held to its own peak next to emtui's."""
    y, x = columns[options["target"]], _matrix(columns, options["columns"])
    model = partial(sm.tsa.MarkovRegression, y, fit.k, exog=x, switching_variance=True)
    ours = {name: np.array(block) for name, block in fit.params.items()}
    blocks = ours["transitions"].T[:-1], ours["intercepts"], ours["coefficients"].T
    start = np.concatenate([*map(np.ravel, blocks), ours["variances"]])
    peak = model().loglike(model().fit(start, em_iter=0, return_params=True))

    def gap(params):
        collapsed = params[-fit.k :].min() < 1e-6 * y.var()  # onto a few rows, with no bound
        return np.inf if collapsed else peak - model().loglike(params)

    def started(seed):
        def by(**settings):
            return model().fit(return_params=True, search_reps=min(seed, 1), rng=seed, **settings)

        ways = {f"EM x {n}": partial(by, em_iter=n, maxiter=0) for n in (10, 20)}
        return _quickest(ways | {"bfgs": by}, gap)

    return _restarted(started)


def _girth(columns, options, fit):
    time, found = _timed(partial(girth.grm_mml, _matrix(columns, options["columns"]).T))
    start = {"thresholds": found["Difficulty"], "discriminations": found["Discrimination"]}
    scored = emtui.fit(columns, **options, start=start, max_iter=0, tol=0)
    return "girth", time, fit.log_likelihood - scored.log_likelihood, 1


def mixed_columns():
    hidden = made_up.generator().integers(3, size=_ROWS)
    columns, kinds = made_up.mixed(hidden, {"gaussian": 4, "categorical": 4}, missing=0.1)
    tables = _real("student-survey-mixed-missing-k2"), _made("mixed", 3, columns, kind=kinds)
    yield from _rows("mixed, missing cells", tables, _stepmix)
    counts = {"gaussian": 4, "lognormal": 3, "negative-binomial": 3, "categorical": 5}
    columns, kinds = made_up.mixed(hidden[:5000], counts)
    time, _ = timed(partial(emtui.fit, columns, model="mixed", kind=kinds, k=range(1, 10)))
    yield Row("mixed, four kinds, made up, 5,000 x 15, k = 1 to 9", time, goal=5000)


def membership():
    rng = made_up.generator()
    z = rng.normal(size=(_ROWS, 2))
    hidden = (z @ [[0, 1, -0.5], [0, 0.5, 1]] + rng.gumbel(size=(_ROWS, 3))).argmax(1)
    columns, z = made_up.mixed(hidden, {"categorical": 10})[0], made_up.named(z, "z")
    tables = _real("election-party-k3"), _made("categorical", 3, columns, z, covariates=list(z))
    yield from _rows("categorical with `covariates`", tables, _stepmix)
    who, x = np.arange(_ROWS) // 10, rng.normal(size=_ROWS)
    beside = {"y": rng.normal(hidden[who] * (1 + x) / 2), "who": who}
    large = _made("regression", 3, {"x": x}, beside, target="y", subject="who")
    tables = _real("chick-weight-regression-subject-k3"), large
    yield from _rows("regression with `subject`", tables)


def tails_and_amounts():
    rng = made_up.generator()
    hidden = rng.integers(2, size=_ROWS)
    x = rng.normal(size=(_ROWS, 3)) / np.sqrt(rng.chisquare(4, (_ROWS, 1)) / 4)
    large = _made("student", 2, made_up.named(x + 3 * hidden[:, None]))
    yield from _rows("student", [_real("faithful-student-k2"), large])
    scales = 1 + 5 * hidden
    for model, case, times in [
        ("lognormal", "galaxies-lognormal-k3", scales * rng.lognormal(0, 0.5, _ROWS)),
        ("gamma", "rivers-gamma-k2", rng.gamma(4, scales)),
        ("exponential", "strikes-exponential-k2", rng.exponential(scales)),
        ("weibull", "faithful-weibull-k2", scales * rng.weibull(2, _ROWS)),
    ]:
        yield from _rows(model, [_real(case), _made(model, 2, {"time": times})])
    limits = rng.exponential(12, _ROWS)
    seen = {"time": np.minimum(times, limits)}, {"event": 1 * (times < limits)}
    tables = _real("stanford-heart-weibull-censored-k2"), _made("weibull", 2, *seen, event="event")
    yield from _rows("weibull with `event`", tables)


def counts():
    rng, model = made_up.generator(), "negative-binomial"
    spread, kept = rng.poisson(rng.gamma(2, 3, _ROWS)), rng.random(_ROWS) > 0.3
    tables = _real("rand-visits-negative-binomial-k1"), _made(model, 1, {"y": spread})
    yield from _rows(model, tables, _statsmodels(sm.NegativeBinomial))
    two = {"y": np.where(kept, spread, rng.poisson(rng.gamma(10, 3, _ROWS)))}
    yield from _rows(model, [_real("rand-visits-negative-binomial-k2"), _made(model, 2, two)])
    for family, case, y, peer in [
        ("poisson", "biochemists", rng.poisson(3, _ROWS), sm.ZeroInflatedPoisson),
        (model, "affairs", spread, sm.ZeroInflatedNegativeBinomialP),
    ]:
        large = _made(family, 1, {"y": y * kept}, zero_inflated=True)
        tables = _real(f"{case}-zero-inflated-{family}-k1"), large
        peer = _statsmodels(peer, methods=["bfgs", "lbfgs"])  # its Newton's method is far slower
        yield from _rows(f"{family} with `zero_inflated`", tables, peer)


def linked_regressions():
    rng = made_up.generator()
    x, hidden = rng.normal(size=(_ROWS, 5)), rng.integers(2, size=_ROWS)
    line, predictors = x @ rng.normal(0, 0.3, 5), made_up.named(x)

    def large(model, k, y, **options):
        return _made(model, k, predictors, {"y": y}, target="y", **options)

    model, case = "poisson-regression", "biochemists-poisson-regression-k2"
    tables = _real(case, k=1), large(model, 1, rng.poisson(np.exp(1 + line)))
    yield from _rows(model, tables, _statsmodels(sm.Poisson, sm.families.Poisson))
    two = np.where(hidden, 1 + line, -line)
    yield from _rows(model, [_real(case), large(model, 2, rng.poisson(np.exp(two)))])
    model = "logistic-regression"
    small = _real(case, k=1, model=model, target="female", columns=["articles", "children"])
    tables = small, large(model, 1, rng.binomial(1, expit(line)))
    yield from _rows(model, tables, _statsmodels(sm.Logit, sm.families.Binomial))
    tables = (
        _real("ome-logistic-regression-k2"),
        large(model, 2, rng.binomial(10, expit(two)), trials="10"),
    )
    yield from _rows(model, tables)


def graded_items():
    large = _made("irt-graded", None, made_up.named(made_up.ratings(20_000, 20)))
    yield from _rows("irt-graded", [_real("science-graded"), large], _girth)


def switching():
    rng, hidden = made_up.generator().spawn(1)[0], made_up.states(_ROWS, 2)
    x = rng.normal(size=_ROWS // 2)
    y = rng.normal(hidden[: len(x)] * (1 + x), 0.5 + 0.5 * hidden[: len(x)])
    large = _made("hmm-regression", 2, {"x": x}, {"y": y}, target="y")
    tables = _real("us-rates-hmm-regression-k2"), large
    yield from _rows("hmm-regression", tables, _markov_regression)
    columns, kinds = made_up.mixed(hidden, {"gaussian": 2, "categorical": 2})
    tables = _real("geyser-hmm-mixed-k2"), _made("hmm-mixed", 2, columns, kind=kinds)
    yield from _rows("hmm-mixed", tables)


BENCHMARKS = [
    mixed_columns,
    membership,
    tails_and_amounts,
    counts,
    linked_regressions,
    graded_items,
    switching,
]
