"""Twelve rows with tied times and two causes. The figures that the tests expect of them are the packages' own."""

import numpy as np

from pyimpl import competing_outcome, survival_outcome

TIME = np.array([1, 2, 2, 2, 2, 3, 3, 4, 4, 5, 6, 7.0])
STATUS = np.array([1, 1, 2, 1, 0, 0, 2, 1, 0, 1, 2, 0])
RISK = np.array([8, 5, 7, 5, 6, 2, 4, 4, 1, 3, 5, 2.0])
X = np.array([1, 0, 1, 1, 0, 0, 1, 0, 1, 1, 0, 0.0])
Y = survival_outcome(TIME, STATUS > 0)
CAUSES = competing_outcome(TIME, STATUS)
TIMES = np.array([2, 4.0])
F = np.outer(RISK, TIMES) / 60
F_OTHER = np.outer(X + 1, TIMES) / 12
