"""Strata, case weights, standard errors and the further packages, on twelve rows whose figures those packages gave."""

import itertools
import pickle

import numpy as np
import pytest

from pyimpl import RRandom, survival_outcome
from pyimpl.metrics import brier_score, concordance, integrated_brier_score, kaplan_meier, logrank, nelson_aalen

TIME = np.array([1, 2, 2, 2, 2, 3, 3, 4, 4, 5, 6, 7])
Y = survival_outcome(TIME, [1, 1, 1, 1, 0, 0, 1, 1, 0, 1, 1, 0])
RISK = np.array([8, 5, 7, 5, 6, 2, 4, 4, 1, 3, 5, 2])
X = np.array([1, 0, 1, 1, 0, 0, 1, 0, 1, 1, 0, 0])
W = np.array([1, 2, 1, 1, 3, 1, 2, 1, 1, 2, 1, 1])
GRID = np.arange(1, 8)
SURVIVAL = 1 - np.outer(RISK, GRID) / 60


def printed(*values):
    return pytest.approx(values[0] if len(values) == 1 else values, abs=6e-11)


@pytest.mark.parametrize(
    ("convention", "options", "expected"),
    [
        ("Hmisc", {}, 0.8645833333),
        ("Hmisc", {"tied_predictions_in": False}, 0.8888888889),
        ("survcomp", {}, 0.925),
        ("survcomp", {"tied_predictions_in": True}, 0.8953488372),
        ("survAUC", {}, 0.8076252540),
        ("survAUC", {"r_defects": True}, 0.7525237203),
        ("survAUC", {"r_defects": True, "train": Y}, 0.7525237203),
        ("survAUC", {"r_defects": True, "tau": 4}, 0.8320783909),
        ("ranger", {}, 0.8645833333),
        ("ranger", {"r_defects": True}, 0.8020833333),
        ("pycox", {}, 0.8220338983),
        ("pycox", {"risk": 1 - SURVIVAL, "times": GRID}, 0.8220338983),
        ("pycox-antolini", {"risk": 1 - SURVIVAL[:, ::-1], "times": GRID[::-1]}, 0.8333333333),
    ],
)
def test_each_packages_c_index(convention, options, expected):
    assert concordance(**{"y": Y, "risk": RISK, "convention": convention} | options).value == printed(expected)


def test_standard_errors():
    assert pickle.loads(pickle.dumps(concordance(Y, RISK))).standard_error == printed(0.0856339115)
    assert 2 * concordance(Y, RISK, "Hmisc", tied_predictions_in=False).standard_error == printed(0.1536429549)
    within = concordance(Y, RISK, strata=np.array(["a", "b"])[X], weights=W)
    assert (within.value, within.standard_error) == printed(0.8, 0.1913112647)
    assert np.isnan(concordance(Y, RISK, strata=range(12)).standard_error)


def test_crossing_curves_within_strata_against_every_pair():
    rng, n, grid = np.random.default_rng(1), 40, np.array([2, 3.5, 6])
    time, event, strata = rng.integers(1, 9, n), rng.random(n) < 0.7, rng.integers(0, 2, n)
    risks, weights = rng.integers(0, 4, (n, 3)), rng.integers(0, 4, n) / 3
    pairs = []
    for i, j in itertools.permutations(range(n), 2):
        if event[i] and time[i] <= time[j] and strata[i] == strata[j]:
            own, other = risks[[i, j], max(np.sum(grid <= time[i]) - 1, 0)]
            is_tied, are_events = time[i] == time[j], time[i] == time[j] and event[j]
            credit = 0.5 + (own == other) / 2 if are_events else (np.sign(own - other) + 1) / 2
            pairs.append((i, j, weights[i] * weights[j] * (1 + (is_tied and not are_events)), credit))
    first, second, weight, credit = map(np.array, zip(*pairs, strict=True))
    pull = weight * (credit - (value := np.average(credit, weights=weight))) / weight.sum()
    error = np.linalg.norm(np.bincount(first, pull, n) + np.bincount(second, pull, n))
    found = concordance(survival_outcome(time, event), risks, "pycox", strata=strata, weights=weights, times=grid)
    assert (found.value, found.standard_error) == pytest.approx((value, error), rel=1e-12)


def test_a_row_without_a_stratum_or_a_weight_is_dropped():
    found = concordance(Y, RISK, "uno", strata=[None, *X[1:]], weights=[*W[:-1], np.nan])
    rest = concordance(Y[1:-1], RISK[1:-1], "uno", strata=X[1:-1], weights=W[1:-1])
    assert (found.rows_dropped, found.value, found.standard_error) == (2, rest.value, rest.standard_error)


def test_what_has_no_weight_is_counted():
    """G is 0 from time 5 of the training rows. The events at 5 and 6 have two pairs and one."""
    train = survival_outcome([1, 5], [1, 0])
    assert concordance(Y, RISK, "scikit-survival-ipcw", train=train).pairs_without_weight == 3
    assert brier_score(Y, SURVIVAL, GRID, "ipred", train=train).rows_without_weight.tolist() == [0, 0, 0, 0, 3, 3, 2]


def test_ipreds_brier_score():
    assert float(brier_score(Y, SURVIVAL[:, 3], [4], "ipred")) == printed(0.2990370370)
    assert integrated_brier_score(Y, SURVIVAL, GRID, "ipred").value == printed(0.2569302249)


def test_plain_censoring_weights_keep_tied_events_at_risk():
    """One of the 11 at risk at time 2 is censored, or one of the 8 that the events leave."""
    weights = [
        brier_score(Y, SURVIVAL, GRID, censoring=each).weights[6] for each in ("plain-kaplan-meier", "kaplan-meier")
    ]
    assert weights == pytest.approx([11 / 10, 8 / 7])


def test_a_forest_of_censoring_needs_censored_rows_to_draw_anything():
    y, stream = survival_outcome(TIME, np.ones(12)), RRandom(1)
    found = brier_score(
        y, SURVIVAL, GRID, "randomForestSRC", censoring="forest", covariates=RISK[:, None], random_state=stream
    )
    assert found.values == pytest.approx((((TIME[:, None] > GRID) - SURVIVAL) ** 2).mean(axis=0))
    assert stream.runif() == RRandom(1).runif()


def test_stratified_logrank():
    assert float(logrank(Y, RISK > 4, strata=X)) == printed(4.2043369475)


def test_limits_of_the_curves():
    curve = kaplan_meier(Y)
    assert (curve(4), *(limit[3] for limit in curve.interval())) == printed(0.4571428571, 0.2348542565, 0.8898267160)
    hazard = nelson_aalen(Y)
    assert hazard.standard_errors[0] == pytest.approx(1 / 12)
    assert [limit[0] for limit in hazard.interval()] == pytest.approx([0, (1 + 1.959964) / 12])


@pytest.mark.parametrize(
    ("event", "median"), [([1, 1, 1, 1], 2.5), ([1, 1, 0, 1], 3), ([1, 1, 0, 0], 2), ([1, 0, 0, 0], np.nan)]
)
def test_the_median_of_a_curve_that_rests_at_a_half(event, median):
    np.testing.assert_equal(kaplan_meier(survival_outcome([1, 2, 3, 4], event)).median, median)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: concordance(Y, RISK, strata=X[:3]), "strata has 3 rows"),
        (lambda: concordance(Y, RISK, strata=np.c_[X, X]), "one label for each row"),
        (lambda: concordance(Y, RISK, weights=-W), "position 0 is -1"),
        (lambda: concordance(Y, SURVIVAL, times=[1, 2]), "each of the 2 times"),
        (lambda: logrank(Y, X, rho=np.inf), "rho must be"),
        (lambda: kaplan_meier(Y).interval(conf_int=95), "such as 0.95"),
        (lambda: kaplan_meier(Y).interval("loglog"), "conf_type must be one of"),
        (lambda: brier_score(Y, SURVIVAL, GRID, "randomForestSRC", censoring="forest"), "need covariates"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_time_at_which_a_forests_g_is_0_for_all_rows_costs_r_its_integral():
    y, survival = survival_outcome([0, 3, 2], [1, 0, 0]), np.full((3, 3), 0.5)
    given = {"censoring": "forest", "covariates": np.zeros((3, 1)), "random_state": 0}
    as_r, right = (
        integrated_brier_score(y, survival, [1, 1.3, 4], "randomForestSRC", r_defects=each, **given)
        for each in (True, False)
    )
    assert np.isnan(as_r.value)
    assert right.curve.values == pytest.approx([0.25, 0.25, 0.25 / 3])
