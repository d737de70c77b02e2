"""The memory in which one thread grows its trees. Kernels allocate none themselves."""

from typing import NamedTuple, Self

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.forest.layout import NODE, Limits, Training
from pyimpl.forest.stream import STREAM_SIZE
from pyimpl.forest.table import Table
from pyimpl.forest.weighted_sampling import WeightedSampler, Weights
from pyimpl.jit.distinct import Distinct
from pyimpl.jit.lanes import aligned_zeros, padded
from pyimpl.jit.partition import spare_length

NEVER = 2**62


class TreeBuffers(NamedTuple):
    """For a batch of trees, with room for the largest trees possible."""

    nodes: Array
    values: Floats
    level_sets: Indices
    waiting: Indices  # split nodes whose right daughter is yet to grow

    @classmethod
    def allocate(cls, n_trees: int, size: int, words: int, width: int) -> Self:
        nodes, level_sets = np.empty(n_trees * 2 * size, NODE), np.empty(n_trees * size * words, np.uint32)
        return cls(nodes, np.empty((len(nodes), width)), level_sets, np.empty(size, np.uint32))


class Search(NamedTuple):
    """Scratch space. A node's drawn predictors, other than constant ones, take `turns` 0, 1, ..."""

    stream: Ints
    constant_from: Ints  # per predictor: the depth of the ancestor that found it constant, or NEVER
    eligible: Indices
    distinct: Distinct
    ranks: Indices  # 0, 1, ... between uses
    places: Indices  # of the drawn cuts, in ascending order
    spare: Indices
    counts: Indices  # per row: how often it is in the sample. Clear between uses
    packed: Indices  # the members' two-valued predictors
    variable: Indices  # per turn
    gathered: Indices  # per turn: the members' codes
    turn: Indices  # per candidate, as are the rest
    rule: Indices
    level_sets: Indices
    score: Floats

    @classmethod
    def allocate(cls, training: Training, limits: Limits, size: int, words: int) -> Self:
        def indices(*shape: int) -> Indices:
            return aligned_zeros(shape, np.uint32)

        p, n_codes = len(training.codes), int(training.n_codes.max())
        per_turn = min(limits.nsplit or size, size)
        candidates = padded(limits.mtry * per_turn)
        return cls(
            stream=np.empty(STREAM_SIZE, np.int64),
            constant_from=np.empty(p, np.int64),
            eligible=indices(p),
            distinct=Distinct.allocate(size, n_codes),
            ranks=np.arange(size, dtype=np.uint32),
            places=indices(padded(per_turn)),
            spare=indices(spare_length(size)),
            counts=indices(padded(len(training.position))),
            packed=indices(padded(size)),
            variable=indices(limits.mtry),
            gathered=indices(limits.mtry, padded(size)),
            turn=indices(candidates),
            rule=indices(candidates),
            level_sets=indices(min(limits.mtry, int(training.by_levels.sum())) * per_turn * words),
            score=aligned_zeros((candidates,)),
        )


class SearchOptions(NamedTuple):
    """What a plain forest does without: random splits, weighted predictors and missing values."""

    random_splits: bool
    variables: WeightedSampler  # with no items if the predictors weigh the same
    observed: Indices  # per turn: the members that have a value of its predictor. No turns if nothing is missing
    n_observed: Ints  # per turn
    lacks_outcome: Indices  # per row: 1 if any of it is missing. No rows if none lacks any
    with_outcome: Indices  # 2 x members: those that have all of it, and the same in the order drawn

    @classmethod
    def allocate(cls, random_splits: bool, weights: Weights, table: Table, mtry: int, size: int) -> Self:
        has_missing = len(table.missing.rows) > 0 and not table.is_filled
        lacks_outcome = np.zeros(len(table.position) * (has_missing and len(table.outcome_cells) > 0), np.uint32)
        if len(lacks_outcome):
            lacks_outcome[table.missing.cell_row[table.outcome_cells]] = 1
        return cls(
            random_splits=random_splits,
            variables=WeightedSampler.allocate(weights),
            observed=np.empty((mtry * has_missing, size), np.uint32),
            n_observed=np.empty(mtry, np.int64),
            lacks_outcome=lacks_outcome,
            with_outcome=np.empty((2, size), np.uint32),
        )
