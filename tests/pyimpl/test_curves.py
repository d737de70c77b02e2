import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pyimpl import RandomSurvivalForest, survival_outcome
from pyimpl.metrics import kaplan_meier, logrank, nelson_aalen
from tests.pyimpl.worked_example import Y


def test_kaplan_meier_and_nelson_aalen_by_hand():
    """1 of 10 die at time 1, 3 of 9 at 2, 1 of 4 at 4, and 1 of 2 at 5."""
    curve = kaplan_meier(Y)
    assert curve.at_risk.tolist() == [10, 9, 5, 4, 2, 1]
    assert_allclose(curve.values, [0.9, 0.6, 0.6, 0.45, 0.225, 0.225], rtol=1e-14)
    assert_allclose([curve(0.5), curve(2), curve.before(2), curve(99)], [1, 0.6, 0.9, 0.225], rtol=1e-14)
    assert_allclose(nelson_aalen(Y)([0, 2, 6]), [0, 1 / 10 + 1 / 3, 1 / 10 + 1 / 3 + 1 / 4 + 1 / 2], rtol=1e-14)


def test_rows_without_an_outcome_are_dropped_and_counted():
    curve = kaplan_meier(survival_outcome([1, np.nan, 2, 3], [1, 1, None, 0]))
    assert (curve(1), curve.rows_dropped) == (0.5, 2)


def test_logrank_by_hand():
    """Group a is 2 of 4 and then 1 of 3 at its two deaths: U = 2 - 5/6 and V = 1/4 + 2/9."""
    test = logrank(survival_outcome([1, 2, 3, 4], [1, 1, 1, 0]), ["a", "a", "b", "b"])
    assert (float(test), test.df) == (pytest.approx(49 / 17, rel=1e-14), 1)
    assert test.p_value == pytest.approx(math.erfc(math.sqrt(49 / 34)), rel=1e-12)


def test_logrank_is_the_square_of_rs_split_statistic(veteran):
    X, y = veteran
    in_bag = RandomSurvivalForest(2, seed=-1).fit(X, y).inbag_[:, 0] > 0
    assert float(logrank(y[in_bag], X["celltype"][in_bag] <= 1)) == pytest.approx(2.9653512842890883**2, rel=1e-12)


def test_logrank_needs_groups():
    with pytest.raises(ValueError, match="2 to 100 groups, not 1"):
        logrank(Y, ["a"] * 10)
