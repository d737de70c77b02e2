"""Refitting and predicting in pec's order, which decides what each model draws from R's stream.

Rules: docs/internals/pec.md, "Several models".
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Floats, Ints
from pyimpl.outcome import Outcome
from pyimpl.random import RRandom
from pyimpl.resampling.models import Curves, FittedModel, KaplanMeier
from pyimpl.resampling.splits import Splits


class Predicted(NamedTuple):
    rows: Ints
    survival: Curves


class Refits:
    """Making one draws the splits. They count rows in pec's `order`, and all else counts them as the caller does.

    Each method gives a prediction for each model.
    """

    def __init__(self, models: Sequence[FittedModel | KaplanMeier], outcome: Outcome, splits: Splits, stream: RRandom):
        self._models, self._splits, self._stream = models, splits, stream
        self.order = np.lexsort((~outcome.event, outcome.time))
        self._draws = splits.draw(stream)

    def apparent(self) -> list[Predicted]:
        return [Predicted(self.order, model.curves(self.order)) for model in self._models]

    def _held_out(self, train: Ints, test: Ints) -> list[Predicted]:
        refitted = [model.refitted(train) for model in self._models]
        return [Predicted(test, model.curves(test)) for model in refitted]

    def cross_validation(self) -> Iterator[list[Sequence[Predicted]]]:
        """For each repeat, a prediction is one for each fold."""
        for folds in self._draws:
            by_fold = [self._held_out(self.order[folds != k], self.order[folds == k]) for k in range(folds.max() + 1)]
            yield list(zip(*by_fold, strict=True))

    def bootstrap(self) -> Iterator[list[Predicted]]:
        """For each sample that leaves a row out."""
        if all(len(np.unique(sample)) == len(self.order) for sample in self._draws):
            raise ValueError("No bootstrap sample left a row out to be scored. Raise B, or lower M.")
        for sample, seed in zip(self._draws, self._splits.draw_seeds(self._stream), strict=True):
            self._stream.set_seed(seed)
            if len(left_out := np.delete(self.order, sample)):
                yield self._held_out(self.order[sample], left_out)


def mean_of_samples(scores: Iterator[Floats], n_samples: int, r_defects: bool) -> Floats:
    """Over the samples that have a score. In R, one that has none leaves the mean with none."""
    total, count = np.zeros(()), np.zeros(())
    for each in scores:
        total, count = total + np.nan_to_num(each), count + ~np.isnan(each)
    return np.where(count < (n_samples if r_defects else 1), np.nan, total / np.maximum(count, 1))
