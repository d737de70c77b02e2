"""A node's rows, totalled by one predictor's codes or by bins of them. See "Shortcuts" in docs/internals/tree.md.

A criterion brings its own table, with two steps: `add(table, code, i)` adds the node's row i to a code's totals, and
`size_of(table, code)` says how many rows a code has.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pyimpl.arrays import Floats, Indices
from pyimpl.cart.grow import Training, rounds_down, value_of
from pyimpl.jit import step
from pyimpl.jit.bits import bit_length
from pyimpl.jit.distinct import Distinct, count_distinct, list_distinct
from pyimpl.jit.lanes import padded

N_BINS = 512  # so that a table of bins stays in the fastest cache. Missing values get one more
_WORTH_BINNING = 4 * N_BINS  # rows, and distinct values

_Add = Callable[[Any, np.uint32, int], None]
_SizeOf = Callable[[Any, np.uint32], float]


class Buffers(NamedTuple):
    present: Indices
    gathered: Indices
    distinct: Distinct  # whose list is `present`
    bounds: Floats  # by bin: no cut within it or at its ends has a lower deviance


def buffers_for(n_rows: int, n_codes: int) -> Buffers:
    distinct = Distinct.allocate(n_rows, n_codes)
    return Buffers(distinct.listed, np.empty(padded(n_rows), np.uint32), distinct, np.empty(N_BINS))


@step
def tabulate(
    add: _Add,
    size_of: _SizeOf,
    table: Any,
    column: Indices,
    missing: int,
    low: int,
    high: int,
    rows: Indices,
    buffers: Buffers,
) -> tuple[int, int]:
    """Total the rows by code, and list the codes in `buffers.present`. Those beyond `low` and `high` may count as them.

    Returns how many are listed, with and without the code for a missing value.
    """
    is_sparse = high - low > len(rows)
    low, high = (0, missing) if is_sparse else (low, high)
    for i in range(len(rows)):
        code = int(np.int64(column[rows[i]]))
        add(table, np.uint32(code if code == missing else min(max(code, low), high)), i)
    count = 0
    if is_sparse:
        count = count_distinct(column, missing + 1, rows, buffers.gathered, buffers.distinct)
        list_distinct(buffers.distinct)
    else:
        for code in range(low, high + 2):
            own = buffers.present[np.uint64(count)] = np.uint32(code if code <= high else missing)
            count += size_of(table, own) > 0
    return count, count - (buffers.present[count - 1] == missing)


@step
def mask_of(levels: Indices) -> int:
    mask = 0
    for level in levels:
        mask |= 1 << level
    return mask


@step
def miscounted(size_of: _SizeOf, table: Any, mincut: int, codes: Indices, training: Training, variable: int) -> int:
    """The position in `codes` of the value whose rows R fails to count as low, or -1.

    R counts the rows below its first cut afresh, and misses those onto whose value the midpoint rounds down.
    """
    n_left = 0.0
    for i in range(len(codes) - 1):
        n_left += size_of(table, codes[i])
        if n_left >= mincut:
            low, high = value_of(training, variable, codes[i]), value_of(training, variable, codes[i + 1])
            return i if rounds_down(low, high) else -1
    return -1


@step
def is_worth_binning(training: Training, variable: int, n_rows: int) -> bool:
    return min(n_rows, training.n_codes[variable]) > _WORTH_BINNING and not training.has_neighbours[variable]


@step
def _bin_shift(missing: int) -> int:
    shift: int = bit_length((missing - 1) // N_BINS)
    return shift


@step
def fill_bins(add: _Add, table: Any, column: Indices, missing: int, rows: Indices) -> None:
    shift = _bin_shift(missing)
    for i in range(len(rows)):
        code = column[rows[i]]
        add(table, np.uint32(N_BINS if code == missing else code >> shift), i)


@step
def codes_in_reach(bounds: Floats, needed: float, missing: int) -> tuple[int, int]:
    """Two codes, such that merging those beyond into them hides no cut as low as `needed`; or 0 and -1, if none is."""
    shift, first, last = _bin_shift(missing), N_BINS, -1
    for own in range(N_BINS):
        if bounds[own] <= needed:
            first, last = min(first, own), own
    return (0, -1) if last < 0 else (max((first << shift) - 1, 0), min((last + 1) << shift, missing - 1))
