"""G, the chance of being still uncensored, and the C-index weights made from it."""

import math

import numpy as np

from pyimpl.arrays import Floats
from pyimpl.metrics.conventions import ConcordanceConvention
from pyimpl.metrics.risk_sets import RiskTable
from pyimpl.outcome import Outcome
from pyimpl.steps import StepFunction

_GATED_WEIGHT = 2.0**-52
_SMALLEST_G = 1e-12


def censoring_kaplan_meier(table: RiskTable) -> StepFunction:
    """Events leave the risk set before the censorings tied with them."""
    exposed = np.maximum(table.at_risk - table.events, 1)
    return StepFunction(table.times, np.cumprod(1 - table.censored / exposed), 1.0)


def censoring_nelson_aalen(table: RiskTable) -> StepFunction:
    return StepFunction(table.times, np.exp(-np.cumsum(table.censored / table.at_risk)), 1.0)


def inverse(chance: Floats) -> Floats:
    """1 / chance, but 0 where the chance is 0: the packages leave such rows out."""
    return np.divide(1, chance, out=np.zeros(chance.shape), where=chance > 0)


def pair_weights(scored: RiskTable, train: RiskTable, convention: ConcordanceConvention) -> Floats:
    """The weight of the pairs in which each scored row has the event."""
    g = censoring_kaplan_meier(train)
    before, at = g.before(scored.times), g(scored.times)
    chance = {"G(T-)^2": before * before, "G(T-)G(T)": before * at, "G(T)^2": at * at}[convention.weight]
    weights = inverse(chance)
    if convention.gate_weights:
        threshold = _gate(np.repeat(g.before(train.times), train.events))
        weights = np.where(before >= threshold, inverse(np.maximum(chance, _SMALLEST_G**2)), _GATED_WEIGHT)
    return weights[scored.slot]


def misplaced_weights(scored: Outcome, train: Outcome, table: RiskTable) -> Floats:
    """The Uno weights of randomForestSRC 3.6.0, which land on the wrong rows."""
    g = censoring_kaplan_meier(table)
    threshold = _gate(_dealt_out(g, train.time)[train.event])
    before = _dealt_out(g, scored.time)
    return np.where(before >= threshold, inverse(np.maximum(before, _SMALLEST_G) ** 2), _GATED_WEIGHT)


def _dealt_out(g: StepFunction, time: Floats) -> Floats:
    """R lists G for the rows after the first training time only, and then indexes that list by row."""
    later = time > g.x[0]
    return np.where(later, np.resize(g.before(time[later]), len(time)), 1.0)


def _gate(g_of_events: Floats) -> float:
    """The smallest G that keeps its weight: the heaviest events go until the rest have enough effective size."""
    n_events = len(g_of_events)
    if n_events <= 1 or g_of_events.min() >= 1 - _SMALLEST_G:
        return 0.0
    g = np.sort(g_of_events)
    target = min(n_events, max(20, math.ceil(0.2 * n_events)))
    lightest_first = 1 / np.maximum(g[::-1], _SMALLEST_G) ** 2
    effective_size = (np.cumsum(lightest_first) ** 2 / np.cumsum(lightest_first**2))[::-1]
    enough = effective_size[: n_events - target + 1] >= target
    enough[-1] = True
    return float(g[enough.argmax()])
