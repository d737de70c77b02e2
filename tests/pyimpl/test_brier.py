import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sksurv import metrics

from parity import strategies
from parity.ground.frames import outcome_of
from pyimpl import survival_outcome
from pyimpl.metrics import brier_score, integrated_brier_score, kaplan_meier, pec_grid
from tests.pyimpl.worked_example import RISK, Y, survival_at

SIX_PLACES = 5e-7
TIMES = [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("convention", "times", "curve", "integrated"),
    [
        ("pec", TIMES, [0.0778, 0.234912, 0.18136, 0.18808, 0.3195, 0.24952], 0.166942),
        ("pec", [0, *TIMES], [0, 0.0778, 0.234912, 0.18136, 0.18808, 0.3195, 0.24952], 0.166942),
        ("pec-cox", TIMES, [0.0778, 0.233998, 0.180031, 0.181750, 0.230284, 0.170037], 0.150644),
        ("scikit-survival", TIMES[:5], [0.0778, 0.27088, 0.207688, 0.241032, 0.3583], 0.2344125),
        ("randomForestSRC", [1, 2, 4, 5], [0.0778, 0.255440, 0.207314, 0.290764], 0.175683),
    ],
)
def test_worked_example(convention, times, curve, integrated):
    options = {"covariates": RISK[:, np.newaxis]} if convention == "pec-cox" else {}
    assert_allclose(brier_score(Y, survival_at(times), times, convention, **options).values, curve, 0, SIX_PLACES)
    score = integrated_brier_score(Y, survival_at(times), times, convention, **options)
    assert float(score) == pytest.approx(integrated, abs=SIX_PLACES)


def test_worked_example_reference_curve():
    score = integrated_brier_score(Y, np.tile(kaplan_meier(Y)(TIMES), (10, 1)), TIMES)
    assert_allclose(score.curve.values, [0.09, 0.24, 0.24, 0.2475, 0.174375, 0.039234375], rtol=1e-12)
    assert score.value == pytest.approx(0.1653125, rel=1e-12)


def test_worked_example_raw_crps():
    times = [1, 2, 4, 5]
    area = integrated_brier_score(Y, survival_at(times), times, "randomForestSRC").area
    assert area == pytest.approx(0.878412741230, abs=5e-13)


def test_pec_loses_the_first_stretch_of_a_range_that_starts_off_the_grid():
    def score(r_defects):
        return integrated_brier_score(Y, survival_at(TIMES), TIMES, start=1.5, end=4.5, r_defects=r_defects).value

    assert score(r_defects=True) == pytest.approx(0.170104, rel=1e-12)
    assert score(r_defects=False) == pytest.approx(0.170104 + 0.5 * 0.0778 / 3, rel=1e-12)


def test_a_test_score_uses_the_test_outcomes():
    """Both test rows die at 1, before any training censoring, so their score at 2 is the mean of S squared."""
    train, test = survival_outcome([5, 6, 7], [1, 1, 0]), survival_outcome([1, 1], [1, 1])

    def score(r_defects):
        return float(brier_score(test, [0.2, 0.4], 2, "randomForestSRC", train=train, r_defects=r_defects))

    assert score(r_defects=False) == pytest.approx((0.2**2 + 0.4**2) / 2, rel=1e-14)
    assert score(r_defects=True) == pytest.approx((0.8**2 + 0.6**2) / 2, rel=1e-14)


def test_cox_weights_keep_their_left_limit_when_a_time_is_zero():
    """Shifting all times changes no weight, and takes the data out of the reach of pec's defect."""
    covariates, times = pd.DataFrame({"risk": RISK}), np.array(TIMES)
    from_zero = survival_outcome(Y["time"] - 1, Y["event"])
    score = brier_score(from_zero, survival_at(times), times - 1, "pec-cox", covariates=covariates)
    assert_allclose(score.values, [0.0778, 0.233998, 0.180031, 0.181750, 0.230284, 0.170037], 0, SIX_PLACES)


def test_a_test_row_may_outlive_every_training_row():
    """G is 1/2 from time 2 on, so the survivor weighs 2 and the earlier death 1."""
    train, test = survival_outcome([1, 2, 3], [1, 0, 1]), survival_outcome([1, 10], [1, 0])
    score = brier_score(test, [0.5, 0.75], 5, "scikit-survival", train=train)
    assert float(score) == (0.5**2 + 2 * 0.25**2) / 2


@given(strategies.outcomes(), strategies.generators)
def test_scikit_survivals_convention(scored, rng):
    # Two late censorings give the room that scikit-survival insists on.
    y = survival_outcome([*scored["time"], *(scored["time"].max() + np.array([1, 2]))], [*scored["event"], 0, 0])
    train, times = y[np.r_[0, len(y) // 2 : len(y)]], np.unique(y["time"])[:-1]
    survival = rng.random((len(y), len(times)))
    score = integrated_brier_score(y, survival, times, "scikit-survival", train=train)
    assert_allclose(score.curve.values, metrics.brier_score(train, y, survival, times)[1], rtol=1e-12)
    assert score.value == pytest.approx(metrics.integrated_brier_score(train, y, survival, times), rel=1e-12)


@given(
    strategies.BY_PROCEDURE["brier"],
    strategies.generators,
    st.sampled_from(["pec", "randomForestSRC", "scikit-survival"]),
)
def test_unsorted_and_repeated_times_give_the_same_answer(case, rng, convention):
    y, survival, times = outcome_of(case.data["scored"]), case.data["survival"], case.data["times"]
    order = rng.permutation([0, *range(len(times))])
    expected = integrated_brier_score(y, survival, times, convention)
    shuffled = integrated_brier_score(y, survival[:, order], times[order], convention)
    assert shuffled.value == expected.value
    assert_array_equal(shuffled.curve.values, expected.curve.values[order])


def test_pec_scores_nothing_after_the_last_observed_time():
    score = integrated_brier_score(Y, survival_at([*TIMES, 6.2]), [*TIMES, 6.2])
    assert np.isnan(score.curve.values[-1])
    assert (score.end, score.value) == (6, pytest.approx(0.166942, rel=1e-12))


def test_rows_without_a_prediction_are_dropped_and_counted():
    survival = survival_at([1.0])
    survival[1:] = np.nan
    score = brier_score(Y, survival, [1])
    assert (float(score), score.rows_dropped) == (pytest.approx(0.84**2, rel=1e-14), 9)


def test_pecs_grids():
    assert pec_grid(Y).tolist() == [0, *TIMES]
    assert_allclose(pec_grid(Y, exact=False), np.linspace(0, 6, 101), rtol=1e-14)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"survival": survival_at(TIMES).T}, r"shape \(6, 10\)"),
        ({"survival": 100 * survival_at(TIMES)}, "outside 0 to 1"),
        ({"times": [1, 2, 3, 4, 5, np.nan]}, "finite"),
        ({"times": [1, 1, 3, 4, 5, 6]}, "listed twice"),
        ({"convention": "pec-cox"}, "covariates"),
        ({"covariates": RISK[:, np.newaxis]}, "pec-cox"),
        ({"start": 5, "end": 2}, "nothing to integrate"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        integrated_brier_score(**{"y": Y, "survival": survival_at(TIMES), "times": TIMES} | arguments)


def test_a_curve_is_not_one_figure():
    with pytest.raises(TypeError, match="several times"):
        float(brier_score(Y, survival_at(TIMES), TIMES))
