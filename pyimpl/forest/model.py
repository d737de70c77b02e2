"""A grown forest, and everything that can be read from it."""

import warnings
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from pyimpl.arrays import Bools, Floats, Ints
from pyimpl.checks import DataWarning, require_room, warn_of_dropped_rows
from pyimpl.coding import Coding
from pyimpl.forest.ensemble import Ensemble
from pyimpl.forest.gaps import Missing
from pyimpl.forest.imputing import Imputer
from pyimpl.forest.layout import LEAF, Training, Trees
from pyimpl.forest.logrank import EventTimes
from pyimpl.forest.planting import Plan, is_usual, plant
from pyimpl.forest.preparing import check_factors, lay_out, time_grid, without_shortcuts
from pyimpl.forest.route import Imputed
from pyimpl.forest.sums import fill_leaf_curves
from pyimpl.forest.variants import RANDOM
from pyimpl.jit.lanes import padded
from pyimpl.outcome import Outcome, read_outcome, require_rows, usable_rows
from pyimpl.predictors import Predictors


class Cohort(NamedTuple):
    """A training set less what R leaves out: columns with no value, and then incomplete rows unless it imputes."""

    predictors: Predictors
    kept_columns: Bools
    kept_rows: Bools
    values: Floats
    outcome: Outcome
    has_gaps: bool

    @classmethod
    def read(cls, X: Any, y: Any, owner: str, impute: bool) -> "Cohort":
        (predictors, values), outcome = Predictors.learn(X, owner), read_outcome(y)
        require_rows("X", values.shape[1], outcome)
        missing: Any = np.isnan(values)
        kept_columns = ~missing.all(axis=1)
        if not kept_columns.any():
            raise ValueError(f"X, of shape {values.shape[::-1]}, has no values. Give at least one predictor.")
        if not kept_columns.all():
            empty = [name for name, kept in zip(predictors.names, kept_columns, strict=True) if not kept]
            warnings.warn(f"Dropped the columns that have no values, as R does: {empty}.", DataWarning, stacklevel=3)
            values, missing = values[kept_columns], missing[kept_columns]
        if impute and not outcome.known.all():
            raise ValueError(
                f"The time or event at position {outcome.known.argmin()} is missing. R would impute it, which is not "
                "supported: na_action='impute' is for predictors. Drop the rows that lack an outcome."
            )
        kept_rows = usable_rows(outcome, impute or ~missing.any(axis=0))
        if not kept_rows.all():
            warn_of_dropped_rows(kept_rows)
            values, outcome = values[:, kept_rows], outcome.rows(kept_rows)
        if not outcome.event.any():
            raise ValueError("There is no event among the complete rows. Check that events are coded 1 or True.")
        return cls(predictors, kept_columns, kept_rows, values, outcome, impute and missing.any())


@dataclass(frozen=True)
class Forest:
    predictors: Predictors
    kept_columns: Bools
    coding: Coding
    outcome: Outcome  # of the rows used, in input order
    input_row: Ints  # of each row of `training`
    n_input_rows: int
    grid: Floats
    training: Training
    trees: Trees
    oob_mortality: Floats  # in the order of `outcome`
    imputed: Imputed | None
    imputer: Imputer

    @classmethod
    def grow(cls, cohort: Cohort, plan: Plan, ntime: Any, seed: int, n_threads: int) -> Self:
        used = tuple(each for each, kept in zip(cohort.predictors.columns, cohort.kept_columns, strict=True) if kept)
        coding = Coding.learn(used, cohort.values)
        check_factors(coding)
        grid = time_grid(cohort.outcome, ntime)
        training, order = lay_out(coding, cohort.values, cohort.outcome, grid)
        missing = Missing.of(np.isnan(cohort.values), training.position) if cohort.has_gaps else Missing.none()
        if not is_usual(plan, missing):
            training = without_shortcuts(training, coding, plan.rule == RANDOM)
        trees, oob_mortality, imputed, last_stream = plant(training, coding, missing, plan, seed, n_threads)
        return cls(
            predictors=cohort.predictors,
            kept_columns=cohort.kept_columns,
            coding=coding,
            outcome=cohort.outcome,
            input_row=np.flatnonzero(cohort.kept_rows)[order],
            n_input_rows=len(cohort.kept_rows),
            grid=grid,
            training=training,
            trees=trees,
            oob_mortality=oob_mortality[training.position],
            imputed=imputed,
            imputer=Imputer(training, coding, trees, missing, plan.sampling, seed, last_stream),
        )

    def on_training_rows(self, out_of_bag: bool, n_threads: int) -> Ensemble:
        rows = self.training.codes, self.input_row, self.n_input_rows
        return Ensemble(self.training, self.trees, *rows, out_of_bag, n_threads, self.imputed)

    def read(self, X: Any) -> Floats:
        values = self.predictors.read(X)
        return values if self.kept_columns.all() else values[self.kept_columns]

    def on_new_rows(self, X: Any, imputing_seed: int | None, n_threads: int) -> Ensemble:
        values = self.read(X)
        n_rows = values.shape[1]
        complete = np.flatnonzero(~np.isnan(values).any(axis=0))
        if len(complete) < n_rows and imputing_seed is not None:
            codes = self.coding.encode(values)
            imputed = self.imputer.leaves(np.isnan(values), codes, imputing_seed, n_threads)
            return Ensemble(self.training, self.trees, codes, np.arange(n_rows), n_rows, False, n_threads, imputed)
        if len(complete) < n_rows:
            message = f"{n_rows - len(complete)} of {n_rows} rows have missing values, and so no prediction."
            warnings.warn(message, DataWarning, stacklevel=4)
            values = values[:, complete]
        return Ensemble(self.training, self.trees, self.coding.encode(values), complete, n_rows, False, n_threads)

    def by_predictor(self, values: Floats, name: str) -> "pd.Series[float]":
        """For every input column, with NaN for one that was dropped."""
        spread = np.full(len(self.kept_columns), np.nan)
        spread[self.kept_columns] = values
        return pd.Series(spread, pd.Index(self.predictors.names, tupleize_cols=False), name=name)

    def variables_named(self, names: Any) -> Ints:
        """Their positions among the predictors used. None stands for all of them."""
        known = {predictor.name: j for j, predictor in enumerate(self.coding.predictors)}
        wanted = list(known) if names is None else [names] if isinstance(names, str) else list(names)
        if (unknown := [name for name in wanted if name not in known]) or not wanted:
            raise ValueError(f"xvar_names must name predictors of the forest, not {unknown}.")
        return np.array([known[name] for name in dict.fromkeys(wanted)])

    def as_frame(self, values: Floats) -> pd.DataFrame:
        """Predictors x rows, with factors as labels again. A label that training lacked is missing."""
        columns: dict[Any, Any] = {}
        for each, own in zip(self.coding.predictors, values, strict=True):
            columns[each.name] = own
            if each.levels is not None:
                codes = np.where(own < len(each.levels), own, -1).astype(np.int64)
                columns[each.name] = pd.Categorical.from_codes(codes, each.levels, each.ordered)
        return pd.DataFrame(columns)

    def in_bag_counts(self) -> Ints:
        require_room(self.n_input_rows, len(self.trees.members), "Fit fewer trees.")
        counts = [np.bincount(self.input_row[members], minlength=self.n_input_rows) for members in self.trees.members]
        return np.array(counts).T

    def tree_of_nodes(self) -> Ints:
        return np.repeat(np.arange(len(self.trees.members)), np.diff(self.trees.roots))

    def leaf_numbers(self) -> Ints:
        """R's `nodeID`. A left daughter keeps its parent's, and a right one takes the next unused."""
        nodes, root = self.trees.nodes, self.trees.roots[self.tree_of_nodes()]
        is_split = nodes["variable"] != LEAF
        splits_before = np.cumsum(is_split) - is_split
        numbers = np.zeros(len(nodes), np.int64)
        numbers[root] = 1
        numbers[(root + nodes["right"])[is_split]] = (splits_before - splits_before[root] + 2)[is_split]
        return numbers[np.maximum.accumulate(np.where(numbers > 0, np.arange(len(nodes)), 0))]

    def leaf_curves(self, survival: bool) -> Floats:
        leaves = np.flatnonzero(self.trees.nodes["variable"] == LEAF)
        require_room(len(leaves), len(self.grid), "Fit fewer trees, or with a smaller ntime.")
        curves = np.empty((len(leaves), padded(len(self.grid))))
        times = EventTimes.allocate(self.trees.members.shape[1])
        fill_leaf_curves(self.training, self.trees, survival, self.tree_of_nodes()[leaves], leaves, times, curves)
        return curves[:, : len(self.grid)].copy()

    def node_table(self) -> pd.DataFrame:
        nodes, tree = self.trees.nodes, self.tree_of_nodes()
        is_leaf = nodes["variable"] == LEAF
        variable, levels = np.full((2, len(nodes)), None, object)
        cut = np.full(len(nodes), np.nan)
        for index in np.flatnonzero(~is_leaf):
            variable[index], cut[index], levels[index] = self._split(nodes["variable"][index], nodes["rule"][index])
        events = np.cumsum(np.pad(self.training.outcome[self.trees.members] & 1, ((0, 0), (1, 0))), axis=1, dtype=int)
        columns = {
            "tree": tree + 1,
            "node": np.arange(len(nodes)) - self.trees.roots[tree] + 1,
            "depth": nodes["depth"].astype(np.int64),
            "variable": pd.Series(variable, dtype=object),
            "cut": cut,
            "levels": levels,
            "size": (nodes["end"] - nodes["start"]).astype(np.int64),
            "events": events[tree, nodes["end"]] - events[tree, nodes["start"]],
            "leaf": self.leaf_numbers() * is_leaf,
            "mortality": nodes["mortality"],
        }
        return pd.DataFrame(columns)

    def _split(self, variable: int, rule: int) -> tuple[Any, float, tuple[Any, ...] | None]:
        """The predictor's name, the cut as R stores it, and the levels that go left."""
        predictor = self.coding.predictors[variable]
        if predictor.levels is None:
            return predictor.name, self.coding.values_of(variable)[rule], None
        codes = np.arange(len(predictor.levels))
        if self.training.by_levels[variable]:
            left = self.trees.level_sets[rule + codes // 32] >> codes % 32 & 1 == 1
        else:
            left = codes <= rule
        return predictor.name, rule + 1 if predictor.ordered else np.nan, tuple(predictor.levels[left])
