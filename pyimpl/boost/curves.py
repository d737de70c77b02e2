"""Error by iteration: the right figures, and those that ada reports. See docs/internals/ada.md, "Error curves"."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Floats, Indices
from pyimpl.metrics.classification import kappa


class ErrorCurve(NamedTuple):
    """The error rate and kappa of a boosted model after each iteration.

    With `r_defects=True` the two are the columns of R's `errs`, of which the second is 1 - kappa.

    Attributes
    ----------
    error : ndarray of shape (iter,)
        The share of rows that are misclassified. A score of exactly 0 counts as wrong.
    kappa : ndarray of shape (iter,)
        Cohen's kappa between the signs of the scores and the true classes.
    """

    error: Floats
    kappa: Floats


def error_curve(scores: Iterable[Floats], y: Floats, r_defects: bool) -> ErrorCurve:
    figures = []
    for score in scores:
        table = np.bincount((3 * np.sign(score) + y + 4).astype(np.int64), minlength=9).reshape(3, 3)
        if r_defects:
            # ada keeps only the signs and classes that occur, reads the diagonal regardless, and stores 1 - kappa.
            table = table[table.any(axis=1)][:, table.any(axis=0)]
            agreement = 1 - (0 if len(table) == 1 else kappa(table) if len(table) == table.shape[1] else 0.5)
        else:
            agreement = kappa(table)
        figures.append((1 - np.trace(table) / len(y), agreement))
    return ErrorCurve(*np.array(figures, np.float64).T)


def out_of_bag_error(scores: Iterable[Floats], y: Floats, bags: Indices, r_defects: bool) -> Floats:
    """After each iteration, the rows left out vote by the sign of their score, and a tie goes to the first class."""
    votes, errors = np.zeros((2, len(y)), np.int64), []
    for score, bag in zip(scores, bags, strict=True):
        left_out = np.bincount(bag, minlength=len(y)) == 0
        signs = np.sign(score)
        # ada takes the lowest sign that occurs for the first class, whichever it is.
        for tally, sign in zip(votes, np.unique(signs[left_out]) if r_defects else (-1, 1), strict=False):
            tally += left_out & (signs == sign)
        has_votes = votes.any(axis=0)
        n_wrong = np.count_nonzero(has_votes & ((votes[1] > votes[0]) != (y > 0)))
        if r_defects:
            errors.append(0.0 if left_out.sum() == 1 else n_wrong / len(y))
        else:
            errors.append(n_wrong / has_votes.sum() if has_votes.any() else np.nan)
    return np.array(errors)
