"""Moving lanes and partitioning rows, against numpy. Each kind of processor gets other instructions for them."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest
from llvmlite import binding
from numpy.testing import assert_array_equal

from pyimpl.jit import step
from pyimpl.jit.lanes import LANES, counting_from, load, padded, store
from pyimpl.jit.moves import append, append_copies, gather, load_within, store_within
from pyimpl.jit.partition import partition, spare_length

LEFT, RIGHT, NEITHER = range(3)
SIZES = [0, 1, 7, 8, 9, 15, 16, 17, 31, 32, 33, 100, 1000]
OLDER_PROCESSORS = {"generic": ""} | (
    {"haswell": "+avx,+avx2,+fma,+popcnt"} if binding.get_host_cpu_features().get("avx2") else {}
)


@numba.njit
def append_every_choice(lanes, found, counts):
    for chosen in range(len(found)):
        counts[chosen] = append(found[chosen], 3, load(lanes, 0), chosen) - 3


@pytest.mark.parametrize("dtype", [np.uint32, np.uint64])
def test_any_choice_of_lanes_is_appended_in_order(dtype):
    lanes = np.random.default_rng(1).integers(1, np.iinfo(dtype).max, LANES, dtype)
    found, counts = np.zeros((2**LANES, 3 + LANES), dtype), np.zeros(2**LANES, int)
    append_every_choice(lanes, found, counts)
    is_chosen = np.arange(2**LANES)[:, np.newaxis] >> np.arange(LANES) & 1 == 1
    assert_array_equal(counts, is_chosen.sum(axis=1))
    assert_array_equal(found[:, 3:][np.arange(LANES) < counts[:, np.newaxis]], lanes[np.nonzero(is_chosen)[1]])
    assert not found[:, :3].any()


@numba.njit
def copy_both_ways(unpadded, seen):
    store(seen, 0, load_within(unpadded, 0))
    store_within(unpadded, 0, counting_from(100))


@pytest.mark.parametrize("size", range(LANES + 2))
def test_nothing_past_the_end_is_read_or_written(size):
    whole, seen, n = np.full(40, 7, np.uint32), np.empty(LANES, np.uint32), min(size, LANES)
    copy_both_ways(whole[:size], seen)
    assert seen.tolist() == [7] * n + [0] * (LANES - n)
    assert whole.tolist() == list(range(100, 100 + n)) + [7] * (40 - n)


@numba.njit
def repeat(counts, n, found):
    end = 0
    for first in range(0, n, LANES):
        end = append_copies(found, end, counting_from(first), load(counts, first), n - first)
    return end


@pytest.mark.parametrize("most", [1, 3, 50])
def test_copies_are_those_of_numpys_repeat(most):
    for size in SIZES:
        counts = np.random.default_rng(size).integers(0, most + 1, padded(size), np.uint32)
        found = np.empty(padded(size * most), np.uint32)
        assert_array_equal(found[: repeat(counts, size, found)], np.arange(size).repeat(counts[:size]))


@step
def sides(lanes, first, side_of):
    own = gather(side_of, lanes)
    return own == LEFT, own == RIGHT


@numba.njit
def divide(rows, spare, side_of):
    return partition(rows, spare, sides, side_of)


@pytest.mark.parametrize("shares", [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0.5, 0.5, 0), (0.05, 0.95, 0), (0.4, 0.3, 0.3)])
def test_a_partition_keeps_each_sides_order_and_leaves_the_next_node_alone(shares):
    for size in SIZES:
        rng = np.random.default_rng(size)
        side_of, before = rng.choice(3, 2000, p=shares).astype(np.uint32), rng.permutation(2000).astype(np.uint32)
        rows, (left, right) = before.copy(), (before[:size][side_of[before[:size]] == each] for each in (LEFT, RIGHT))
        assert divide(rows[:size], np.empty(spare_length(size), np.uint32), side_of) == (len(left), len(right))
        assert_array_equal(rows[: len(left) + len(right)], np.append(left, right))
        assert_array_equal(rows[size:], before[size:])


@pytest.mark.parametrize("processor", OLDER_PROCESSORS)
def test_older_processors_pass_too_with_bounds_checked(processor):
    variables = {"CPU_NAME": processor, "CPU_FEATURES": OLDER_PROCESSORS[processor], "BOUNDSCHECK": "1"}
    environment = os.environ | {f"NUMBA_{name}": value for name, value in variables.items()}
    command = [sys.executable, "-m", "pytest", __file__, "-k", "not older_processors", "-p", "no:cacheprovider"]
    run = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr
