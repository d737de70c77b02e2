"""Ten rows with every kind of tie. The tests' expected figures were worked out with R 4.5.3 and as fractions."""

import numpy as np

from pyimpl import survival_outcome

Y = survival_outcome(time=[1, 2, 2, 2, 2, 3, 4, 4, 5, 6], event=[1, 1, 1, 1, 0, 0, 1, 0, 1, 0])
RISK = np.array([8.0, 5, 7, 5, 6, 2, 4, 4, 1, 3])


def survival_at(times):
    return 1 - np.outer(RISK, times) / 50
