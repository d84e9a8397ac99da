"""How often default settings reach the best known peak of each reference case."""

import time

from threadpoolctl import threadpool_limits

import emtui
from benchmarks.reference import cases

HEADINGS = "Case|emtui, ten seeds|Slowest fit|Peer|Its rate, 40 seeds"
SEEDS = range(10)


def _reached(case, fit):
    if case["model"] == "lda":
        return fit.bound >= case["bound"]["median"]
    score = "inertia" if case["model"] == "kmeans" else "log_likelihood"
    return abs(getattr(fit, score) - case[score]) <= case["tolerance"]


def hit_rates():
    hits = []
    for name, case in cases("reference").items():
        slowest = 0.0
        for seed in SEEDS:
            with threadpool_limits(1):
                began = time.process_time()
                fit = emtui.fit(case["path"], **case["options"], seed=seed)
                slowest = max(slowest, time.process_time() - began)
            hits.append(_reached(case, fit))
        rate = case.get("peer_default_hit_rate")
        peer = ["", ""] if rate is None else [case["peer"].split()[0], f"{rate:.0%}"]
        yield [name, f"{sum(hits[-len(SEEDS) :]) / len(SEEDS):.0%}", f"{slowest:.2f} s", *peer]
    yield ["**All**", f"{sum(hits)} of {len(hits)}", "", "", ""]


BENCHMARKS = [hit_rates]
