"""rpart's survival tree, with the curves that pec's `pecRpart` gives it. See docs/internals/rpart.md, "Curves"."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import RegressorTags

from pyimpl.arrays import Array, Floats
from pyimpl.checks import refuse_long_range, require_room
from pyimpl.metrics import concordance
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.metrics.weighted import weighted_concordance
from pyimpl.outcome import as_numbers, read_outcome
from pyimpl.predictors import Predictors
from pyimpl.rpart.estimator import Rpart
from pyimpl.rpart.exposure import rescaled_times
from pyimpl.rpart.methods import poisson
from pyimpl.rpart.training import Training
from pyimpl.steps import StepFunction


@dataclass(eq=False, repr=False, kw_only=True)
class RpartSurvival(Rpart):
    """The tree that R's `rpart(Surv(time, event) ~ ., data)` grows.

    Times are rescaled so that the hazard of the whole sample is 1. A node's rate is then its hazard relative to that,
    and its risk is the Poisson deviance.

    Parameters
    ----------
    cp, minsplit, minbucket, maxdepth, xval, maxcompete, maxsurrogate, usesurrogate, surrogatestyle
        As for `RpartRegressor`.
    cost, weights, r_defects, random_state
        As for `RpartRegressor`.
    offset : array-like of shape (n_rows,), optional
        R's `offset()` term, whose exponential multiplies each rescaled time. As in R, predictions leave it out.
    shrink : float, optional
        The coefficient of variation of a prior that draws the rates towards the overall one. 0 means no prior. The
        default is 1, or 0 if `error` is "sqrt".
    error : {"deviance", "sqrt"}, default="deviance"
        How cross-validation measures error. It is `method` in R's `parms`.

    Attributes
    ----------
    n_dropped_, n_features_in_, feature_names_in_
        As for `RpartRegressor`.
    """

    offset: ArrayLike | None = None
    shrink: float | None = None
    error: str = "deviance"

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the tree, and cross-validate its subtrees.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            Numbers and categorical columns, which may have missing values.
        y : structured array of shape (n_rows,)
            The event and time of each row, as `survival_outcome` makes them. Times must be above 0.
        sample_weight : array-like of shape (n_rows,), optional
            The same as `weights`. Give it here so that scikit-learn's tools can split it with the rows.

        Returns
        -------
        RpartSurvival
            This estimator.
        """
        (predictors, values), outcome = Predictors.learn(X, type(self).__name__), read_outcome(y)
        training = Training.of(predictors, values, outcome.known, self._weights(sample_weight), self.offset)
        used = outcome.rows(training.kept_rows)
        exposure = training.exposure(rescaled_times(used))
        self._grow(
            training,
            poisson.make_response(used.event.astype(np.float64), exposure, training.weight, self.shrink, self.error),
        )
        self._outcome = outcome
        return self

    def predict(self, X: Any) -> Floats:
        """Give the rate of the node that each row reaches, which is its hazard relative to the whole sample's.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            New rows, with the columns of the training data. A missing value or an unseen level follows the surrogates.

        Returns
        -------
        ndarray of shape (n_rows,)
            A high value means an early event.
        """
        return np.asarray(self._tree.nodes["value"][self.apply(X)])

    def predict_survival_function(self, X: Any, return_array: bool = False, times: ArrayLike | None = None) -> Array:
        """Give the Kaplan-Meier curve of the training rows that share each row's rate, as `pec::pecRpart` does.

        As there, the curves take no account of case weights.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            New rows, as for `predict`.
        return_array : bool, default=False
            Whether to return the values at `unique_times_` instead of step functions.
        times : array-like, optional
            Return the values at these times, whatever `return_array` is. A curve is flat after the last time of its
            rows. With `r_defects` it is NaN there, and the times are sorted.

        Returns
        -------
        ndarray
            One step function for each row, which can be called at any times. With `return_array` or `times`, it is
            an array of shape (n_rows, n_times).
        """
        nodes, own = np.unique(self.apply(X), return_inverse=True)
        curves = self._curves(nodes)
        if times is None and not return_array:
            return np.fromiter(curves, object, len(curves))[own]
        refuse_long_range("times", times)
        at = self.unique_times_ if times is None else np.ravel(as_numbers(times, "times"))
        require_room(len(own), len(at), "Ask for fewer times, or for some rows at a time.")
        at = np.sort(at) if self.r_defects else at
        values = [np.where(self.r_defects & (at > curve.x[-1]), np.nan, curve(at)) for curve in curves]
        return np.reshape(values, (len(curves), len(at)))[own]

    def _curves(self, nodes: Array) -> list[StepFunction]:
        """The training rows are sent down as new ones, those that rpart dropped for lacking every predictor too."""
        tree, outcome, curves = self._tree, self._outcome.rows(self._outcome.known), []
        values = np.full((self.n_features_in_, len(outcome.time)), np.nan)
        values[:, self._kept_rows[self._outcome.known]] = tree.grown.problem.data.values
        reached, depth = tree.nodes_reached(values), tree.nodes["depth"]
        groups = np.unique([f"{rate:.14e}" for rate in tree.nodes["value"]], return_inverse=True)[1]
        group_of_row = groups[reached]
        for node in nodes:
            if not (members := group_of_row == groups[node]).any():  # R fails. The rows that pass through will do
                end = node + 1 + np.append(depth[node + 1 :] <= depth[node], True).argmax()
                members = (node <= reached) & (reached < end)
            table = risk_table(outcome.rows(members) if members.any() else outcome)
            curves.append(
                StepFunction(table.times, np.cumprod(1 - table.events / table.at_risk, dtype=np.float64), 1.0)
            )
        return curves

    def score(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """Compute Harrell's concordance of the predicted rates.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            New rows, as for `predict`.
        y : structured array of shape (n_rows,)
            Their outcomes.
        sample_weight : array-like of shape (n_rows,), optional
            A pair of rows counts as the product of their weights.

        Returns
        -------
        float
            The concordance, where 1 is perfect and 0.5 is chance.
        """
        risk = self.predict(X)
        return float(concordance(y, risk)) if sample_weight is None else weighted_concordance(y, risk, sample_weight)

    @property
    def unique_times_(self) -> Floats:
        """The distinct times of the training rows, censorings included."""
        self._require_fit()
        return np.unique(self._outcome.time[self._outcome.known])

    @property
    def node_events_(self) -> Floats:
        """The weighted number of events in each node of `nodes_`."""
        return self._tree.statistics[:, 0]

    def _predictions_as_text(self) -> list[str]:
        pairs = zip(self.node_events_, self._tree.nodes["value"], strict=True)
        return [f"{events:g} events, rate {rate:g}" for events, rate in pairs]

    def __sklearn_tags__(self) -> Any:
        """scikit-learn inspects only classifiers and regressors, and a rate is one number for each row."""
        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags
