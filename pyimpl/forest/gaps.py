"""Takes incomplete rows down a tree as R's `na.impute` does.

At every node each missing value is drawn afresh from the node's in-bag rows, and in a leaf it becomes their mean
or mode. All rows share one stream, so they go down together, and `members` are always in the order drawn.
"""

import functools
from typing import NamedTuple, Self

import numpy as np

from pyimpl.arrays import Array, Bools, Floats, Indices, Ints
from pyimpl.coding import Coding
from pyimpl.forest.layout import LEAF, Training, Trees
from pyimpl.forest.rules import LEVELS_PER_WORD, holds, partition
from pyimpl.forest.stream import STREAM_SIZE, pick
from pyimpl.jit import kernel, routine, step
from pyimpl.jit.distinct import append_bits, gather_packed
from pyimpl.jit.lanes import FLAGS_PER_WORD, padded, take_flags

_START, _END = range(2)


class Donors(NamedTuple):
    """The training rows as a source of values."""

    observed: Indices  # predictors x rows, with `n_codes` where a value is missing
    n_codes: Ints
    codes: Indices  # the same, as imputed at present
    distinct: Floats
    starts: Ints
    is_factor: Bools
    in_tree: Bools  # per predictor: whether any in-bag row has a value
    pool: Indices
    tally: Indices
    spare: Indices
    gathered: Indices
    flags: Array

    @classmethod
    def allocate(cls, training: Training, coding: Coding, size: int, n_rows: int) -> Self:
        is_factor = np.isin(np.arange(len(training.codes)), coding.factors)
        return cls(
            observed=training.codes,
            n_codes=training.n_codes,
            codes=training.codes.copy(),
            distinct=coding.distinct,
            starts=coding.starts,
            is_factor=is_factor,
            in_tree=np.ones_like(is_factor),
            pool=np.empty(size, np.uint32),
            tally=np.zeros(training.n_codes[is_factor].max(initial=0), np.uint32),
            spare=np.empty(padded(max(size, n_rows)), np.uint32),
            gathered=np.empty(max(size, n_rows), np.uint32),
            flags=np.zeros(padded(max(size, n_rows)), np.uint8),
        )


class Missing(NamedTuple):
    """Where a set of rows lacks values."""

    cell: Indices  # predictors x rows: 0, or the number from 1 of a missing value, counted row by row
    bits: Indices  # words x rows: a bit for each predictor that the row lacks
    columns: Ints
    rows: Indices  # the incomplete ones, in input order

    @classmethod
    def of(cls, is_missing: Bools, position: Indices) -> Self:
        """Row i of the input is at `position[i]`."""
        row, column = np.nonzero(is_missing.T)
        cell = np.zeros(is_missing.shape, np.uint32)
        cell[column, position[row]] = np.arange(len(row)) + 1
        bits = np.zeros((len(cell) // LEVELS_PER_WORD + 1, len(position)), np.uint32)
        word, bit = np.divmod(column, LEVELS_PER_WORD)
        np.add.at(bits, (word, position[row]), (1 << bit).astype(np.uint32))
        return cls(cell, bits, np.unique(column), position[np.unique(row)])

    @classmethod
    @functools.cache
    def none(cls) -> Self:
        return cls.of(np.empty((0, 0), np.bool_), np.empty(0, np.uint32))


class Gaps(NamedTuple):
    """Incomplete rows on their way down a batch of trees."""

    missing: Missing
    codes: Indices  # predictors x rows, as imputed at present
    rows: Indices
    span: Ints  # of the present node, within `rows`
    right_end: Ints  # per depth: where the waiting right daughter's span ends
    streams: Ints  # per tree, as are the rest
    reached: Array  # by row
    filled: Floats  # by cell: the leaf's mean, or the code of its mode

    @classmethod
    def allocate(cls, missing: Missing, codes: Indices, size: int, n_trees: int) -> Self:
        return cls(
            missing=missing,
            codes=codes,
            rows=np.empty_like(missing.rows),
            span=np.zeros(2, np.int64),
            right_end=np.empty(size + 1, np.int64),
            streams=np.empty((n_trees, STREAM_SIZE), np.int64),
            reached=np.empty((n_trees, missing.cell.shape[1]), np.int32),
            filled=np.empty((n_trees, int(missing.cell.max(initial=0)) + 1)),
        )


@kernel
def retrace(
    trees: Trees, by_levels: Bools, first_tree: int, drawn: Indices, donors: Donors, both: tuple[Gaps, Gaps]
) -> None:
    """Repeat the imputation of the training rows in grown trees, and take new rows along."""
    for k in range(len(drawn)):
        nodes = trees.nodes[trees.roots[first_tree + k] : trees.roots[first_tree + k + 1]]
        for index in range(len(nodes)):
            members = drawn[k][nodes[index]["start"] : nodes[index]["end"]]
            for gaps in both:
                enter(gaps, k, nodes, index, members, donors)
            for gaps in both:
                leave(gaps, k, nodes, index, members, donors, by_levels, trees.level_sets)
            if nodes[index]["variable"] != LEAF:
                divide(members, donors.codes, nodes, index, by_levels, trees.level_sets, donors.spare)


@routine
def divide(
    rows: Indices, codes: Indices, nodes: Array, index: int, by_levels: Bools, level_sets: Indices, spare: Indices
) -> int:
    variable = nodes[index]["variable"]
    return partition(rows, codes[variable], by_levels[variable], nodes[index]["rule"], level_sets, spare)


@routine
def enter(gaps: Gaps, tree: int, nodes: Array, index: int, members: Indices, donors: Donors) -> None:
    """Nodes must come in preorder. Where no member has a value, the parent's draws stand."""
    if index == 0:
        for i in range(len(gaps.rows)):
            gaps.rows[i] = gaps.missing.rows[i]
        gaps.span[_START], gaps.span[_END] = 0, len(gaps.rows)
    elif nodes[index - 1]["variable"] == LEAF:
        gaps.span[_START], gaps.span[_END] = gaps.span[_END], gaps.right_end[nodes[index]["depth"]]
    rows, stream = gaps.rows[gaps.span[_START] : gaps.span[_END]], gaps.streams[tree]
    word = -1
    for column in gaps.missing.columns:
        if len(rows) and word != column // LEVELS_PER_WORD:
            word = column // LEVELS_PER_WORD
            gather_packed(gaps.missing.bits[word], rows, donors.gathered)
        codes, n_lacking = gaps.codes[column], _list_lacking(column, rows, donors)
        n_donors = _fill_pool(donors, donors.observed, column, members) if n_lacking else 0
        if index == 0:
            donors.in_tree[column] = n_donors > 0
        for i in range(n_lacking if n_donors else 0):
            codes[donors.spare[i]] = donors.pool[pick(stream, n_donors)]


@step
def _list_lacking(column: int, rows: Indices, donors: Donors) -> int:
    """Write to `donors.spare` the rows that lack this column's value, by their bits in `donors.gathered`."""
    for i in range(len(rows)):
        donors.flags[i] = holds(donors.gathered[i], np.uint32(column))
    count = 0
    for first in range(0, len(rows), FLAGS_PER_WORD):
        count = append_bits(take_flags(donors.flags, first), first, donors.spare, count)
    for i in range(count):
        donors.spare[i] = rows[donors.spare[i]]
    return count


@routine
def leave(
    gaps: Gaps,
    tree: int,
    nodes: Array,
    index: int,
    members: Indices,
    donors: Donors,
    by_levels: Bools,
    level_sets: Indices,
) -> None:
    rows = gaps.rows[gaps.span[_START] : gaps.span[_END]]
    if nodes[index]["variable"] != LEAF:
        gaps.right_end[nodes[index]["depth"] + 1] = gaps.span[_END]
        gaps.span[_END] = gaps.span[_START] + divide(
            rows, gaps.codes, nodes, index, by_levels, level_sets, donors.spare
        )
        return
    for i in range(len(rows)):
        gaps.reached[tree, rows[i]] = index
    for column in gaps.missing.columns:
        summary = _summary(donors, column, members, gaps.streams[tree]) if donors.in_tree[column] else np.nan
        for i in range(len(rows)):
            cell = gaps.missing.cell[column, rows[i]]
            gaps.filled[tree, cell] = summary
            if cell and donors.is_factor[column] and donors.in_tree[column]:
                gaps.codes[column, rows[i]] = summary  # so that new rows meet no tie among these


@routine
def _fill_pool(donors: Donors, codes: Indices, column: int, members: Indices) -> int:
    count, own, missing = 0, codes[column], donors.n_codes[column]
    for i in range(len(members)):
        code = donors.pool[np.uint64(count)] = own[members[i]]
        count += code != missing
    return count


@step
def _summary(donors: Donors, column: int, members: Indices, stream: Ints) -> float:
    """A tied mode costs a draw even where no row needs it."""
    count = _fill_pool(donors, donors.observed, column, members) or _fill_pool(donors, donors.codes, column, members)
    pool, tally = donors.pool, donors.tally
    if not donors.is_factor[column]:
        total = 0.0
        for i in range(count):
            total += donors.distinct[donors.starts[column] + pool[i]]
        return total / count
    most = n_modes = 0
    for i in range(count):
        tally[pool[i]] += 1
        most = max(most, tally[pool[i]])
    for code in range(donors.n_codes[column]):
        if tally[code] == most:
            pool[n_modes] = code
            n_modes += 1
        tally[code] = 0
    return float(pool[pick(stream, n_modes) if n_modes > 1 else 0])
