"""Survival times as exposures at a hazard of 1. See docs/internals/rpart.md, "The poisson and exp methods"."""

import numpy as np

from pyimpl.arrays import Bools, Floats, Indices
from pyimpl.jit import kernel
from pyimpl.jit.longsum import long_add
from pyimpl.outcome import Outcome
from pyimpl.ranks import count_smaller

_MOST_INTERVALS = 1000


def rescaled_times(outcome: Outcome) -> Floats:
    time, event = outcome
    if not time.all():
        raise ValueError("rpart takes no time of 0. Drop those rows, or give them a small positive time.")
    if not event.any():
        raise ValueError("No row has an event, so there is no hazard to estimate. Check how the events are coded.")
    breaks = np.concatenate([[0], _event_times(time[event])[:-1], [time.max()]])
    interval = count_smaller(breaks[1:], np.array([0, len(breaks) - 1]), time[np.newaxis])[0]
    hazard, since = np.zeros(len(breaks)), time - breaks[interval]
    _cumulate(interval, since, event, np.diff(breaks), np.zeros((len(breaks) - 1, 4)), hazard)
    within = hazard[interval] + np.diff(hazard)[interval] * (since / np.diff(breaks)[interval])
    return np.asarray(np.where(time == breaks[1:][interval], hazard[1:][interval], within))


def _event_times(times: Floats) -> Floats:
    """Without those that differ only by rounding, and thinned to quantiles if there are many."""
    times = np.unique(times)
    least_gap = 2.0**-52 * (times[3 * len(times) // 4] - times[len(times) // 4])
    if (np.diff(times) <= least_gap).any():
        kept = [times[0]]
        for time in times[1:].tolist():
            if time - kept[-1] > least_gap:
                kept.append(time)
        times = np.array(kept)
    if len(times) <= _MOST_INTERVALS:
        return times
    position = 1 + (len(times) - 1) * (np.arange(_MOST_INTERVALS + 1) / _MOST_INTERVALS)
    below, above, part = np.floor(position).astype(np.int64), np.ceil(position).astype(np.int64), position % 1
    return np.asarray((1 - part) * times[below - 1] + part * times[above - 1])


@kernel
def _cumulate(interval: Indices, since: Floats, event: Bools, lengths: Floats, totals: Floats, hazard: Floats) -> None:
    """`totals` takes each interval's rows, its events, and the two parts of the long sum of its rows' time in it."""
    for row in range(len(interval)):
        own = totals[interval[row]]
        own[0], own[1] = own[0] + 1, own[1] + event[row]
        own[2], own[3] = long_add(own[2], own[3], since[row])
    beyond, high, low = float(len(interval)), 0.0, 0.0
    for j in range(len(lengths)):
        beyond -= totals[j, 0]
        high, low = long_add(
            high, low, totals[j, 1] / (lengths[j] * beyond + (totals[j, 2] + totals[j, 3])) * lengths[j]
        )
        hazard[j + 1] = high + low
