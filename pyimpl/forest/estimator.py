"""What the forests of all families share as estimators: sampling, errors, importance and imputation."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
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
from pyimpl.forest.family import ErrorRate
from pyimpl.forest.importance import Importance, errors_by_trees
from pyimpl.forest.permutation import KINDS
from pyimpl.forest.preparing import Cohort
from pyimpl.forest.sampling import Sampling
from pyimpl.forest.stream import tree_seeds
from pyimpl.forest.weighted_sampling import Weights
from pyimpl.frames import as_pandas
from pyimpl.random import RRandom, as_stream
from pyimpl.threads import thread_count

_SHARE_WITHOUT_REPLACEMENT = 0.632
_MOST_TREES = 10**6
_BLOCK_SIZE = 10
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
    r_defects: bool = False
    seed: int | None = None
    random_state: int | RRandom | None = None
    n_jobs: int | None = None

    _SPLIT_RULES: ClassVar[tuple[str, ...]]

    @abstractmethod
    def _read(self, X: Any, y: Any) -> tuple[Cohort, FamilyT]: ...

    @abstractmethod
    def _error_rate(self) -> ErrorRate:
        """On the training rows, in the kernels' order."""

    @abstractmethod
    def _errors(self, y: Any, predictions: Floats) -> Floats:
        """Of rows x width, against `y` or else the training rows that were used. A row may be NaN."""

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
        if kind_of_importance(self.importance):
            self._require_sampling("importance")
        if self.block_size is not None:
            whole_number("block_size", self.block_size, 1)
        p = len(cohort.values)
        mtry = self._default_mtry(p) if self.mtry is None else min(whole_number("mtry", self.mtry, 1), p)
        nsplit = whole_number("nsplit", self.nsplit, 0, 2**31)
        is_random = self.splitrule == "random"
        limits = self._limits(1, 1) if is_random else self._limits(mtry, nsplit)
        weights = Weights.read("xvar_wt", by_column(self.xvar_wt, cohort), cohort.kept_columns, "columns")
        return Plan(family, limits, self._sampling(cohort, sample_weight), is_random, weights)

    def _sampling(self, cohort: Cohort, sample_weight: ArrayLike | None) -> Sampling:
        one_of("bootstrap", self.bootstrap, ("by.root", "none", "by.user"))
        one_of("samptype", self.samptype, ("swor", "swr"))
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
        ntree = whole_number("ntree", self.ntree, 1, _MOST_TREES)
        if self.bootstrap == "none":
            return Sampling.everyone(ntree, n)
        size = None if self.sampsize is None else count("sampsize", self.sampsize, 1, largest, round)
        weights = Weights.read(name, given, cohort.kept_rows, "rows")
        if self.samptype == "swr":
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
        require_memory_for(plan, cohort.n_rows, cohort.has_missing)
        forest = self._grow(cohort, plan, stream)._forest
        by_input_row = np.full((forest.n_input_rows, family.width), np.nan)
        by_input_row[np.sort(forest.input_row)] = forest.oob_prediction
        self.oob_prediction_ = self._as_prediction(by_input_row)
        self._oob_errors = self._errors(None, forest.oob_prediction)
        self.oob_error_ = self._as_reported(self._oob_errors)
        self._importance_kind = kind_of_importance(self.importance)
        self.__dict__.pop("feature_importances_", None)
        if self._importance_kind:
            self._importances = self._importance(self._importance_kind, self.seed_, None, None)
            self.feature_importances_ = self._as_reported(self._importances.to_numpy())
        return self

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
        importance: str | bool = "anti",
        block_size: int = _BLOCK_SIZE,
        seed: int | None = None,
    ) -> Any:
        """Compute variable importance, as R's `vimp(fit)` does.

        Parameters
        ----------
        xvar_names : sequence, optional
            The predictors to measure. The default is all of them.
        importance : {"anti", "permute", "random"} or True, default="anti"
            What a row does at a split on the predictor: it goes the other way, uses another out-of-bag row's value,
            or takes a random branch. True means "anti".
        block_size : int, default=10
            The number of trees in each block whose error is measured.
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
        table = self._importance(kind_of_importance(importance), self._later_seed(seed), xvar_names, block_size)
        self._draw_training_labels()
        return _or_series(table, "importance")

    def _draw_training_labels(self) -> None:
        """The draws that follow the seed's when R's `predict` is run on the training rows, as `vimp` runs it."""

    def _importance(self, kind: str, seed: int, names: Any, block_size: int | None) -> pd.DataFrame:
        forest, ntree = self._forest, len(self._forest.trees.members)
        seeds = tree_seeds(self.seed_, ntree)[2] if kind == self._importance_kind else tree_seeds(seed, ntree)[1]
        variables, size = forest.variables_named(names), self._trees_per_block(block_size)
        values = Importance(forest, self._error_rate(), self.r_defects).measure(
            kind, seeds, variables, size, self._n_threads()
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
            The error by number of trees. It is R's `err.rate` without its NAs. As in R, k trees are the last k.
            With causes or classes, it has R's columns.
        """
        ntree, size = len(self._forest.trees.members), self._trees_per_block(block_size)
        self._require_sampling("error_by_trees")
        counts = np.arange(size, ntree, size)
        errors = np.array([*errors_by_trees(self._forest, self._error_rate(), counts), self._oob_errors])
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
        return minimal_depth(self._forest, conservative)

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
        return self._as_reported(self._errors(y, self._predicted(X, seed)))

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
        forest, X = self._forest, as_pandas(X)
        frame = forest.as_frame(forest.imputer.new_values(forest.read(X, self.r_defects), self._later_seed(seed)))
        return frame.set_axis(X.index) if isinstance(X, pd.DataFrame) else frame

    @property
    def inbag_(self) -> Ints:
        """How often each training row was drawn for each tree. Computed on each use."""
        return self._forest.in_bag_counts()


def _or_series(table: pd.DataFrame, name: str) -> Any:
    return table.iloc[:, 0].rename(name) if table.shape[1] == 1 else table
