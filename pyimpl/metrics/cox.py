"""The fit of a Cox model by survival's own steps, and the model of censoring behind pec's default weights.

Rules: docs/internals/coxph.md, "Iteration", and docs/internals/pec.md, "The Cox model of censoring".
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pyimpl.arrays import Floats
from pyimpl.contrasts import columns_of
from pyimpl.metrics.partial_likelihood import Design, Likelihood, RiskSets
from pyimpl.outcome import Outcome
from pyimpl.predictors import Predictor, Predictors
from pyimpl.steps import StepFunction


class Control(NamedTuple):
    """As `coxph.control`. R stops short of the optimum, so the same fit needs the same steps and the same stop."""

    eps: float
    iter_max: int
    toler_chol: float


class CoxFit(NamedTuple):
    """The likelihood at the start and at the end. `n_iter` is 1 over the limit if the fit did not converge."""

    null: Likelihood
    best: Likelihood
    n_iter: int


def scaled_design(columns: Floats, sets: RiskSets, nocenter: Sequence[float] = ()) -> Design:
    """A column whose values are all among `nocenter` is left as it is."""
    values = np.ones((len(sets.order), len(columns) + 1))
    means, scales, total = np.zeros(len(columns)), np.ones(len(columns)), sets.weights.sum()
    for j, unsorted in enumerate(columns):
        column = unsorted[sets.order]
        if not (column[0] in nocenter and np.isin(column, nocenter).all()):
            means[j] = column[0] if (column == column[0]).all() else (sets.weights * column).sum() / total
            scales[j] = (sets.weights * np.abs(column - means[j])).sum() / total or 1.0
        values[:, j + 1] = (column - means[j]) / scales[j]
    return Design(values, means, scales)


def inverse_of(matrix: Floats, tolerance: float) -> Floats:
    """By elimination from left to right. A column whose pivot is too small gets a row and a column of 0."""
    least = tolerance * (matrix.diagonal().max(initial=0) or 1)
    lower_inverse, weights = np.eye(len(matrix)), np.zeros(len(matrix))
    for j in range(len(matrix)):
        done = lower_inverse[:j, :j]
        products = done @ matrix[:j, j]
        if (pivot := matrix[j, j] - products**2 @ weights[:j]) >= least:
            weights[j] = 1 / pivot
            lower_inverse[j, :j] = -(products * weights[:j]) @ done
    return np.asarray((lower_inverse.T * weights) @ lower_inverse)


@np.errstate(all="ignore")  # a step too far overflows, and is shortened
def fit_cox(sets: RiskSets, design: Design, control: Control) -> CoxFit:
    def newton_step(at: Likelihood) -> Floats:
        return np.asarray(at.coef + inverse_of(at.information, control.toler_chol) @ at.score)

    null = best = Likelihood(sets, design, np.zeros(len(design.means)))
    if not (len(null.coef) and sets.event.any()):
        return CoxFit(null, null, 0)
    coef, failures = newton_step(null), 0
    for n_iter in range(1, control.iter_max + 1):
        trial = Likelihood(sets, design, coef)
        if trial.is_finite and abs(1 - np.divide(best.value, trial.value)) <= control.eps:
            return CoxFit(null, trial, n_iter)
        if trial.is_finite and trial.value >= best.value:
            best, coef, failures = trial, newton_step(trial), 0
        else:
            failures += 1
            coef = (coef + failures * best.coef) / (failures + 1)
    return CoxFit(null, best, control.iter_max + 1)


_OF_CENSORING = Control(eps=1e-6, iter_max=10, toler_chol=1e-9)


class CensoringModel(NamedTuple):
    """G(t) for row i is exp(-baseline(t) * rate[i])."""

    baseline: StepFunction
    rate: Floats


def design_matrix(predictors: Predictors, values: Floats) -> Floats:
    """Rows x columns, with an indicator for each level present but the first."""
    columns = [np.empty((0, values.shape[1]))]
    for predictor, column in zip(predictors.columns, values, strict=True):
        if predictor.levels is not None:
            present, codes = np.unique(column, return_inverse=True)
            predictor, column = Predictor(predictor.name, pd.Index(present)), codes.astype(np.float64)
        columns.append(columns_of(predictor, column))
    return np.concatenate(columns).T


def fit_censoring(outcome: Outcome, design: Floats) -> CensoringModel:
    n = len(outcome.time)
    sets = RiskSets(Outcome(outcome.time, ~outcome.event), np.zeros(n, np.int64), np.ones(n), efron=True, timefix=False)
    fit = fit_cox(sets, scaled_design(design.T, sets), _OF_CENSORING)
    if fit.n_iter > _OF_CENSORING.iter_max and fit.null.information.any():
        raise ValueError(
            f"The Cox model of censoring did not converge in {_OF_CENSORING.iter_max} steps. "
            "Use fewer covariates, or marginal weights with convention='pec'."
        )
    baseline = StepFunction(sets.times, np.cumsum(sets.by_slot(fit.best.hazard)), 0.0)
    return CensoringModel(baseline, sets.unsorted(fit.best.rate))
