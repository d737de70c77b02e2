"""What a fitted Cox model predicts."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import RegressorTags

from pyimpl.arrays import Array, Floats
from pyimpl.checks import one_of, refuse_long_range, require_room
from pyimpl.cox.baseline import Baseline
from pyimpl.cox.terms import Terms, linear_combination
from pyimpl.estimator import Estimator
from pyimpl.metrics import concordance
from pyimpl.metrics.curves import survival_limits
from pyimpl.outcome import as_numbers
from pyimpl.steps import StepFunction

_COLUMNS_OF_A_TABLE = 12


class CoxPredictor(Estimator):
    coef_: Floats
    covariance_: Floats
    means_: Floats
    r_defects: bool
    _terms: Terms
    _baseline: Baseline
    _stratum_means: Floats  # of the linear predictor

    def _uncentred(self, columns: Floats) -> Floats:
        return linear_combination(columns, np.nan_to_num(self.coef_))

    @property
    def _centre(self) -> float:
        return float(np.nan_to_num(self.coef_) @ self.means_)

    def _risk(self, columns: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.minimum(np.exp(self._uncentred(columns) - self._centre), np.finfo(float).max)

    def predict(self, X: Any, *, type: str = "lp", reference: str = "strata") -> Floats:
        """Predict the relative hazard, by default on the log scale.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.
        type : {"lp", "risk"}, default="lp"
            The linear predictor, or its exponential.
        reference : {"strata", "sample", "zero"}, default="strata"
            What has the linear predictor 0: the mean of the row's stratum, a row at `means_`, or a row of zeros.
            Without strata, the first two are the same.

        Returns
        -------
        ndarray of shape (n_rows,)
            A high value means an early event. It is NaN for a row with a missing value.
        """
        self._require_fit()
        one_of("reference", reference, ("strata", "sample", "zero"))
        one_of("type", type, ("lp", "risk"))
        columns, stratum = self._terms.read(X)
        centre: Any = 0 if reference == "zero" else self._centre
        if reference == "strata" and self._terms.strata:
            centre = np.append(self._stratum_means, np.nan)[stratum]
        linear: Floats = self._uncentred(columns) - centre
        return linear if type == "lp" else np.exp(linear)

    def predict_survival_function(self, X: Any, return_array: bool = False, times: ArrayLike | None = None) -> Array:
        """Predict the survival curve of each row, as `survfit` does.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.
        return_array : bool, default=False
            Whether to return the values at `unique_times_` instead of step functions.
        times : array-like, optional
            Return the values at these times, whatever `return_array` is. A curve is flat after the last time of its
            stratum. With `r_defects` it is NaN there, as in `pec::predictSurvProb`.

        Returns
        -------
        ndarray
            One step function for each row, which can be called at any times. With `return_array` or `times`, it is
            an array of shape (n_rows, n_times).
        """
        hazard = self.predict_cumulative_hazard_function(X, return_array, times)
        if hazard.dtype != object:
            return np.exp(np.negative(hazard, out=hazard), out=hazard)
        return np.fromiter((StepFunction(each.x, np.exp(-each.y), 1.0) for each in hazard), object, len(hazard))

    @np.errstate(over="ignore")
    def predict_cumulative_hazard_function(
        self, X: Any, return_array: bool = False, times: ArrayLike | None = None
    ) -> Array:
        """Predict the cumulative hazard of each row.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.
        return_array : bool, default=False
            Whether to return the values at `unique_times_` instead of step functions.
        times : array-like, optional
            Return the values at these times, whatever `return_array` is. A curve is flat after the last time of its
            stratum. With `r_defects` it is NaN there.

        Returns
        -------
        ndarray
            One step function for each row, which can be called at any times. With `return_array` or `times`, it is
            an array of shape (n_rows, n_times).
        """
        self._require_fit()
        columns, stratum = self._terms.read(X)
        risk = self._risk(columns)
        if times is not None:
            refuse_long_range("times", times)
            asked = as_numbers(times, "times")
            hazard = self._baseline.at_times(stratum, risk, asked.ravel(), self.r_defects)
            return hazard.reshape(len(risk), *asked.shape)
        if return_array:
            return self._baseline.at_times(stratum, risk, self.unique_times_, False)
        baselines = list(map(self._baseline.of_stratum, stratum))
        require_room(len(risk), max((len(each.x) for each in baselines), default=0), "Give the times that you need.")
        curves = (StepFunction(each.x, each.y * own, 0.0) for each, own in zip(baselines, risk, strict=True))
        return np.fromiter(curves, object, len(risk))

    @property
    def unique_times_(self) -> Floats:
        """The distinct times of the training rows, censorings included."""
        self._require_fit()
        return np.unique(self._baseline.times)

    def baseline_hazard(self, centered: bool = True) -> pd.DataFrame:
        """List the cumulative hazard of a reference row, as `survival::basehaz` does.

        Parameters
        ----------
        centered : bool, default=True
            True takes a row at `means_`, and False a row of zeros.

        Returns
        -------
        DataFrame
            The `hazard` at each `time` of each `stratum`. The last column is there only if the model has strata.
        """
        self._require_fit()
        hazard = self._baseline.hazard * (1 if centered else np.exp(-self._centre))
        return self._with_strata(pd.DataFrame({"hazard": hazard, "time": self._baseline.times}), slice(None))

    def _with_strata(self, table: pd.DataFrame, slots: Any) -> pd.DataFrame:
        if self._terms.strata:
            table["stratum"] = pd.Categorical.from_codes(self._baseline.stratum[slots], pd.Index(self._terms.labels))
        return table

    @np.errstate(all="ignore")
    def survival_table(self, X: Any = None, conf_type: str = "log", conf_int: float = 0.95) -> pd.DataFrame:
        """List survival curves with their standard errors and limits, as `survfit` does.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors), optional
            The rows whose curves are listed. Those with a missing value are left out. The default is a row at `means_`
            in each stratum.
        conf_type : {"log", "plain", "log-log", "logit", "arcsin"}, default="log"
            The transformation of survival on which the limits are symmetric.
        conf_int : float, default=0.95
            The level of the limits.

        Returns
        -------
        DataFrame
            A line for each `row`, counted from 0, and each `time` of its `stratum`. `at_risk`, `events` and `censored`
            are weighted counts of the training rows. Then come `survival`, `cumulative_hazard`, the `standard_error` of
            the latter, and the `lower` and `upper` limits of survival.
        """
        self._require_fit()
        baseline = self._baseline
        stratum = np.arange(len(self._stratum_means))
        columns = np.repeat(self.means_[:, np.newaxis], len(stratum), axis=1)
        if X is not None:
            columns, stratum = self._terms.read(X)
        if not len(rows := np.flatnonzero(stratum >= 0)):
            raise ValueError("Every row of X has a missing value. Fill them in.")
        columns, stratum = columns[:, rows], stratum[rows]
        lengths = np.bincount(baseline.stratum)[stratum]
        require_room(int(lengths.sum()), _COLUMNS_OF_A_TABLE, "Ask for some rows at a time.")
        slots, risk = np.r_[tuple(map(baseline.slots, stratum.tolist()))], self._risk(columns).repeat(lengths)
        errors = baseline.relative_errors(stratum, columns - self.means_[:, np.newaxis], self.covariance_)
        hazard, error = baseline.hazard[slots] * risk, np.concatenate(list(errors)) * risk
        # R raises the reference row's survival to the risk, though that may have underflowed to 0.
        survival = np.exp(-baseline.hazard[slots]) ** risk if self.r_defects else np.exp(-hazard)
        lower, upper = survival_limits(survival, error, conf_type, conf_int)
        table = baseline.counts.take(slots).reset_index(drop=True)
        table.insert(0, "row", rows.repeat(lengths))
        table = table.assign(
            survival=survival, cumulative_hazard=hazard, standard_error=error, lower=lower, upper=upper
        )
        return self._with_strata(table, slots)

    def score(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """Compute Harrell's concordance of the predictions. Only rows of the same stratum are paired.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The rows to predict for. Columns are matched by name, or by position if either side is an array.
        y : structured array of shape (n_rows,)
            The event and time of each row, as `survival_outcome` makes them.
        sample_weight : array-like of shape (n_rows,), optional
            A pair of rows counts as the product of their weights.

        Returns
        -------
        float
            The concordance, where 1 is perfect and 0.5 is chance.
        """
        risk, strata = self.predict(X), self._terms.read(X)[1] if self._terms.strata else None
        return float(concordance(y, risk, strata=strata, weights=sample_weight))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags
