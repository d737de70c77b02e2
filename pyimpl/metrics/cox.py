"""The Cox model of censoring behind pec's default weights: Efron's rule, fitted as `rms::cph` fits it.

Rules: docs/internals/pec.md, "The Cox model of censoring".
"""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Bools, Floats
from pyimpl.checks import require_memory
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.outcome import Outcome
from pyimpl.predictors import Predictors
from pyimpl.steps import StepFunction

# pec stops here, some 1e-7 short of the optimum. Stopping at the same step gives the same weights.
_LIKELIHOOD_TOLERANCE = 1e-6
_MOST_STEPS = 10
_BYTES_PER_CELL = 32  # the design matrix and its working copies


class CensoringModel(NamedTuple):
    """G(t) for row i is exp(-baseline(t) * rate[i])."""

    baseline: StepFunction
    rate: Floats


def design_matrix(predictors: Predictors, values: Floats) -> Floats:
    """Rows x standardised columns, with an indicator for each level present but the first."""
    columns: list[Floats] = []
    for predictor, column in zip(predictors.columns, values, strict=True):
        if np.isinf(column).any():
            raise ValueError(f"Covariate {predictor.name!r} holds an infinite value. Replace or drop it.")
        if predictor.levels is not None:
            levels = np.unique(column)
            what = f"A Cox model of the {len(levels):,} levels of {predictor.name!r}"
            require_memory(_BYTES_PER_CELL * len(levels) * len(column), len(column), what, "Drop it, or merge levels.")
            columns += [1.0 * (column == level) for level in levels[1:]]
        elif np.ptp(column) > 0:
            columns.append(column)
    return np.array([(each - each.mean()) / each.std() for each in columns]).reshape(-1, values.shape[1]).T


class _PartialLikelihood:
    """One term for each censoring. Efron's rule takes a growing fraction of those tied out of its risk set."""

    def __init__(self, outcome: Outcome, design: Floats) -> None:
        self.table = risk_table(outcome)
        self.design = design
        self.censored: Bools = ~outcome.event
        tied = self.table.censored
        self.term_slot = np.repeat(np.arange(len(tied)), tied)
        place = np.arange(tied.sum()) - (np.cumsum(tied) - tied)[self.term_slot]
        self.fraction = place / tied[self.term_slot]

    def _over_risk_sets(self, values: Floats) -> Floats:
        leaving = np.bincount(self.table.slot, values)
        tied = np.bincount(self.table.slot, values * self.censored)
        at_risk = np.cumsum(leaving[::-1])[::-1]
        return np.asarray(at_risk[self.term_slot] - self.fraction * tied[self.term_slot], np.float64)

    def _by_time(self, terms: Floats) -> Floats:
        return np.bincount(self.term_slot, terms, len(self.table.times)).astype(np.float64)

    def value(self, beta: Floats) -> float:
        linear = self.design @ beta
        with np.errstate(all="ignore"):  # a step too far gives NaN, and is halved
            return float(linear[self.censored].sum() - np.log(self._over_risk_sets(np.exp(linear))).sum())

    def newton_step(self, beta: Floats) -> Floats:
        rate = np.exp(self.design @ beta)
        total = self._over_risk_sets(rate)
        means = np.array([self._over_risk_sets(rate * column) / total for column in self.design.T])
        spared = self._by_time(self.fraction / total)[self.table.slot] * self.censored
        exposure = rate * (np.cumsum(self._by_time(1 / total))[self.table.slot] - spared)
        information = (self.design.T * exposure) @ self.design - means @ means.T
        score = self.design.T @ (self.censored - exposure)
        return np.linalg.lstsq(information, score, rcond=1e-12)[0].astype(np.float64)

    def model(self, beta: Floats) -> CensoringModel:
        rate = np.exp(self.design @ beta)
        hazard = np.cumsum(self._by_time(1 / self._over_risk_sets(rate)))
        return CensoringModel(StepFunction(self.table.times, hazard, 0.0), rate)


def fit_censoring(outcome: Outcome, design: Floats) -> CensoringModel:
    likelihood = _PartialLikelihood(outcome, design)
    beta = np.zeros(design.shape[1])
    if outcome.event.all() or not len(beta):
        return likelihood.model(beta)
    best, trial, halvings = likelihood.value(beta), likelihood.newton_step(beta), 0
    for _ in range(_MOST_STEPS):
        value = likelihood.value(trial)
        if abs(value - best) <= _LIKELIHOOD_TOLERANCE * abs(value):
            return likelihood.model(trial)
        if value >= best:
            beta, best, halvings = trial, value, 0
            trial = beta + likelihood.newton_step(beta)
        else:
            halvings += 1
            trial = (trial + halvings * beta) / (halvings + 1)
    raise ValueError(
        f"The Cox model of censoring did not converge in {_MOST_STEPS} steps. "
        "Use fewer covariates, or marginal weights with convention='pec'."
    )
