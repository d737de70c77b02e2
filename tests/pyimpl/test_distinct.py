"""Each way of listing a node's distinct codes, against numpy."""

import numba
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from pyimpl.jit.distinct import Flags, gather_many
from pyimpl.jit.lanes import padded


@numba.njit
def gather(column, n_codes, members, gathered, distinct, flags):
    return gather_many(column, n_codes, members, gathered, distinct, flags)


@pytest.mark.parametrize("n_codes", [65, 128, 1000, 4096, 4097, 70_000])
@pytest.mark.parametrize("has_ties", [False, True])
def test_the_same_flags_serve_nodes_of_every_size(n_codes, has_ties):
    rng, flags = np.random.default_rng(n_codes), Flags.allocate(n_codes)
    column = np.arange(n_codes, dtype=np.uint32)[::-1].copy()
    for size in (1, 2, 16, 17, 47, 48, 49, 120, n_codes // 8, n_codes // 8 + 1, n_codes, 3):
        members = rng.permutation(n_codes)[:size].astype(np.uint32)
        members = rng.choice(members[: size // 2 + 1], size) if has_ties else members
        members[-1] = 0  # which has the last code
        gathered, distinct = np.zeros((2, padded(size)), np.uint32)
        count = gather(column, n_codes, members, gathered, distinct, flags)
        assert_array_equal(distinct[:count], np.unique(column[members]))
        assert_array_equal(gathered[: len(members)], column[members])
