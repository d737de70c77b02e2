"""Grows one of rpart's trees, pruning by `cp` on the way back up."""

import math

import numpy as np

from pyimpl.arrays import Array, Bools, Floats, Indices
from pyimpl.boost.choose import BY_BAG, BY_FIRST, BY_ROW, Work, choose_split, choose_surrogates
from pyimpl.boost.layout import (
    DECISIONS,
    EVERYTHING,
    LEAF,
    LEFT,
    NOWHERE,
    RIGHT,
    Controls,
    Data,
    Entries,
    Trees,
    Weights,
)
from pyimpl.boost.order import pack, row_of, sort_bag
from pyimpl.boost.route import side_of, surrogate_side
from pyimpl.boost.screen import fill_histogram
from pyimpl.jit import routine, step
from pyimpl.jit.longsum import long_add, long_sum
from pyimpl.jit.partition import partition

# The state of each node on the path from the root.
FRAME = np.dtype(
    [
        ("index", np.int64),
        ("sides_used", np.int64),  # before its split was stored
        ("right_start", np.int64),
        ("right_size", np.int64),
        ("ceiling", np.float64),
        ("is_kept", np.int64),  # its split is known to outlast the pruning
        ("left_risk", np.float64),  # of the finished left subtree, as are its splits
        ("left_splits", np.int64),
    ]
)


@step
def guard(chance: float) -> float:
    """ada's way of keeping a chance off 0 and 1."""
    return (1 - chance) * 0.0001 + chance * 0.9999 if chance == 1 or 1 - chance == 1 else chance


@step
def half_log_odds(chance: float) -> float:
    return 0.5 * math.log(chance / (1 - chance))


@routine
def start_tree(data: Data, controls: Controls, weights: Weights, bag: Indices, terms: Floats, work: Work) -> None:
    _set_class_factors(data.y, weights, bag, terms[: len(bag)])
    sort_bag(data, 0, bag, work.orders)
    drawn, total, lightest = work.orders.in_node, 0.0, np.inf
    for i in range(len(bag)):
        row = bag[i]
        work.lists[BY_FIRST, i], work.lists[BY_BAG, i] = work.orders.entries[0, i], pack(np.uint32(0), row)
        work.screen.signed[row] = weights.of_row[row] * data.y[row]
        total, lightest = total + weights.of_row[row], min(lightest, weights.of_row[row])
        drawn[row] += 1
    for k in range(len(data.sorted_rows)):
        entries, count = work.lists[BY_ROW + k], np.uint64(0)
        for i in range(len(data.y)):
            entry = entries[count] = data.sorted_rows[k, i]
            times = drawn[row_of(entry)]
            if times > 1:  # only when a class has a single row
                entries[count + np.uint64(1)] = entries[count + np.uint64(2)] = entry
            count += times
    for row in bag:
        drawn[row] = 0
    # The screen counts rows of no weight, and knows nothing of cuts with an empty side.
    is_screened = lightest > 0 and (controls.minbucket or not controls.is_regression)
    work.lead[0]["margin"] = max(1e-10, 1e-15 * len(bag)) * total if is_screened else np.inf
    for i in range(0 if is_screened else len(work.items.value)):
        work.items.value[i] = np.nan
    work.largest_improvement[0] = 0.0


@step
def _set_class_factors(y: Floats, weights: Weights, bag: Indices, terms: Floats) -> None:
    everyone = 0.0
    for i in range(len(bag)):
        everyone += weights.of_row[bag[i]]
    for k in range(2):
        count, plain = 0, 0.0
        for i in range(len(bag)):
            terms[np.uint64(count)] = weights.of_row[bag[i]]
            count += (y[bag[i]] > 0) == k
        for i in range(count):
            plain += terms[i]
        weights.share[k], weights.mass[k] = long_sum(terms[:count]), plain / everyone
    totals, shares = (weights.share[0], weights.share[1]), (weights.mass[0], weights.mass[1])
    both = long_pair(totals[0], totals[1])
    for k in range(2):
        prior = totals[k] / both
        weights.mass[k] = prior / ((totals[0] / both + totals[1] / both) * shares[k]) if shares[k] else 0.0
        weights.loss[k] = prior / shares[k] if shares[k] else 0.0
        # Weights that sum to less than 1 thus meet the prior twice. Real AdaBoost is built on the result.
        weights.share[k] = prior / max(1.0, totals[k])


@step
def long_pair(a: float, b: float) -> float:
    high, low = long_add(a, 0.0, b)
    return high + low


@step
def _describe(of_row: Floats, controls: Controls, weights: Weights, members: Entries, node: np.void) -> None:
    """`of_row` holds the weights signed by class."""
    total = first = second = signed = 0.0
    for i in range(len(members)):
        own = of_row[row_of(members[i])]
        total, signed = total + abs(own), signed + own
        first, second = first + (abs(own) - own) / 2, second + (abs(own) + own) / 2
    node["split"], node["n_competitors"], node["n_surrogates"], node["right"] = LEAF, 0, 0, 0
    node["size"], node["weight"], node["signed"] = len(members), total, signed
    if controls.is_regression:
        mean, risk = signed / total, 0.0
        for i in range(len(members)):
            own = of_row[row_of(members[i])]
            risk += (math.copysign(1.0, own) - mean) ** 2 * abs(own)
        node["risk"], node["estimate"], node["output"] = risk, mean, mean
        return
    node["risk"] = min(first * weights.loss[0], second * weights.loss[1])
    node["estimate"] = node["output"] = 1.0 if first * weights.loss[0] < second * weights.loss[1] else -1.0
    if controls.is_real:
        node["estimate"] = second * weights.share[1] / long_pair(first * weights.share[0], second * weights.share[1])
        node["output"] = 0.51 if np.isnan(node["estimate"]) else half_log_odds(guard(node["estimate"]))


@routine
def grow_tree(
    data: Data,
    controls: Controls,
    weights: Weights,
    bag: Indices,
    work: Work,
    path: Array,
    trees: Trees,
    root: int,
    kept: Bools,
) -> int:
    """Returns the number of nodes, which are written from `root` on.

    `kept` marks the nodes that are splits in the finished tree, where an earlier fit has shown that. Most splits are
    pruned again, and only those that stay need any detail.
    """
    nodes = trees.nodes[root:]
    index = depth = start = branch = 0
    size, ceiling, least = len(bag), np.inf, 0.0
    fill_histogram(data, work.screen.signed, work.lists[BY_ROW, :size], work.screen.histograms[0, 0])
    while True:
        node, frame = nodes[index], path[depth]
        _describe(
            work.screen.signed, controls, weights, work.lists[BY_FIRST if depth else BY_BAG, start : start + size], node
        )
        if depth == 0:
            ceiling, least = node["risk"], controls.cp * node["risk"]
        node["depth"], node["complexity"] = depth, least
        frame["index"], frame["sides_used"], frame["ceiling"] = index, work.used[1], ceiling
        frame["is_kept"] = (depth == 0 or path[depth - 1]["is_kept"] != 0) and index < len(kept) and kept[index]
        work.lead[0]["detail"] = controls.detail if frame["is_kept"] else DECISIONS
        # Only splits that leave a child empty, as a cut that rounds onto a value can, could use up the room.
        has_room = depth < controls.maxdepth and index < 2 * (len(bag) + controls.maxdepth)
        if size >= controls.minsplit and has_room and min(node["risk"], ceiling) > least:
            choose_split(data, controls, weights, bag, start, work.screen.histograms[depth, branch], node, work, trees)
        index += 1
        if node["split"] != LEAF:
            size, frame["right_size"] = _divide(data, controls, weights, bag, start, branch, node, work, trees)
            frame["right_start"] = start + size
            depth, branch, ceiling = depth + 1, 0, min(node["risk"], ceiling) - least
            continue
        risk, n_splits = node["risk"], 0
        while depth and nodes[path[depth - 1]["index"]]["right"]:
            depth -= 1
            risk, n_splits = _settle(nodes, path[depth], risk, n_splits, least)
            if n_splits == 0:
                index, done = path[depth]["index"] + 1, nodes[path[depth]["index"]]
                work.used[0], work.used[1] = done["split"], path[depth]["sides_used"]
                done["split"], done["n_competitors"], done["n_surrogates"], done["right"] = LEAF, 0, 0, 0
        if depth == 0:
            return index
        frame = path[depth - 1]
        parent, left = nodes[frame["index"]], nodes[frame["index"] + 1]
        parent["right"], frame["left_risk"], frame["left_splits"] = index, risk, n_splits
        saving = max((parent["risk"] - risk) / (n_splits + 1), parent["risk"] - left["risk"])
        start, size, branch, ceiling = (
            frame["right_start"],
            frame["right_size"],
            1,
            min(saving, frame["ceiling"]) - least,
        )


@step
def _settle(nodes: Array, frame: np.void, right_risk: float, right_splits: int, least: float) -> tuple[float, int]:
    """Set a node's complexity from its finished subtrees. Returns its risk and splits: none if it is pruned."""
    node = nodes[frame["index"]]
    left, right = nodes[frame["index"] + 1], nodes[node["right"]]
    left_risk, left_splits = frame["left_risk"], frame["left_splits"]
    # A child that would be pruned before its parent is counted as a leaf, the weaker one first.
    left_first = right["complexity"] > left["complexity"]
    for turn in range(3):
        node["complexity"] = (node["risk"] - (left_risk + right_risk)) / (left_splits + right_splits + 1)
        is_left = left_first == (turn == 0)
        if turn == 2 or not node["complexity"] > (left if is_left else right)["complexity"]:
            break
        if is_left:
            left_risk, left_splits = left["risk"], 0
        else:
            right_risk, right_splits = right["risk"], 0
    if node["complexity"] <= least:
        return node["risk"], 0
    return left_risk + right_risk, left_splits + right_splits + 1


@routine
def _divide(
    data: Data,
    controls: Controls,
    weights: Weights,
    bag: Indices,
    start: int,
    branch: int,
    node: np.void,
    work: Work,
    trees: Trees,
) -> tuple[int, int]:
    """Hand the node's rows and histogram down to its children, and return their sizes."""
    size, depth = node["size"], node["depth"] + 1
    _assign_sides(data, controls, weights, bag, start, node, work, trees)
    n_left = n_right = 0
    has_gaps = data.has_gaps[trees.splits[node["split"]]["variable"]] or work.lead[0]["margin"] == np.inf
    for k in range(len(work.lists) if depth < controls.maxdepth else 1):
        if k != BY_BAG or work.trial_sides.size:  # only factors use it below the root
            entries = work.lists[k, start : start + size]
            if has_gaps:
                n_left, n_right = partition(entries, work.spare, _sides_or_neither, work.side)
            else:
                n_left, n_right = partition(entries, work.spare, _sides, work.side)
    if depth < controls.maxdepth:
        left, right = work.lists[BY_ROW, start : start + n_left], work.lists[BY_ROW, start + n_left :][:n_right]
        smaller = int(n_right < n_left)
        parent, own, other = (
            work.screen.histograms[depth - 1, branch],
            work.screen.histograms[depth, smaller],
            work.screen.histograms[depth, 1 - smaller],
        )
        fill_histogram(data, work.screen.signed, right if smaller else left, own)
        if n_left + n_right < size:
            fill_histogram(data, work.screen.signed, left if smaller else right, other)
        else:
            for i in range(len(parent)):
                other[i] = parent[i] - own[i]
    return n_left, n_right


@step
def _assign_sides(
    data: Data, controls: Controls, weights: Weights, bag: Indices, start: int, node: np.void, work: Work, trees: Trees
) -> None:
    split, members = trees.splits[node["split"]], work.lists[BY_ROW, start : start + node["size"]]
    column, may_strand = data.values[split["variable"]], data.has_gaps[split["variable"]]
    for i in range(len(members)):
        value = column[row_of(members[i])]
        work.side[row_of(members[i])] = (
            side_of(value, split, data.n_levels, trees.sides) if np.isfinite(value) else NOWHERE
        )
    for level in range(data.n_levels[split["variable"]]):
        may_strand |= trees.sides[split["levels"] + level] == NOWHERE
    if not (controls.maxsurrogate and (may_strand or work.lead[0]["detail"] == EVERYTHING)):
        return
    heavier = choose_surrogates(data, controls, weights, bag, start, node, work, trees)
    for i in range(len(members) if controls.usesurrogate else 0):
        row = row_of(members[i])
        if work.side[row] == NOWHERE:
            side = surrogate_side(trees, node, data.n_levels, data.values, int(row), True)
            work.side[row] = heavier if side == NOWHERE and controls.usesurrogate == 2 else side


@step
def _sides(entry: np.uint64, side: Array) -> tuple[bool, bool]:
    return side[row_of(entry)] == LEFT, side[row_of(entry)] != LEFT


@step
def _sides_or_neither(entry: np.uint64, side: Array) -> tuple[bool, bool]:
    """Rows on neither side stay behind in the node."""
    return side[row_of(entry)] == LEFT, side[row_of(entry)] == RIGHT
