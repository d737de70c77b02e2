"""Shares the growing of trees out in batches."""

import threading
from collections.abc import Callable, Iterator
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np

from pyimpl.arrays import Indices, copy_records
from pyimpl.checks import require_memory
from pyimpl.forest.buffers import Search, SearchOptions, TreeBuffers
from pyimpl.forest.family import Criterion, Family
from pyimpl.forest.grow import grow_trees
from pyimpl.forest.layout import LEAF, NODE, Limits, Training, Trees
from pyimpl.forest.missing import Donors, IncompleteRows
from pyimpl.forest.preparing import Cohort
from pyimpl.forest.releases import Rules
from pyimpl.forest.rules import LEVELS_PER_WORD
from pyimpl.forest.sampling import Sampling, in_bag_bytes
from pyimpl.forest.stream import Streams, hand_on
from pyimpl.forest.table import Missing, Table
from pyimpl.forest.weighted_sampling import Weights
from pyimpl.threads import run_tasks

_ROWS_PER_BATCH = 2**17
_CELLS_PER_ROW = 8  # imputing this many values takes about as long as growing on one row
_SMALLEST_SHARE = 8
_MANY_ROWS = 5000  # from which one tree can take a noticeable time
_BYTES_PER_IMPUTED_OUTCOME = 80

_Family = TypeVar("_Family", bound=Family, covariant=True)


class Plan(NamedTuple, Generic[_Family]):
    family: _Family
    limits: Limits
    sampling: Sampling
    random_splits: bool = False  # with an mtry of 1
    variable_weights: Weights = Weights()
    # With missing values, these change the trees.
    nimpute: int = 1
    trees_per_error: int = 0  # how often R works out an error, if it does
    with_importance: bool = False
    rules: Rules = Rules()

    def by_rules(self, rules: Rules, has_missing: bool) -> Self:
        is_plain = not (has_missing or len(self.variable_weights.items))
        in_order = rules.tries_columns_in_order and self.limits.mtry > 1 and is_plain
        limits = self.limits._replace(tries_columns_in_order=in_order, draws_every_cut=rules.draws_every_cut)
        return self._replace(limits=limits, rules=rules)

    @property
    def draws_for_two_values(self) -> bool:
        """Whether a split may cost a draw even where a predictor has only two values."""
        return self.random_splits or (self.limits.draws_every_cut and self.limits.nsplit == 1)

    @property
    def has_options(self) -> bool:
        """A forest that has none, and no missing values, is plain."""
        return self.random_splits or len(self.variable_weights.items) > 0 or self.family.needs_draw_order


def require_memory_for(plan: Plan[Family], cohort: Cohort) -> None:
    """An estimate: each tree keeps its sample and its nodes, and the search has room for every candidate."""
    limits, ntree, size, n = plan.limits, plan.sampling.ntree, plan.sampling.size, cohort.n_rows
    leaves = min(size / limits.nodesize, n, 2 ** min(limits.nodedepth, 32))
    per_tree = 4 * size + 2 * leaves * (NODE.itemsize + 8 * plan.family.width) + n / 8
    if cohort.has_missing:
        per_tree += 4 * n + _BYTES_PER_IMPUTED_OUTCOME * np.isnan(cohort.outcome).sum() * max(size / n, 1)
    # Up to n rows, the search takes no more than a few copies of the data.
    per_member = 8 if cohort.has_missing else 4
    search = limits.mtry * (per_member * max(size - n, 0) + 16 * max(min(limits.nsplit or size, size) - n, 0))
    what = f"ntree={ntree:,} trees of {size:,} rows each"
    require_memory(ntree * per_tree + search, n, what, "Lower ntree or sampsize, or raise nodesize.")


class Batch(NamedTuple):
    numbers: slice
    trees: Trees
    incomplete: IncompleteRows | None  # only until the thread grows its next batch


# Takes a batch on the thread that grew it, and returns what is to be done with it once its turn has come.
Receiver = Callable[[Batch], Callable[[], object]]


class _Workspace(NamedTuple):
    """One thread's arguments for `grow_trees`."""

    buffers: TreeBuffers
    search: Search
    criterion: Criterion
    options: SearchOptions | None
    imputation: tuple[Donors, IncompleteRows] | None
    keeps_draw_order: bool


class Grower:
    """A plain forest has no `table`. Leaves keep their summaries of the first `n_summarised` incomplete columns."""

    def __init__(
        self, training: Training, table: Table | None, plan: Plan[Family], streams: Streams, n_summarised: int = 0
    ) -> None:
        self.training, self.table, self.plan, self.streams = training, table, plan, streams
        self.n_summarised, self.missing = n_summarised, table.missing if table else Missing.none()
        sampling, n = plan.sampling, len(training.position)
        work = max(n, sampling.size, sampling.weights.n_copies, n * len(self.missing.columns) // _CELLS_PER_ROW)
        self.largest_batch = min(1 if plan.rules.shares_streams else sampling.ntree, max(1, _ROWS_PER_BATCH // work))
        self.members = np.empty((sampling.ntree, sampling.size), np.uint32)
        self.in_bag = np.empty((sampling.ntree, in_bag_bytes(n)), np.uint8)

    def grow(self, trees: range, receive: Receiver, n_threads: int) -> None:
        """The batches take their turns in the order of `trees`."""
        n_threads = 1 if self.plan.rules.shares_streams else n_threads
        queue = _Queue(len(trees), min(self.largest_batch, len(trees)), n_threads)

        def work() -> Iterator[None]:
            workspace = self._workspace(queue.largest_batch)
            while turn := queue.claim():
                ends = trees[turn.start], trees[turn.stop - 1]
                queue.in_turn(turn, receive(self._grow_batch(slice(min(ends), max(ends) + 1), workspace)))
                yield

        tasks = [work() for _ in range(min(n_threads, len(trees)))]
        run_tasks(tasks, n_threads, has_long_steps=self.plan.sampling.size >= _MANY_ROWS)

    def _workspace(self, n_trees: int) -> _Workspace:
        training, table, plan, size = self.training, self.table, self.plan, self.plan.sampling.size
        words = int(training.n_codes[training.by_levels].max(initial=-1)) // LEVELS_PER_WORD + 1
        buffers = TreeBuffers.allocate(n_trees, size, words, plan.family.width)
        search = Search.allocate(training, plan.limits, size, words)
        criterion = plan.family.criterion(training, size, table is None, plan.limits.nsplit)
        if table is None:
            return _Workspace(buffers, search, criterion, None, None, plan.family.keeps_draw_order)
        # Both are given whichever is needed, so that a family has two kernels to compile and not four.
        options = SearchOptions.allocate(plan.random_splits, plan.variable_weights, table, plan.limits.mtry, size)
        donors = Donors.allocate(table, size, len(training.position))
        imputed = Missing.none() if table.is_filled and not self.n_summarised else table.missing
        incomplete = IncompleteRows.allocate(imputed, donors.codes, True, size, n_trees, 2 * size, self.n_summarised)
        return _Workspace(buffers, search, criterion, options, (donors, incomplete), plan.family.keeps_draw_order)

    def _grow_batch(self, batch: slice, workspace: _Workspace) -> Batch:
        training, buffers, members = self.training, workspace.buffers, self.members[batch]
        for streams in self.streams if self.plan.rules.shares_streams else ():
            hand_on(streams, batch.start)
        samples, splits = self.streams.samples[batch], self.streams.splits[batch]
        drawn = self.plan.sampling.draw(batch, samples, training.position)
        in_bag, roots = self.in_bag[batch], np.zeros(len(drawn) + 1, np.int64)
        if self.table and len(self.missing.columns):
            _require_donors(self.table, drawn)
        n_words = grow_trees(
            training, self.plan.limits, Streams(samples, splits), drawn, members, in_bag, roots, *workspace
        )
        nodes, values = copy_records(buffers.nodes[: roots[-1]]), buffers.values[: roots[-1]].copy()
        trees = Trees(nodes, values, roots, buffers.level_sets[:n_words].copy(), members, in_bag)
        return Batch(batch, trees, workspace.imputation[1] if workspace.imputation else None)

    def joined(self, batches: list[Trees]) -> Trees:
        """All the batches, in the order of their trees."""
        n_words = 0
        for nodes, _, _, level_sets, _, _ in batches:
            if len(level_sets):
                nodes["rule"][(nodes["variable"] != LEAF) & self.training.by_levels[nodes["variable"]]] += n_words
                n_words += len(level_sets)
        return Trees(
            nodes=copy_records(*(batch.nodes for batch in batches)),
            values=np.concatenate([batch.values for batch in batches]),
            roots=np.cumsum(np.concatenate([[0], *(np.diff(batch.roots) for batch in batches)])),
            level_sets=np.concatenate([batch.level_sets for batch in batches]),
            members=self.members,
            in_bag=self.in_bag,
        )


class _Queue:
    def __init__(self, n_trees: int, largest_batch: int, n_threads: int) -> None:
        self.unclaimed, self.largest_batch, self.n_threads = range(n_trees), largest_batch, n_threads
        self.lock, self.n_done = threading.Lock(), 0
        self.early: dict[int, tuple[int, Callable[[], object]]] = {}

    def claim(self) -> range:
        """Batches shrink toward the end, so that the threads finish together."""
        with self.lock:
            fair_share = max(len(self.unclaimed) // self.n_threads, self.largest_batch // _SMALLEST_SHARE, 1)
            size = min(self.largest_batch, fair_share)
            claimed, self.unclaimed = self.unclaimed[:size], self.unclaimed[size:]
            return claimed

    def in_turn(self, turn: range, action: Callable[[], object]) -> None:
        with self.lock:
            self.early[turn.start] = turn.stop, action
            while self.n_done in self.early:
                self.n_done, action = self.early.pop(self.n_done)
                action()


def _require_donors(table: Table, drawn: Indices) -> None:
    columns = table.missing.columns

    def lacks(rows: Indices, column: int) -> bool:
        return bool(np.all(table.observed[column, rows] == table.coding.n_codes[column]))

    for rows in drawn:
        if any(lacks(rows, column) for column in columns[columns < table.first_predictor]):
            what, way_out = "the outcome", "Drop the rows that lack it"
        elif all(lacks(rows, column) for column in columns):
            what, way_out = str([table.coding.predictors[j].name for j in columns]), "Drop these nearly empty columns"
        else:
            continue
        raise ValueError(
            f"A tree's sample has no value at all of {what}. R would discard the tree, which is not supported. "
            f"{way_out}, or raise sampsize."
        )
