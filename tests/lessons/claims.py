"""What each lesson teaches. A check gets each page's facts once its task is done."""

import math

import numpy as np
from pytest import approx
from scipy import optimize, stats

from emtui.readers.sources import example_table

HEADS = np.array([5, 9, 8, 4, 7])

# By lesson and page: the sum that a student would type from the screen, or how the choice begins.
ANSWERS = {
    ("likelihood", 1): "0.6 * 0.6 * 0.4",
    ("peak", 1): "25%",
    ("logs", 1): "Where L does",
    ("logs", 2): "It narrows",
    ("bell", 4): "It shifts, and grows",
    ("losses", 1): "3^2",
    ("hidden-labels", 1): "(9 + 8 + 7) / 30",
    ("em", 2): "0.6^9 * 0.4 * 10 * 0.5",
    ("em", 3): "0.0202 / (0.0202 + 0.00488)",
    ("em", 4): "0.8*9",
    ("em", 5): "21.3 / 29.9",
    ("bound", 3): "On the nearer",
    ("gap", 1): "4.855 - 3.687",
    ("gap", 4): "Open it",
    ("never-worse", 3): "407.7 / 153.3",
    ("never-worse", 5): "It compares",
    ("settings", 2): "0.001 * 300",
    ("equal-starts", 1): "Somewhere new",
    ("swapped-labels", 2): "3 * 2",
    ("collapse", 2): "It rises",
    ("poor-peak", 2): "Yes",
    ("little-data", 2): "It is four",
    ("plateau", 2): "Dozens",
    ("soft-and-hard", 1): "Only the mixture",
    ("variational", 1): "Below",
    ("baum-welch", 2): "34.5 / (34.5 + 16.5)",
    ("imputation", 2): "More on hot",
    ("topics", 2): "Each novel",
    ("item-response", 1): "It is above",
    ("choosing-k", 1): "It goes on",
    ("choosing-k", 2): "5 log 300 − 2 × (−688.5)",
    ("hidden-variable", 1): "Whether",
    ("hidden-variable", 2): "(1 − π) e^−λ",
    ("hidden-variable", 3): "S / (N - Z)",
    ("expected-counts", 1): "0.25 / (0.25 + 0.102)",
    ("expected-counts", 2): "275 * 0.711",
    ("expected-counts", 3): "1549 / (915 - 195.6)",
    ("own-model", 1): "sometimes @ x / sometimes",
}


def columns(example):
    return [column.values for column in example_table(example).columns]


def coins_score(a, b):
    return np.log(stats.binom.pmf(HEADS[:, None], 10, [a, b]).mean(1)).sum()


def likelihood(thetas, both):
    assert both["probability"] == approx(stats.binom.pmf(7, 10, both["theta"]))
    assert thetas["likelihood"] == approx(thetas["theta"] ** 7 * (1 - thetas["theta"]) ** 3)
    assert both["probability"] == approx(both["likelihood"] * both["orders"])
    assert both["area"] == approx(1 / 1320, rel=1e-3)


def peak(walked):
    assert (walked["theta"], walked["peak"]) == approx((0.25, 0.25))


def logs(toggled, more, many):
    assert (more["all_heads"], more["all_flips"], more["peak"]) == (70, 100, approx(0.7))
    assert more["width"] / more["first_width"] == approx(10**-0.5, rel=0.1)
    assert toggled["peak"] == toggled["log_peak"] == approx(0.7)
    assert many["top"] == 0 and many["log_peak"] == approx(0.7)
    assert many["log_top"] == approx(math.log(0.7**7 * 0.3**3) * many["all_flips"] / 10)


def bell(centred, widened, compared, outlier):
    (x,) = columns("one-bell")
    mean, spread = stats.norm.fit(x)
    assert centred["log_l"] == approx(stats.norm.logpdf(x, centred["mu"], centred["sigma"]).sum())
    assert (widened["sigma"], widened["best_sigma"] ** 2) == approx((spread, spread**2), abs=0.1)
    assert widened["best_sigma"] ** 2 == approx(compared["variance"])
    assert (outlier["old_mean"], outlier["old_variance"]) == approx((mean, spread**2))
    assert (compared["variance"], compared["unbiased"]) == approx((spread**2, stats.tvar(x)))
    assert outlier["variance"] > 2 * compared["variance"]


def losses(error, line, curve):
    hours, marks, passed = columns("study-hours")
    assert error["loss"] == approx(error["squared"] + error["constant"])
    assert error["loss"] == approx(-stats.norm.logpdf(error["error"]))
    slope = stats.linregress(hours, marks).slope
    assert line["least_squares"] == line["likeliest_slope"] == approx(slope, abs=0.006)
    margins = (2 * passed - 1) * (hours - curve["middle"])
    best = optimize.minimize_scalar(lambda steep: np.logaddexp(0, -steep * margins).sum()).x
    assert curve["least_entropy"] == curve["likeliest_steepness"] == approx(best, abs=0.006)


def hidden_labels(seen, hidden):
    assert (seen["a"], seen["b"]) == approx((0.80, 0.45))
    assert seen["total"] == approx(
        stats.binom.logpmf(HEADS, 10, [0.45, 0.8, 0.8, 0.45, 0.8]).sum() + 5 * np.log(0.5)
    )
    assert hidden["total"] == approx(coins_score(0.80, 0.45))
    assert (hidden["by_a"], hidden["by_b"]) == approx(stats.binom.pmf(5, 10, [0.8, 0.45]) / 2)
    assert (seen["inside"], hidden["inside"]) == ("0.117", "0.013 + 0.117")


def em(shared, scored, worked, credited, counted, settled):
    joint = stats.binom.pmf(9, 10, [0.6, 0.5]) / 2
    assert scored["exact_a"] * scored["orders"] * scored["w_a"] == approx(joint[0])
    assert credited["credit"] + credited["b_credit"] == approx(9)
    assert (worked["a_a"], worked["a_b"], worked["r_a"]) == approx((*joint, joint[0] / sum(joint)))
    assert counted["a_heads"] == approx(21.3, abs=0.01)
    assert counted["a"] == approx(counted["a_heads"] / counted["a_flips"])
    assert (settled["a"], settled["b"]) == approx((0.80, 0.52), abs=0.005)
    assert settled["score"] == approx(coins_score(settled["a"], settled["b"]))


def sliding_score(mean):
    (x,) = columns("two-clumps")
    return np.log((stats.norm.pdf(x, mean, 1.5**0.5) + stats.norm.pdf(x, 0, 4)) / 2).sum()


def is_peak(mean):
    return sliding_score(mean - 0.1) < sliding_score(mean) > sliding_score(mean + 0.1)


def bound(touched, climbed, low):
    assert touched["hills"] == 2 and touched["elbo"] == approx(sliding_score(touched["a"]))
    assert 0 < climbed["lift"] < climbed["gain"]
    assert is_peak(low["a"]) and sliding_score(low["best"]) > sliding_score(low["a"]) + 10
    (x,) = columns("two-clumps")  # the card's formula for the bound
    old, new = (
        np.array([stats.norm.pdf(x, each["a"], 1.5**0.5), stats.norm.pdf(x, 0, 4)]) / 2
        for each in (touched, climbed)
    )
    shares = old / old.sum(0)
    assert climbed["elbo"] == approx((shares * np.log(new / shares)).sum())


def gap(by_hand, nearer, closed, reopened):
    joint = stats.binom.pmf(9, 10, [0.6, 0.5])
    assert by_hand["set_kl"] == approx(stats.entropy([by_hand["q"], 1 - by_hand["q"]], joint))
    for facts in (by_hand, nearer, closed, reopened):
        assert facts["log_p"] == approx(facts["set_elbo"] + facts["set_kl"])
    assert by_hand["set_kl"] > nearer["set_kl"] > closed["set_kl"] == approx(0, abs=1e-12)
    assert reopened["set_kl"] > 0.01


def never_worse(touched, moved, worked, ended, stuck):
    assert worked["next_mean"] == approx(worked["a"]) and stuck["converged"] and stuck["short"] > 10
    assert touched["touch"] == approx(touched["old"])
    assert moved["new"] > moved["lifted"] > moved["touch"]
    assert ended["least_gain"] > 0 and (ended["a"], ended["b"]) == approx((2, 8), abs=0.2)


def settings(total, mean, capped, restarted):
    assert total["short"] < 0.01 and total["gain"] < total["tol"]
    assert mean["converged"] and mean["gain"] > mean["tol"] > mean["gain"] / 300
    assert mean["short"] > 50
    assert capped["round"] == capped["max_iter"] and "Raise max_iter" in capped["warning"]
    assert restarted["tried"] == restarted["n_init"] > 1


def equal_starts(equal, nearly, apart):
    assert equal["a"] == equal["b"] == approx(0.66)
    assert nearly["converged"] and nearly["round"] == 2 and 0 < nearly["apart"] < 1e-3
    assert (equal["score"], apart["score"]) == approx((-10.278, -9.797), abs=1e-3)


def swapped_labels(coins, bells):
    assert (coins["a"], coins["b"]) == approx((0.52, 0.80), abs=0.005)
    assert bells["namings"] == math.factorial(3) and bells["unlike"] < 1e-9


def collapse(shrunk, lower, floored):
    assert (shrunk["members"], shrunk["centre"]) == approx((1, 6))
    assert lower["score"] - shrunk["score"] == approx(math.log(1e6) / 2, abs=1e-3)
    assert floored["variance"] > 0.05 and floored["score"] < shrunk["score"] - 10


def poor_peak(one, several, moved):
    assert moved["a"] > 0 and is_peak(moved["a"])
    assert one["converged"] and several["first_score"] == approx(one["score"])
    assert several["score"] == approx(-769.615, abs=1e-2) and several["bettered"] > 5


def little_data(few, many):
    assert few["miss"] > 3 * many["miss"] > 0


def plateau(plain, misled, quick):
    assert plain["round"] > 500
    assert misled["other_off"] == approx(misled["weight_off"], rel=0.05) and misled["tol"] == 1e-3
    assert misled["converged"] and misled["weight_off"] > 50 * misled["change"]
    assert quick["passes"] < plain["passes"] / 5 and quick["weight"] == approx(0.360, abs=2e-3)


def soft_and_hard(shared, ended):
    assert shared["split"] > 0 == shared["hard_split"]
    assert 0 < ended["disputed"] < 20


def variational(restricted, settled, free):
    assert restricted["q"] == 1 and restricted["set_kl"] == approx(-np.log(restricted["posterior"]))
    assert settled["kl"] > 0.1 and settled["log_l"] < coins_score(0.80, 0.52)
    assert free["kl"] < 1e-4


def baum_welch(first, last):
    assert (last["a"], last["b"], last["score"]) == approx((15.42, 26.02, -341.88), abs=0.01)
    assert last["switches"] < first["switches"]


def imputation(filled, last):
    assert filled["missing"] == 44
    assert (last["mean"], last["dropped_mean"]) == approx((41.87, 42.10), abs=0.01)


def topics(first, last):
    assert last["score"] > first["score"] and last["matched"] == 4


def item_response(first, last):
    assert first["weakest"] < 0 < first["ablest"]
    assert (last["easiest"], last["hardest"]) == ("q1", "q3")
    assert (last["least"], last["most"]) == approx((-3.36, -0.28), abs=0.01)


def choosing_k(grown, scored, chosen):
    assert grown["fit"] > scored["fit"] == approx(-688.518, abs=0.01)
    assert scored["bic"] == approx(5 * math.log(300) - 2 * scored["fit"])
    assert chosen["groups"] == 2 and chosen["margin"] > 6


def hidden_variable(named, joint, complete):
    x = columns("articles")[0]
    assert named["poisson_zeros"] == approx(len(x) * stats.poisson.pmf(0, x.mean()))
    assert joint["by_chance"] == approx(0.75 * stats.poisson.pmf(0, 2))


def expected_counts(shared, counted, moved, ended):
    """The formulas that the student derived give the engine's own step."""
    assert (moved["next_never"], moved["next_rate"]) == approx(
        (moved["never_now"], moved["rate_now"])
    )
    assert ended["model_zeros"] == approx(275, abs=0.1)
    assert ended["score"] == approx(-1679.391, abs=1e-3)


def own_model(coded, landed, commands):
    assert landed["landed"] == approx(1549 / (915 - 195.5895))
