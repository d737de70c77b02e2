"""A training set, as the kernels read it."""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Bools, Floats, Indices, Ints

# An entry packs a row's rank on one predictor above its number.
Entries = Array
ROW_BITS = np.uint64(32)

CLASS, ANOVA = range(2)


class Data(NamedTuple):
    """The predictors. In fitting, an infinite value counts as missing."""

    values: Floats  # predictors x rows. An ordered factor counts from 1, an unordered one from 0
    ranks: Indices  # of the values, with missing values taking part as 0
    distinct: Floats  # the values that the ranks stand for
    distinct_starts: Ints
    n_levels: Ints  # per predictor: 0 unless it is an unordered factor
    is_ordered: Bools
    has_missing: Bools
    binned: Ints  # the predictors that are screened by histogram
    bins: Indices  # rows x groups of binned predictors: the place in the histogram of the row's values
    bin_starts: Ints  # each binned predictor's last bin is for missing values
    joint_parts: Indices  # for each joint bin, which follow the rest: the places of the bins that it adds to
    presorted: Ints  # the predictors that are screened by scanning their sorted rows
    sorted_rows: Entries  # all rows by number, and then by each presorted predictor, missing values last


class Response(NamedTuple):
    """What a tree is fitted to. Each method's module makes its own, and only that module reads `y` and `parameters`."""

    method: int  # CLASS or ANOVA
    y: Floats
    weight: Floats  # the case weights, which may change between trees
    signed: Floats  # for the screen: each weight times a response of -1 or 1. The method sets it for each tree
    parameters: Floats  # a matrix, which the method sets for each tree
    n_statistics: int  # the width of `Trees.statistics`
