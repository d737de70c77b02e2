"""Several models' AUC, Brier score and IPA, with intervals and contrasts, as `riskRegression::Score` gives them.

Rules: docs/internals/riskRegression.md, "Score".
"""

import itertools
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyimpl.arrays import Floats
from pyimpl.checks import one_of, real_number
from pyimpl.metrics.auc import AucConvention, AucScorer
from pyimpl.metrics.follow_up import (
    FollowUp,
    Roles,
    chosen_cause,
    columns_by_time,
    complete_rows,
    read_any_outcome,
    read_risks,
    read_times,
    require_probabilities,
    standard_error,
)
from pyimpl.metrics.incidence import incidence_at

NULL_MODEL = "Null model"
_ROUNDING = 1e-12  # a difference and a standard error that are both below this give no p-value


@dataclass(frozen=True, eq=False)
class Scores:
    """Tables of scores, and of the differences between models. A table that was not asked for has no rows.

    A table of scores has a row for each model and time, and the columns `model`, `time`, `value`, `standard_error`,
    `low` and `high`. A table of contrasts has a row for each time and pair of models. It adds the columns `reference`
    and `p_value`, and its `value` is the model's score less the reference's.

    Attributes
    ----------
    times : ndarray of shape (n_times,)
        The times that were scored, in ascending order.
    auc : DataFrame
        The AUC of each model.
    brier : DataFrame
        The Brier score of the null model and of each model. Its column `ibs` is the average up to that time, in which
        each score holds until the next time, and 0 holds until the first.
    ipa : DataFrame
        The index of prediction accuracy, which is 1 less the Brier score over that of the null model.
    auc_contrasts : DataFrame
        Each model's AUC against that of each earlier model.
    brier_contrasts : DataFrame
        Each model's Brier score against that of the null model and of each earlier model.
    rows_dropped : int
        The number of rows left out for a missing value.
    """

    times: Floats
    auc: pd.DataFrame
    brier: pd.DataFrame
    ipa: pd.DataFrame
    auc_contrasts: pd.DataFrame
    brier_contrasts: pd.DataFrame
    rows_dropped: int


class _Estimate(NamedTuple):
    value: float
    influence: Floats


def score_models(
    y: Any,
    risks: Mapping[str, ArrayLike] | ArrayLike,
    times: ArrayLike | None = None,
    *,
    cause: int | None = None,
    metrics: str | Collection[str] = ("auc", "brier"),
    null_model: bool = True,
    conservative: bool = False,
    conf_int: float = 0.95,
    r_defects: bool = False,
) -> Scores:
    """Score several models' predicted risks on the same rows, as `riskRegression::Score` does.

    The censoring weights are Kaplan-Meier's, as they are in `Score` when its formula has no covariates.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `survival_outcome` or `competing_outcome` makes them.
    risks : mapping of str to array-like, or array-like
        For each model by name, or for a single model, the predicted probability of the event by each time, which is 1
        less survival. Its shape is (n_rows, n_times), or (n_rows,) if it is the same at every time. For the AUC alone
        any risk score will do. A row that any model lacks is left out for all.
    times : array-like of shape (n_times,), optional
        The times of the predictions, each only once. Those after the last observed time are left out. The default is
        the median of the distinct observed times.
    cause : int, optional
        The cause whose events are predicted. The default is the lowest in `y`.
    metrics : collection of {"auc", "brier"}, default ("auc", "brier")
        Which scores to compute. The IPA comes with the Brier score.
    null_model : bool, default True
        Whether to add the Brier score of the Kaplan-Meier or Aalen-Johansen estimate, which the IPA needs.
    conservative : bool, default False
        Whether the standard errors take the censoring weights as known.
    conf_int : float, default 0.95
        The level of the confidence intervals.
    r_defects : bool, default False
        Whether to give R's figure where R is wrong.

    Returns
    -------
    Scores
        The tables.
    """
    asked = _read_metrics(metrics)
    if not 0 < real_number("conf_int", conf_int) < 1:
        raise ValueError(f"conf_int must lie between 0 and 1, as 0.95 does, not {conf_int!r}.")
    outcome = read_any_outcome(y)
    cause, n_times = chosen_cause(outcome, cause), 1 if times is None else len(read_times(times))
    predicted = _read_models(risks, len(outcome.time), n_times, "brier" in asked)
    follow_up = FollowUp(outcome, np.logical_and.reduce([complete_rows(each) for each in predicted.values()]))
    grid, columns = _scored_times(follow_up, times, r_defects)

    rules = AucConvention(censoring_term="none" if conservative else "by time")
    scorers = {
        name: AucScorer(follow_up, each, cause, rules, r_defects) for name, each in predicted.items() if "auc" in asked
    }
    is_case = follow_up.status == cause
    null_risks = incidence_at(follow_up.table, is_case, grid)
    auc, brier, ipa = _Tally(), _Tally(), _Tally()
    for time, column, null_risk in zip(grid, columns, null_risks, strict=True):
        roles = follow_up.roles(time, is_case, ~is_case)
        auc.add({name: _Estimate(*scorer.at(roles, column)) for name, scorer in scorers.items()})
        if "brier" not in asked:
            continue
        at_time = {name: each[:, column % each.shape[1]][follow_up.rows] for name, each in predicted.items()}
        at_time = ({NULL_MODEL: null_risk} if null_model else {}) | at_time
        errors = {name: _brier(follow_up, roles, risk, rules.censoring_term) for name, risk in at_time.items()}
        brier.add(errors)
        if null_model:
            ipa.add({name: _ipa(each, errors[NULL_MODEL]) for name, each in errors.items()}, has_contrasts=False)

    z = -NormalDist().inv_cdf((1 - conf_int) / 2)
    return Scores(
        grid,
        pd.DataFrame(auc.scores(grid, z, (0, 1))),
        pd.DataFrame(_with_integral(brier.scores(grid, z, (0, 1)), grid)),
        pd.DataFrame(ipa.scores(grid, z, (-np.inf, np.inf))),
        pd.DataFrame(auc.contrasts(grid, z)),
        pd.DataFrame(brier.contrasts(grid, z)),
        follow_up.rows_dropped,
    )


def _read_metrics(metrics: str | Collection[str]) -> list[str]:
    asked = [
        str(each).lower() for each in (metrics if np.iterable(metrics) and not isinstance(metrics, str) else [metrics])
    ]
    for metric in asked or [""]:
        one_of("A metric", metric, ("auc", "brier"))
    return asked


def _read_models(risks: Any, n_rows: int, n_times: int, are_probabilities: bool) -> dict[str, Floats]:
    models = risks if isinstance(risks, Mapping) else {"model": risks}
    if not models or NULL_MODEL in models:
        raise ValueError(f"risks must hold one or more models, and none may be named {NULL_MODEL!r}.")
    predicted = {name: read_risks(each, n_rows, n_times, f"The risk of {name!r}") for name, each in models.items()}
    for name in predicted if are_probabilities else ():
        require_probabilities(predicted[name], f"The risk of {name!r}", "Pass probabilities, or metrics='auc'.")
    return predicted


def _scored_times(follow_up: FollowUp, times: ArrayLike | None, r_defects: bool) -> tuple[Floats, list[int]]:
    """Those within the follow-up in ascending order, and the column of predictions for each."""
    grid = read_times(np.median(follow_up.table.times) if times is None else times)
    if len(np.unique(grid)) < len(grid):
        raise ValueError("A time is listed twice. Keep one of its columns.")
    kept = [k for k in np.argsort(grid) if grid[k] <= follow_up.time[-1]]
    if not kept:
        raise ValueError(f"Every time lies after the last observed one, {follow_up.time[-1]:g}. Choose an earlier one.")
    columns = columns_by_time(grid, r_defects)
    return grid[kept], [columns[k] for k in kept]


def _brier(follow_up: FollowUp, roles: Roles, risk: Floats, censoring_term: str) -> _Estimate:
    losses = roles.as_case * np.square(1 - risk) + roles.as_control * np.square(risk)
    total = float(losses.sum())
    return _Estimate(total / len(losses), follow_up.influence(losses, total, roles.time, censoring_term))


def _ipa(model: _Estimate, null: _Estimate) -> _Estimate:
    with np.errstate(divide="ignore", invalid="ignore"):  # before the first event the null model makes no error
        ratio = float(np.divide(model.value, null.value))
        return _Estimate(1 - ratio, (null.influence * ratio - model.influence) / null.value)


class _Tally:
    """A metric's values and standard errors at one time after another, so that the rows' influence need not be kept."""

    def __init__(self) -> None:
        self._by_model: dict[str, list[tuple[float, float]]] = {}
        self._by_pair: dict[tuple[str, str], list[tuple[float, float]]] = {}

    def add(self, estimates: Mapping[str, _Estimate], has_contrasts: bool = True) -> None:
        for name, each in estimates.items():
            self._by_model.setdefault(name, []).append((each.value, standard_error(each.influence)))
        for pair in itertools.combinations(estimates, 2) if has_contrasts else ():
            reference, model = (estimates[name] for name in pair)
            gap = model.value - reference.value, standard_error(model.influence - reference.influence)
            self._by_pair.setdefault(pair, []).append(gap)

    def scores(self, times: Floats, z: float, bounds: tuple[float, float]) -> dict[str, Any]:
        figures = np.reshape(list(self._by_model.values()), (-1, 2))
        labels = {
            "model": [name for name in self._by_model for _ in times],
            "time": np.tile(times, len(self._by_model)),
        }
        return labels | _with_limits(figures, z, bounds)

    def contrasts(self, times: Floats, z: float) -> dict[str, Any]:
        figures = np.reshape(list(zip(*self._by_pair.values(), strict=True)), (-1, 2))
        with np.errstate(divide="ignore", invalid="ignore"):
            statistics = np.abs(figures[:, 0]) / figures[:, 1]
        statistics[(np.abs(figures) < _ROUNDING).all(axis=1)] = np.nan
        return {
            "time": np.repeat(times, len(self._by_pair)),
            "model": [model for _, model in self._by_pair] * len(times),
            "reference": [reference for reference, _ in self._by_pair] * len(times),
            **_with_limits(figures, z, (-np.inf, np.inf)),
            "p_value": np.array([math.erfc(each / math.sqrt(2)) for each in statistics]),
        }


def _with_limits(figures: Floats, z: float, bounds: tuple[float, float]) -> dict[str, Floats]:
    value, error = figures.T
    low, high = np.maximum(value - z * error, bounds[0]), np.minimum(value + z * error, bounds[1])
    return {"value": value, "standard_error": error, "low": low, "high": high}


def _with_integral(table: dict[str, Any], times: Floats) -> dict[str, Any]:
    earlier = table["value"].reshape(-1, len(times))[:, :-1]
    averages = np.cumsum(earlier * np.diff(times), axis=1) / times[1:]
    return table | {"ibs": np.pad(averages, ((0, 0), (1, 0))).ravel()}
