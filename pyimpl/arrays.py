"""The array types used throughout."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
# Unsigned, so that numba leaves out its test for negative indices.
Indices = NDArray[np.uint32]


def read_only(values: Floats) -> Floats:
    """A contiguous read-only view, so that one compiled kernel serves however the user's array is stored."""
    view = np.ascontiguousarray(values).view()
    view.flags.writeable = False
    return view


def copy_records(*arrays: Array) -> Array:
    """One after another. numpy copies records a field at a time, and bytes all at once."""
    return np.concatenate([array.view(np.uint8) for array in arrays]).view(arrays[0].dtype)
