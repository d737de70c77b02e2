"""Which times randomForestSRC takes for equal, where a time is near two others that are not near each other.

Rules: docs/internals/randomForestSRC.md, "Survival: the error rate".
"""

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.metrics.pairs import AFTER_TIED, FIRST_TIED, LATER, RANK, TIED_CENSORING, Ties, rank_risks
from pyimpl.outcome import Outcome

TOLERANCE = 1e-9
GROUPED = Ties(TOLERANCE, grouped=True, in_row_order=False)
_NO_PAIR = 3


def groups_from_least(values: Floats) -> Ints:
    """Ascending labels. A group holds the values within the tolerance of its least."""
    return rank_risks(values, GROUPED)[:, FIRST_TIED].astype(np.int64)


def ties_overlap(time: Floats) -> bool:
    """Whether a run of near times spans more than the tolerance, so that no grouping gives the ties of each pair."""
    time = np.sort(time)
    is_gap = np.diff(time) > TOLERANCE
    return bool((time[np.append(is_gap, True)] - time[np.append(True, is_gap)] > TOLERANCE).any())


def count_each_pair(outcome: Outcome, event_rows: Ints, ranks: Indices, ties: Ties) -> Array:
    """The table of `count_pairs`, with the two times of each pair compared. It takes quadratic time."""
    own, other = event_rows[:, np.newaxis], np.arange(len(ranks))
    gap = outcome.time - outcome.time[own]
    kind = np.select([gap > TOLERANCE, gap >= -TOLERANCE], [LATER, TIED_CENSORING + outcome.event], _NO_PAIR)
    kind[(other <= own if ties.in_row_order else other == own) & outcome.event & (kind != LATER)] = _NO_PAIR
    result = np.add(*(ranks[:, RANK] >= ranks[own, bound] for bound in (FIRST_TIED, AFTER_TIED)), dtype=np.int64)
    counts = np.zeros((len(event_rows), _NO_PAIR + 1, 3), np.int32)
    np.add.at(counts, (np.arange(len(event_rows))[:, np.newaxis], kind, result), 1)
    return counts[:, :_NO_PAIR].copy()
