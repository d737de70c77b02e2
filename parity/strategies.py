"""Hypothesis strategies for simulated data, and for whole cases of each procedure."""

from hypothesis.strategies import SearchStrategy

from parity.ground.case import Case
from parity.procedures.simulated import TIMES, cohorts, generators, labelled_rows, outcomes, scored_rows, seeds, sizes
from parity.procedures.usage import gathered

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

BY_PROCEDURE: dict[str, SearchStrategy[Case]] = gathered("strategy", "STRATEGIES")
"""For each procedure's name, a strategy for whole cases, which have `data`, `arguments` and `seed`."""
CONVENTIONS: dict[str, tuple[str, ...]] = gathered("strategy", "CONVENTIONS")
"""For each procedure that has conventions, those that its generated cases use."""
# R has no default for these, so this is what a candidate that does not take them is held to.
ASSUMED: dict[str, dict[str, object]] = gathered("strategy", "ASSUMED")
# Where R itself gives up there is nothing to compare, and Hypothesis draws another case.
_R_FAILS_WITH: dict[str, tuple[str, ...]] = gathered("strategy", "R_FAILS_WITH")


def known_r_failure(procedure: str, error: Exception) -> str | None:
    """Recognise the ways in which R is known to give up on valid input.

    Parameters
    ----------
    procedure : str
        The name of the procedure that R was running.
    error : Exception
        The error that it raised.

    Returns
    -------
    str or None
        R's words for the failure, or None if it is not a known one.
    """
    return next((message for message in _R_FAILS_WITH.get(procedure, ()) if message in str(error)), None)
