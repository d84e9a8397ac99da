"""Tables drawn from a fit, which differ from the fitted one only in what the model explains."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from emtui.core.arrays import Floats
from emtui.core.data import Data
from emtui.engine.spaces import Params
from emtui.models.grouped import Grouped


def unfolded(data: Data, chained: bool) -> Data:
    """Each row as often as its whole weight says. A subject or a sequence is copied whole."""
    if data.weights is None:
        return data
    times = data.weights.round().astype(np.intp)
    rows = replace(data.take(np.arange(len(data)).repeat(times)), weights=None)
    if data.sequence is None and not chained:
        return rows
    copies = np.arange(len(rows)) - (times.cumsum() - times).repeat(times)
    owners = copies + times.max() * (0 if rows.sequence is None else rows.sequence)
    return replace(rows, sequence=np.unique(owners, return_inverse=True)[1])


def replicate(model: Grouped, params: Params, rng: Generator) -> Data:
    """New cells for a model's unweighted rows. Cells that were missing are missing again."""
    data, groups = model.data, model.hidden_again(params, rng)
    like = _limits(data.values, rng) if "event" in data.roles else data.values
    values = model.family.draw(params, np.minimum(groups, model.k - 1), like, rng)
    values[data.explained, groups == model.k] = 0  # the zero class
    values[np.isnan(data.values)] = np.nan
    return replace(data, values=np.ascontiguousarray(values))


def _limits(values: Floats, rng: Generator) -> Floats:
    """Every row as censored, at the time that its watch would have ended.

    That is known for a censored row. One with an event draws a later time, from the Kaplan-Meier
    estimate of censoring: the conditional bootstrap.
    """
    times, events = values
    seen = np.sort(times[~np.isnan(times)])
    ends, counts = np.unique(times[(events == 0) & ~np.isnan(times)], return_counts=True)
    at_risk = len(seen) - seen.searchsorted(ends, "right") + counts
    watched = np.append(1, np.cumprod(1 - counts / at_risk))  # before each end, and after the last
    luck = watched[ends.searchsorted(times)] * rng.random(len(times))
    later = np.append(ends, np.inf)[np.searchsorted(-watched[1:], -luck)]
    return np.array([np.where(events == 0, times, later), np.zeros(len(times))])
