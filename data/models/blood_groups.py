"""Seen: blood groups. Hidden: who carries an O allele. Asked: how common is each allele?

Everyone has two alleles, each A, B or O. A and B mask O, so group A is AA or AO, and group B
is BB or BO. If we saw the pairs we would simply count alleles. EM counts the expected ones.

The table has the columns `group` (A, B, AB or O) and `count`.
"""

import numpy as np

SPACES = {"alleles": "simplex"}
LABELS = {"alleles": ["A", "B", "O"]}
HIDDEN = ["copies of A", "copies of B", "copies of O"]
GROUPS = ["A", "B", "AB", "O"]


def seen(data):
    """How many people are in each of the four groups."""
    return np.array([data["count"][data["group"] == group].sum() for group in GROUPS])


def start(data, k, rng):
    if not set(data["group"]) <= set(GROUPS) or not np.all(data["count"] >= 0):
        raise ValueError("each row needs a group (A, B, AB or O) and a count of 0 or more")
    return {"alleles": rng.dirichlet([5, 5, 5])}


def log_likelihood(data, params):
    a, b, o = params["alleles"]
    # A mixed pair can come in two orders, one allele from each parent.
    chances = np.array([a * a + 2 * a * o, b * b + 2 * b * o, 2 * a * b, o * o])
    return weighted_logs(seen(data), chances)


def e_step(data, params):
    """The expected copies of A, B and O."""
    a, b, o = params["alleles"]
    n_a, n_b, n_ab, n_o = seen(data)
    n_aa = n_a * a / (a + 2 * o)  # P(AA | group A) = a² / (a² + 2ao)
    n_bb = n_b * b / (b + 2 * o)
    n_ao, n_bo = n_a - n_aa, n_b - n_bb
    return np.array([2 * n_aa + n_ao + n_ab, 2 * n_bb + n_bo + n_ab, 2 * n_o + n_ao + n_bo])


def q_function(data, expected, params):
    return weighted_logs(expected, params["alleles"])


def m_step(data, expected, params):
    return {"alleles": expected / expected.sum()}


def weighted_logs(counts, chances):
    """Σ count log chance. What never happens adds nothing, even if its chance is 0."""
    return counts[counts != 0] @ np.log(chances[counts != 0])
