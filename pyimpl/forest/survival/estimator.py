"""The random survival forest."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyimpl.arrays import Floats, Ints
from pyimpl.checks import count, one_of, whole_number
from pyimpl.forest.arguments import by_column, given_sampling, kind_of_importance
from pyimpl.forest.batches import Plan, require_memory_for
from pyimpl.forest.depth import MinimalDepth, minimal_depth
from pyimpl.forest.importance import Importance, errors_by_trees
from pyimpl.forest.permutation import KINDS
from pyimpl.forest.preparing import Cohort
from pyimpl.forest.sampling import Sampling
from pyimpl.forest.stream import tree_seeds
from pyimpl.forest.survival.base import SurvivalEstimator
from pyimpl.forest.survival.ensemble import Prediction
from pyimpl.forest.survival.errors import ConcordanceError
from pyimpl.forest.survival.family import SPLIT_RULES, SurvivalFamily
from pyimpl.forest.survival.outcome import read_cohort
from pyimpl.forest.weighted_sampling import Weights
from pyimpl.frames import as_pandas
from pyimpl.metrics import Concordance, concordance
from pyimpl.outcome import Outcome, read_outcome, require_rows
from pyimpl.random import RRandom
from pyimpl.threads import thread_count

_SHARE_WITHOUT_REPLACEMENT = 0.632
_MOST_TREES = 10**6
_BLOCK_SIZE = 10
_LARGEST_SAMPLE, _LARGEST_SAMPLE_PER_ROW = 10**6, 10  # whichever allows more


class RandomSurvivalForest(SurvivalEstimator):
    """A random survival forest for right-censored data.

    It is the forest that `rfsrc(Surv(time, event) ~ ., data)` of randomForestSRC 3.6.0 grows from the same
    data, arguments and seed. The arguments have R's names and defaults.

    Parameters
    ----------
    ntree : int, default=500
        The number of trees. Changing it changes the splits of every tree.
    mtry : int, optional
        The number of predictors tried at each node. The default is the square root of the number of predictors,
        rounded up.
    nodesize : int, default=15
        A node needs twice this many rows to be split. It sets no least size for a leaf.
    nodedepth : int, optional
        The greatest depth of a node, where the root has depth 0. By default there is no limit.
    splitrule : {"logrank", "logrankscore", "random"}, default="logrank"
        The statistic that chooses a split. "random" draws one predictor and one cut, whatever `mtry` and
        `nsplit` are.
    nsplit : int, default=10
        The number of random cuts tried for each predictor. With 0, every cut is tried.
    ntime : int or array-like, default=150
        The size of the time grid, 0 or None for all event times, or a list of ascending times. The scale of
        mortality depends on it.
    bootstrap : {"by.root", "none", "by.user"}, default="by.root"
        Whether each tree draws its own sample, takes all the rows, or takes its sample from `samp`.
    samptype : {"swor", "swr"}, default="swor"
        Whether rows are drawn without or with replacement.
    sampsize : float, optional
        The number of rows drawn for each tree, rounded to a whole number. The default is 0.632 times the rows
        without replacement, and as many as there are rows with replacement.
    samp : array-like of shape (n_complete_rows, n_trees), optional
        How often each row is in each tree's sample, for `bootstrap="by.user"`. The columns must have equal
        totals, and their number replaces `ntree`.
    case_wt : array-like, optional
        Weights for drawing rows, one for each row of `X` or for each complete row. They do not weight curves or
        errors.
    xvar_wt : array-like, dict or Series, optional
        Weights for drawing predictors, in column order or by name.
    min_events : int, default=0
        Rules out any split that leaves a daughter with fewer events than this. R has no such argument. It needs
        `splitrule="logrank"`.
    use_uno : bool, default=True
        Whether the error rate is weighted for censoring.
    importance : {"anti", "permute", "random"} or bool, optional
        The kind of variable importance to compute during the fit. True means "anti". By default none is
        computed.
    block_size : int, optional
        The number of trees in a block, for importance and for `error_by_trees`. The default is 10.
    na_action : {"omit", "impute"}, default="omit"
        Whether rows with missing predictors are left out or imputed, both in fitting and in prediction.
    r_defects : bool, default=False
        Whether error rates, importance and predictions are reported as R reports them, with its defects. The trees
        are the same either way.
    seed : int, optional
        The `seed` argument of `rfsrc`. It takes precedence over `random_state`.
    random_state : int or RRandom, optional
        A number k stands for `set.seed(k)` just before the call. An `RRandom` carries one stream through
        several calls.
    n_jobs : int, optional
        The number of threads, or -1 for every core. The default is one. It never changes a result.

    Attributes
    ----------
    oob_prediction_ : ndarray of shape (n_rows,)
        The out-of-bag mortality of each training row. It is NaN for a row that was dropped or was never out of
        bag.
    oob_error_ : float
        One minus the concordance of `oob_prediction_`. It is the last entry of R's `err.rate`, and NaN if no
        row was out of bag.
    oob_survival_function_ : ndarray of shape (n_rows, n_times)
        The out-of-bag survival curve of each training row.
    oob_cumulative_hazard_function_ : ndarray of shape (n_rows, n_times)
        The out-of-bag cumulative hazard of each training row.
    feature_importances_ : ndarray of shape (n_features_in_,)
        The importance of each column. It is set only if `importance` was given.
    inbag_ : ndarray of shape (n_rows, n_trees)
        How often each training row was drawn for each tree.
    membership_ : ndarray of shape (n_rows, n_trees)
        The leaf in which each training row ends in each tree.
    imputed_data_ : DataFrame
        The training rows that were used, with their missing values imputed.
    unique_times_ : ndarray of shape (n_times,)
        The time grid on which curves are given. It is R's `time.interest`.
    nodes_ : DataFrame
        One row for each node, with each tree in preorder.
    leaf_counts_ : ndarray of shape (n_trees,)
        The number of leaves in each tree.
    leaf_survival_ : ndarray of shape (n_leaves, n_times)
        The Kaplan-Meier curve of each leaf, in the order of `nodes_`.
    leaf_cumulative_hazard_ : ndarray of shape (n_leaves, n_times)
        The Nelson-Aalen curve of each leaf, in the order of `nodes_`.
    seed_ : int
        The seed that was in effect. Passing it as `seed`, here or in R, repeats the fit.
    n_dropped_ : int
        The number of training rows that were dropped for missing values.
    n_features_in_ : int
        The number of columns in the training data.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The names of those columns. It is set only if they are all strings.
    """

    def __init__(
        self,
        ntree: int = 500,
        *,
        mtry: int | None = None,
        nodesize: int = 15,
        nodedepth: int | None = None,
        splitrule: str = "logrank",
        nsplit: int = 10,
        ntime: int | ArrayLike | None = 150,
        bootstrap: str = "by.root",
        samptype: str = "swor",
        sampsize: float | None = None,
        samp: ArrayLike | None = None,
        case_wt: ArrayLike | None = None,
        xvar_wt: ArrayLike | Mapping[Any, float] | None = None,
        min_events: int = 0,
        use_uno: bool = True,
        importance: str | bool | None = None,
        block_size: int | None = None,
        na_action: str = "omit",
        r_defects: bool = False,
        seed: int | None = None,
        random_state: int | RRandom | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.ntree = ntree
        self.mtry = mtry
        self.nodesize = nodesize
        self.nodedepth = nodedepth
        self.splitrule = splitrule
        self.nsplit = nsplit
        self.ntime = ntime
        self.bootstrap = bootstrap
        self.samptype = samptype
        self.sampsize = sampsize
        self.samp = samp
        self.case_wt = case_wt
        self.xvar_wt = xvar_wt
        self.min_events = min_events
        self.use_uno = use_uno
        self.importance = importance
        self.block_size = block_size
        self.na_action = na_action
        self.r_defects = r_defects
        self.seed = seed
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _n_threads(self) -> int:
        return thread_count(self.n_jobs)

    def _imputes(self) -> bool:
        one_of("na_action", self.na_action, ("omit", "impute", "na.omit", "na.impute"))
        return self.na_action.endswith("impute")

    def _plan(self, cohort: Cohort, outcome: Outcome, sample_weight: ArrayLike | None) -> Plan[SurvivalFamily]:
        if kind_of_importance(self.importance):
            self._require_sampling("importance")
        if self.block_size is not None:
            whole_number("block_size", self.block_size, 1)
        one_of("use_uno", self.use_uno, (True, False))
        p = len(cohort.values)
        mtry = math.ceil(math.sqrt(p)) if self.mtry is None else min(whole_number("mtry", self.mtry, 1), p)
        nsplit = whole_number("nsplit", self.nsplit, 0, 2**31)
        one_of("splitrule", self.splitrule, SPLIT_RULES)
        is_random = self.splitrule == "random"
        if self.min_events and self.splitrule != "logrank":
            raise ValueError("min_events works only with splitrule='logrank'. Leave out one or the other.")
        limits = self._limits(1, 1) if is_random else self._limits(mtry, nsplit)
        weights = Weights.read("xvar_wt", by_column(self.xvar_wt, cohort), cohort.kept_columns, "columns")
        sampling = self._sampling(cohort, sample_weight)
        return Plan(self._family_of(outcome, self.splitrule), limits, sampling, is_random, weights)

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
        y : structured array of shape (n_rows,)
            The event and time of each row, as `survival_outcome` makes them.
        sample_weight : array-like of shape (n_rows,), optional
            The same as `case_wt`. Give it here so that scikit-learn's tools can split it with the rows.

        Returns
        -------
        RandomSurvivalForest
            This forest, fitted.
        """
        cohort, outcome = read_cohort(X, y, type(self).__name__, self._imputes())
        plan = self._plan(cohort, outcome, sample_weight)
        require_memory_for(plan, cohort.n_rows, cohort.has_missing)
        forest = self._grow(cohort, plan)._forest
        self.oob_prediction_ = np.full(forest.n_input_rows, np.nan)
        self.oob_prediction_[np.sort(forest.input_row)] = forest.oob_prediction
        self.oob_error_ = self._error(outcome, forest.oob_prediction)
        self._importance_kind = kind_of_importance(self.importance)
        self.__dict__.pop("feature_importances_", None)
        if self._importance_kind:
            self.feature_importances_ = self._importance(self._importance_kind, self.seed_, None, None).to_numpy()
        return self

    def _concordance(self, y: Any, risk: Floats) -> Concordance:
        convention = "randomForestSRC-uno" if self.use_uno else "randomForestSRC"
        return concordance(y, risk, convention, train=self._family.outcome, r_defects=self.r_defects)

    def _error(self, y: Any, risk: Floats) -> float:
        return math.nan if np.isnan(risk).all() else 1 - self._concordance(y, risk).value

    def _error_rate(self) -> ConcordanceError:
        outcome, order = self._family.outcome, self._family.order
        weights = self._concordance(outcome, outcome.time).weights
        return ConcordanceError.of(Outcome(outcome.time[order], outcome.event[order]), weights[order])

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
    ) -> "pd.Series[float]":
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
        Series
            The mean rise in out-of-bag error for each predictor.
        """
        self._require_fit()
        self._require_sampling("vimp")
        one_of("importance", importance, (True, *KINDS))
        return self._importance(kind_of_importance(importance), self._later_seed(seed), xvar_names, block_size)

    def _importance(self, kind: str, seed: int, names: Any, block_size: int | None) -> "pd.Series[float]":
        forest, ntree = self._forest, len(self._forest.trees.members)
        seeds = tree_seeds(self.seed_, ntree)[2] if kind == self._importance_kind else tree_seeds(seed, ntree)[1]
        variables, size = forest.variables_named(names), self._trees_per_block(block_size)
        values = Importance(forest, self._error_rate(), self.r_defects).measure(
            kind, seeds, variables, size, self._n_threads()
        )
        if names is None:
            return forest.by_predictor(values, "importance")
        return pd.Series(values, [forest.coding.predictors[each].name for each in variables], name="importance")

    def error_by_trees(self, block_size: int | None = None) -> "pd.Series[float]":
        """Compute the out-of-bag error as trees are added.

        Parameters
        ----------
        block_size : int, optional
            The number of trees added at a time. The default is the forest's `block_size`.

        Returns
        -------
        Series
            The error by number of trees. It is R's `err.rate` without its NAs. As in R, k trees are the last k.
        """
        ntree, size = len(self._forest.trees.members), self._trees_per_block(block_size)
        self._require_sampling("error_by_trees")
        counts = np.arange(size, ntree, size)
        errors = np.append(errors_by_trees(self._forest, self._error_rate(), counts), self.oob_error_)
        return pd.Series(errors, pd.Index(np.append(counts, ntree), name="trees"), name="error")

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

    def prediction_error(self, X: Any, y: Any, *, seed: int | None = None) -> float:
        """Compute the error on new rows by the same rule as `oob_error_`.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.
        y : structured array of shape (n_rows,)
            The event and time of each row, as `survival_outcome` makes them.
        seed : int, optional
            The `seed` of R's `predict`. It matters only where missing values are imputed.

        Returns
        -------
        float
            One minus the concordance. It is the `err.rate` of R's `predict`.
        """
        outcome, risk = read_outcome(y), self.predict(X, seed=seed)
        require_rows("X", len(risk), outcome)
        predicted = ~np.isnan(risk)  # R has dropped the others before it hands out weights
        return self._error(outcome.rows(predicted), risk[predicted])

    def predict_training(self) -> tuple[Prediction, Prediction]:
        """Give the mortality and curves that R's fit holds for the training rows.

        Returns
        -------
        from_every_tree : Prediction
            The averages over all trees. They are R's `predicted`, `chf` and `survival`.
        out_of_bag : Prediction
            The averages over the trees that left each row out. They are R's `.oob` forms.
        """
        ensemble = self._forest.on_training_rows(False, self._n_threads())
        from_every_tree, out_of_bag = self._curves(ensemble).predictions(also_out_of_bag=True)
        return from_every_tree, out_of_bag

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
        return self._leaves(self._forest.on_training_rows(False, self._n_threads()))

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

    @property
    def oob_survival_function_(self) -> Floats:
        """Each training row's survival curve, from the trees that left the row out. Computed on each use."""
        return self._curves(self._forest.on_training_rows(True, self._n_threads())).curves(survival=True)

    @property
    def oob_cumulative_hazard_function_(self) -> Floats:
        """Each training row's cumulative hazard, from the trees that left the row out. Computed on each use."""
        return self._curves(self._forest.on_training_rows(True, self._n_threads())).curves(survival=False)
