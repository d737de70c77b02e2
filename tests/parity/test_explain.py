"""Figures and steps, against values that R gave and against a count of every pair."""

import functools
import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from parity import datasets
from parity.explain import Match, brier_variants, concordance_variants, explain_brier, explain_concordance
from parity.ground.frames import outcome_of, predictors_of
from parity.procedures.conventions.brier import BrierMetric
from parity.procedures.conventions.concordance import ConcordanceMetric
from pyimpl import RandomSurvivalForest, survival_outcome
from tests.pyimpl.worked_example import RISK, Y, survival_at

TIMES = np.arange(1, 7)
SURVIVAL = survival_at(TIMES)


def changes(explanation, *groups):
    by_switch = {switch: step.change for step in explanation.steps for switch in step.switches}
    return [sum(by_switch[switch] for switch in group.split()) for group in groups]


def tie_heavy(seed, n=40):
    rng = np.random.default_rng(seed)
    time = rng.integers(1, 8, n) + rng.choice([0, 0, 1e-12], n)
    return survival_outcome(time, rng.random(n) < 0.6), rng.integers(1, 5, n) + rng.choice([0, 5e-10, 5e-9], n)


def test_the_worked_example_under_every_convention():
    in_r = {
        "harrell": 55 / 62,
        "uno": 490 / 621,
        "randomForestSRC": 59 / 68,
        "randomForestSRC+complement": 9 / 68,
        "randomForestSRC-uno": 174 / 223,
        "pec": 347 / 439,
        "yosefian2015": 57 / 62,
        "scikit-survival-ipcw": 3973 / 4904,
    }
    variants = concordance_variants(Y, RISK)
    assert {label: variants[label] for label in in_r} == pytest.approx(in_r, rel=1e-12)
    assert "pec+reversed" in variants  # tied events keep it from being 1 - C
    assert "harrell+reversed" not in variants
    in_r = {
        "pec": 0.166942,
        "pec-cox": 0.150644,
        "scikit-survival+accepted-times": 0.2344125,
    }
    variants = brier_variants(Y, SURVIVAL, TIMES, covariates=RISK[:, np.newaxis])
    assert {label: variants[label] for label in in_r} == pytest.approx(in_r, abs=5e-7)
    at_events = brier_variants(Y, SURVIVAL[:, [0, 1, 3, 4]], [1, 2, 4, 5])
    assert at_events["randomForestSRC+area"] == pytest.approx(0.878412741230, abs=1e-12)
    assert brier_variants(Y, SURVIVAL, TIMES, start=1.5, end=4.5)["pec+r-defects"] == pytest.approx(0.170104, abs=5e-7)
    assert brier_variants(Y, SURVIVAL, TIMES, at=2)["scikit-survival"] == pytest.approx(0.27088)


@pytest.mark.parametrize(
    ("value", "matches"),
    [
        ("0.887", ("harrell", "scikit-survival", "lifelines", "Hmisc", "ranger")),
        ("0.79", ("uno", "pec")),
        ("0.868", ("randomForestSRC",)),
        ("0.790", ("pec",)),
        ("79.0%", ("pec",)),
        ("79.0", ("pec",)),
        ("0.1324", ("randomForestSRC+complement",)),
        ("0.79000000", ()),
    ],
)
def test_a_value_is_matched_to_its_printed_digits(value, matches):
    explanation = explain_concordance(Y, RISK, value=value)
    assert explanation.matches == matches
    is_clear = Match.EXPLAINED if len(value) > 5 else Match.INCONCLUSIVE  # each has a neighbour within 0.02
    assert explanation.status == (is_clear if matches else Match.UNEXPLAINED)


def test_the_misplaced_weights_are_recognised():
    order = np.array([1, 2, 3, 4, 7, 9, 5, 6, 8, 10]) - 1
    assert explain_concordance(Y[order], RISK[order], value="0.852673492605").matches == (
        "randomForestSRC-uno+r-defects",
    )


def test_pairs_are_named_by_the_numbers_given():
    steps = explain_concordance(Y, RISK, between=("harrell", "randomForestSRC"), rows=range(101, 111)).steps
    tied_events = steps[0]
    assert (tied_events.n_touched, tied_events.after) == (3, pytest.approx((27.5 + 1.5) / 34))
    assert [each.rows for each in tied_events.culprits] == [(102, 103), (102, 104), (103, 104)]
    assert [each.rows for each in steps[1].culprits] == [(102, 104)]


def score_of_pair(y, risk, i, j, recipe):
    """A pair's weight and weighted credit without censoring weights, from the table in docs/metrics.md."""
    same_time = abs(y["time"][i] - y["time"][j]) <= (0 if recipe["time_ties"] == "exact" else 1e-9)
    same_risk = abs(risk[i] - risk[j]) <= recipe["risk_tolerance"]
    if same_time and y["event"][i] and y["event"][j]:
        if same_risk and recipe["tied_match_in"]:
            return 1, 1
        credit = float(risk[i] > risk[j]) if recipe["tied_events_in_row_order"] and not same_risk else 0.5
        counts = recipe["tied_outcome_in"]
    else:
        if not y["event"][i] if same_time else y["time"][j] < y["time"][i]:
            i, j = j, i
        lower = recipe["tied_censoring_credit"] if same_time else 0
        credit, counts = 0.5 if same_risk else 1 if risk[i] > risk[j] else lower, y["event"][i]
    return (1, credit) if counts and (recipe["tied_predictions_in"] or not same_risk) else (0, 0)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("convention", "switch", "value"),
    [
        ("lifelines", "tied_predictions_in", False),
        ("lifelines", "tied_outcome_in", True),
        ("lifelines", "tied_match_in", True),
        ("lifelines", "tied_censoring_credit", 0.5),
        ("lifelines", "risk_tolerance", 1e-8),
        ("lifelines", "time_ties", "survival"),
        ("randomForestSRC", "tied_events_in_row_order", True),
    ],
)
def test_the_pairs_blamed_are_those_that_a_full_count_finds(seed, convention, switch, value):
    y, risk = tie_heavy(seed)
    metric = ConcordanceMetric(y, risk)
    old = metric.recipe(convention)
    (step,) = metric.steps(old, new := {**old, switch: value})
    pairs = list(itertools.combinations(range(len(y)), 2))
    before, after = (np.array([score_of_pair(y, risk, *pair, recipe) for pair in pairs]) for recipe in (old, new))
    parts = (after - before) @ [-step.before, 1] / after[:, 0].sum()
    assert parts.sum() == pytest.approx(step.change)
    assert abs(step.culprits[0].change) == pytest.approx((parts * np.sign(step.change)).max())
    for culprit in step.culprits:
        assert culprit.change == pytest.approx(parts[pairs.index((culprit.rows[0] - 1, culprit.rows[1] - 1))])
    if switch != "time_ties":  # which also counts pairs that become tied but keep their score
        assert step.n_touched == (before != after).any(axis=1).sum()


def test_reweighted_events_and_stretches_of_time_account_for_their_step():
    (step,) = explain_concordance(Y, RISK, between=("harrell", "uno")).steps
    assert step.n_touched == 2
    # Row 9 is wrong in its one pair, and G(5-) is 4/9. The weights sum to 621/16.
    assert (step.culprits[0].rows, step.culprits[0].change) == ((9,), pytest.approx((16 - 81) * 55 / 62 / 621))
    steps = explain_brier(Y, SURVIVAL, TIMES, between=("scikit-survival", "pec")).steps
    (from_zero,) = (step for step in steps if "from_zero" in step.switches)
    assert [(each.times, each.change) for each in from_zero.culprits] == [((0, 1), pytest.approx(from_zero.change))]


@pytest.mark.parametrize(("name", "seed"), [("concordance", 0), ("brier", 0), ("brier", 1)])
def test_steps_add_up_between_any_two_conventions(name, seed):
    (y, risk), (train, _) = tie_heavy(seed), tie_heavy(seed + 10, 60)
    times = np.array([1.5, 3, 4, 7, 9])
    if name == "concordance":
        metric = ConcordanceMetric(y, risk, train, tau=5)
    else:
        metric = BrierMetric(y, np.exp(-np.outer(risk, times) / 10), times, train, risk[:, np.newaxis], start=0.5)
    variants = {figure.label: figure.value for figure in metric.figures()}
    sampled = np.random.default_rng(seed).choice(list(variants), (25, 2))
    for start, end in [*itertools.permutations(metric.conventions, 2), *sampled]:
        steps = metric.steps(metric.recipe(start), metric.recipe(end))
        gap = Fraction(variants[end]) - Fraction(variants[start])
        assert sum(Fraction(step.after) - Fraction(step.before) for step in steps) == gap
        assert math.fsum(step.change for step in steps) == pytest.approx(gap, abs=1e-15)
        assert all(len(step.switches) == 1 for step in steps)
        assert all(each.change * step.change > 0 for step in steps for each in step.culprits)


def test_a_switch_that_leaves_no_pair_shares_a_step_with_the_next():
    metric = ConcordanceMetric(survival_outcome([1, 1], [1, 1]), [2, 2])
    start = {**metric.recipe("lifelines"), "tied_outcome_in": True}
    (step,) = metric.steps(start, {**start, "tied_outcome_in": False, "tied_match_in": True})
    assert (list(step.switches), step.before, step.after) == (["tied_outcome_in", "tied_match_in"], 0.5, 1)


def test_a_hundred_thousand_rows():
    rng = np.random.default_rng(1)
    n = 100_000
    y, risk = survival_outcome(rng.integers(1, 50_000, n), rng.random(n) < 0.6), rng.random(n)
    step = explain_concordance(y, risk, between=("harrell", "randomForestSRC")).steps[0]
    deaths = np.unique(y["time"][y["event"]], return_counts=True)[1]
    assert step.n_touched == (deaths * (deaths - 1) // 2).sum()
    figures = explain_brier(y, np.outer(risk, [1, 0.5]), [1e4, 2e4]).figures
    assert "over 20,000,000 predictions" in next(each.reason for each in figures if each.label == "pec+every-time")


@functools.cache
def out_of_bag(name):
    frame = datasets.load(name).dropna()
    y = outcome_of(frame)
    return y, RandomSurvivalForest(ntree=300, seed=-1, random_state=1).fit(predictors_of(frame), y)


@pytest.mark.parametrize(
    ("name", "in_r"),
    [
        ("veteran", [0.70741, 0.70649, 0.70058, 0.70146]),
        ("pbc", [0.82353, 0.82350, 0.77338, 0.77348]),
        ("GBSG2", [0.69175, 0.69171, 0.67309, 0.69330]),
    ],
)
def test_from_harrell_to_the_error_rate_of_a_forest(name, in_r):
    y, forest = out_of_bag(name)
    steps = explain_concordance(y, forest.oob_prediction_, between=("harrell", "randomForestSRC-uno+r-defects")).steps
    assert [steps[0].before, steps[-2].before, steps[-1].before, steps[-1].after] == pytest.approx(in_r, abs=5e-6)


@pytest.mark.parametrize(
    ("name", "from_scikit_survival", "from_forest"),
    [
        ("veteran", [0.06385, -0.00001, 0.00309, -0.00053], [0.06309, 0.00020, 0.00312, -0.00001]),
        ("pbc", [0.13328, -0.00002, -0.00011, -0.00129], [0.12681, 0.00054, -0.00110, 0.00560]),
        ("GBSG2", [0.16420, -0.00011, 0.00058, -0.00119], [0.16118, 0.00080, 0.00048, 0.00103]),
    ],
)
def test_from_other_packages_to_pec(name, from_scikit_survival, from_forest):
    y, forest = out_of_bag(name)
    survival, grid, times = forest.oob_survival_function_, forest.unique_times_, np.unique(y["time"])
    at_times = np.insert(survival, 0, 1, axis=1)[:, np.searchsorted(grid, times, side="right")]
    found = explain_brier(y, at_times, times, between=("scikit-survival+accepted-times", "pec"))
    parts = changes(found, "event_weight", "rule", "from_zero within_follow_up grid")
    assert [found.steps[0].before, *parts] == pytest.approx(from_scikit_survival, abs=5e-6)
    found = explain_brier(y, survival, grid, between=("randomForestSRC", "pec+every-time"))
    parts = changes(found, "censoring event_weight", "rule", "from_zero within_follow_up divisor grid")
    assert [found.steps[0].before, *parts] == pytest.approx(from_forest, abs=5e-6)
