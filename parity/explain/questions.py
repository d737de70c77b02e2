"""The questions that can be asked from Python."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from parity.explain.explanation import Explanation, explain
from parity.procedures.conventions.auc import AucMetric
from parity.procedures.conventions.brier import BrierMetric
from parity.procedures.conventions.concordance import ConcordanceMetric
from parity.procedures.conventions.curves import KaplanMeierMetric, LogRankMetric
from parity.procedures.conventions.metric import Figure


def explain_concordance(
    y: Any,
    risk: ArrayLike,
    *,
    value: str | None = None,
    between: Sequence[str] = (),
    train: Any = None,
    tau: float | None = None,
    rows: ArrayLike | None = None,
    **inputs: Any,
) -> Explanation:
    """Find which convention gives a C-index, or why two conventions differ.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `pyimpl.survival_outcome` makes them.
    risk : array-like of shape (n_rows,)
        The predicted risks. A high risk means an early event.
    value : str, optional
        A figure to look for, exactly as it was printed, such as "0.790". Its digits set how close a match must be.
    between : pair of str, optional
        The names of two conventions, to list the steps that lead from one's figure to the other's.
    train : structured array, optional
        The outcomes on which to fit the curve of censoring. The default is `y`.
    tau : float, optional
        Only events up to this time are used.
    rows : array-like of shape (n_rows,), optional
        The numbers by which to call the rows. The default is 1, 2, 3 and so on.
    **inputs
        `strata` and `weights` give each row's stratum and case weight. With `times`, `risk` holds predicted survival,
        with a column for each time, and `at` ranks the rows by one of those times. `others` maps the names of other
        columns to their values, which a search tries as the risk, the strata and the weights.

    Returns
    -------
    Explanation
        Every convention's figure, the matches and the steps. Print it for an account in words.
    """
    return explain(ConcordanceMetric(y, risk, train, tau, rows, **inputs), value, between)


def explain_brier(
    y: Any,
    survival: ArrayLike,
    times: ArrayLike,
    *,
    value: str | None = None,
    between: Sequence[str] = (),
    **inputs: Any,
) -> Explanation:
    """Find which convention gives a Brier score, or why two conventions differ.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `pyimpl.survival_outcome` makes them.
    survival : array-like of shape (n_rows, n_times)
        The predicted probability that each row survives each time.
    times : array-like of shape (n_times,)
        The time of each column of `survival`.
    value : str, optional
        A figure to look for, exactly as it was printed, such as "0.790". Its digits set how close a match must be.
    between : pair of str, optional
        The names of two conventions, to list the steps that lead from one's figure to the other's.
    **inputs
        `train` gives the outcomes on which to fit the censoring, and `covariates` those of a Cox model of it. Give
        either `start` and `end` to narrow the integral, or `at` for the score at one time. `rows` numbers the
        rows, and `others` maps names to other predictions at the same times, which a search tries too.

    Returns
    -------
    Explanation
        Every convention's figure, the matches and the steps. Print it for an account in words.
    """
    return explain(BrierMetric(y, survival, times, **inputs), value, between)


def explain_auc(
    y: Any, risk: ArrayLike, at: ArrayLike, *, value: str | None = None, between: Sequence[str] = (), **inputs: Any
) -> Explanation:
    """Find which convention gives a time-dependent AUC, or why two conventions differ.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `pyimpl.survival_outcome` or `pyimpl.competing_outcome` makes them.
    risk : array-like of shape (n_rows,) or (n_rows, n_times)
        The predicted risks. A high risk means an early event.
    at : float or array-like of shape (n_times,)
        The time of the AUC. With several, the figure is its mean over them.
    value : str, optional
        A figure to look for, exactly as it was printed. Its digits set how close a match must be.
    between : pair of str, optional
        The names of two conventions, to list the steps that lead from one's figure to the other's.
    **inputs
        `train` gives the outcomes on which to fit the censoring, and `cause` the cause of interest. `rows` numbers the
        rows, and `others` maps the names of other columns to their values, which a search tries as the risk.

    Returns
    -------
    Explanation
        Every convention's figure, the matches and the steps. Print it for an account in words.
    """
    return explain(AucMetric(y, risk, at, **inputs), value, between)


def explain_logrank(
    y: Any, groups: Any, *, value: str | None = None, between: Sequence[str] = (), strata: Any = None
) -> Explanation:
    """Find which convention gives a log-rank statistic or its p-value, or why two conventions differ.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `pyimpl.survival_outcome` makes them.
    groups : array-like of shape (n_rows,)
        Each row's group.
    value : str, optional
        A figure to look for, exactly as it was printed. Its digits set how close a match must be.
    between : pair of str, optional
        The names of two conventions, to list the steps that lead from one's figure to the other's.
    strata : array-like of shape (n_rows,), optional
        Each row's stratum.

    Returns
    -------
    Explanation
        Every convention's figure, the matches and the steps. Print it for an account in words.
    """
    return explain(LogRankMetric(y, groups, strata), value, between)


def explain_kaplan_meier(y: Any, at: float, *, value: str | None = None, between: Sequence[str] = ()) -> Explanation:
    """Find which convention gives a Kaplan-Meier estimate, or why two conventions differ.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `pyimpl.survival_outcome` makes them.
    at : float
        The time at which the curve is read.
    value : str, optional
        A figure to look for, exactly as it was printed. Its digits set how close a match must be.
    between : pair of str, optional
        The names of two conventions, to list the steps that lead from one's figure to the other's.

    Returns
    -------
    Explanation
        Every convention's figure, the matches and the steps. Print it for an account in words.
    """
    return explain(KaplanMeierMetric(y, at), value, between)


def concordance_variants(y: Any, risk: ArrayLike, *, train: Any = None, tau: float | None = None) -> dict[str, float]:
    """Compute every C-index that these risks can give.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `pyimpl.survival_outcome` makes them.
    risk : array-like of shape (n_rows,)
        The predicted risks. A high risk means an early event.
    train : structured array, optional
        The outcomes on which to fit the curve of censoring. The default is `y`.
    tau : float, optional
        Only events up to this time are used.

    Returns
    -------
    dict of str to float
        The figures by label. Those that cannot be computed are left out.
    """
    return _values(ConcordanceMetric(y, risk, train, tau).figures())


def brier_variants(y: Any, survival: ArrayLike, times: ArrayLike, **inputs: Any) -> dict[str, float]:
    """Compute every Brier score that these curves can give.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `pyimpl.survival_outcome` makes them.
    survival : array-like of shape (n_rows, n_times)
        The predicted probability that each row survives each time.
    times : array-like of shape (n_times,)
        The time of each column of `survival`.
    **inputs
        `train` gives the outcomes on which to fit the censoring, and `covariates` those of a Cox model of it. Give
        either `start` and `end` to narrow the integral, or `at` for the score at one time.

    Returns
    -------
    dict of str to float
        The figures by label. Those that cannot be computed are left out.
    """
    return _values(BrierMetric(y, survival, times, **inputs).figures())


def _values(figures: Sequence[Figure]) -> dict[str, float]:
    return {figure.label: figure.value for figure in figures if figure.value is not None}
