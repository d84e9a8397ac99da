"""Seen: raters' verdicts. Hidden: each item's true label. Asked: how far to trust each rater.

This is Dawid and Skene (1979). Each rater has a confusion table: for every true label, the chance
of saying each label. Given the truth, raters err independently. Unlike a majority vote, EM learns
whose word counts for more, without ever seeing a right answer.

The table has a row for each item and a column for each rater. Labels are numbers or words, taken
in sorted order, and a cell is blank where that rater gave none.
"""

import numpy as np

SPACES = {"prevalence": "simplex", "confusion": "simplex"}  # confusion[rater, truth, said]
MOST_LABELS = 12


def seen(data):
    """Items x raters x labels: True where that rater gave that item that label."""
    cells = np.column_stack(list(data.values()))
    labels = [label for label in np.unique(cells) if str(label) not in ("", "nan")]
    return cells[:, :, None] == np.array(labels)


def start(data, k, rng):
    if unfit := [name for name in data if len(np.unique(data[name])) > MOST_LABELS]:
        raise ValueError(f"{unfit[0]} has too many values to be a rater; use --exclude")
    _, raters, labels = seen(data).shape
    if raters < 2 or labels < 2:
        raise ValueError("this needs a column for each of several raters, and two or more labels")
    # Supposing that raters beat chance ties each hidden class to its label.
    skill = rng.uniform(0.2, 0.6, (raters, 1, 1))
    confusion = skill * np.eye(labels) + (1 - skill) / labels
    return {"prevalence": rng.dirichlet(np.full(labels, 10)), "confusion": confusion}


def log_joint(data, params):
    """log P(verdicts, truth). The E step is Bayes' rule on this, so emtui derives it."""
    said = seen(data)[:, :, None, :]
    chances = np.where(said, params["confusion"], 1)  # items x raters x truth x said
    return np.log(params["prevalence"]) + np.log(chances).sum(axis=(1, 3))


def m_step(data, expected, params):
    """Count as if the truth were known, with each item shared among the labels."""
    counts = np.einsum("it,irs->rts", expected, seen(data))
    confusion = counts / counts.sum(axis=2, keepdims=True)
    return {"prevalence": expected.mean(axis=0), "confusion": confusion}
