"""The log-rank statistic of many splits of one node.

U is the sum of the left members' residuals (event less the node's cumulative hazard), and V is the sum
over event times of weight * left at risk * right at risk. Residuals and weights are worked out once
per node, so a split costs no division. No term of V is negative, so V is exactly 0 when it should be.
"""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Floats, Indices
from pyimpl.jit import step
from pyimpl.jit.lanes import choose, splat, store


class NodeTerms(NamedTuple):
    """Each by position in the node."""

    at_risk: Floats  # 1, 2, 3, ...
    hazard_unit: Floats
    weight_unit: Floats
    deaths: Indices  # the events at a time, on its last member; otherwise 0
    residual: Floats
    weight: Floats

    @classmethod
    def allocate(cls, size: int) -> "NodeTerms":
        at_risk = np.arange(1.0, size + 1)
        weight_unit = 1 / (at_risk * at_risk * np.maximum(at_risk - 1, 1))
        return cls(at_risk, 1 / at_risk, weight_unit, np.empty(size, np.uint32), np.empty(size), np.empty(size))


@step
def count_deaths(outcome: Indices, members: Indices, deaths: Indices) -> None:
    run = np.uint32(0)
    current = outcome[members[0]]
    for i in range(len(members) - 1):
        following = outcome[members[np.uint64(i + 1)]]
        run += current & np.uint32(1)
        deaths[i] = run * np.uint32(following != current)
        run *= np.uint32(following == current)
        current = following
    deaths[len(members) - 1] = run + (current & 1)


@step
def prepare_terms(outcome: Indices, members: Indices, terms: NodeTerms) -> int:
    """Fill `terms` for a node, and return its number of events."""
    count_deaths(outcome, members, terms.deaths)
    hazard, n_events = 0.0, 0
    for from_end in range(len(members)):
        i = np.uint64(len(members) - 1 - from_end)
        deaths = np.float64(terms.deaths[i])
        event = outcome[members[i]] & 1
        n_events += event
        hazard += deaths * terms.hazard_unit[i]
        terms.residual[i] = event - hazard
        terms.weight[i] = deaths * (terms.at_risk[i] - deaths) * terms.weight_unit[i]
    return n_events


@step
def sum_lanes(sides: Array, n_members: int, terms: NodeTerms, u_out: Floats, v_out: Floats) -> None:
    """U and V of sixteen splits in one pass. Bit k of `sides[i]` says that split k sends member i left."""
    one = splat(1.0)
    left = u = v = splat(0.0)
    for i in range(n_members):
        left = choose(sides[i], left + one, left)
        u = choose(sides[i], u + splat(terms.residual[i]), u)
        v = v + splat(terms.weight[i]) * left * (splat(terms.at_risk[i]) - left)
    store(u_out, 0, u)
    store(v_out, 0, v)


@step
def statistic(u: float, v: float) -> float:
    return abs(u) / np.sqrt(v) if v > 0 else 0.0
