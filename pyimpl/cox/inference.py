"""Variances and tests.

Rules: docs/internals/coxph.md, "Variance and tests" and "Proportional hazards".
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from pyimpl.arrays import Floats, Ints
from pyimpl.metrics.cox import inverse_of
from pyimpl.metrics.partial_likelihood import Likelihood
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.outcome import Outcome


def robust_covariance(at: Likelihood, naive: Floats, cluster: Ints) -> Floats:
    shares = np.array([np.bincount(cluster[at.sets.order], column) for column in at.score_residuals().T])
    influence = naive @ shares.reshape(len(naive), cluster.max() + 1)
    return np.asarray(influence @ influence.T)


def quadratic_form(vector: Floats, matrix: Floats, tolerance: float) -> float:
    return float(vector @ inverse_of(matrix, tolerance) @ vector)


def chi_square_table(tests: Mapping[Any, tuple[float, int]]) -> pd.DataFrame:
    table = pd.DataFrame(list(tests.values()), list(tests), ["statistic", "df"])
    return table.assign(p_value=chdtrc(table["df"], table["statistic"].clip(lower=0)))


def _kaplan_meier_scale(outcome: Outcome) -> Floats:
    table = risk_table(outcome)
    return np.asarray(1 - np.append(1, np.cumprod(1 - table.events / table.at_risk))[table.slot])


TIME_SCALES: dict[str, Callable[[Outcome], Any]] = {
    "km": _kaplan_meier_scale,
    "rank": lambda outcome: pd.Series(outcome.time).rank().to_numpy(),
    "identity": lambda outcome: outcome.time,
    "log": lambda outcome: np.log(outcome.time),
}


def trend_tests(at: Likelihood, transform: str, terms: Mapping[Any, list[int]], tolerance: float) -> pd.DataFrame:
    """For each of the `terms`, the score test of adding its columns times a function of time."""
    sets, fitted = at.sets, np.unique([j for columns in terms.values() for j in columns])
    with np.errstate(divide="ignore"):
        trend = TIME_SCALES[transform](Outcome(sets.times[sets.slot], sets.event))[sets.event]
    if not (np.isfinite(trend).all() and np.ptp(trend) > 0 and len(fitted)):
        raise ValueError(
            f"The test needs a coefficient, and events at two or more finite times on the {transform} scale."
        )
    trend = (trend - trend.mean()) / trend.std()
    score = (sets.weights[sets.event] * trend) @ at.x[sets.event] - (sets.term_weight * trend) @ at.means
    mixed, squared = at.weighted_information(trend), at.weighted_information(trend**2)
    left = squared - mixed[:, fitted] @ inverse_of(at.information[np.ix_(fitted, fitted)], tolerance) @ mixed[fitted]
    every = {**terms, "GLOBAL": fitted.tolist()}
    return chi_square_table(
        {
            name: (quadratic_form(score[own], left[np.ix_(own, own)], tolerance), len(own))
            for name, own in every.items()
            if own
        }
    )
