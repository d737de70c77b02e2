"""The arrays that the forest's kernels share.

Training rows are sorted once, in the order that the family asks for. Every partition is stable, so the members of any
node are in that order too, unless the family keeps them in the order drawn.
"""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Bools, Floats, Indices, Ints

EPSILON = 1e-9  # randomForestSRC's one tolerance
LEAF = -1
INADMISSIBLE = -1.0  # the score of a candidate that must not be chosen. No statistic is negative


# Nodes are stored in preorder, so a left daughter is the next node.
NODE = np.dtype(
    [
        ("variable", np.int32),  # or LEAF
        ("rule", np.uint32),  # the largest code that goes left, or where a factor's level set starts
        ("right", np.uint32),  # the right daughter, counted from the tree's root
        ("depth", np.uint32),
        ("start", np.uint32),  # its members are members[start:end]
        ("end", np.uint32),
    ]
)


class Training(NamedTuple):
    """The predictors of the training rows. Their outcome is the family's."""

    codes: Indices  # predictors x rows: the rank of each value, or the position of its level
    by_row: Indices  # the same as rows x predictors, padded, for long data; or empty
    n_codes: Ints  # per predictor
    by_levels: Bools  # per predictor: split by a set of levels, not by a cut
    packed: Indices  # per row: the codes of up to 32 two-valued predictors, a bit each; or empty
    packed_bit: Indices  # per predictor: the mask of its bit, or 0
    position: Indices  # where each input row went in the sort


class Limits(NamedTuple):
    mtry: int
    nodesize: int
    nodedepth: int
    nsplit: int
    # Rules of earlier releases.
    tries_columns_in_order: bool = False  # without a draw, where all that are eligible will be tried
    draws_every_cut: bool = False  # where there are exactly `nsplit`


class Trees(NamedTuple):
    nodes: Array
    values: Floats  # nodes x the family's width: a leaf's prediction, or NaN for a split
    roots: Ints  # tree t is nodes[roots[t]:roots[t + 1]]
    level_sets: Indices  # bit masks, 32 levels to a word
    members: Indices  # trees x sample size: the in-bag rows or their stand-ins, grouped by leaf
    in_bag: Array  # trees x rows, eight rows to a byte
