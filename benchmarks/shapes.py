"""The data that the benchmarks run on. All but peakVO2 are simulated."""

import numpy as np
import pandas as pd

from parity import datasets


def _with_outcome(X, log_hazard, rng, censoring_scale, unit):
    death, censoring = rng.exponential(np.exp(-log_hazard)), rng.exponential(censoring_scale, len(X))
    return X.assign(time=np.ceil(unit * np.minimum(death, censoring)), event=(death <= censoring).astype(int))


def clinical(n=607, seed=1):
    """Age, a four-valued treatment and nine yes/no predictors; about a third die."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({f"history{j}": (rng.random(n) < share) * 1 for j, share in enumerate(np.linspace(0.15, 0.6, 9))})
    X = X.assign(age=np.round(rng.normal(61, 13, n)), treatment=rng.integers(0, 4, n))
    log_hazard = 0.04 * (X["age"] - 61) + 0.5 * X["history0"] - 0.4 * X["history5"]
    return _with_outcome(X, log_hazard, rng, censoring_scale=0.5, unit=1000)


def continuous(n=20_000, p=20, seed=2):
    """Normal predictors, five of which matter, and times in whole days; about 65% die."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n, p))).add_prefix("x")
    return _with_outcome(X, 0.3 * X.iloc[:, :5].sum(axis=1), rng, censoring_scale=2, unit=1000)


def every_outcome(n, p, seed=4):
    """Normal predictors; a number that five of them bear on; and untied times with a status, of which a fifth are 0."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n, p))).add_prefix("x")
    lean = X.iloc[:, :5].sum(axis=1)
    ends = rng.exponential([np.full(n, 2.0), np.exp(-0.3 * lean), np.exp(0.5 * X["x0"])])
    return X, lean + rng.normal(size=n), ends.min(axis=0), ends.argmin(axis=0)


# The data and number of trees for each shape.
FORESTS = {
    "607 x 11": (clinical, 1000),
    "peakVO2": (lambda: datasets.load("peakVO2"), 500),
    "20,000 x 20": (continuous, 100),
}


def mortality(n=6300, seed=3):
    """Eleven measurements, six of them rounded as a chart would have them, and 22 yes/no predictors; 11% die."""
    rng = np.random.default_rng(seed)
    measured = rng.normal(size=(n, 11))
    flags = (rng.random((n, 22)) < np.linspace(0.03, 0.5, 22)) * 1
    log_odds = -2.95 + 0.5 * measured[:, ::3].sum(axis=1) + 0.5 * flags[:, ::5].sum(axis=1) - 0.2 * flags[:, 1]
    measured[:, :6] = np.round(20 * measured[:, :6])
    X = pd.DataFrame(np.hstack([measured, flags])).add_prefix("x")
    return X.assign(y=pd.Categorical.from_codes((rng.logistic(size=n) < log_odds - 0.15) * 1, ["alive", "dead"]))
