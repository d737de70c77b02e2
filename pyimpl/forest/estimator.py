"""What the forests of all families share as estimators: sampling, errors, importance and imputation."""

import math
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyimpl.arrays import Floats, Ints
from pyimpl.checks import count, one_of, whole_number
from pyimpl.forest.analyses.methods import Analyses
from pyimpl.forest.arguments import by_column, given_sampling, kind_of_importance
from pyimpl.forest.base import FamilyT, ForestEstimator
from pyimpl.forest.batches import Plan, require_memory_for
from pyimpl.forest.depth import MinimalDepth, minimal_depth
from pyimpl.forest.family import ErrorRate, Scored
from pyimpl.forest.filling import Fillings
from pyimpl.forest.importance import Importance, errors_by_trees
from pyimpl.forest.model import RowsWithOutcome
from pyimpl.forest.permutation import KINDS
from pyimpl.forest.preparing import Cohort, require_same_rows
from pyimpl.forest.releases import not_given, settled
from pyimpl.forest.sampling import Sampling
from pyimpl.forest.table import with_cells
from pyimpl.forest.weighted_sampling import Weights
from pyimpl.frames import as_pandas
from pyimpl.random import RRandom, as_stream
from pyimpl.threads import thread_count

_SHARE_WITHOUT_REPLACEMENT = 0.632
_MOST_TREES = 10**6
_MOST_PASSES = 1000
_BLOCK_SIZE, _VIMP_BLOCK_SIZE = 10, not_given("vimp_block_size")
_LARGEST_SAMPLE, _LARGEST_SAMPLE_PER_ROW = 10**6, 10  # whichever allows more


@dataclass(eq=False, repr=False)
class BaseForest(Analyses, ForestEstimator[FamilyT]):
    """The arguments stand as fields, so that a family states only those whose defaults are its own."""

    ntree: int = 500
    _: KW_ONLY
    mtry: int | None = None
    nodesize: int = 15
    nodedepth: int | None = None
    splitrule: str = ""
    nsplit: int = 10
    bootstrap: str = "by.root"
    samptype: str = "swor"
    sampsize: float | None = None
    samp: ArrayLike | None = None
    case_wt: ArrayLike | None = None
    xvar_wt: ArrayLike | Mapping[Any, float] | None = None
    importance: str | bool | None = None
    block_size: int | None = None
    na_action: str = "omit"
    nimpute: int = 1
    r_defects: bool = False
    seed: int | None = None
    random_state: int | RRandom | None = None
    n_jobs: int | None = None

    _SPLIT_RULES: ClassVar[tuple[str, ...]]

    @abstractmethod
    def _read(self, X: Any, y: Any) -> tuple[Cohort, FamilyT]: ...

    @abstractmethod
    def _read_outcome(self, y: Any) -> Floats:
        """Of new rows, as columns x rows, with NaN where it is missing."""

    @abstractmethod
    def _as_outcome(self, outcome: Floats) -> Any:
        """Columns x rows, in the form that users give."""

    @abstractmethod
    def _error_rate_of(self, scored: Scored) -> ErrorRate: ...

    def _error_rate(self, filling: Floats | None = None) -> ErrorRate:
        """On the training rows, in the kernels' order. R scores an imputed outcome as if it had been observed."""
        forest = self._forest
        outcome = forest.imputer.outcome if self.r_defects else forest.outcome
        outcome = with_cells(outcome, filling) if self.r_defects and filling is not None else outcome
        order = np.empty(len(forest.input_row), np.int64)
        order[forest.training.position] = np.arange(len(order))
        return self._error_rate_of(Scored(outcome, forest.outcome, order, True))

    def _error_rates(self, fillings: dict[int, Floats]) -> Callable[[int], ErrorRate]:
        usual = self._error_rate()
        return lambda key: self._error_rate(fillings[key]) if self.r_defects and fillings else usual

    def _later_fillings(self, seed: int, block_size: int, with_importance: bool) -> Fillings:
        """Those of R's `predict` on the training rows."""
        summaries = self._forest.outcome_summaries
        if summaries is None or not self.r_defects:
            return Fillings({}, {})
        return summaries.fillings(self._forest.later_streams(seed), block_size, with_importance)

    def _errors(self, observed: Floats, predictions: Floats, filled: Floats | None = None) -> Floats:
        """Of new rows x width. R has dropped the rows that it cannot score before it weights or counts the rest."""
        require_same_rows(len(predictions), observed.shape[1])
        outcome = observed if filled is None else filled
        kept = ~np.isnan(predictions[:, 0] + outcome.sum(axis=0))
        if not kept.any():
            return np.full(len(self._error_names()), np.nan)
        error_rate = self._error_rate_of(Scored(outcome[:, kept], observed[:, kept], np.arange(kept.sum()), False))
        return np.asarray(error_rate.errors(predictions[kept].T[np.newaxis])[0])

    def _error_names(self) -> list[Any]:
        return ["error"]

    def _default_mtry(self, p: int) -> int:
        return math.ceil(math.sqrt(p))

    def _predicted(self, X: Any, seed: int | None) -> Floats:
        """Rows x width, with the draws of one call of R's `predict`."""
        return self._ensemble(X, seed).mean()

    def _as_prediction(self, values: Floats) -> Floats:
        """Rows x width, in the form that users get."""
        return values[:, 0]

    def _as_reported(self, errors: Floats) -> Any:
        """Those of the family's errors, which are on the last axis, that stand for the forest."""
        return float(errors[0]) if errors.ndim == 1 else errors[:, 0]

    def _n_threads(self) -> int:
        return thread_count(self.n_jobs)

    def _imputes(self) -> bool:
        one_of("na_action", self.na_action, ("omit", "impute", "na.omit", "na.impute"))
        return self.na_action.endswith("impute")

    def _plan(self, cohort: Cohort, family: FamilyT, sample_weight: ArrayLike | None) -> Plan[FamilyT]:
        if with_importance := bool(kind_of_importance(self.importance)):
            self._require_sampling("importance")
        block_size = None if self.block_size is None else whole_number("block_size", self.block_size, 1)
        nimpute = whole_number("nimpute", self.nimpute, 1, _MOST_PASSES)
        p = len(cohort.values)
        mtry = self._default_mtry(p) if self.mtry is None else min(whole_number("mtry", self.mtry, 1), p)
        nsplit = whole_number("nsplit", self.nsplit, 0, 2**31)
        is_random = self.splitrule == "random"
        limits = self._limits(1, 1) if is_random else self._limits(mtry, nsplit)
        weights = Weights.read("xvar_wt", by_column(self.xvar_wt, cohort), cohort.kept_columns, "columns")
        sampling = self._sampling(cohort, sample_weight)
        per_error = min(block_size or (_BLOCK_SIZE if with_importance else sampling.ntree), sampling.ntree)
        per_error *= not sampling.is_everyone
        return Plan(family, limits, sampling, is_random, weights, nimpute, per_error, with_importance)

    def _sampling(self, cohort: Cohort, sample_weight: ArrayLike | None) -> Sampling:
        one_of("bootstrap", self.bootstrap, ("by.root", "none", "by.user"))
        one_of("samptype", samptype := settled(self.samptype, self._release()), ("swor", "swr"))
        if (self.bootstrap == "by.user") != (self.samp is not None):
            raise ValueError("Samples of your own need both bootstrap='by.user' and samp, of rows x trees.")
        if sample_weight is not None and self.case_wt is not None:
            raise ValueError("sample_weight is case_wt by scikit-learn's name. Give only one of them.")
        name, given = ("case_wt", self.case_wt) if sample_weight is None else ("sample_weight", sample_weight)
        if given is not None and self.bootstrap != "by.root":
            raise ValueError(f"{name} weights the draw of rows, so it needs bootstrap='by.root'.")
        n = cohort.n_rows
        largest = min(max(_LARGEST_SAMPLE, _LARGEST_SAMPLE_PER_ROW * len(cohort.kept_rows)), 2**31)
        if self.samp is not None:
            return given_sampling(self.samp, cohort, largest)
        ntree = whole_number("ntree", settled(self.ntree, self._release()), 1, _MOST_TREES)
        if self.bootstrap == "none":
            return Sampling.everyone(ntree, n)
        size = None if self.sampsize is None else count("sampsize", self.sampsize, 1, largest, round)
        weights = Weights.read(name, given, cohort.kept_rows, "rows")
        if samptype == "swr":
            return Sampling(ntree, size or n, replace=True, weights=weights)
        size = min(size or round(n * _SHARE_WITHOUT_REPLACEMENT), n)
        if 0 < len(weights.items) < size:
            raise ValueError(
                f"{name} is above 0 for only {len(weights.items)} rows, and each tree needs {size}. "
                "Lower sampsize, or use samptype='swr'."
            )
        return Sampling(ntree, size, weights=weights)

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the forest.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The predictors. Categorical columns are factors. The order of columns and of levels changes the result,
            as it does in R.
        y : array-like of shape (n_rows,)
            The outcome of each row, in the form that the forest's class describes.
        sample_weight : array-like of shape (n_rows,), optional
            The same as `case_wt`. Give it here so that scikit-learn's tools can split it with the rows.

        Returns
        -------
        self
            This forest, fitted.
        """
        return self._fit(X, y, sample_weight, as_stream(self.random_state))

    def _fit(self, X: Any, y: Any, sample_weight: ArrayLike | None, stream: RRandom) -> Self:
        one_of("splitrule", self.splitrule, self._SPLIT_RULES)
        cohort, family = self._read(X, y)
        plan = self._plan(cohort, family, sample_weight)
        require_memory_for(plan, cohort)
        forest = self._grow(cohort, plan, stream)._forest
        by_input_row = np.full((forest.n_input_rows, family.width), np.nan)
        by_input_row[np.sort(forest.input_row)] = forest.oob_prediction
        self.oob_prediction_ = self._as_prediction(by_input_row)
        error_rate = self._error_rate(forest.fillings.so_far.get(plan.sampling.ntree))
        self._oob_errors = error_rate.errors(by_input_row[forest.input_row].T[np.newaxis])[0]
        self._trees_per_error = plan.trees_per_error
        self.oob_error_ = self._as_reported(self._oob_errors)
        self._importance_kind = self._kind_of(self.importance)
        self.__dict__.pop("feature_importances_", None)
        if self._importance_kind:
            self._importances = self._importance(self._importance_kind, None, None, None)
            self.feature_importances_ = self._as_reported(self._importances.to_numpy())
        return self

    def _kind_of(self, importance: Any) -> str:
        return kind_of_importance(importance, self._release().defaults["kind_of_importance"])

    def _require_sampling(self, purpose: str) -> None:
        if self.bootstrap == "none":
            raise ValueError(f"{purpose} needs out-of-bag rows, and bootstrap='none' leaves none. Use 'by.root'.")

    def _trees_per_block(self, block_size: int | None) -> int:
        size = next(each for each in (block_size, self.block_size, _BLOCK_SIZE) if each is not None)
        return min(whole_number("block_size", size, 1), len(self._forest.trees.members))

    def vimp(
        self,
        xvar_names: Sequence[Any] | None = None,
        *,
        importance: str | bool = True,
        block_size: int = _VIMP_BLOCK_SIZE,
        seed: int | None = None,
    ) -> Any:
        """Compute variable importance, as R's `vimp(fit)` does.

        Parameters
        ----------
        xvar_names : sequence, optional
            The predictors to measure. The default is all of them.
        importance : {"anti", "permute", "random"} or True, default=True
            What a row does at a split on the predictor: it goes the other way, uses another out-of-bag row's value,
            or takes a random branch. True means "anti", or "permute" before version 2.14.0.
        block_size : int, default=10
            The number of trees in each block whose error is measured. Version 2.8.0 has the default 1.
        seed : int, optional
            The `seed` of R's `vimp`. As in R, it has no effect if the fit computed the same kind of importance.

        Returns
        -------
        Series or DataFrame
            The mean rise in out-of-bag error for each predictor. With causes or classes, it has R's columns.
        """
        self._require_fit()
        self._require_sampling("vimp")
        one_of("importance", importance, (True, *KINDS))
        block_size = settled(block_size, self._release())
        table = self._importance(self._kind_of(importance), self._later_seed(seed), xvar_names, block_size)
        self._draw_training_labels()
        return _or_series(table, "importance")

    def _draw_training_labels(self) -> None:
        """The draws that follow the seed's when R's `predict` is run on the training rows, as `vimp` runs it."""

    def _importance(self, kind: str, seed: int | None, names: Any, block_size: int | None) -> pd.DataFrame:
        """The fit's own has no `seed`."""
        forest = self._forest
        if seed is None or (kind == self._importance_kind and not forest.rules.vimp_draws_afresh):
            draws = forest.importance_draws(self.seed_, is_fits_own=True)
        else:
            draws = forest.importance_draws(seed, is_fits_own=False)
        variables, size = forest.variables_named(names), self._trees_per_block(block_size)
        fillings = forest.fillings if seed is None else self._later_fillings(seed, size, True)
        values = Importance(forest, self._error_rates(fillings.of_block), self.r_defects).measure(
            kind, draws, variables, size, self._n_threads()
        )
        index = pd.Index([forest.coding.predictors[each].name for each in variables], tupleize_cols=False)
        table = pd.DataFrame(values, index, self._error_names())
        return table.reindex(pd.Index(forest.predictors.names, tupleize_cols=False)) if names is None else table

    def error_by_trees(self, block_size: int | None = None) -> Any:
        """Compute the out-of-bag error as trees are added.

        Parameters
        ----------
        block_size : int, optional
            The number of trees added at a time. The default is the forest's `block_size`.

        Returns
        -------
        Series or DataFrame
            The error by number of trees. It is R's `err.rate` without its NAs. As in R, k trees are the last k,
            or the first k up to version 3.0.2. With causes or classes, it has R's columns.
        """
        ntree, size = len(self._forest.trees.members), self._trees_per_block(block_size)
        self._require_sampling("error_by_trees")
        counts = np.arange(size, ntree, size)
        fillings = (
            self._forest.fillings if size == self._trees_per_error else self._later_fillings(self.seed_, size, False)
        )
        errors = np.array(
            [*errors_by_trees(self._forest, self._error_rates(fillings.so_far), counts), self._oob_errors]
        )
        index = pd.Index(np.append(counts, ntree), name="trees")
        return _or_series(pd.DataFrame(errors, index, self._error_names()), "error")

    def minimal_depth(self, conservative: bool = False) -> MinimalDepth:
        """Measure how near the root each predictor first splits, as R's `max.subtree` does.

        Parameters
        ----------
        conservative : bool, default=False
            Whether to use R's conservative threshold.

        Returns
        -------
        MinimalDepth
            Each predictor's mean minimal depth, the threshold, and the predictors that it selects.
        """
        one_of("conservative", conservative, (True, False))
        return minimal_depth(self._forest, conservative, self.r_defects)

    def prediction_error(self, X: Any, y: Any, *, seed: int | None = None) -> Any:
        """Compute the error on new rows by the same rule as `oob_error_`.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.
        y : array-like of shape (n_rows,)
            The outcome of each row, in the form that the forest's class describes.
        seed : int, optional
            The `seed` of R's `predict`. It matters only where missing values are imputed.

        Returns
        -------
        float or ndarray
            The error, or one for each cause. It is the `err.rate` of R's `predict`.
        """
        rows, filled = self.with_outcome(X, y), None
        if self._imputes():
            seed = self._later_seed(seed)
            if self.r_defects and np.isnan(rows.outcome).any():
                filled = self._imputed(rows, seed)[1]
        return self._as_reported(self._errors(rows.outcome, self._predicted(rows, seed), filled))

    def with_outcome(self, X: Any, y: Any) -> Any:
        """Join new rows to their outcome, as they are in a data frame that R's `predict` is given.

        When R imputes, it also draws for missing outcomes, which changes its draws for missing predictors.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The new rows.
        y : array-like of shape (n_rows,)
            The outcome of each row, in the form that the forest's class describes.

        Returns
        -------
        object
            What to give in place of `X` to `impute`, `apply` or any method that predicts.
        """
        self._require_fit()
        return RowsWithOutcome(X, self._read_outcome(y))

    def apply(self, X: Any, *, seed: int | None = None) -> Ints:
        """Find the leaf in which each row ends in each tree.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.
        seed : int, optional
            The `seed` of R's `predict`. It matters only where missing values are imputed.

        Returns
        -------
        ndarray of shape (n_rows, n_trees)
            The `leaf` numbers of `nodes_`, or 0 for an incomplete row that is not imputed.
        """
        return self._leaves(self._ensemble(X, seed))

    @property
    def membership_(self) -> Ints:
        """The leaf in which each training row ends in each tree, with missing values imputed as in the fit."""
        return self._leaves(self._on_training_rows(False))

    @property
    def imputed_data_(self) -> pd.DataFrame:
        """The training rows that were used, with missing values as in R's `imputed.data`. Computed on each use."""
        frame = self._forest.as_frame(self._forest.imputer.training_values())
        return frame.set_axis(np.sort(self._forest.input_row))

    @property
    def imputed_outcome_(self) -> Any:
        """The outcome of the rows in `imputed_data_`, with missing values filled in likewise. Computed on each use."""
        return self._as_outcome(self._forest.imputer.training_outcome())

    def _imputed(self, X: Any, seed: int) -> tuple[Floats, Floats]:
        """The outcome's columns and the predictors of new rows; and the outcome against which R scores them."""
        forest = self._forest
        return forest.imputer.new_values(forest.new_rows(X, forest.read(X, self.r_defects), seed))

    def impute(self, X: Any, *, seed: int | None = None) -> pd.DataFrame:
        """Fill in the missing values of new rows.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to fill in. Columns are matched by name, or by position if either side is an array.
        seed : int, optional
            The `seed` of R's `predict`.

        Returns
        -------
        DataFrame
            The rows with their missing values imputed, as in the `imputed.data` of R's
            `predict(na.action="na.impute")`. A label that training lacked comes back as missing.
        """
        frame = self._forest.as_frame(self._imputed(X, self._later_seed(seed))[0][len(self._forest.outcome) :])
        X = as_pandas(X.X if isinstance(X, RowsWithOutcome) else X)
        return frame.set_axis(X.index) if isinstance(X, pd.DataFrame) else frame

    def impute_outcome(self, X: Any, y: Any, *, seed: int | None = None) -> Any:
        """Fill in the missing outcomes of new rows.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The new rows. Columns are matched by name, or by position if either side is an array.
        y : array-like of shape (n_rows,)
            The outcome of each row, in the form that the forest's class describes.
        seed : int, optional
            The `seed` of R's `predict`.

        Returns
        -------
        ndarray of shape (n_rows,)
            `y` with its missing values imputed, as in the `imputed.data` of R's `predict(na.action="na.impute")`.
        """
        rows = self.with_outcome(X, y)
        return self._as_outcome(self._imputed(rows, self._later_seed(seed))[0][: len(rows.outcome)])

    @property
    def inbag_(self) -> Ints:
        """How often each training row was drawn for each tree. Computed on each use."""
        return self._forest.in_bag_counts(of_every_pass=self.r_defects)


def _or_series(table: pd.DataFrame, name: str) -> Any:
    return table.iloc[:, 0].rename(name) if table.shape[1] == 1 else table
