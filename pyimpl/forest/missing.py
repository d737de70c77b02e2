"""Missing values: takes incomplete rows down a tree as R's `na.impute` does.

At every node each missing value is drawn afresh from the node's in-bag rows, and in a leaf it becomes their mean
or mode. All rows share one stream, so they go down together, and `members` are always in the order drawn. Most
of the draws are replaced at the next node without being looked at, and for those the stream is only moved on.

Rules: docs/internals/randomForestSRC.md, "Missing values".
"""

import functools
from typing import NamedTuple, Self

import numpy as np

from pyimpl.arrays import Array, Bools, Floats, Indices, Ints
from pyimpl.coding import Coding
from pyimpl.forest.layout import LEAF, Training, Trees
from pyimpl.forest.rules import goes_left, split_rows
from pyimpl.forest.stream import STREAM_SIZE, pick, skip
from pyimpl.jit import kernel, routine, step
from pyimpl.jit.bits import count_bits, lowest_bit

_START, _END = range(2)
_COLUMNS_PER_WORD = 64
_NONE, _ONE, _ALL = np.uint64(0), np.uint64(1), ~np.uint64(0)


class Missing(NamedTuple):
    """Where a set of rows lacks values."""

    cell_row: Indices  # for each missing value, by row in input order and then by column
    cell_column: Ints
    bits: Array  # words x rows: a bit for each predictor that the row lacks. No words if none does
    columns: Ints
    rows: Indices  # the incomplete ones, in input order

    @classmethod
    def of(cls, is_missing: Bools, position: Indices) -> Self:
        """Row i of the input is at `position[i]`."""
        row, column = np.divmod(np.flatnonzero(is_missing.T), max(len(is_missing), 1))
        word, bit = np.divmod(column, _COLUMNS_PER_WORD)
        bits = np.zeros((word.max(initial=-1) + 1, len(position)), np.uint64)
        np.add.at(bits, (word, position[row]), _ONE << bit.astype(np.uint64))
        columns, rows = np.flatnonzero(is_missing.any(axis=1)), position[is_missing.any(axis=0)]
        return cls(position[row], column, bits, columns, rows)

    @classmethod
    @functools.cache
    def none(cls) -> Self:
        return cls.of(np.empty((0, 0), np.bool_), np.empty(0, np.uint32))


class Donors(NamedTuple):
    """The training rows as a source of values."""

    observed: Indices  # predictors x rows, with `n_codes` where a value is missing
    n_codes: Ints
    codes: Indices  # the same, with those draws that matter
    missing_bits: Array  # their `Missing.bits`
    distinct: Floats
    starts: Ints
    is_factor: Bools
    not_in_tree: Array  # a bit for each predictor of which no in-bag row has a value
    not_in_node: Array  # the same, for the node's members
    maybe_not_below: Array  # the same, for those that one of its daughters may be without
    pool: Indices
    tally: Indices
    spare: Indices
    gathered: Array

    @classmethod
    def allocate(cls, training: Training, coding: Coding, missing: Missing, size: int, n_rows: int) -> Self:
        is_factor = np.isin(np.arange(len(training.codes)), coding.factors)
        in_tree, in_node, below = np.zeros((3, len(is_factor) // _COLUMNS_PER_WORD + 1), np.uint64)
        return cls(
            observed=training.codes,
            n_codes=training.n_codes,
            codes=training.codes.copy(),
            missing_bits=missing.bits,
            distinct=coding.distinct,
            starts=coding.starts,
            is_factor=is_factor,
            not_in_tree=in_tree,
            not_in_node=in_node,
            maybe_not_below=below,
            pool=np.empty(size, np.uint32),
            tally=np.zeros(training.n_codes[is_factor].max(initial=0), np.uint32),
            spare=np.empty(max(size, n_rows), np.uint32),
            gathered=np.empty(n_rows, np.uint64),
        )


class IncompleteRows(NamedTuple):
    """Incomplete rows on their way down a batch of trees."""

    missing: Missing
    codes: Indices  # predictors x rows, with those draws that matter
    are_donors: bool
    rows: Indices
    span: Ints  # of the present node, within `rows`
    right_end: Ints  # per depth: where the waiting right daughter's span ends
    streams: Ints  # per tree, as are the rest
    reached: Array  # by row
    summaries: Floats  # nodes x `missing.columns`: a leaf's mean, or the code of its mode. No nodes if not wanted

    @classmethod
    def allocate(
        cls, missing: Missing, codes: Indices, are_donors: bool, size: int, n_trees: int, n_summarised: int = 0
    ) -> Self:
        return cls(
            missing=missing,
            codes=codes,
            are_donors=are_donors,
            rows=np.empty_like(missing.rows),
            span=np.zeros(2, np.int64),
            right_end=np.empty(size + 1, np.int64),
            streams=np.empty((n_trees, STREAM_SIZE), np.int64),
            reached=np.empty((n_trees, missing.bits.shape[1]), np.int32),
            summaries=np.zeros((n_trees, n_summarised, len(missing.columns))),
        )


@kernel
def repeat_imputation(
    trees: Trees,
    by_levels: Bools,
    first_tree: int,
    drawn: Indices,
    donors: Donors,
    both: tuple[IncompleteRows, IncompleteRows],
) -> None:
    """Repeat the imputation of the training rows in grown trees, and take new rows along."""
    for k in range(len(drawn)):
        nodes = trees.nodes[trees.roots[first_tree + k] : trees.roots[first_tree + k + 1]]
        find_missing_in_all(donors.missing_bits, drawn[k], donors.not_in_tree)
        for index in range(len(nodes)):
            members = drawn[k][nodes[index]["start"] : nodes[index]["end"]]
            find_donorless(donors, nodes, index, members, by_levels, trees.level_sets)
            for incomplete in both:
                impute_node(incomplete, k, nodes, index, members, donors, by_levels, trees.level_sets)
            if nodes[index]["variable"] != LEAF:
                _split_at_node(members, donors.codes, nodes, index, by_levels, trees.level_sets, donors.spare)


@step
def has_bit(words: Array, column: int) -> bool:
    return bool(words[np.uint64(column >> 6)] >> np.uint64(column & 63) & _ONE)


@routine
def list_observed(column: Indices, missing: int, members: Indices, observed: Indices) -> int:
    """Write the members whose code is not `missing`, and return how many."""
    count = 0
    for i in range(len(members)):
        observed[np.uint64(count)] = members[i]
        count += column[members[i]] != missing
    return count


@routine
def find_missing_in_all(missing_bits: Array, members: Indices, found: Array) -> None:
    for word in range(len(missing_bits)):
        bits, i = _ALL, 0
        while bits and i < len(members):
            bits, i = bits & missing_bits[word][members[i]], i + 1
        found[word] = bits


@routine
def find_donorless(
    donors: Donors, nodes: Array, index: int, members: Indices, by_levels: Bools, level_sets: Indices
) -> None:
    """Note which predictors have no donor in the node, and which may have none in a daughter."""
    find_missing_in_all(donors.missing_bits, members, donors.not_in_node)
    variable, rule = nodes[index]["variable"], nodes[index]["rule"]
    for word in range(len(donors.missing_bits)):
        left = right = _NONE if variable == LEAF else _ALL
        i = 0
        while left | right and i < len(members):
            code, bits, i = donors.observed[variable, members[i]], donors.missing_bits[word][members[i]], i + 1
            if code != donors.n_codes[variable]:
                is_left = goes_left(code, by_levels[variable], rule, level_sets)
                left, right = left & (bits if is_left else _ALL), right & (_ALL if is_left else bits)
        donors.maybe_not_below[word] = left | right


@routine
def _split_at_node(
    rows: Indices, codes: Indices, nodes: Array, index: int, by_levels: Bools, level_sets: Indices, spare: Indices
) -> int:
    variable = nodes[index]["variable"]
    return split_rows(rows, codes[variable], by_levels[variable], nodes[index]["rule"], level_sets, spare)


@routine
def impute_node(
    incomplete: IncompleteRows,
    tree: int,
    nodes: Array,
    index: int,
    members: Indices,
    donors: Donors,
    by_levels: Bools,
    level_sets: Indices,
) -> None:
    """Nodes must come in preorder, each with its split and after its `find_donorless`."""
    if index == 0:
        for i in range(len(incomplete.rows)):
            incomplete.rows[i] = incomplete.missing.rows[i]
        incomplete.span[_START], incomplete.span[_END] = 0, len(incomplete.rows)
    elif nodes[index - 1]["variable"] == LEAF:
        incomplete.span[_START], incomplete.span[_END] = (
            incomplete.span[_END],
            incomplete.right_end[nodes[index]["depth"]],
        )
    start, end = incomplete.span[_START], incomplete.span[_END]
    rows, variable = incomplete.rows[start:end], nodes[index]["variable"]
    for word in range(len(incomplete.missing.bits) if len(rows) else 0):
        _draw_values(incomplete, word, variable, rows, members, donors, incomplete.streams[tree])
    if variable != LEAF:
        incomplete.right_end[nodes[index]["depth"] + 1] = end
        incomplete.span[_END] = start + _split_at_node(
            rows, incomplete.codes, nodes, index, by_levels, level_sets, donors.spare
        )
        return
    for i in range(len(rows)):
        incomplete.reached[tree, rows[i]] = index
    _summarise(incomplete, tree, index, members, donors)


@step
def _draw_values(
    incomplete: IncompleteRows, word: int, variable: int, rows: Indices, members: Indices, donors: Donors, stream: Ints
) -> None:
    """For one word of predictors, in order. Where no member has a value, the parent's draws stand."""
    missing_bits = donors.gathered[: len(rows)]
    for i in range(len(rows)):
        missing_bits[i] = incomplete.missing.bits[word][rows[i]]
    to_draw = ~donors.not_in_node[word]
    that_matter = donors.maybe_not_below[word] if incomplete.are_donors else _NONE
    that_matter |= _ONE << np.uint64(variable & 63) if variable >> 6 == word else _NONE
    while to_draw:
        earlier, n_skipped = to_draw & ~that_matter & ((to_draw & that_matter) - _ONE), 0
        for i in range(len(rows)):
            n_skipped += count_bits(missing_bits[i] & earlier)
        skip(stream, n_skipped)
        to_draw ^= earlier
        if to_draw:
            bit, n_missing = np.uint64(lowest_bit(to_draw)), np.uint64(0)
            for i in range(len(rows)):
                donors.spare[n_missing] = rows[i]
                n_missing += missing_bits[i] >> bit & _ONE
            column = word * _COLUMNS_PER_WORD + lowest_bit(to_draw)
            n_donors = _fill_pool(donors, donors.observed, column, members) if n_missing else 0
            for i in range(n_missing):
                incomplete.codes[column][donors.spare[i]] = donors.pool[pick(stream, n_donors)]
            to_draw &= to_draw - _ONE


@step
def _summarise(incomplete: IncompleteRows, tree: int, leaf: int, members: Indices, donors: Donors) -> None:
    is_wanted = incomplete.summaries.shape[1] > 0
    for slot in range(len(incomplete.missing.columns)):
        column, summary = incomplete.missing.columns[slot], np.nan
        if (is_wanted or donors.is_factor[column]) and not has_bit(donors.not_in_tree, column):
            is_drawn = has_bit(donors.not_in_node, column)
            count = _fill_pool(donors, donors.codes if is_drawn else donors.observed, column, members)
            summary = _summary(donors, column, count, incomplete.streams[tree])
            for i in range(len(members) if is_drawn and incomplete.are_donors and donors.is_factor[column] else 0):
                donors.codes[column, members[i]] = summary  # so that new rows meet no tie among these
        if is_wanted:
            incomplete.summaries[tree, leaf, slot] = summary


@routine
def _fill_pool(donors: Donors, codes: Indices, column: int, members: Indices) -> int:
    count, own, missing = 0, codes[column], donors.n_codes[column]
    for i in range(len(members)):
        code = donors.pool[np.uint64(count)] = own[members[i]]
        count += code != missing
    return count


@step
def _summary(donors: Donors, column: int, count: int, stream: Ints) -> float:
    """Of the pool. A tied mode costs a draw even where no row needs it."""
    pool, tally = donors.pool, donors.tally
    if not donors.is_factor[column]:
        total, values = 0.0, donors.distinct[donors.starts[column] :]
        for i in range(count):
            total += values[pool[i]]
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
