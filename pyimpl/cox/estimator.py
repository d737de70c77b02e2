"""The Cox model as a scikit-learn estimator."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from pyimpl.arrays import Bools, Floats, Ints
from pyimpl.checks import DataWarning, one_of, real_number, require_memory, warn_of_dropped_rows, whole_number
from pyimpl.cox.baseline import Baseline
from pyimpl.cox.inference import TIME_SCALES, chi_square_table, quadratic_form, robust_covariance, trend_tests
from pyimpl.cox.predicting import CoxPredictor
from pyimpl.cox.terms import Terms, linear_combination
from pyimpl.metrics.censoring import inverse
from pyimpl.metrics.cox import Control, CoxFit, fit_cox, inverse_of, scaled_design
from pyimpl.metrics.partial_likelihood import RiskSets
from pyimpl.outcome import as_numbers, read_outcome, require_rows, usable_rows
from pyimpl.predictors import Predictors
from pyimpl.random import RRandom

_MOST_ITERATIONS = 10_000
_BYTES_PER_PAIR = 64  # of coefficients: the information, and its working copies


class CoxPH(CoxPredictor):
    """Cox's proportional hazards model, as `survival::coxph` fits it.

    A categorical column gets R's contrasts: an indicator for each level but the first, or orthogonal polynomials if it
    is ordered. Rows with a missing value are dropped, with a warning.

    Parameters
    ----------
    ties : {"efron", "breslow"}, default="efron"
        How events at the same time are treated, both in the coefficients and in the baseline hazard.
    strata : column name or list of them, optional
        The columns of `X` that stand in R's `strata()`. Each combination of their values has its own baseline hazard,
        and they get no coefficient. The columns of an array are named "x0", "x1" and so on.
    robust : bool, optional
        Whether to report the sandwich variance. The default is to do so if `fit` is given a `cluster`, or a weight that
        is not a whole number.
    eps : float, default=1e-9
        The fit stops when the log likelihood changes by at most this share.
    iter_max : int, default=20
        The most Newton steps that are tried.
    toler_chol : float, default=2**-39
        A column whose pivot is below this share of the largest variance depends on earlier ones, and is left out.
    timefix : bool, default=True
        Whether times that differ only by rounding count as tied.
    nocenter : sequence of float or None, default=(-1, 0, 1)
        A column that holds only these values is not centred.
    r_defects : bool, default=False
        Whether to give R's figure where R is wrong.
    random_state : int or RRandom, optional
        It has no effect, since nothing is drawn. `prediction_error` takes it as its default seed.

    Attributes
    ----------
    coef_ : ndarray of shape (n_coefficients,)
        The log hazard ratios. That of a column which depends on earlier ones is NaN, and predicts as 0.
    coef_names_ : list of str
        R's names for the coefficients, such as "age", "sexf" and "grade.L".
    covariance_ : ndarray of shape (n_coefficients, n_coefficients)
        R's `var`.
    standard_errors_ : ndarray of shape (n_coefficients,)
        The square roots of its diagonal.
    means_ : ndarray of shape (n_coefficients,)
        The value at which each column is centred.
    log_likelihood_ : float
        The partial log likelihood of the fit.
    null_log_likelihood_ : float
        The same with every coefficient 0.
    n_iter_ : int
        The number of Newton steps tried, or `iter_max` + 1 if the fit did not converge.
    converged_ : bool
        False if the steps ran out, or if a coefficient may be infinite. Either gives a `DataWarning`.
    linear_predictors_ : ndarray of shape (n_rows_used,)
        R's `linear.predictors`.
    n_dropped_ : int
        The number of rows dropped for a missing value.
    n_features_in_ : int
        The number of columns of `X`, strata included.
    feature_names_in_ : ndarray
        Their names, if `X` was a data frame.
    """

    def __init__(
        self,
        ties: str = "efron",
        *,
        strata: Any = None,
        robust: bool | None = None,
        eps: float = 1e-9,
        iter_max: int = 20,
        toler_chol: float = 2.0**-39,
        timefix: bool = True,
        nocenter: Sequence[float] | None = (-1, 0, 1),
        r_defects: bool = False,
        random_state: int | RRandom | None = None,
    ) -> None:
        self.ties, self.strata, self.robust = ties, strata, robust
        self.eps, self.iter_max, self.toler_chol = eps, iter_max, toler_chol
        self.timefix, self.nocenter = timefix, nocenter
        self.r_defects, self.random_state = r_defects, random_state

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None, *, cluster: ArrayLike | None = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_predictors)
            The covariates and strata: numbers, and categoricals for R's factors.
        y : structured array of shape (n_rows,)
            The event and time of each row, as `survival_outcome` makes them.
        sample_weight : array-like of shape (n_rows,), optional
            R's `weights`, which must be above 0.
        cluster : array-like of shape (n_rows,), optional
            R's `cluster`: a label that rows share if they are not independent.

        Returns
        -------
        self
            The fitted model.
        """
        control = self._checked_control()
        (predictors, values), outcome = Predictors.learn(X, type(self).__name__), read_outcome(y)
        require_rows("X", values.shape[1], outcome)
        weights, groups = _weights(sample_weight, len(outcome.time)), _groups(cluster, len(outcome.time))
        kept = usable_rows(outcome, ~np.isnan(values).any(axis=0) & ~np.isnan(weights) & (groups >= 0))
        if not kept.all():
            warn_of_dropped_rows(kept)
            values, outcome, weights, groups = values[:, kept], outcome.rows(kept), weights[kept], groups[kept]
        if not outcome.event.any():
            raise ValueError("A Cox model needs at least one event, and these rows have none.")
        terms = Terms.learn(predictors, values, self.strata)
        columns, stratum = terms.coded(values)
        what = f"A Cox model of {len(columns):,} coefficients"
        require_memory(_BYTES_PER_PAIR * len(columns) ** 2, len(stratum), what, "Use fewer covariates.")
        sets = RiskSets(outcome, stratum, weights, self.ties == "efron", self.timefix)
        design = scaled_design(columns, sets, () if self.nocenter is None else tuple(self.nocenter))
        fit = fit_cox(sets, design, control)

        covariance, coef = inverse_of(fit.best.information, control.toler_chol), fit.best.coef / design.scales
        is_singular = (covariance.diagonal() == 0) & (fit.n_iter <= control.iter_max)
        self.coef_names_ = [name for names in terms.names.values() for name in names]
        if doubt := self._doubt(fit, control, covariance, design.scales):
            warnings.warn(doubt, DataWarning, stacklevel=2)
        if is_singular.any():
            message = f"No coefficient can be estimated for {self._listed(is_singular)}, so it is NaN, as in R."
            warnings.warn(message, DataWarning, stacklevel=2)
        self.converged_ = not doubt
        if self.r_defects and fit.n_iter > control.iter_max:  # R then inverts only the diagonal
            covariance = np.diag(inverse(fit.best.information.diagonal()))
        if (cluster is not None or np.any(weights % 1)) if self.robust is None else self.robust:
            covariance = robust_covariance(fit.best, covariance, groups)
        self.coef_, self.means_, self.n_iter_ = np.where(is_singular, np.nan, coef), design.means, fit.n_iter
        with np.errstate(over="ignore"):  # in an extreme unit, a variance overflows before its standard error does
            self.covariance_ = covariance / design.scales / design.scales[:, np.newaxis]
        self.standard_errors_ = np.sqrt(covariance.diagonal()) / design.scales
        self.null_log_likelihood_, self.log_likelihood_ = fit.null.value, fit.best.value
        self.linear_predictors_ = linear_combination(columns, coef) - coef @ design.means

        self._terms, self._best, self._control = terms, fit.best, control
        self._score_test = quadratic_form(fit.null.score, fit.null.information, control.toler_chol)
        self._baseline = Baseline(sets, design, np.nan_to_num(self.coef_))
        self._stratum_means = np.bincount(stratum, weights * self._uncentred(columns)) / np.bincount(stratum, weights)
        self._note_inputs(predictors, kept)
        return self

    def _checked_control(self) -> Control:
        one_of("ties", self.ties, ("efron", "breslow"))
        one_of("robust", self.robust, (None, True, False))
        one_of("timefix", self.timefix, (True, False))
        if self.nocenter is not None and as_numbers(self.nocenter, "nocenter").ndim != 1:
            raise ValueError(f"nocenter must be a list of numbers or None, not {self.nocenter!r}.")
        tiny = float(np.finfo(float).tiny)
        return Control(
            real_number("eps", self.eps, tiny, 1),
            whole_number("iter_max", self.iter_max, 2, _MOST_ITERATIONS),
            real_number("toler_chol", self.toler_chol, tiny, 1),
        )

    def _doubt(self, fit: CoxFit, control: Control, covariance: Floats, scales: Floats) -> str:
        step, coef = np.abs(covariance @ fit.best.score / scales), np.abs(fit.best.coef / scales)
        if fit.n_iter > control.iter_max:
            return (
                f"The Cox model did not converge in {control.iter_max} steps. Use fewer covariates, or raise iter_max."
            )
        if (is_growing := (step > control.eps) & (step > control.eps**0.5 * coef)).any():
            return f"The coefficient of {self._listed(is_growing)} may be infinite, as when a level has no event."
        return ""

    def _listed(self, chosen: Bools) -> str:
        return ", ".join(repr(self.coef_names_[j]) for j in np.flatnonzero(chosen))

    def summary(self, conf_int: float = 0.95) -> pd.DataFrame:
        """List the coefficients, as R's `summary` does.

        Parameters
        ----------
        conf_int : float, default=0.95
            The level of the interval.

        Returns
        -------
        DataFrame
            A row for each coefficient, with `coef`, `hazard_ratio`, `standard_error`, `z`, `p_value`, and the `lower`
            and `upper` limits of the hazard ratio.
        """
        self._require_fit()
        coef, errors = self.coef_, self.standard_errors_
        with np.errstate(all="ignore"):
            z, margin = coef / errors, ndtri((1 + real_number("conf_int", conf_int, 0, 1)) / 2) * errors
            table = {"coef": coef, "hazard_ratio": np.exp(coef), "standard_error": errors, "z": z}
            table |= {"p_value": 2 * ndtr(-np.abs(z)), "lower": np.exp(coef - margin), "upper": np.exp(coef + margin)}
        return pd.DataFrame(table, self.coef_names_)

    @property
    def tests_(self) -> pd.DataFrame:
        """The `statistic`, `df` and `p_value` of the likelihood ratio, Wald and score tests of the whole model."""
        self._require_fit()
        fitted = ~np.isnan(self.coef_)
        # R judges the pivots in the columns' own units, and so drops a column whose unit is very small.
        unit = np.ones(len(fitted)) if self.r_defects else np.where(self.standard_errors_ > 0, self.standard_errors_, 1)
        covariance = (self.covariance_ / np.outer(unit, unit))[np.ix_(fitted, fitted)]
        statistics = {
            "likelihood ratio": 2 * (self.log_likelihood_ - self.null_log_likelihood_),
            "Wald": quadratic_form((self.coef_ / unit)[fitted], covariance, self._control.toler_chol),
            "score": self._score_test,
        }
        return chi_square_table({name: (statistic, int(fitted.sum())) for name, statistic in statistics.items()})

    @property
    def martingale_residuals_(self) -> Floats:
        """Each training row's number of events, less the number expected. They are R's `residuals`."""
        self._require_fit()
        sets = self._best.sets
        return sets.unsorted(sets.event - self._best.expected / sets.weights)

    def proportional_hazards_test(
        self, transform: str = "km", terms: bool | Mapping[Any, Sequence[str]] = True
    ) -> pd.DataFrame:
        """Test whether the coefficients change with time, as `survival::cox.zph` does.

        Parameters
        ----------
        transform : {"km", "rank", "identity", "log"}, default="km"
            The scale of time.
        terms : bool or mapping, default=True
            True tests each covariate, and False each coefficient. A mapping gives the names of the coefficients of each
            term, for covariates that were expanded into several columns beforehand.

        Returns
        -------
        DataFrame
            The `statistic`, `df` and `p_value` of each term, and of all together in the row "GLOBAL".
        """
        self._require_fit()
        one_of("transform", transform, TIME_SCALES)
        names, fitted = self.coef_names_, np.flatnonzero(~np.isnan(self.coef_)).tolist()
        if not isinstance(terms, Mapping):
            terms = self._terms.names if terms else {name: [name] for name in names}
        if sorted(name for own in terms.values() for name in own) != sorted(names):
            raise ValueError(f"terms must list each of the coefficients once: {names}.")
        positions = {term: [j for j in fitted if names[j] in own] for term, own in terms.items()}
        return trend_tests(self._best, transform, positions, self._control.toler_chol)


def _weights(sample_weight: ArrayLike | None, n_rows: int) -> Floats:
    weights = np.ones(n_rows) if sample_weight is None else as_numbers(sample_weight, "sample_weight")
    if weights.shape != (n_rows,) or np.any((weights <= 0) | np.isinf(weights)):
        raise ValueError(f"sample_weight must hold a finite weight above 0 for each of the {n_rows} rows.")
    return weights


def _groups(cluster: ArrayLike | None, n_rows: int) -> Ints:
    """A missing label is -1."""
    if cluster is not None and np.shape(cluster) != (n_rows,):
        raise ValueError(f"cluster must hold a label for each of the {n_rows} rows.")
    return np.arange(n_rows) if cluster is None else pd.factorize(np.asarray(cluster, object))[0].astype(np.int64)
