"""The arrays that the boosting kernels share."""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Bools, Floats, Indices, Ints

LEAF = -1
LEFT, NOWHERE, RIGHT = -1, 0, 1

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
        ("signed", np.float64),  # the weight of the second class less that of the first
        ("risk", np.float64),
        ("complexity", np.float64),
        ("estimate", np.float64),  # a class as -1 or 1, the second class's probability, or a mean
        ("output", np.float64),  # what the node adds to the score, before the stage weight
    ]
)

SPLIT = np.dtype(
    [
        ("variable", np.int64),
        ("low_side", np.int64),  # where values below the cut go
        ("levels", np.int64),  # for an unordered factor, where its sides start in `sides`
        ("cut", np.float64),
        ("improve", np.float64),  # for a surrogate, its agreement
    ]
)

# An entry packs a row's rank on one predictor above its number.
Entries = Array
ROW_BITS = np.uint64(32)


class Data(NamedTuple):
    values: Floats  # predictors x rows. An ordered factor counts from 1, an unordered one from 0
    ranks: Indices  # of the values, with those that are missing or infinite taking part as 0
    distinct: Floats  # the values that the ranks stand for
    distinct_starts: Ints
    n_levels: Ints  # per predictor: 0 unless it is an unordered factor
    is_ordered: Bools
    has_gaps: Bools  # some value is missing or infinite
    y: Floats  # -1 or 1
    binned: Ints  # the predictors that are screened by histogram
    bins: Indices  # rows x groups of binned predictors: the place in the histogram of the row's values
    bin_starts: Ints  # each binned predictor's last bin is for gaps
    parts: Indices  # for each joint bin, which follow the rest: the places of the bins that it adds to
    walked: Ints  # the predictors that are screened by walking their sorted rows
    sorted_rows: Entries  # all rows by number, and then by each walked predictor, gaps last


class Controls(NamedTuple):
    maxdepth: int
    cp: float
    minsplit: int
    minbucket: int
    maxcompete: int
    maxsurrogate: int
    usesurrogate: int
    surrogatestyle: int
    is_regression: bool
    is_real: bool
    detail: int


# How much is worked out exactly: only what decides the trees; each split's `improve` too; or all that rpart keeps.
DECISIONS, IMPROVEMENTS, EVERYTHING = range(3)


class Trees(NamedTuple):
    nodes: Array
    roots: Ints  # tree t is nodes[roots[t]:roots[t + 1]]
    splits: Array
    sides: Array


class Weights(NamedTuple):
    """The case weights, and rpart's factors for each class: all 1 but for rounding, which matters."""

    of_row: Floats
    mass: Floats  # by class: scales weights in the Gini index
    loss: Floats  # by class: scales them in the risk
    share: Floats  # by class: scales them in a probability
