"""Hypothesis strategies for simulated data, and for whole cases of each procedure."""

from hypothesis.strategies import SearchStrategy

from parity.case import Case
from parity.strategies import classifiers, forests, metrics, random, resampling
from parity.strategies.data import TIMES, cohorts, generators, labelled_rows, outcomes, scored_rows, seeds, sizes
from parity.strategies.metrics import CONVENTIONS

__all__ = [
    "BY_PROCEDURE",
    "CONVENTIONS",
    "TIMES",
    "cohorts",
    "generators",
    "known_r_failure",
    "labelled_rows",
    "outcomes",
    "scored_rows",
    "seeds",
    "sizes",
]

BY_PROCEDURE: dict[str, SearchStrategy[Case]] = {
    "forest": forests.forest_cases(),
    "survival-tree": forests.tree_cases(),
    "concordance": metrics.concordance_cases(),
    "brier": metrics.brier_cases(),
    "brier-cox": metrics.cox_cases(),
    "pec": resampling.marginal_cases(),
    "pec-cox": resampling.cox_weighted_cases(),
    "survival-curve": metrics.curve_cases(),
    "logrank": metrics.logrank_cases(),
    "adaboost": classifiers.adaboost_cases(),
    "tree": classifiers.classification_tree_cases(),
    "classification-table": metrics.table_cases(),
    "random": random.random_cases(),
}

# Where R itself gives up there is nothing to compare, and Hypothesis draws another case.
_R_FAILS_WITH = {
    "adaboost": (
        "subscript out of bounds",  # a bag that holds one class
        "missing value where TRUE/FALSE needed",  # a score or weight that is NaN
    ),
    "tree": (
        "can not prune singlenode tree",
        "maximum depth reached",  # past 30, or without end when a midpoint rounds onto the largest value
        "tree is too big",  # the same, in a fold
        "no observations from which to fit",  # every row fell into one fold
    ),
}


def known_r_failure(procedure: str, error: Exception) -> str | None:
    """R's words, if `error` is one of the ways in which it is known to give up on valid input."""
    return next((message for message in _R_FAILS_WITH.get(procedure, ()) if message in str(error)), None)
