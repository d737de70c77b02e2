"""Each row's own curve of censoring, from the forest that `get.brier.survival(cens.model = "rfsrc")` grows.

Rules: docs/internals/survival.md, "Censoring weights from a forest".
"""

from typing import Any

import numpy as np

import pyimpl  # the forests import the metrics, so the one that is grown here is looked up only when it is needed
from pyimpl.arrays import Bools, Floats
from pyimpl.metrics.censoring import inverse
from pyimpl.outcome import Outcome, survival_outcome


def censoring_by_forest(train: Outcome, X_train: Any, X: Any, times: Floats, random_state: Any) -> Floats:
    """G for each row of `X` at each of `times`. A row with a missing covariate gets NaN."""
    if train.event[train.known].all():
        return np.ones((np.shape(X)[0], len(times)))
    n, p = np.shape(X_train)
    nodesize = (2 if p > n else 5) if n <= 300 else 10 if n <= 2000 else round(n / 200)
    forest = pyimpl.RandomSurvivalForest(
        ntree=50, nsplit=1, splitrule="random", nodesize=nodesize, random_state=random_state
    )
    forest.fit(X_train, survival_outcome(train.time, ~train.event))
    return forest.predict_survival_function(X, times=times)


def losses_by_row(
    scored: Outcome, survival: Floats, times: Floats, g: Floats, r_defects: bool
) -> tuple[Floats, Floats, Bools]:
    """The mean loss at each time, each row's weight after its own time, and the cells that have no weight."""
    order = np.argsort(times)
    latest = np.searchsorted(times[order], scored.time, side="right") - 1
    at_event = np.where(latest < 0, 1.0, g[np.arange(len(g)), order[latest]])
    is_alive, weights = scored.time[:, np.newaxis] > times, inverse(at_event) * scored.event
    is_case = ~is_alive & scored.event[:, np.newaxis]
    is_lost = np.where(is_alive, g == 0, is_case & (at_event == 0)[:, np.newaxis])
    errors = (is_alive - survival) ** 2
    if not r_defects:
        return (errors * np.where(is_alive, inverse(g), weights[:, np.newaxis])).mean(axis=0), weights, is_lost
    with np.errstate(all="ignore"):  # R divides by a G of 0 whether or not it needs it, and drops the NaNs
        losses = errors * (is_case / at_event[:, np.newaxis] + is_alive / g)
        return np.nansum(losses, axis=0) / (~np.isnan(losses)).sum(axis=0), weights, is_lost
