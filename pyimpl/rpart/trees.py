"""How trees are stored, and the buffers that they are grown into."""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Floats, Ints
from pyimpl.rpart.controls import Controls
from pyimpl.rpart.layout import Data, Response

LEAF = -1
LEFT, NOWHERE, RIGHT = -1, 0, 1

# How much is worked out exactly: only the splits and each node's class; those and its other figures; each split's
# `improve` too; or all that rpart keeps.
CLASSES, DECISIONS, IMPROVEMENTS, EVERYTHING = range(4)

# Nodes are stored in preorder, so a left child is the next node.
NODE = np.dtype(
    [
        ("split", np.int64),  # the first of its splits, or LEAF. Competitors follow it, then surrogates
        ("n_competitors", np.int64),
        ("n_surrogates", np.int64),
        ("right", np.int64),  # counted from the tree's root
        ("depth", np.int64),
        ("size", np.int64),
        ("weight", np.float64),
        ("risk", np.float64),
        ("complexity", np.float64),
        ("value", np.float64),  # rpart's `yval`: a class, counted from 0, a mean or a rate
        ("heavier", np.int64),  # the side that the split gives more weight, if surrogates were sought
    ]
)

SPLIT = np.dtype(
    [
        ("variable", np.int64),
        ("low_side", np.int64),  # where values below the cut go
        ("levels", np.int64),  # for an unordered factor, where its sides start in `sides`
        ("cut", np.float64),
        ("improve", np.float64),  # for a surrogate, its agreement
        ("adjusted", np.float64),  # a surrogate's agreement, from 0 at the baseline to 1
        ("midpoint", np.float64),  # the cut in fitting
    ]
)


class Trees(NamedTuple):
    nodes: Array
    statistics: Floats  # a row for each node, with what the method records beside its value
    roots: Ints  # tree t is nodes[roots[t]:roots[t + 1]]
    splits: Array
    sides: Array


def allocate_tree_buffers(data: Data, response: Response, controls: Controls, size: int, n_trees: int) -> Trees:
    """Enough for `n_trees` trees, each grown on `size` rows."""
    p, most_splits = len(data.values), n_trees * min(2**controls.maxdepth, size + 2 * controls.maxdepth + 2)
    n_nodes = 2 * most_splits + n_trees
    n_stored = most_splits * (1 + min(controls.maxcompete, p) + min(controls.maxsurrogate, p))
    return Trees(
        nodes=np.empty(n_nodes, NODE),
        statistics=np.empty((n_nodes, response.n_statistics)),
        roots=np.zeros(n_trees + 1, np.int64),
        splits=np.empty(n_stored, SPLIT),
        sides=np.empty(n_stored * int(data.n_levels.max()), np.int8),
    )


def copy_from_buffers(buffers: Trees, n_trees: int, used: Ints) -> Trees:
    """The first `n_trees` trees, which have `used` so many splits and sides."""
    n_nodes = buffers.roots[n_trees]
    lengths = n_nodes, n_nodes, n_trees + 1, *used
    return Trees(*(buffer[:length].copy() for buffer, length in zip(buffers, lengths, strict=True)))


def concatenate(batches: list[Trees]) -> Trees:
    """The batches are renumbered in place."""
    n_splits = n_sides = 0
    for batch in batches:
        batch.nodes["split"][batch.nodes["split"] != LEAF] += n_splits
        batch.splits["levels"] += n_sides
        n_splits, n_sides = n_splits + len(batch.splits), n_sides + len(batch.sides)
    roots = np.cumsum(np.concatenate([[0], *(np.diff(batch.roots) for batch in batches)]))
    return Trees(*map(np.concatenate, zip(*batches, strict=True)))._replace(roots=roots)


def tree_of_nodes(trees: Trees) -> Ints:
    return np.repeat(np.arange(len(trees.roots) - 1), np.diff(trees.roots))


def node_of_splits(trees: Trees) -> Ints:
    """For every stored split, be it primary, a competitor or a surrogate."""
    nodes = trees.nodes
    return np.repeat(np.arange(len(nodes)), (nodes["split"] != LEAF) + nodes["n_competitors"] + nodes["n_surrogates"])
