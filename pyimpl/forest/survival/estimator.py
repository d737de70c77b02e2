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
    """The forest that `rfsrc(Surv(time, event) ~ ., data)` of randomForestSRC 3.6.0 grows.

    Arguments have R's names and defaults; docs/forest.md describes them. `random_state=k` stands for
    `set.seed(k)` just before the call, and `seed` is rfsrc's own argument.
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
        one_of("r_defects", self.r_defects, (True, False))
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
        """Fit to a data frame or array `X`, and a structured array `y` of event and time.

        `sample_weight` is `case_wt`, given here so that scikit-learn's tools can split it with the rows.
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
        """R's `vimp(fit)`: importance by predictor. As in R, `seed` has no effect on the kind asked for in the fit."""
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
        """The out-of-bag error as trees are added, `block_size` at a time: what `fit$err.rate` holds, less its NAs."""
        ntree, size = len(self._forest.trees.members), self._trees_per_block(block_size)
        self._require_sampling("error_by_trees")
        counts = np.arange(size, ntree, size)
        errors = np.append(errors_by_trees(self._forest, self._error_rate(), counts), self.oob_error_)
        return pd.Series(errors, pd.Index(np.append(counts, ntree), name="trees"), name="error")

    def minimal_depth(self, conservative: bool = False) -> MinimalDepth:
        """R's `max.subtree`: each predictor's mean minimal depth, the threshold, and those that it selects."""
        one_of("conservative", conservative, (True, False))
        return minimal_depth(self._forest, conservative)

    def prediction_error(self, X: Any, y: Any, *, seed: int | None = None) -> float:
        """1 - C on new rows by the rule of `oob_error_`: the `err.rate` of R's `predict`."""
        outcome, risk = read_outcome(y), self.predict(X, seed=seed)
        require_rows("X", len(risk), outcome)
        predicted = ~np.isnan(risk)  # R has dropped the others before it hands out weights
        return self._error(outcome.rows(predicted), risk[predicted])

    def predict_training(self) -> tuple[Prediction, Prediction]:
        """All that R's fit holds for the training rows, in one pass: from every tree, and out of bag."""
        ensemble = self._forest.on_training_rows(False, self._n_threads())
        from_every_tree, out_of_bag = self._curves(ensemble).predictions(also_out_of_bag=True)
        return from_every_tree, out_of_bag

    def apply(self, X: Any, *, seed: int | None = None) -> Ints:
        """Rows x trees: the `leaf` of `nodes_` that each row ends in, or 0 for an incomplete row."""
        return self._leaves(self._ensemble(X, seed))

    @property
    def membership_(self) -> Ints:
        """As `apply`, for the training rows as they were imputed in the fit."""
        return self._leaves(self._forest.on_training_rows(False, self._n_threads()))

    @property
    def imputed_data_(self) -> pd.DataFrame:
        """The training rows that were used, with R's `imputed.data` in their gaps. Computed on each use."""
        frame = self._forest.as_frame(self._forest.imputer.training_values())
        return frame.set_axis(np.sort(self._forest.input_row))

    def impute(self, X: Any, *, seed: int | None = None) -> pd.DataFrame:
        """New rows with their gaps filled: the `imputed.data` of R's `predict(na.action="na.impute")`."""
        forest, X = self._forest, as_pandas(X)
        frame = forest.as_frame(forest.imputer.new_values(forest.read(X), self._later_seed(seed)))
        return frame.set_axis(X.index) if isinstance(X, pd.DataFrame) else frame

    @property
    def inbag_(self) -> Ints:
        """Rows x trees: how often each training row was drawn."""
        return self._forest.in_bag_counts()

    @property
    def oob_survival_function_(self) -> Floats:
        """Training rows x `unique_times_`, from the trees that left the row out. Computed on each use."""
        return self._curves(self._forest.on_training_rows(True, self._n_threads())).curves(survival=True)

    @property
    def oob_cumulative_hazard_function_(self) -> Floats:
        """As `oob_survival_function_`, for the cumulative hazard."""
        return self._curves(self._forest.on_training_rows(True, self._n_threads())).curves(survival=False)
