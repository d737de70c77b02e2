"""`numpy.searchsorted` for many columns, and some ten times faster for values in no order."""

import numpy as np

from pyimpl.arrays import Floats, Indices, Ints, read_only
from pyimpl.jit import kernel, step

_AT_ONCE = 256


def count_smaller(ascending: Floats, starts: Ints, columns: Floats) -> Indices:
    """For each value in column j, how many of `ascending[starts[j]:starts[j + 1]]` are smaller."""
    counts = np.empty(columns.shape, np.uint32)
    _search_columns(ascending, starts, read_only(columns), counts)
    return counts


@kernel
def _search_columns(ascending: Floats, starts: Ints, columns: Floats, counts: Indices) -> None:
    for j in range(len(columns)):
        for first in range(0, columns.shape[1], _AT_ONCE):
            end = first + _AT_ONCE
            _search(ascending[starts[j] : starts[j + 1]], columns[j][first:end], counts[j][first:end])


@step
def _search(ascending: Floats, sought: Floats, low: Indices) -> None:
    """The binary searches advance in step, so that none has to wait for memory or guess a branch."""
    for i in range(len(sought)):
        low[i] = 0
    remaining = len(ascending)
    while remaining > 1:
        half = np.uint32(remaining // 2)
        for i in range(len(sought)):
            low[i] += half * np.uint32(ascending[np.uint32(low[i] + half - 1)] < sought[i])
        remaining -= remaining // 2
    for i in range(len(sought) if remaining else 0):
        low[i] += ascending[low[i]] < sought[i]
