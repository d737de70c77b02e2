"""The 2 x 2 table of predicted against true classes, and the rates read from it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import betaincinv

from pyimpl.arrays import Array, Ints
from pyimpl.checks import real_number
from pyimpl.classifier import as_factor, is_declared
from pyimpl.labels import match_labels

_RATES = {
    "misclassification": "misclassification",
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "ppv": "PPV",
    "npv": "NPV",
}


@dataclass(frozen=True)
class Rate:
    """A proportion, with the exact interval of R's `binom.test`. `float` of this record is its `value`.

    When `total` is 0, the value and both limits are NaN.

    Attributes
    ----------
    count : int
        The numerator.
    total : int
        The denominator.
    value : float
        `count / total`.
    low : float
        The lower confidence limit.
    high : float
        The upper confidence limit.
    """

    count: int
    total: int
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, count: int, total: int, confidence: float) -> "Rate":
        """Compute a proportion and its interval.

        Parameters
        ----------
        count : int
            The numerator.
        total : int
            The denominator.
        confidence : float
            The level of the interval, such as 0.95.

        Returns
        -------
        Rate
            The proportion.
        """
        if total == 0:
            return cls(0, 0, math.nan, math.nan, math.nan)
        tail = (1 - confidence) / 2
        low = betaincinv(count, total - count + 1, tail) if count else 0.0
        high = betaincinv(count + 1, total - count, 1 - tail) if count < total else 1.0
        return cls(count, total, count / total, float(low), float(high))

    def __float__(self) -> float:
        return self.value

    def __str__(self) -> str:
        if self.total == 0:
            return "undefined (0 of 0)"
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f}; {self.count} of {self.total})"


@dataclass(frozen=True)
class ClassificationTable:
    """The 2 x 2 table of predicted against true classes. `float` of this record is the misclassification rate.

    Attributes
    ----------
    positive : object
        The label of the positive class.
    tp : int
        The number of true positives.
    fp : int
        The number of false positives.
    fn : int
        The number of false negatives.
    tn : int
        The number of true negatives.
    confidence : float
        The level of the rates' intervals.
    rows_dropped : int
        The number of rows left out for a missing value.
    counts : ndarray of shape (2, 2)
        The four counts, as R's `table(predicted, truth)` arranges them.
    misclassification : Rate
        The share of all rows that are predicted wrongly.
    sensitivity : Rate
        The share of positive rows that are predicted positive.
    specificity : Rate
        The share of negative rows that are predicted negative.
    ppv : Rate
        The positive predictive value.
    npv : Rate
        The negative predictive value.
    kappa : float
        Cohen's kappa.
    """

    positive: Any
    tp: int
    fp: int
    fn: int
    tn: int
    confidence: float = 0.95
    rows_dropped: int = 0

    @property
    def counts(self) -> Ints:
        """The counts as R's `table(predicted, truth)` arranges them, with the negative class first."""
        return np.array([[self.tn, self.fn], [self.fp, self.tp]])

    @property
    def misclassification(self) -> Rate:
        """The share of all rows that are predicted wrongly."""
        return Rate.of(self.fp + self.fn, self.tp + self.fp + self.fn + self.tn, self.confidence)

    @property
    def sensitivity(self) -> Rate:
        """The share of positive rows that are predicted positive."""
        return Rate.of(self.tp, self.tp + self.fn, self.confidence)

    @property
    def specificity(self) -> Rate:
        """The share of negative rows that are predicted negative."""
        return Rate.of(self.tn, self.tn + self.fp, self.confidence)

    @property
    def ppv(self) -> Rate:
        """The share of the rows predicted positive that are positive."""
        return Rate.of(self.tp, self.tp + self.fp, self.confidence)

    @property
    def npv(self) -> Rate:
        """The share of the rows predicted negative that are negative."""
        return Rate.of(self.tn, self.tn + self.fn, self.confidence)

    @property
    def kappa(self) -> float:
        """Cohen's kappa, or NaN if chance alone would give full agreement."""
        return kappa(self.counts)

    def __float__(self) -> float:
        return self.misclassification.value

    def __str__(self) -> str:
        lines = [
            f"positive class: {self.positive}; exact {100 * self.confidence:g}% intervals",
            f"{'':<20}{'truly negative':>16}{'truly positive':>16}",
            f"{'predicted negative':<20}{self.tn:>16}{self.fn:>16}",
            f"{'predicted positive':<20}{self.fp:>16}{self.tp:>16}",
            *(f"{label:<20}{getattr(self, name)}" for name, label in _RATES.items()),
            f"{'kappa':<20}{'undefined' if math.isnan(self.kappa) else format(self.kappa, '.3f')}",
        ]
        return "\n".join(lines)


def kappa(counts: Array) -> float:
    """Cohen's kappa of a square table, or NaN if chance alone would give full agreement."""
    n = float(counts.sum())
    by_chance = float(counts.sum(axis=0) @ counts.sum(axis=1)) / n**2
    return (float(np.trace(counts)) / n - by_chance) / (1 - by_chance) if by_chance < 1 else math.nan


def classification_table(y: Any, predicted: Any, positive: Any = None, confidence: float = 0.95) -> ClassificationTable:
    """Count predicted against true classes, for an outcome with two classes.

    Parameters
    ----------
    y : array-like of shape (n_rows,)
        The true classes.
    predicted : array-like of shape (n_rows,)
        The predicted classes. A row that lacks either label is left out.
    positive : object, optional
        The positive class. The default is the later level of a categorical `y`, or else the larger label.
    confidence : float, default 0.95
        The level of the rates' intervals.

    Returns
    -------
    ClassificationTable
        The counts, and the rates that are read from them.
    """
    truth, calls = as_factor(y), as_factor(predicted)
    if len(truth) != len(calls):
        raise ValueError(f"y has {len(truth)} rows, but predicted has {len(calls)}. Give one for each.")
    known = (truth.codes >= 0) & (calls.codes >= 0)
    calls = calls.remove_unused_categories()
    classes = [*truth.categories, *calls.categories[match_labels(calls.categories, truth.categories) < 0]]
    if len(classes) > 2 or not known.any():
        raise ValueError(f"The table needs rows of at most two classes, but y and predicted hold {classes[:6]}.")
    if positive is None:
        if len(classes) < 2:
            raise ValueError(f"Only the class {classes[0]!r} occurs. Name the positive class with positive=.")
        positive = classes[1] if is_declared(y) else max(classes)
    elif len(classes) == 2 and match_labels([positive], classes)[0] < 0:
        raise ValueError(f"positive={positive!r} is not one of the classes {classes}.")
    is_true, is_called = (
        (match_labels(each.categories, [positive]) == 0)[each.codes[known]] for each in (truth, calls)
    )
    tn, fn, fp, tp = np.bincount(2 * is_called + is_true, minlength=4).tolist()
    return ClassificationTable(
        positive, tp, fp, fn, tn, real_number("confidence", confidence, 0, 1), int((~known).sum())
    )
