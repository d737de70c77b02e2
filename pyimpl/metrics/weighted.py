"""Weighted pairs, as the models score them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyimpl.arrays import Floats, Ints
from pyimpl.metrics.cindex import concordance
from pyimpl.metrics.pair_sums import weigh_earlier
from pyimpl.metrics.pairs import Ties, rank_risks
from pyimpl.outcome import as_numbers, read_outcome, require_rows


def weighted_concordance(y: Any, risk: Floats, sample_weight: ArrayLike) -> float:
    """Harrell's C for a model's `score`. As in scikit-learn, no weight may be missing."""
    outcome, weights = read_outcome(y), as_numbers(sample_weight, "sample_weight")
    require_rows("X", len(risk), outcome)
    if weights.shape != risk.shape or not np.all(np.isfinite(weights) & (weights >= 0)):
        raise ValueError(f"sample_weight must hold a finite weight of 0 or more for each of the {len(risk)} rows.")
    return concordance(outcome, risk, weights=weights).value


def weigh_pairs(stage: Ints, risk: Floats, as_case: Floats, as_control: Floats) -> tuple[float, float]:
    """The credit and the weight of all pairs of a case and a control of an earlier stage.

    A pair weighs the product of its rows' weights in those roles.
    """
    order, ranks = np.argsort(stage, kind="stable"), rank_risks(risk, Ties(0.0, False, False))
    as_case, one_group = as_case[order], np.zeros(len(order), np.int64)
    controls = weigh_earlier(one_group, stage[order], ranks[order], as_control[order], as_case != 0)
    lower, equal, higher = np.einsum("i,ij->j", as_case, controls).tolist()
    return lower + equal / 2, lower + equal + higher
