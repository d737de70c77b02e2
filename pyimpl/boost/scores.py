"""Scores and probabilities of new rows, in R's arithmetic. See docs/internals/ada.md, "Predictions"."""

import math

from pyimpl.arrays import Floats, Indices
from pyimpl.jit import kernel
from pyimpl.jit.longsum import long_add
from pyimpl.rpart.methods.classification import long_pair


@kernel
def add_to_scores(terms: Floats, reached: Indices, high: Floats, low: Floats) -> None:
    """R's predictions are long sums over the trees."""
    for row in range(len(reached)):
        high[row], low[row] = long_add(high[row], low[row], terms[reached[row]])


@kernel
def fill_probabilities(score: Floats, probability: Floats) -> None:
    for row in range(len(score)):
        odds = math.exp(-2 * abs(score[row]))
        likelier = int(score[row] > 0)
        probability[row, likelier], probability[row, 1 - likelier] = (
            1 / long_pair(1.0, odds),
            odds / long_pair(1.0, odds),
        )
