"""Missing values: takes incomplete rows down a tree as R's `na.impute` does.

At every node each missing value is drawn afresh from the node's in-bag rows, and in a leaf it becomes their mean
or mode. All rows share one stream, so they go down together, and `members` are always in the order drawn. Most
of the draws are replaced at the next node without being looked at, and for those the stream is only moved on.

Rules: docs/internals/randomForestSRC-imputation.md.
"""

from typing import NamedTuple, Self

import numpy as np

from pyimpl.arrays import Array, Bools, Floats, Indices, Ints
from pyimpl.forest.layout import EPSILON, LEAF, Trees
from pyimpl.forest.rules import goes_left, split_rows
from pyimpl.forest.stream import pick, skip
from pyimpl.forest.table import COLUMNS_PER_WORD, Missing, Table
from pyimpl.forest.variance import sum_of
from pyimpl.jit import kernel, routine, step
from pyimpl.jit.bits import count_bits, lowest_bit
from pyimpl.jit.partition import spare_length

_START, _END = range(2)
_TIME = 0  # its column
_NONE, _ONE, _ALL = np.uint64(0), np.uint64(1), ~np.uint64(0)


class Donors(NamedTuple):
    """The training rows as a source of values."""

    first_predictor: int  # its column. The outcome comes before it
    has_time: bool
    is_filled: bool  # by an earlier pass. Then nothing is drawn in the nodes
    observed: Indices  # columns x rows, with `n_codes` where a value is missing
    n_codes: Ints
    codes: Indices  # the same, with those draws that matter
    missing_bits: Array  # their `Missing.bits`
    distinct: Floats
    starts: Ints
    takes_mode: Bools
    not_in_tree: Array  # a bit for each column of which no in-bag row has a value
    not_in_node: Array  # the same, for the node's members
    maybe_not_below: Array  # the same, for those that one of its daughters may be without
    pool: Indices
    tally: Indices
    spare: Indices
    gathered: Array

    @classmethod
    def allocate(cls, table: Table, size: int, n_rows: int) -> Self:
        coding = table.coding
        in_tree, in_node, below = np.zeros((3, len(table.codes) // COLUMNS_PER_WORD + 1), np.uint64)
        return cls(
            first_predictor=table.first_predictor,
            has_time=table.has_time,
            is_filled=table.is_filled,
            observed=table.observed,
            n_codes=coding.n_codes,
            codes=table.codes.copy(),
            missing_bits=table.missing.bits,
            distinct=coding.distinct,
            starts=coding.starts,
            takes_mode=table.takes_mode,
            not_in_tree=in_tree,
            not_in_node=in_node,
            maybe_not_below=below,
            pool=np.empty(size, np.uint32),
            tally=np.zeros(coding.n_codes[table.takes_mode].max(initial=0), np.uint32),
            spare=np.empty(spare_length(max(size, n_rows)), np.uint32),
            gathered=np.empty(n_rows, np.uint64),
        )


class IncompleteRows(NamedTuple):
    """Incomplete rows on their way down a batch of trees."""

    missing: Missing
    codes: Indices  # columns x rows, with those draws that matter
    are_donors: bool
    rows: Indices
    span: Ints  # of the present node, within `rows`
    right_end: Ints  # per depth: where the waiting right daughter's span ends
    reached: Array  # trees x rows
    last_time: Indices  # trees x rows: the code that the leaf drew for a missing time
    summaries: Floats  # trees x nodes x the first of `missing.columns`: a leaf's mean, or the code of its mode

    @classmethod
    def allocate(
        cls, missing: Missing, codes: Indices, are_donors: bool, size: int, n_trees: int, n_nodes: int, n_columns: int
    ) -> Self:
        return cls(
            missing=missing,
            codes=codes,
            are_donors=are_donors,
            rows=np.empty_like(missing.rows),
            span=np.zeros(2, np.int64),
            right_end=np.empty(size + 1, np.int64),
            reached=np.empty((n_trees, missing.bits.shape[1]), np.int32),
            last_time=np.empty((n_trees, missing.bits.shape[1]), np.uint32),
            summaries=np.zeros((n_trees, n_nodes, n_columns)),
        )

    def by_cell(self, n_trees: int, cells: Ints | slice = slice(None)) -> Floats:
        """Trees x missing values: the summary that each meets in its leaf."""
        slots = np.searchsorted(self.missing.columns, self.missing.cell_column[cells])
        leaves = self.reached[:n_trees, self.missing.cell_row[cells]]
        return self.summaries[np.arange(n_trees)[:, np.newaxis], leaves, slots]


@kernel
def repeat_imputation(
    trees: Trees,
    by_levels: Bools,
    first_tree: int,
    drawn: Indices,
    donors: Donors,
    both: tuple[IncompleteRows, IncompleteRows],
    streams: tuple[Ints, Ints],
) -> None:
    """Repeat the imputation of the training rows in grown trees, and take new rows along."""
    for k in range(len(drawn)):
        nodes = trees.nodes[trees.roots[first_tree + k] : trees.roots[first_tree + k + 1]]
        find_missing_in_all(donors.missing_bits, drawn[k], donors.not_in_tree)
        for index in range(len(nodes)):
            members = drawn[k][nodes[index]["start"] : nodes[index]["end"]]
            find_donorless(donors, nodes, index, members, by_levels, trees.level_sets)
            for i in range(2):
                impute_node(both[i], k, nodes, index, members, donors, by_levels, trees.level_sets, streams[i][k])
            if nodes[index]["variable"] != LEAF:
                _split_at_node(members, donors.codes, nodes, index, by_levels, trees.level_sets, donors)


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
    """Note which columns have no donor in the node, and which may have none in a daughter."""
    find_missing_in_all(donors.missing_bits, members, donors.not_in_node)
    variable, rule = nodes[index]["variable"], nodes[index]["rule"]
    column = donors.first_predictor + variable
    for word in range(len(donors.missing_bits)):
        left = right = _NONE if variable == LEAF else _ALL
        i = 0
        while left | right and i < len(members):
            code, bits, i = donors.observed[column, members[i]], donors.missing_bits[word][members[i]], i + 1
            if code != donors.n_codes[column]:
                is_left = goes_left(code, by_levels[variable], rule, level_sets)
                left, right = left & (bits if is_left else _ALL), right & (_ALL if is_left else bits)
        donors.maybe_not_below[word] = left | right


@routine
def _split_at_node(
    rows: Indices, codes: Indices, nodes: Array, index: int, by_levels: Bools, level_sets: Indices, donors: Donors
) -> int:
    variable = nodes[index]["variable"]
    column = codes[donors.first_predictor + variable]
    return split_rows(rows, column, by_levels[variable], nodes[index]["rule"], level_sets, donors.spare)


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
    stream: Ints,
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
    needed = donors.first_predictor + variable if variable != LEAF else _TIME if donors.has_time else -1
    for word in range(len(incomplete.missing.bits) if len(rows) and not donors.is_filled else 0):
        _draw_values(incomplete, word, needed, rows, members, donors, stream)
    if variable != LEAF:
        incomplete.right_end[nodes[index]["depth"] + 1] = end
        incomplete.span[_END] = start + _split_at_node(
            rows, incomplete.codes, nodes, index, by_levels, level_sets, donors
        )
        return
    for i in range(len(rows)):
        incomplete.reached[tree, rows[i]], incomplete.last_time[tree, rows[i]] = index, incomplete.codes[_TIME, rows[i]]
    _summarise(incomplete, tree, index, members, donors, stream)


@step
def _draw_values(
    incomplete: IncompleteRows, word: int, needed: int, rows: Indices, members: Indices, donors: Donors, stream: Ints
) -> None:
    """For one word of columns, in order. Where no member has a value, the parent's draws stand."""
    missing_bits = donors.gathered[: len(rows)]
    for i in range(len(rows)):
        missing_bits[i] = incomplete.missing.bits[word][rows[i]]
    to_draw = ~donors.not_in_node[word]
    that_matter = donors.maybe_not_below[word] if incomplete.are_donors else _NONE
    that_matter |= _ONE << np.uint64(needed & 63) if needed >> 6 == word else _NONE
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
            column = word * COLUMNS_PER_WORD + lowest_bit(to_draw)
            n_donors = _fill_pool(donors, donors.observed, column, members) if n_missing else 0
            for i in range(n_missing):
                incomplete.codes[column][donors.spare[i]] = donors.pool[pick(stream, n_donors)]
            to_draw &= to_draw - _ONE


@step
def _summarise(
    incomplete: IncompleteRows, tree: int, leaf: int, members: Indices, donors: Donors, stream: Ints
) -> None:
    """A mode or a time may cost a draw, so it is worked out even if it is not wanted."""
    for slot in range(len(incomplete.missing.columns)):
        column, summary = incomplete.missing.columns[slot], np.nan
        is_wanted, is_time = slot < incomplete.summaries.shape[2], donors.has_time and column == _TIME
        if (is_wanted or is_time or donors.takes_mode[column]) and not has_bit(donors.not_in_tree, column):
            is_drawn = has_bit(donors.not_in_node, column)
            count, code = _fill_pool(donors, donors.codes if is_drawn else donors.observed, column, members), -1
            values = donors.distinct[donors.starts[column] : donors.starts[column + 1]]
            if donors.takes_mode[column]:
                summary = code = _mode(donors, column, count, stream)
            else:
                summary = sum_of(values, donors.pool[:count]) / count
            if is_time:
                code = _nearest(values, summary, stream)
                summary = values[code]
            if is_drawn and code >= 0 and incomplete.are_donors and not donors.is_filled:
                for i in range(len(members)):
                    donors.codes[column, members[i]] = code  # so that new rows meet no tie among these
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
def _mode(donors: Donors, column: int, count: int, stream: Ints) -> int:
    """Of the pool. A tie costs a draw even where no row needs it."""
    pool, tally = donors.pool, donors.tally
    most = n_modes = 0
    for i in range(count):
        tally[pool[i]] += 1
        most = max(most, tally[pool[i]])
    for code in range(donors.n_codes[column]):
        if tally[code] == most:
            pool[n_modes] = code
            n_modes += 1
        tally[code] = 0
    return int(np.int64(pool[pick(stream, n_modes) if n_modes > 1 else 0]))


@step
def _nearest(times: Floats, mean: float, stream: Ints) -> int:
    """The position of the nearest time. Halfway costs a draw, unless rounding has favoured the earlier one."""
    later, span = 0, len(times)
    while span > 1:
        half = span >> 1
        later += half * (times[later + half - 1] < mean)
        span -= half
    if later == 0:
        return 0
    back, ahead = mean - times[later - 1], times[later] - mean
    return later - (1 if back < ahead or (back - ahead < EPSILON and pick(stream, 2) == 0) else 0)


@kernel
def snap_times(means: Floats, times: Floats, stream: Ints) -> None:
    for i in range(len(means)):
        means[i] = times[_nearest(times, means[i], stream)]
