"""The random survival forest."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyimpl.arrays import Array, Floats
from pyimpl.checks import one_of
from pyimpl.forest.estimator import BaseForest
from pyimpl.forest.family import Scored
from pyimpl.forest.preparing import Cohort
from pyimpl.forest.releases import CURRENT, not_given
from pyimpl.forest.survival.base import SurvivalEstimator
from pyimpl.forest.survival.ensemble import Prediction
from pyimpl.forest.survival.errors import ConcordanceError, uno_weights
from pyimpl.forest.survival.family import SPLIT_RULES, SurvivalFamily
from pyimpl.forest.survival.leaves import HAZARD, SURVIVAL
from pyimpl.forest.survival.outcome import read_cohort
from pyimpl.outcome import Outcome, survival_outcome, time_and_event


@dataclass(eq=False, repr=False, kw_only=True)
class RandomSurvivalForest(SurvivalEstimator, BaseForest[SurvivalFamily]):
    """A random survival forest for right-censored data.

    It is the forest that `rfsrc(Surv(time, event) ~ ., data)` of randomForestSRC 3.6.0 grows from the same
    data, arguments and seed. The arguments have R's names and defaults. `survival_outcome` makes its `y`.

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
        Whether the error rate is weighted for censoring. As in R, it has no effect before version 3.5.0.
    importance : {"anti", "permute", "random"} or bool, optional
        The kind of variable importance to compute during the fit. True means "anti", or "permute" before
        version 2.14.0. By default none is
        computed.
    block_size : int, optional
        The number of trees in a block, for importance and for `error_by_trees`. The default is 10.
    na_action : {"omit", "impute"}, default="omit"
        Whether rows with missing predictors or outcomes are left out or imputed, both in fitting and in prediction.
    nimpute : int, default=1
        How many times the forest is grown when values are imputed. Each pass takes the values that the one before
        filled in, and the last is kept.
    version : str, default="3.6.0"
        The release of randomForestSRC to follow, from "2.8.0" on. An argument that is not given takes that release's
        default. Those shown here are today's.
    openmp : bool, default=True
        Whether that release was compiled with OpenMP. It matters only up to 2.14.0.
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
    imputed_outcome_ : ndarray of shape (n_rows_used,)
        The outcome of those rows, imputed likewise, in the form of `y`.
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

    ntree: int = field(default=not_given("ntree"), kw_only=False)
    splitrule: str = "logrank"
    samptype: str = field(default=not_given("samptype"))
    ntime: int | ArrayLike | None = field(default=not_given("ntime"))
    min_events: int = 0
    use_uno: bool = True
    version: str = CURRENT
    openmp: bool = True

    _SPLIT_RULES = SPLIT_RULES

    def _read(self, X: Any, y: Any) -> tuple[Cohort, SurvivalFamily]:
        one_of("use_uno", self.use_uno, (True, False))
        if self.min_events and self.splitrule != "logrank":
            raise ValueError("min_events works only with splitrule='logrank'. Leave out one or the other.")
        cohort, outcome = read_cohort(X, y, type(self).__name__, self._imputes())
        return cohort, self._family_of(outcome, self.splitrule)

    def _read_outcome(self, y: Any) -> Floats:
        return np.array(time_and_event(y))

    def _as_outcome(self, outcome: Floats) -> Array:
        return survival_outcome(*outcome)

    def _error_rate_of(self, scored: Scored) -> ConcordanceError:
        forest, weights = self._forest, np.ones(len(scored.order))
        if self.use_uno and not forest.rules.scores_by_harrell:
            weights = uno_weights(scored, forest.outcome, self.r_defects)
        return ConcordanceError(Outcome.of(*scored.outcome[:, scored.order]), weights)

    def predict_training(self) -> tuple[Prediction, Prediction]:
        """Give the mortality and curves that R's fit holds for the training rows.

        Returns
        -------
        from_every_tree : Prediction
            The averages over all trees. They are R's `predicted`, `chf` and `survival`.
        out_of_bag : Prediction
            The averages over the trees that left each row out. They are R's `.oob` forms.
        """
        ensemble = self._on_training_rows(False)
        from_every_tree, out_of_bag = self._curves(ensemble).predictions(also_out_of_bag=True)
        return from_every_tree, out_of_bag

    @property
    def oob_survival_function_(self) -> Floats:
        """Each training row's survival curve, from the trees that left the row out. Computed on each use."""
        return self._oob_curves(SURVIVAL)

    @property
    def oob_cumulative_hazard_function_(self) -> Floats:
        """Each training row's cumulative hazard, from the trees that left the row out. Computed on each use."""
        return self._oob_curves(HAZARD)

    def _oob_curves(self, kind: int) -> Floats:
        return np.asarray(self._curves(self._on_training_rows(True)).curves([kind])[0])
