"""G, the chance of being still uncensored, and the C-index weights made from it.

Rules: docs/internals/pec.md, "Censoring weights", and randomForestSRC.md, "Survival: the error rate".
"""

import math

import numpy as np

from pyimpl.arrays import Array, Bools, Floats
from pyimpl.metrics.risk_sets import RiskTable
from pyimpl.metrics.strata import Stratified
from pyimpl.steps import StepFunction

_GATED_WEIGHT = 2.0**-52
_SMALLEST_G = 1e-12
_SMALLEST_CHANCE = 1e-280  # survAUC's G can fall so low that sums of its inverse would overflow


def censoring_kaplan_meier(table: RiskTable) -> StepFunction:
    """Events leave the risk set before the censorings tied with them."""
    return StepFunction(table.times, _staying(table, table.at_risk - table.events).cumprod(), 1.0)


def censoring_plain_kaplan_meier(table: RiskTable) -> StepFunction:
    """The Kaplan-Meier curve of 1 - event, in which events stay at risk of the censorings tied with them."""
    return StepFunction(table.times, _staying(table, table.at_risk).cumprod(), 1.0)


def _staying(table: RiskTable, exposed: Array) -> Floats:
    """The share of the `exposed` that is not censored at each time."""
    return 1 - np.divide(table.censored, exposed, out=np.zeros(len(exposed)), where=exposed > 0)


def censoring_nelson_aalen(table: RiskTable) -> StepFunction:
    return StepFunction(table.times, np.exp(-np.cumsum(table.censored / table.at_risk)), 1.0)


def snapped(times: Floats, g: StepFunction) -> Floats:
    """scikit-survival reads G at the next training time if that is less than a machine epsilon away."""
    following = g.x[np.minimum(np.searchsorted(g.x, times), len(g.x) - 1)]
    return np.where(np.abs(following - times) < 2.0**-52, following, times)


def inverse(chance: Floats) -> Floats:
    """1 / chance, but 0 where the chance is 0: the packages leave such rows out."""
    return np.divide(1, chance, out=np.zeros(chance.shape), where=chance > 0)


def pair_weights(scored: Stratified, train: Stratified | None, weight: str, estimate: str) -> Floats:
    """The weight of the pairs in which each scored row has the event. Without `train`, each stratum has its own G."""
    sets = train or scored
    table, times = sets.table, scored.table.times
    if estimate == "survAUC":  # it takes one factor for each censored row, and counts the events in it too
        factors = (sets.later * inverse(table.at_risk.astype(np.float64))) ** table.censored
    else:
        factors = _staying(table, sets.later + table.censored if estimate == "kaplan-meier" else table.at_risk)
    before, at = sets.products(factors)
    if train:
        g = StepFunction(table.times, at, 1.0)
        before, at = g.before(times), g(snapped(times, g) if weight == "G(T)^2" else times)
    chance = {"G(T-)": before, "G(T-)^2": before * before, "G(T-)G(T)": before * at, "G(T)^2": at * at}[weight]
    return inverse(np.where(chance < _SMALLEST_CHANCE, 0, chance))[scored.table.slot]


def gated_weights(
    scored: RiskTable, train: RiskTable, train_event: Bools, misplaced: bool, gated: RiskTable | None = None
) -> Floats:
    """randomForestSRC's Uno weights: on their own rows, or `misplaced` as in version 3.6.0.

    `train_event` is of the rows that set the gate. Those are `gated`, where some training rows have only a time.
    """
    g = censoring_kaplan_meier(train)

    def g_of_rows(table: RiskTable) -> Floats:
        before: Floats = g.before(table.times)[table.slot]
        if not misplaced:
            return before
        # R lists G only for the rows after the first training time, and then indexes that list by row.
        later = (table.times > train.times[0])[table.slot]
        return np.where(later, np.resize(before[later], len(later)), 1.0)

    before = g_of_rows(scored)
    is_kept = before >= _gate(g_of_rows(gated or train)[train_event], by_subtraction=misplaced)
    return np.where(is_kept, 1 / np.maximum(before, _SMALLEST_G) ** 2, _GATED_WEIGHT)


def _gate(g_of_events: Floats, by_subtraction: bool) -> float:
    """The smallest G that keeps its weight: the heaviest events go until the rest have enough effective size."""
    n_events = len(g_of_events)
    if n_events <= 1 or g_of_events.min() >= 1 - _SMALLEST_G:
        return 0.0
    g = np.sort(g_of_events)
    target = min(n_events, max(20, math.ceil(0.2 * n_events)))
    lightest_first = 1 / np.maximum(g[::-1], _SMALLEST_G) ** 2
    powers = np.array([lightest_first, lightest_first**2])
    sums = np.cumsum(powers, axis=1)[:, ::-1]
    if by_subtraction:  # as R does, which loses all the other weights beside that of a misplaced G of 0
        heaviest = np.cumsum(np.pad(powers[:, ::-1], ((0, 0), (1, 0))), axis=1, dtype=np.longdouble).astype(np.float64)
        sums = heaviest[:, -1:] - heaviest[:, :-1]
    effective_size = np.divide(sums[0] ** 2, sums[1], out=np.zeros(n_events), where=sums[1] > 0)
    enough = effective_size[: n_events - target + 1] >= target
    enough[-1] = True
    return float(g[enough.argmax()])
