"""The forest for competing risks."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyimpl.arrays import Array, Floats, Ints
from pyimpl.checks import one_of, whole_number
from pyimpl.forest.competing.errors import CauseError
from pyimpl.forest.competing.family import CompetingFamily
from pyimpl.forest.ensemble import Ensemble
from pyimpl.forest.estimator import BaseForest
from pyimpl.forest.family import Scored
from pyimpl.forest.preparing import Cohort, cohort_of
from pyimpl.forest.survival.curves import leaf_curves
from pyimpl.forest.survival.ensemble import CurveEnsemble
from pyimpl.forest.survival.errors import uno_weights
from pyimpl.outcome import Causes, as_numbers, competing_outcome, time_and_status
from pyimpl.predictors import Predictors

_MOST_CAUSES = 100


class CompetingPrediction(NamedTuple):
    """What a competing-risk forest predicts for some rows. A row that has no prediction is NaN throughout.

    Attributes
    ----------
    time_lost : ndarray of shape (n_rows, n_causes)
        The area under each cause's incidence, in units of time. It is R's `predicted`.
    cumulative_incidence : ndarray of shape (n_rows, n_times, n_causes)
        The mean of the leaves' Aalen-Johansen curves, at `unique_times_`. It is R's `cif`.
    cumulative_hazard : ndarray of shape (n_rows, n_times, n_causes)
        The mean of the leaves' cause-specific Nelson-Aalen curves. It is R's `chf`.
    """

    time_lost: Floats
    cumulative_incidence: Floats
    cumulative_hazard: Floats


@dataclass(eq=False, repr=False, kw_only=True)
class CompetingRiskForest(BaseForest[CompetingFamily]):
    """The forest that `rfsrc(Surv(time, status) ~ ., data)` of randomForestSRC 3.6.0 grows for two or more causes.

    `competing_outcome` makes its `y`.

    Parameters
    ----------
    splitrule : {"logrankCR", "logrank", "random"}, default="logrankCR"
        The statistic that chooses a split. "logrankCR" keeps a row at risk after it has had another cause, and so
        looks for effects on incidence. "logrank" looks for effects on the cause-specific hazards.
    cause : int or array-like, optional
        The cause to split on, as its position from 1 among `causes_`, or a weight for each cause. By default all weigh
        the same. Every cause is predicted either way.
    use_uno : bool, default=True
        Whether the errors are weighted for censoring, with the rows that had another cause as controls. Otherwise
        those rows are left out.
    mtry, nodesize, ntime
        As for `RandomSurvivalForest`.
    ntree, nodedepth, nsplit, bootstrap, samptype, sampsize, samp, case_wt, xvar_wt
        As for `RandomSurvivalForest`.
    importance, block_size, na_action, nimpute, r_defects, seed, random_state, n_jobs
        As for `RandomSurvivalForest`.

    Attributes
    ----------
    causes_ : ndarray of shape (n_causes,)
        The codes of the causes, ascending. Every result is in this order.
    unique_times_ : ndarray of shape (n_times,)
        The time grid on which curves are given. It is R's `time.interest`.
    oob_prediction_ : ndarray of shape (n_rows, n_causes)
        The out-of-bag time lost to each cause. It is NaN for a row that was dropped or was never out of bag.
    oob_error_ : ndarray of shape (n_causes,)
        One minus the concordance of each column of `oob_prediction_`. It is the last row of R's `err.rate`.
    oob_cumulative_incidence_, oob_cumulative_hazard_function_ : ndarray of shape (n_rows, n_times, n_causes)
        The out-of-bag curves of each training row.
    feature_importances_ : ndarray of shape (n_features_in_, n_causes)
        The importance of each column for each cause. It is set only if `importance` was given.
    nodes_ : DataFrame
        One row for each node, with each tree in preorder.
    leaf_cumulative_incidence_, leaf_cumulative_hazard_ : ndarray of shape (n_leaves, n_times, n_causes)
        The curves of each leaf, in the order of `nodes_`.
    inbag_, membership_, imputed_data_, imputed_outcome_
        As for `RandomSurvivalForest`.
    leaf_counts_, seed_, n_dropped_, n_features_in_, feature_names_in_
        As for `RandomSurvivalForest`.
    """

    splitrule: str = "logrankCR"
    cause: int | ArrayLike | None = None
    ntime: int | ArrayLike | None = 150
    use_uno: bool = True

    _SPLIT_RULES = ("logrankCR", "logrank", "random")

    def _read(self, X: Any, y: Any) -> tuple[Cohort, CompetingFamily]:
        one_of("use_uno", self.use_uno, (True, False))
        cohort = cohort_of(*Predictors.learn(X, type(self).__name__), self._read_outcome(y), self._imputes())
        outcome = Causes.of(*cohort.outcome)
        codes = np.unique(outcome.status[outcome.status > 0])
        if not 2 <= len(codes) <= _MOST_CAUSES:
            raise ValueError(
                f"The status has {len(codes):,} cause{'s' * (len(codes) != 1)} among the complete rows, and from 2 to "
                f"{_MOST_CAUSES} are needed. Check its codes, or use RandomSurvivalForest for one kind of event."
            )
        weights = _cause_weights(self.cause, len(codes))
        return cohort, CompetingFamily.of(outcome, codes, self.ntime, weights, self.splitrule == "logrankCR")

    def _read_outcome(self, y: Any) -> Floats:
        return np.array(time_and_status(y))

    def _as_outcome(self, outcome: Floats) -> Array:
        return competing_outcome(*outcome)

    def _error_rate_of(self, scored: Scored) -> CauseError:
        weights = uno_weights(scored, self._forest.outcome, self.r_defects) if self.use_uno else None
        return CauseError(self._family.codes, Causes.of(*scored.outcome[:, scored.order]), weights)

    def _error_names(self) -> list[Any]:
        return list(self.causes_.tolist())

    def _as_prediction(self, values: Floats) -> Floats:
        return values

    def _as_reported(self, errors: Floats) -> Floats:
        return errors

    def _kinds(self, is_hazard: bool) -> range:
        return range(is_hazard * self._family.width, (is_hazard + 1) * self._family.width)

    def _curves(self, ensemble: Ensemble, is_hazard: bool, times: ArrayLike | None = None) -> Floats:
        own, kinds = CurveEnsemble(ensemble, self._leaf_family.curves), self._kinds(is_hazard)
        return np.stack(
            list(own.curves(kinds) if times is None else own.at_times(kinds, self._family.grid, times, 0.0)), -1
        )

    def _prediction(self, ensemble: Ensemble) -> CompetingPrediction:
        return CompetingPrediction(ensemble.mean(), self._curves(ensemble, False), self._curves(ensemble, True))

    def predict(self, X: Any, *, seed: int | None = None) -> Floats:
        """Predict the time lost to each cause, which is the area under its incidence over `unique_times_`.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.
        seed : int, optional
            The `seed` of R's `predict`. It matters only where missing values are imputed.

        Returns
        -------
        ndarray of shape (n_rows, n_causes)
            R's `predicted`. It is NaN for an incomplete row that is not imputed.
        """
        return self._predicted(X, seed)

    def predict_cumulative_incidence(
        self, X: Any, times: ArrayLike | None = None, *, seed: int | None = None
    ) -> Floats:
        """Predict the chance of having had each cause by each time.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.
        times : array-like, optional
            Give the values at these times, and not at `unique_times_`. A curve is flat after the last grid time.
        seed : int, optional
            The `seed` of R's `predict`. It matters only where missing values are imputed.

        Returns
        -------
        ndarray of shape (n_rows, n_times, n_causes)
            R's `cif`.
        """
        return self._curves(self._ensemble(X, seed), False, times)

    def predict_cumulative_hazard_function(
        self, X: Any, times: ArrayLike | None = None, *, seed: int | None = None
    ) -> Floats:
        """Predict the cause-specific cumulative hazards.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.
        times : array-like, optional
            Give the values at these times, and not at `unique_times_`. A curve is flat after the last grid time.
        seed : int, optional
            The `seed` of R's `predict`. It matters only where missing values are imputed.

        Returns
        -------
        ndarray of shape (n_rows, n_times, n_causes)
            R's `chf`.
        """
        return self._curves(self._ensemble(X, seed), True, times)

    def predict_all(self, X: Any, *, seed: int | None = None) -> CompetingPrediction:
        """Predict the time lost and both curves together, as one call of R's `predict` does.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.
        seed : int, optional
            The `seed` of R's `predict`. It matters only where missing values are imputed.

        Returns
        -------
        CompetingPrediction
            The time lost, cumulative incidence and cumulative hazard of each row.
        """
        return self._prediction(self._ensemble(X, seed))

    def predict_training(self) -> tuple[CompetingPrediction, CompetingPrediction]:
        """Give the time lost and the curves that R's fit holds for the training rows.

        Returns
        -------
        from_every_tree : CompetingPrediction
            The averages over all trees. They are R's `predicted`, `cif` and `chf`.
        out_of_bag : CompetingPrediction
            The averages over the trees that left each row out. They are R's `.oob` forms.
        """
        return self._prediction(self._on_training_rows(False)), self._prediction(self._on_training_rows(True))

    def score(self, X: Any, y: Any) -> float:
        """Compute the concordance of the time lost, averaged over the causes, by the rule of `oob_error_`.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.
        y : structured array of shape (n_rows,)
            The status and time of each row, as `competing_outcome` makes them.

        Returns
        -------
        float
            The concordance, where 1 is perfect and 0.5 is chance.
        """
        return float(1 - self.prediction_error(X, y).mean())

    @property
    def causes_(self) -> Ints:
        """The codes of the causes, ascending."""
        self._require_fit()
        return self._family.codes.copy()

    @property
    def unique_times_(self) -> Floats:
        """The time grid on which curves are given. It is R's `time.interest`."""
        self._require_fit()
        return self._family.grid.copy()

    @property
    def oob_cumulative_incidence_(self) -> Floats:
        """Each training row's incidences, from the trees that left the row out. Computed on each use."""
        return self._curves(self._on_training_rows(True), False)

    @property
    def oob_cumulative_hazard_function_(self) -> Floats:
        """Each training row's cumulative hazards, from the trees that left the row out. Computed on each use."""
        return self._curves(self._on_training_rows(True), True)

    @property
    def nodes_(self) -> pd.DataFrame:
        """Every node of every tree, as for `RandomSurvivalForest`. A leaf has a `time_lost_` column for each cause."""
        return self._forest.node_table([f"time_lost_{code}" for code in self.causes_])

    @property
    def leaf_cumulative_incidence_(self) -> Floats:
        """The Aalen-Johansen curves of each leaf of `nodes_`, at `unique_times_`."""
        return self._leaf_curves(False)

    @property
    def leaf_cumulative_hazard_(self) -> Floats:
        """The cause-specific Nelson-Aalen curves of each leaf of `nodes_`, at `unique_times_`."""
        return self._leaf_curves(True)

    def _leaf_curves(self, is_hazard: bool) -> Floats:
        trees = self._forest.trees
        return np.stack([leaf_curves(self._leaf_family.curves, trees, kind) for kind in self._kinds(is_hazard)], -1)


def _cause_weights(cause: Any, n_causes: int) -> Floats:
    """R takes an invalid value for no value, without a word."""
    if cause is None:
        return np.ones(n_causes)
    if np.size(cause) == 1:
        position = whole_number("cause, which is a position among the causes,", np.asarray(cause).item(), 1, n_causes)
        return np.asarray(np.arange(1, n_causes + 1) == position, np.float64)
    weights = as_numbers(cause, "cause")
    if weights.shape != (n_causes,) or not np.all(np.isfinite(weights) & (weights >= 0)) or not weights.any():
        raise ValueError(f"cause must be one position, or a weight of 0 or more for each of the {n_causes} causes.")
    shares: Floats = weights / weights.sum()
    return shares
