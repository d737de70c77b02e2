"""A training set, as the kernels read it."""

from typing import NamedTuple

from pyimpl.arrays import Bools, Floats, Indices, Ints

CLASS, ANOVA, POISSON = range(3)

# A node's rows are the same stretch of every list: in the first predictor's order, in input order, by row number
# (which suits the cache), and then in the order of each presorted predictor. A tree keeps up only those that it uses.
BY_FIRST, BY_INPUT, BY_ROW, PRESORTED = range(4)


class Data(NamedTuple):
    """The predictors. In fitting, an infinite value counts as missing."""

    values: Floats  # predictors x rows. An ordered factor counts from 1, an unordered one from 0
    ranks: Indices  # of the values, with missing values taking part as 0
    n_levels: Ints  # per predictor: 0 unless it is an unordered factor
    is_ordered: Bools
    has_missing: Bools
    cost: Floats  # per predictor: what divides its `improve`


class Response(NamedTuple):
    """What a tree is fitted to. Each method's module makes its own."""

    method: int
    variant: int  # the impurity of classes, or the error of rates
    y: Floats
    exposure: Floats  # only rates have one
    weight: Floats  # the case weights
    signed: Floats  # for the screen of signs: each weight times a response of -1 or 1
    parameters: Floats  # a matrix
    n_statistics: int  # the width of `Trees.statistics`
