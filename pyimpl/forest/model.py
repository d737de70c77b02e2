"""A grown forest, and everything that can be read from it."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from pyimpl.arrays import Array, Bools, Floats, Ints
from pyimpl.checks import DataWarning, require_room
from pyimpl.coding import Coding
from pyimpl.forest.batches import Plan
from pyimpl.forest.ensemble import Ensemble
from pyimpl.forest.family import Family
from pyimpl.forest.filling import Fillings, OutcomeSummaries
from pyimpl.forest.imputing import Imputer, NewRows
from pyimpl.forest.layout import LEAF, Training, Trees
from pyimpl.forest.passes import filled_by_a_pass, grow_forest
from pyimpl.forest.permutation import BY_PREDICTOR, BY_TREE, SHARED, Draws
from pyimpl.forest.preparing import Cohort, check_factors, lay_out, require_same_rows, without_shortcuts
from pyimpl.forest.releases import Rules, UnsupportedReleaseError
from pyimpl.forest.route import Imputed
from pyimpl.forest.stream import Streams, started_streams, tree_streams
from pyimpl.forest.table import Table
from pyimpl.forest.unsupported import UNCHECKED_IMPUTATION
from pyimpl.predictors import Predictors


@dataclass(frozen=True, eq=False)
class RowsWithOutcome:
    X: Any
    outcome: Floats  # columns x rows


@dataclass(frozen=True)
class Forest:
    predictors: Predictors
    kept_columns: Bools
    coding: Coding
    input_row: Ints  # of each row of `training`
    n_input_rows: int
    training: Training
    trees: Trees
    oob_prediction: Floats  # the rows used, in input order, x width
    imputed: Imputed | None
    imputer: Imputer
    outcome: Floats  # as observed: columns x the rows used, in input order
    leaf_family: (
        Family  # whose rows the trees' members are. Where outcomes were imputed, they are not the training rows
    )
    outcome_summaries: OutcomeSummaries | None
    fillings: Fillings
    earlier_samples: tuple[Ints, ...]  # the streams with which each earlier pass began
    importance_run: int  # of the fit's seeds
    rules: Rules

    @classmethod
    def grow(cls, cohort: Cohort, plan: Plan[Family], seed: int, n_threads: int) -> Self:
        used = tuple(each for each, kept in zip(cohort.predictors.columns, cohort.kept_columns, strict=True) if kept)
        ntree, outcome, kinds, rules = plan.sampling.ntree, cohort.outcome, plan.family.outcome_kinds, plan.rules

        def prepare(values: Floats, filled: Bools | None) -> tuple[Coding, Training, Table | None]:
            coding, codes = Coding.learn(used, values)
            check_factors(coding)
            training = lay_out(coding, codes, plan.family.order)
            is_plain = not (plan.has_options or cohort.has_missing)
            if plan.draws_for_two_values or not is_plain:
                training = without_shortcuts(training, coding, plan.draws_for_two_values)
            return coding, training, None if is_plain else Table.of(outcome, kinds, training, coding, filled)

        coding, training, table = prepare(cohort.values, None)
        streams, earlier, last_run = Streams.of(seed, ntree, rules.shares_streams), [], 1
        for _ in range(plan.nimpute - 1 if cohort.has_missing else 0):
            assert table
            earlier.append(streams.samples.copy())
            outcome, values = np.split(filled_by_a_pass(training, table, plan, streams, n_threads), [len(kinds)])
            plan = plan._replace(family=plan.family.with_outcome(outcome))
            coding, training, table = prepare(values, np.isnan(np.vstack([cohort.outcome, cohort.values])))
        if earlier:  # The last pass takes new seeds for its samples, after any that were set aside for importance.
            last_run = 3 if plan.with_importance else 2
            streams = streams._replace(samples=tree_streams(seed, ntree, last_run))
        samples = streams.samples.copy()
        grown = grow_forest(training, table, plan, streams, n_threads)
        if rules.shares_streams:
            samples[1:] = streams.samples[:-1]
        first_and_last = streams.splits[:: max(ntree - 1, 1)].copy()
        return cls(
            predictors=cohort.predictors,
            kept_columns=cohort.kept_columns,
            coding=coding,
            input_row=np.flatnonzero(cohort.kept_rows)[plan.family.order],
            n_input_rows=len(cohort.kept_rows),
            training=training,
            trees=grown.trees,
            oob_prediction=grown.oob_prediction[training.position],
            imputed=grown.imputed,
            imputer=Imputer(
                training, coding, outcome, kinds, grown.trees, plan.sampling, rules, samples, first_and_last
            ),
            outcome=cohort.outcome,
            leaf_family=grown.leaf_family,
            outcome_summaries=grown.outcome_summaries,
            fillings=grown.fillings,
            earlier_samples=tuple(earlier),
            importance_run=last_run + 1,
            rules=rules,
        )

    def on_training_rows(self, out_of_bag: bool, n_threads: int) -> Ensemble:
        rows = self.training.codes, self.input_row, self.n_input_rows
        return Ensemble(self.training, self.trees, *rows, out_of_bag, n_threads, self.imputed, self.rules.tree_step)

    def read(self, X: Any, r_defects: bool) -> Floats:
        values = self.predictors.read(X.X if isinstance(X, RowsWithOutcome) else X)
        for column, codes in zip(self.predictors.columns, values, strict=True) if r_defects else ():
            # Once a factor has an unseen label, R's predict takes its missing values for that label too.
            if column.levels is not None and (codes == len(column.levels)).any():
                codes[np.isnan(codes)] = len(column.levels)
        return values if self.kept_columns.all() else values[self.kept_columns]

    def new_rows(self, X: Any, values: Floats, seed: int) -> NewRows:
        """To impute. Without an outcome, they are as if they had a whole one."""
        outcome = X.outcome if isinstance(X, RowsWithOutcome) else np.zeros((len(self.outcome), values.shape[1]))
        require_same_rows(values.shape[1], outcome.shape[1])
        if self.rules.has_unchecked_imputation and np.isnan(outcome).any():
            raise UnsupportedReleaseError(UNCHECKED_IMPUTATION)
        return NewRows.of(outcome, values, self.coding, self.later_streams(seed))

    def later_streams(self, seed: int) -> Ints:
        """Those with which a call of `predict` or `vimp` imputes."""
        return tree_streams(self._later(seed), len(self.trees.members), 0, self.rules.shares_streams)

    def _later(self, seed: int) -> int:
        return 0 if self.rules.ignores_later_seeds else seed

    def importance_draws(self, seed: int, is_fits_own: bool) -> Draws:
        """From the fit's `seed`, or else from that of a call of `vimp`."""
        (seed, run), ntree = (
            (seed, self.importance_run) if is_fits_own else (self._later(seed), 1),
            len(self.trees.members),
        )
        if self.rules.shares_streams:
            return Draws(started_streams(seed, 1, run), SHARED)
        if self.rules.has_stream_per_predictor and not self.imputed:
            return Draws(started_streams(seed, len(self.training.codes), run * ntree), BY_PREDICTOR)
        return Draws(tree_streams(seed, ntree, run), BY_TREE)

    def on_new_rows(self, X: Any, imputing_seed: int | None, n_threads: int, r_defects: bool) -> Ensemble:
        values = self.read(X, r_defects)
        n_rows, step = values.shape[1], self.rules.tree_step
        complete = np.flatnonzero(~np.isnan(values).any(axis=0))
        if len(complete) < n_rows and imputing_seed is not None:
            new = self.new_rows(X, values, imputing_seed)
            codes, imputed = new.codes[len(self.outcome) :], self.imputer.leaves(new, n_threads)
            return Ensemble(
                self.training, self.trees, codes, np.arange(n_rows), n_rows, False, n_threads, imputed, step
            )
        if len(complete) < n_rows:
            message = f"{n_rows - len(complete)} of {n_rows} rows have missing values, and so no prediction."
            warnings.warn(message, DataWarning, stacklevel=4)
            values = values[:, complete]
        return Ensemble(
            self.training, self.trees, self.coding.encode(values), complete, n_rows, False, n_threads, None, step
        )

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

    def in_bag_counts(self, of_every_pass: bool = False) -> Ints:
        require_room(self.n_input_rows, len(self.trees.members), "Fit fewer trees.")
        counts, position = np.zeros((len(self.trees.members), self.n_input_rows), np.int64), self.training.position
        for streams in (self.imputer.sample_streams, *(self.earlier_samples if of_every_pass else ())):
            for tree, rows in enumerate(self.imputer.sampling.draw(slice(None), streams.copy(), position)):
                counts[tree] += np.bincount(self.input_row[rows], minlength=self.n_input_rows)
        return counts.T

    def tree_of_nodes(self) -> Ints:
        return np.repeat(np.arange(len(self.trees.members)), np.diff(self.trees.roots))

    def node_totals(self, counts: Array) -> Ints:
        """For each node, the sum over its members of `counts`, which has one for each row of `leaf_family`."""
        nodes, tree = self.trees.nodes, self.tree_of_nodes()
        running = np.cumsum(np.pad(counts[self.trees.members], ((0, 0), (1, 0))), axis=1, dtype=int)
        return np.asarray(running[tree, nodes["end"]] - running[tree, nodes["start"]])

    def leaf_numbers(self) -> Ints:
        """R's `nodeID`. A left daughter keeps its parent's, and a right one takes the next unused."""
        nodes, root = self.trees.nodes, self.trees.roots[self.tree_of_nodes()]
        is_split = nodes["variable"] != LEAF
        splits_before = np.cumsum(is_split) - is_split
        numbers = np.zeros(len(nodes), np.int64)
        numbers[root] = 1
        numbers[(root + nodes["right"])[is_split]] = (splits_before - splits_before[root] + 2)[is_split]
        return numbers[np.maximum.accumulate(np.where(numbers > 0, np.arange(len(nodes)), 0))]

    def node_table(self, value_names: Sequence[Any]) -> pd.DataFrame:
        nodes, tree = self.trees.nodes, self.tree_of_nodes()
        is_leaf = nodes["variable"] == LEAF
        variable, levels = np.full((2, len(nodes)), None, object)
        cut = np.full(len(nodes), np.nan)
        for index in np.flatnonzero(~is_leaf):
            variable[index], cut[index], levels[index] = self._split(nodes["variable"][index], nodes["rule"][index])
        columns = {
            "tree": tree + 1,
            "node": np.arange(len(nodes)) - self.trees.roots[tree] + 1,
            "depth": nodes["depth"].astype(np.int64),
            "variable": pd.Series(variable, dtype=object),
            "cut": cut,
            "levels": levels,
            "size": (nodes["end"] - nodes["start"]).astype(np.int64),
            "leaf": self.leaf_numbers() * is_leaf,
        }
        return pd.DataFrame(columns | dict(zip(value_names, self.trees.values.T, strict=True)))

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
