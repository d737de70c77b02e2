"""Harrell's C with case weights.

Rules: docs/internals/survival.md, "Concordance".
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyimpl.arrays import Floats, Indices, Ints
from pyimpl.jit import kernel
from pyimpl.metrics.pairs import Ties, rank_risks
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.outcome import as_numbers, read_outcome, require_rows, usable_rows


def weighted_concordance(y: Any, risk: Floats, sample_weight: ArrayLike) -> float:
    """As `survival::concordance(weights = )`: a pair counts as the product of its rows' weights."""
    outcome, weights = read_outcome(y), as_numbers(sample_weight, "sample_weight")
    require_rows("X", len(risk), outcome)
    if weights.shape != risk.shape or not np.all(np.isfinite(weights) & (weights >= 0)):
        raise ValueError(f"sample_weight must hold a finite weight of 0 or more for each of the {len(risk)} rows.")
    used = usable_rows(outcome, ~np.isnan(risk))
    scored = outcome.rows(used)
    # Latest first, and the censored before the events tied with them, whom they outlive.
    stage = scored.event - 2 * risk_table(scored, "survival").slot.astype(np.int64)
    credit, total = weigh_pairs(stage, risk[used], weights[used] * scored.event, weights[used])
    return credit / total if total else np.nan


def weigh_pairs(
    stage: Ints, risk: Floats, as_case: Floats, as_control: Floats, tolerance: float = 0.0
) -> tuple[float, float]:
    """The credit and the weight of all pairs of a case and a control of an earlier stage.

    A pair weighs the product of its rows' weights in those roles. Risks within `tolerance` tie.
    """
    order, ranks = np.argsort(stage, kind="stable"), rank_risks(risk, Ties(tolerance, False, False))
    return _add_pairs(stage[order], ranks[order], as_case[order], as_control[order], np.zeros(len(order) + 1))


@kernel
def _add_pairs(stage: Ints, ranks: Indices, as_case: Floats, as_control: Floats, sums: Floats) -> tuple[float, float]:
    """`sums` is a Fenwick tree of the weight, by rank, of the rows of earlier stages."""
    credit = total = of_controls = 0.0
    entered = 0
    for i in range(len(stage)):
        while stage[entered] < stage[i]:
            at = np.int64(ranks[entered, 0]) + 1
            while as_control[entered] and at < len(sums):
                sums[at] += as_control[entered]
                at += at & -at
            of_controls += as_control[entered]
            entered += 1
        total += as_case[i] * of_controls
        for side in range(1, 3 if as_case[i] else 0):  # a lower risk is in both halves, and a tied one in the second
            at = np.int64(ranks[i, side])
            while at > 0:
                credit += as_case[i] * sums[at] / 2
                at -= at & -at
    return credit, total
