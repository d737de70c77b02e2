"""Each way of finding a node's distinct codes, against numpy."""

import numba
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from pyimpl.jit.distinct import Distinct, count_distinct, list_distinct, look_up_distinct
from pyimpl.jit.lanes import padded


@numba.njit
def count(column, n_codes, members, gathered, found):
    return count_distinct(column, n_codes, members, gathered, found)


@numba.njit
def look_up_and_list(found, ranks, n):
    look_up_distinct(found, ranks, n)
    list_distinct(found)


@pytest.mark.parametrize("n_codes", [2, 64, 65, 128, 1000, 4096, 8191, 16_384, 70_000, 2**20 + 1])
@pytest.mark.parametrize("kind", ["untied", "tied", "close together"])
def test_the_same_marks_serve_nodes_of_every_size(n_codes, kind):
    rng, found = np.random.default_rng(n_codes), Distinct.allocate(n_codes, n_codes)
    column = np.arange(n_codes, dtype=np.uint32)[::-1].copy()
    for size in (
        1,
        2,
        16,
        17,
        48,
        49,
        64,
        65,
        112,
        113,
        400,
        120,
        n_codes // 40 + 1,
        n_codes // 8 + 1,
        n_codes,
        130,
        3,
    ):
        members = rng.permutation(min(2 * size, n_codes) if kind == "close together" else n_codes)[:size]
        members = rng.choice(members[: size // 2 + 1], len(members)) if kind == "tied" else members
        members[-1] = 0  # which has the last code
        expected, gathered = np.unique(column[members]), np.zeros(padded(size), np.uint32)
        assert count(column, n_codes, members.astype(np.uint32), gathered, found) == len(expected)
        assert_array_equal(gathered[: len(members)], column[members])
        wanted = np.append([len(expected) - 1, 0], rng.integers(0, len(expected), 35))
        ranks = np.resize(wanted, padded(len(wanted))).astype(np.uint32)
        look_up_and_list(found, ranks, len(wanted))
        assert_array_equal(ranks[: len(wanted)], expected[wanted])
        assert_array_equal(found.listed[: len(expected)], expected)
