"""Risk sets within strata, and with case weights.

Rules: docs/internals/survival.md, "Strata and case weights".
"""

from typing import Any, NamedTuple

import numpy as np

from pyimpl.arrays import Array, Bools, Floats, Ints
from pyimpl.jit import kernel
from pyimpl.labels import factor
from pyimpl.metrics.risk_sets import RiskTable
from pyimpl.outcome import Outcome, require_rows


class Stratified(NamedTuple):
    """The strata's risk tables end to end. For each of its times: the `stratum`, and the weight of the rows `later`."""

    table: RiskTable
    stratum: Ints
    later: Array

    def products(self, factors: Floats) -> tuple[Floats, Floats]:
        """The running product within each stratum, just before each time and at it."""
        if self.stratum[0] == self.stratum[-1]:
            at = factors.cumprod()
            return np.append(1.0, at[:-1]), at
        before = _before_each(factors, self.stratum, is_product=True)
        return before, before * factors


def read_strata(strata: Any, outcome: Outcome) -> Ints:
    """Each row's level, or -1 if it is missing."""
    if np.ndim(strata) != 1:
        raise ValueError("strata must hold one label for each row. Join several columns into one.")
    codes = factor(strata).codes.astype(np.int64)
    require_rows("strata", len(codes), outcome)
    return codes


def stratified(table: RiskTable, event: Bools, strata: Ints | None = None, weights: Floats | None = None) -> Stratified:
    """Splits the table of all the rows, so times that it has merged stay merged."""
    times, slot, stratum = table.times, table.slot, np.zeros(len(table.times), np.int64)
    if strata is None and weights is None:
        return Stratified(table, stratum, table.at_risk - table.events - table.censored)
    if strata is not None:
        keys, slot = np.unique(strata * len(times) + slot, return_inverse=True)
        stratum, times = keys // len(times), times[keys % len(times)]
    censored, events = np.bincount(2 * slot + event, weights, 2 * len(times)).reshape(-1, 2).T
    later = _before_each((events + censored)[::-1], stratum[::-1], is_product=False)[::-1].astype(events.dtype)
    return Stratified(RiskTable(times, later + events + censored, events, censored, slot), stratum, later)


def _before_each(values: Array, stratum: Ints, is_product: bool) -> Floats:
    running = np.array(values, np.float64)
    _accumulate(running, stratum.copy(), is_product)
    return running


@kernel
def _accumulate(values: Floats, stratum: Ints, is_product: bool) -> None:
    """Replaces each value by the sum or the product of those before it in its stratum."""
    so_far = 0.0
    for i in range(len(values)):
        if i == 0 or stratum[i] != stratum[i - 1]:
            so_far = 1.0 if is_product else 0.0
        values[i], so_far = so_far, so_far * values[i] if is_product else so_far + values[i]
