"""`numpy.searchsorted`, some ten times faster for values in no order."""

import numpy as np

from pyimpl.arrays import Floats, Indices
from pyimpl.jit import kernel

_AT_ONCE = 256


@kernel
def count_smaller(ascending: Floats, values: Floats, counts: Indices) -> None:
    """Many binary searches advance in step, so that none has to wait for memory or guess a branch."""
    for start in range(0, len(values), _AT_ONCE):
        sought, low = values[start : start + _AT_ONCE], counts[start : start + _AT_ONCE]
        for i in range(len(sought)):
            low[i] = 0
        remaining = len(ascending)
        while remaining > 1:
            half = np.uint32(remaining // 2)
            for i in range(len(sought)):
                low[i] += half * np.uint32(ascending[np.uint32(low[i] + half - 1)] < sought[i])
            remaining -= half
        for i in range(len(sought)):
            low[i] += ascending[low[i]] < sought[i]
