"""The variance by which a node counts as pure, added up in the order of its members."""

import numpy as np

from pyimpl.arrays import Floats, Indices
from pyimpl.jit import step


@step
def sum_of(values: Floats, members: Indices) -> float:
    total = 0.0
    for i in range(len(members)):
        total += values[members[i]]
    return total


@step
def variance_of(values: Floats, members: Indices) -> float:
    mean, squares = sum_of(values, members) / len(members), 0.0
    for i in range(len(members)):
        squares += np.square(values[members[i]] - mean)
    return squares / len(members)
