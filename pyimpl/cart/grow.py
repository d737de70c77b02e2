"""Grows the tree in preorder."""

import math
from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Bools, Floats, Indices, Ints, copy_records
from pyimpl.cart.narrowing import N_BINS, WORTH_NARROWING, narrow
from pyimpl.cart.splits import Counts, best_level_set, best_prefix, cell, lost_code, mask_of, size_of, sum_classes
from pyimpl.jit import kernel, step
from pyimpl.jit.distinct import gather_many
from pyimpl.jit.lanes import padded
from pyimpl.jit.partition import partition

LEAF = -1

NODE = np.dtype(
    [
        ("variable", np.int64),  # or LEAF
        ("left", np.int64),  # the largest code that goes left, or a mask of levels
        ("right", np.int64),  # the smallest code that goes right, or a mask of levels
        ("parent", np.int64),
        ("right_child", np.int64),  # the left child is the next node
        ("right_start", np.int64),  # where the right child's rows wait while the left grows
        ("right_end", np.int64),
        ("depth", np.int64),
        ("label", np.int64),
        ("deviance", np.float64),
    ]
)


class Training(NamedTuple):
    codes: Indices  # predictors x rows. A missing value has the code n_codes
    n_codes: Ints
    distinct: Floats  # the values that the codes stand for
    distinct_starts: Ints
    is_factor: Bools
    in_order: Bools  # per factor: split only between neighbouring levels
    has_neighbours: Bools  # per predictor: the midpoint of two of its values rounds down onto the lower
    y: Indices
    n_classes: int
    n_log_n: Floats


class Controls(NamedTuple):
    mincut: int = 5
    minsize: int = 10
    mindev: float = 0.01


class Grown(NamedTuple):
    nodes: Array
    class_counts: Ints  # nodes x classes
    node_of_row: Ints  # where each of the rows used came to rest


class _Scratch(NamedTuple):
    distinct: Indices
    spare: Indices
    y: Indices  # of the node's rows
    bounds: Floats
    flags: Array
    log_share: Floats


def grow(training: Training, rows: Indices, controls: Controls) -> Grown:
    n, n_classes, n_codes = len(rows), training.n_classes, int(training.n_codes.max()) + 1
    most_nodes = 2 * n
    grown = Grown(
        np.empty(most_nodes, NODE), np.zeros((most_nodes, n_classes), np.int64), np.empty(len(training.y), np.int64)
    )
    left, total = np.zeros((2, n_classes), np.int64)
    counts = Counts(np.zeros(n_codes * n_classes, np.int32), left, total, training.n_log_n, controls.mincut, n_classes)
    distinct, spare, y = np.empty((3, padded(n)), np.uint32)
    scratch = _Scratch(
        distinct, spare, y, np.empty(N_BINS), np.zeros((2, padded(n_codes)), np.uint8), np.empty(n_classes)
    )
    n_nodes = _grow(training, rows, rows.copy(), controls, grown, counts, scratch)
    return Grown(copy_records(grown.nodes[:n_nodes]), grown.class_counts[:n_nodes].copy(), grown.node_of_row[rows])


@kernel
def fill_n_log_n(table: Floats) -> None:
    """With the C library's log, which numpy's does not always equal."""
    for n in range(len(table)):
        table[n] = n * math.log(max(n, 1))


@kernel
def find_neighbours(distinct: Floats, starts: Ints, found: Bools) -> None:
    for j in range(len(found)):
        values, count = distinct[starts[j] : starts[j + 1]], 0
        for i in range(len(values) - 1):
            count += 0.5 * (values[i] + values[np.uint64(i + 1)]) == values[i]
        found[j] = count > 0


@kernel
def _grow(
    training: Training,
    in_order: Indices,
    rows: Indices,
    controls: Controls,
    grown: Grown,
    counts: Counts,
    scratch: _Scratch,
) -> int:
    nodes = grown.nodes
    index, parent, start, end = 0, -1, 0, len(rows)
    while True:
        node, here = nodes[index], rows[start:end]
        node["variable"], node["parent"], node["right_child"] = LEAF, parent, 0
        node["depth"] = nodes[parent]["depth"] + 1 if index else 0
        # R breaks a tie for the label by the class of the training row numbered like the node's parent.
        favoured = training.y[in_order[parent]] if 0 <= parent < len(rows) else 0
        _describe(training.y, here, index, favoured, grown, scratch)
        target = node["deviance"] - controls.mindev * nodes[0]["deviance"]
        if len(here) >= controls.minsize and target > 1e-6 * nodes[0]["deviance"]:
            for variable in range(len(training.codes)):
                if counts.n_classes == 2:  # as a constant, so that the loops over classes are compiled away
                    two = Counts(counts.table, counts.left, counts.total, counts.n_log_n, counts.mincut, 2)
                    target = _try_predictor(training, variable, here, target, node, two, scratch)
                else:
                    target = _try_predictor(training, variable, here, target, node, counts, scratch)
        n_left, n_right = _divide(training, node, here, scratch.spare) if node["variable"] != LEAF else (0, 0)
        if n_right:
            end = node["right_start"] = start + n_left
            node["right_end"], parent = end + n_right, index
        else:
            node["variable"] = LEAF
            while parent >= 0 and nodes[parent]["right_child"]:
                parent = nodes[parent]["parent"]
            if parent < 0:
                return index + 1
            nodes[parent]["right_child"] = index + 1
            start, end = nodes[parent]["right_start"], nodes[parent]["right_end"]
        index += 1


@step
def _describe(y: Indices, rows: Indices, index: int, favoured: int, grown: Grown, scratch: _Scratch) -> None:
    counts, log_share = grown.class_counts[index], scratch.log_share
    for i in range(len(rows)):
        own = scratch.y[i] = y[rows[i]]
        counts[own] += 1
        grown.node_of_row[rows[i]] = index
    label = 0
    for k in range(len(counts)):
        log_share[k] = math.log(max(counts[k], 1) / len(rows))
        if counts[k] > counts[label] or (counts[k] == counts[label] and k == favoured):
            label = k
    total = 0.0
    for i in range(len(rows)):
        total += log_share[scratch.y[i]]
    grown.nodes[index]["label"], grown.nodes[index]["deviance"] = label, -2 * total


@step
def _try_predictor(
    training: Training, variable: int, rows: Indices, target: float, node: np.void, counts: Counts, scratch: _Scratch
) -> float:
    """Make this the node's split if it beats `target`. Returns the deviance to beat from now on."""
    column, missing = training.codes[variable], training.n_codes[variable]
    values = training.distinct[training.distinct_starts[variable] : training.distinct_starts[variable + 1]]
    low, high = 0, missing - 1
    if min(len(rows), missing) > WORTH_NARROWING and not training.has_neighbours[variable]:
        low, high = narrow(column, missing, rows, scratch.y, target, scratch.log_share, counts, scratch.bounds)
        if low > high:
            return target
    present = scratch.distinct[: _tabulate(column, missing, low, high, rows, counts, scratch)]
    codes = present[: len(present) - (present[len(present) - 1] == missing)]
    n = sum_classes(counts, codes)
    if len(codes) > 1:
        if training.is_factor[variable]:
            deviance, left = best_level_set(counts, codes, n, training.in_order[variable])
            right = mask_of(codes) & ~left
        else:
            deviance, n_left = best_prefix(counts, codes, n, False, lost_code(counts, codes, values))
            left, right = np.int64(codes[max(n_left - 1, 0)]), np.int64(codes[n_left])  # type: ignore[assignment]
        stuck = 0.0
        for i in range(len(rows) if n < len(rows) and deviance < target else 0):
            stuck -= 2 * scratch.log_share[scratch.y[i]] * (column[rows[i]] == missing)
        if deviance + stuck < target:
            node["variable"], node["left"], node["right"], target = variable, left, right, deviance + stuck
    for i in range(len(present)):
        for k in range(counts.n_classes):
            counts.table[cell(counts, present[i], k)] = 0
    return target


@step
def _tabulate(
    column: Indices, missing: int, low: int, high: int, rows: Indices, counts: Counts, scratch: _Scratch
) -> int:
    """Count the rows by code and class, list the codes present in `scratch.distinct`, and return how many.

    Codes beyond `low` and `high` may count as those.
    """
    is_sparse = high - low > len(rows)
    low, high = (0, missing) if is_sparse else (low, high)
    for i in range(len(rows)):
        code = int(np.int64(column[rows[i]]))
        merged = code if code == missing else min(max(code, low), high)
        counts.table[cell(counts, np.uint32(merged), scratch.y[i])] += 1
    if is_sparse:
        return gather_many(column, missing + 1, rows, scratch.spare, scratch.distinct, scratch.flags)
    count = 0
    for code in range(low, high + 2):
        own = scratch.distinct[np.uint64(count)] = np.uint32(code if code <= high else missing)
        count += size_of(counts, own) > 0
    return count


@step
def _divide(training: Training, node: np.void, rows: Indices, spare: Indices) -> tuple[int, int]:
    column, missing = training.codes[node["variable"]], training.n_codes[node["variable"]]
    is_factor, left = training.is_factor[node["variable"]], node["left"]
    values = training.distinct[training.distinct_starts[node["variable"]] :]
    if not is_factor and 0.5 * (values[left] + values[node["right"]]) == values[node["right"]]:
        left = node["right"]  # the midpoint of two neighbouring doubles can round up, and then both go left
    return partition(rows, spare, _sides, (column, missing, is_factor, left))


@step
def _sides(row: np.uint32, split: tuple[Indices, int, bool, int]) -> tuple[bool, bool]:
    """Rows that lack the value stay behind in the node."""
    column, missing, is_factor, rule = split
    left = rule >> column[row] & 1 == 1 if is_factor else column[row] <= rule
    return left, (not left) & (column[row] != missing)
