"""Cox's partial likelihood, which has one term for each event.

Rules: docs/internals/coxph.md, "The likelihood".
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Bools, Floats, Ints
from pyimpl.jit import kernel
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.outcome import Outcome

# The information is a difference of two sums. This share of them is their rounding.
_CANCELLED = 1e-13


class RiskSets:
    """The rows in `order` of stratum and time, events first. A slot holds those that share a stratum and a time."""

    def __init__(self, outcome: Outcome, stratum: Ints, weights: Floats, efron: bool, timefix: bool) -> None:
        table = risk_table(outcome, "survival" if timefix else "exact")
        key = stratum * len(table.times) + table.slot
        self.order = np.argsort(2 * key + ~outcome.event, kind="stable")
        key, self.event, self.weights = key[self.order], outcome.event[self.order], weights[self.order]
        is_first = np.diff(key, prepend=-1) > 0
        self.slot, self.starts = np.cumsum(is_first) - 1, np.append(np.flatnonzero(is_first), len(key))
        self.stratum, self.times = key[is_first] // len(table.times), table.times[key[is_first] % len(table.times)]
        self.opens_stratum = np.diff(self.stratum, prepend=-1, append=-1) != 0

        self.term_slot = self.slot[self.event]
        self.n_events = np.bincount(self.term_slot, minlength=len(self.times))
        tied = self.n_events[self.term_slot]
        place = np.flatnonzero(self.event) - self.starts[self.term_slot]
        # Efron's rule takes a growing fraction of the tied events out of each term's risk set.
        self.share: Floats = 1 - efron * place / tied
        self.term_weight: Floats = self.by_slot(self.weights[self.event])[self.term_slot] / tied

    def by_slot(self, of_terms: Floats) -> Floats:
        return np.bincount(self.term_slot, of_terms, len(self.times)).astype(np.float64)

    def over_rows(self, values: Floats, rate: Floats) -> Floats:
        """For each term, the sum of rate x values over the rows in its risk set."""
        sums, running = np.empty((len(self.share), values.shape[1])), np.empty((2, values.shape[1]))
        _add_rows(self.starts, self.n_events, self.opens_stratum, self.share, values, rate, running, sums)
        return sums

    def over_terms(self, values: Floats) -> Floats:
        """For each row, the sum of values over the terms in whose risk sets it is."""
        sums = np.empty(len(self.slot))
        _add_terms(self.starts, self.n_events, self.opens_stratum, self.share, np.ascontiguousarray(values), sums)
        return sums

    def unsorted(self, of_rows: Floats) -> Floats:
        restored = np.empty_like(of_rows)
        restored[self.order] = of_rows
        return restored


@kernel
def _add_rows(
    starts: Ints,
    n_events: Ints,
    opens: Bools,
    share: Floats,
    values: Floats,
    rate: Floats,
    running: Floats,
    sums: Floats,
) -> None:
    later, tied, term = running[0], running[1], len(sums)
    for slot in range(len(n_events) - 1, -1, -1):
        for j in range(len(later)):
            later[j] = 0.0 if opens[slot + 1] else later[j] + tied[j]
            tied[j] = 0.0
        for row in range(starts[slot], starts[slot + 1]):
            own = tied if row < starts[slot] + n_events[slot] else later
            for j in range(len(own)):
                own[j] += rate[row] * values[row, j]
        for _ in range(n_events[slot]):
            term -= 1
            for j in range(len(later)):
                sums[term, j] = later[j] + share[term] * tied[j]


@kernel
def _add_terms(starts: Ints, n_events: Ints, opens: Bools, share: Floats, values: Floats, sums: Floats) -> None:
    of_censored, term = 0.0, 0
    for slot in range(len(n_events)):
        of_censored = of_event = 0.0 if opens[slot] else of_censored
        for _ in range(n_events[slot]):
            of_censored += values[term]
            of_event += share[term] * values[term]
            term += 1
        for row in range(starts[slot], starts[slot + 1]):
            sums[row] = of_event if row < starts[slot] + n_events[slot] else of_censored


class Design(NamedTuple):
    """`values` has the rows in the risk sets' order: a column of ones, then (column - mean) / scale for each column."""

    values: Floats
    means: Floats
    scales: Floats


class Likelihood:
    """At one set of coefficients of the scaled columns. `hazard` and `means` have an entry for each term."""

    def __init__(self, sets: RiskSets, design: Design, coef: Floats) -> None:
        self.sets, self.coef, self.x = sets, coef, design.values[:, 1:]
        self._linear = design.values @ np.append(0.0, coef)
        self.rate = sets.weights * np.exp(self._linear)
        sums = sets.over_rows(design.values, self.rate)
        self.totals, self.means = sums[:, 0], sums[:, 1:] / sums[:, :1]
        self.hazard = sets.term_weight / self.totals

    @cached_property
    def value(self) -> float:
        sets = self.sets
        return float(
            np.sum(sets.weights[sets.event] * self._linear[sets.event] - sets.term_weight * np.log(self.totals))
        )

    @cached_property
    def expected(self) -> Floats:
        """Each row's weighted number of events."""
        return np.asarray(self.rate * self.sets.over_terms(self.hazard))

    @cached_property
    def score(self) -> Floats:
        return np.asarray((self.sets.weights * self.sets.event - self.expected) @ self.x)

    @cached_property
    def information(self) -> Floats:
        return self.weighted_information(np.ones(len(self.hazard)))

    def weighted_information(self, of_terms: Floats) -> Floats:
        """The sum over terms of their risk sets' covariances, with these further weights."""
        squares = (self.x.T * (self.rate * self.sets.over_terms(self.hazard * of_terms))) @ self.x
        information = squares - (self.means.T * (self.sets.term_weight * of_terms)) @ self.means
        varies = ~(np.abs(information.diagonal()) < _CANCELLED * np.abs(squares.diagonal()))
        return np.asarray(information * np.outer(varies, varies))

    @property
    def is_finite(self) -> bool:
        return bool(np.isfinite(self.value) and np.isfinite(self.score).all() and np.isfinite(self.information).all())

    def score_residuals(self) -> Floats:
        """Each row's weighted share of the score."""
        sets, residuals = self.sets, self.x * (self.sets.weights * self.sets.event - self.expected)[:, np.newaxis]
        for j, means in enumerate(self.means.T):
            residuals[:, j] += self.rate * sets.over_terms(self.hazard * means)
            of_tied = sets.by_slot(means)[sets.term_slot] / sets.n_events[sets.term_slot]
            residuals[sets.event, j] -= sets.weights[sets.event] * of_tied
        return np.asarray(residuals)
