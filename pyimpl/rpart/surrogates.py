"""Surrogate splits, which place a row that lacks the value of a node's primary split.

See docs/internals/rpart.md, "Surrogates".
"""

import numpy as np

from pyimpl.arrays import Array, Floats, Indices
from pyimpl.jit import routine, step
from pyimpl.jit.prefetching import take_rows
from pyimpl.rpart.candidates import NEGLIGIBLE, list_rows, store_best
from pyimpl.rpart.controls import Controls
from pyimpl.rpart.layout import Data
from pyimpl.rpart.scan import set_cut
from pyimpl.rpart.trees import LEFT, NOWHERE, RIGHT, Trees
from pyimpl.rpart.workspace import Workspace


@routine
def choose_surrogates(
    data: Data,
    controls: Controls,
    weight: Floats,
    sample: Indices,
    start: int,
    node: np.void,
    work: Workspace,
    trees: Trees,
) -> int:
    """Give the node its surrogates for the sides in `work.side`. Returns the heavier side."""
    primary, rows = trees.splits[node["split"]]["variable"], work.orders.rows[: node["size"]]
    list_rows(data.ranks, primary, data.n_levels[primary], sample, work.lists, start, len(rows), work.orders)
    left = right = 0.0
    for row in rows:
        left, right = (
            left + weight[row] * (work.side[row] == LEFT),
            right + weight[row] * (work.side[row] == RIGHT),
        )
    for variable in range(len(work.candidates)):
        candidate = work.candidates[variable]
        candidate["improve"] = 0.0
        if variable != primary:
            column, n_levels = data.values[variable], data.n_levels[variable]
            list_rows(data.ranks, variable, n_levels, sample, work.lists, start, len(rows), work.orders)
            if n_levels:
                totals, sides = work.items.by_level[:n_levels], work.candidate_sides[variable]
                scores = _by_levels(column, weight, work.side, rows, totals, sides)
            else:
                take_rows(column, rows, work.scratch)
                scores = _by_cut(work.scratch, data.is_ordered[variable], weight, work.side, rows, candidate)
            agreeing, own_left, own_right = scores
            a, b = (own_left, own_right) if controls.surrogatestyle else (left, right)
            agreement, baseline = agreeing / (a + b), max(a, b) / (a + b)
            # A side too light to register makes this 0 / 0, and rpart then keeps the surrogate.
            candidate["adjusted"] = (agreement - baseline) / (1 - baseline)
            if agreeing and not candidate["adjusted"] <= NEGLIGIBLE:
                candidate["improve"] = agreement
    node["n_surrogates"] = store_best(
        work.candidates, work.candidate_sides, data.n_levels, controls.maxsurrogate, trees, work.used
    )
    return int(np.sign(right - left))


@step
def _by_cut(
    values: Floats, is_ordered: bool, weight: Floats, side: Array, rows: Indices, split: np.void
) -> tuple[float, float, float]:
    """Fill in `split` to imitate `side`, from a node's `rows` in the order of their `values`.

    Returns the weight that it sends the same way, or 0 if it is no use, and the weights of the two sides.
    """
    n_high, high_left, high_right, previous = 0, 0.0, 0.0, 0.0
    for i in range(len(rows) - 1, -1, -1):
        row = rows[i]
        if np.isfinite(values[i]):
            previous = values[i]
            n_high += (side[row] != NOWHERE) & (weight[row] > 0)
            high_left, high_right = (
                high_left + weight[row] * (side[row] == LEFT),
                high_right + weight[row] * (side[row] == RIGHT),
            )
    left, right = high_left, high_right
    agreement, n_low, low_left, low_right = max(left, right), 0, 0.0, 0.0
    for i in range(len(rows)):
        row = rows[i]
        if n_high < 2:
            break
        if not np.isfinite(values[i]):
            continue
        if max(high_left + low_right, low_left + high_right) > agreement and n_low >= 2 and values[i] != previous:
            goes_right = high_left + low_right > agreement
            agreement = high_left + low_right if goes_right else low_left + high_right
            split["low_side"] = RIGHT if goes_right else LEFT
            set_cut(split, previous, values[i], is_ordered)
        crosses, to_left, to_right = (
            (side[row] != NOWHERE) & (weight[row] > 0),
            weight[row] * (side[row] == LEFT),
            weight[row] * (side[row] == RIGHT),
        )
        n_high, high_left, high_right = n_high - crosses, high_left - to_left, high_right - to_right
        n_low, low_left, low_right = n_low + crosses, low_left + to_left, low_right + to_right
        previous = values[i]
    return agreement if agreement > max(left, right) else 0.0, left, right


@step
def _by_levels(
    column: Floats, weight: Floats, side: Array, rows: Indices, totals: Floats, sides: Array
) -> tuple[float, float, float]:
    """As `_by_cut`. `totals` takes each level's weight on the left and on the right, then its rows on each."""
    for level in range(len(totals)):
        for k in range(4):
            totals[level, k] = 0.0
    for row in rows:
        if np.isfinite(column[row]) and side[row] != NOWHERE:
            k = int(side[row] == RIGHT)
            totals[int(column[row]), k] += weight[row]
            totals[int(column[row]), 2 + k] += weight[row] > 0
    left = right = agreement = n_agree = n_disagree = 0.0
    for own in totals:
        left, right = left + own[0], right + own[1]
    for level in range(len(totals)):
        own, sides[level] = totals[level], NOWHERE
        if own[2] or own[3]:
            k = int(own[0] < own[1] or (own[0] == own[1] and not left > right))
            sides[level] = RIGHT if k else LEFT
            agreement, n_agree, n_disagree = agreement + own[k], n_agree + own[2 + k], n_disagree + own[3 - k]
    # rpart also wants two rows that disagree, and so turns down a perfect surrogate.
    return agreement if min(n_agree, n_disagree) > 1 else 0.0, left, right
