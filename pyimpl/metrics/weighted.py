"""Harrell's C with case weights.

Rules: docs/internals/survival.md, "Concordance".
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyimpl.arrays import Bools, Floats, Ints
from pyimpl.jit import kernel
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
    order, ranks = np.argsort(stage), np.unique(risk[used], return_inverse=True)[1]
    sums = np.zeros(len(order) + 1)
    credit, total = _add_pairs(stage[order], scored.event[order], ranks[order], weights[used][order], sums)
    return credit / total if total else np.nan


@kernel
def _add_pairs(stage: Ints, event: Bools, ranks: Ints, weights: Floats, sums: Floats) -> tuple[float, float]:
    """`sums` is a Fenwick tree of the weight, by rank, of the rows of earlier stages."""
    credit = total = outliving = 0.0
    entered = 0
    for i in range(len(stage)):
        while stage[entered] < stage[i]:
            at = ranks[entered] + 1
            while at < len(sums):
                sums[at] += weights[entered]
                at += at & -at
            outliving += weights[entered]
            entered += 1
        if event[i]:
            total += weights[i] * outliving
            for at in range(ranks[i], ranks[i] + 2):  # a lower risk is in both halves, and an equal one in the second
                while at > 0:
                    credit += weights[i] * sums[at] / 2
                    at -= at & -at
    return credit, total
