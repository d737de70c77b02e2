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
    """`count` of `total`, with the exact interval of R's `binom.test`. All NaN when `total` is 0."""

    count: int
    total: int
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, count: int, total: int, confidence: float) -> "Rate":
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
    """Counts of true and false positives and negatives. `float(table)` is the misclassification rate."""

    positive: Any
    tp: int
    fp: int
    fn: int
    tn: int
    confidence: float = 0.95
    rows_dropped: int = 0

    @property
    def counts(self) -> Ints:
        """As R's `table(predicted, truth)`, with the negative class first."""
        return np.array([[self.tn, self.fn], [self.fp, self.tp]])

    @property
    def misclassification(self) -> Rate:
        return Rate.of(self.fp + self.fn, self.tp + self.fp + self.fn + self.tn, self.confidence)

    @property
    def sensitivity(self) -> Rate:
        return Rate.of(self.tp, self.tp + self.fn, self.confidence)

    @property
    def specificity(self) -> Rate:
        return Rate.of(self.tn, self.tn + self.fp, self.confidence)

    @property
    def ppv(self) -> Rate:
        return Rate.of(self.tp, self.tp + self.fp, self.confidence)

    @property
    def npv(self) -> Rate:
        return Rate.of(self.tn, self.tn + self.fn, self.confidence)

    @property
    def kappa(self) -> float:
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
    """`positive` defaults to the second class: the later level of a categorical `y`, or the larger label."""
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
