"""The statistical judge, with pyimpl standing in for R. benchmarks/judge.py is the long form."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import ttest_ind

from benchmarks.judge import FORESTS, boosting, forest, on_other_seeds, remembered
from parity import datasets
from parity.candidates import CandidateError
from parity.case import Case
from parity.equivalence import judge_statistically
from parity.equivalence.intervals import mean_gap, row_gap
from parity.errors import NoAnswerError
from parity.options.margins import MARGINS
from parity.verdict import Status

CASE = Case("WHAS500", "forest", {"train": datasets.load("WHAS500")}, {"ntree": 20}, seed=3)
R = remembered(forest)


@pytest.mark.parametrize("label", FORESTS)
def test_only_the_right_forest_is_equivalent(label):
    found = judge_statistically(CASE, R, on_other_seeds(FORESTS[label]))
    assert found.status == (Status.EQUIVALENT if FORESTS[label] is forest else Status.DIFFERS)
    assert [interval.measure for interval in found.intervals] == ["C-index", "IBS", "per-row gap"]
    assert not found.follows_r


def test_boosting_is_equivalent_to_itself():
    found = judge_statistically(Case("", "adaboost", {"train": datasets.load("Pima")}), boosting, boosting)
    assert found.status == Status.EQUIVALENT
    assert [interval.measure for interval in found.intervals] == ["error", "sensitivity", "specificity", "per-row gap"]
    assert found.follows_r


def test_too_little_evidence_is_no_pass():
    other = on_other_seeds(forest)
    assert judge_statistically(CASE, R, other, MARGINS | {"c_index": 1e-4}, 10).status == Status.INCONCLUSIVE
    risks_alone = judge_statistically(CASE, R, lambda case: {"new_mortality": other(case)["new_mortality"]})
    assert risks_alone.status == Status.INCONCLUSIVE
    with pytest.raises(NoAnswerError, match="Too little data"):
        judge_statistically(replace(CASE, data={"train": CASE.data["train"][:45]}), forest, other)


@pytest.mark.parametrize(
    "spoil", [lambda values: values * np.nan, lambda values: values[1:], lambda values: values * 2]
)
def test_unusable_curves_are_refused(spoil):
    with pytest.raises(CandidateError, match="new_survival"):
        judge_statistically(CASE, R, lambda case: forest(case) | {"new_survival": spoil(forest(case)["new_survival"])})


def test_the_interval_for_a_mean_is_welchs():
    r, other = np.random.default_rng(1).normal([[0], [0.3]], [[1], [3]], (2, 12))
    interval, expected = mean_gap("", r, other, 1, 0.01), ttest_ind(other, r, equal_var=False).confidence_interval(0.98)
    assert (interval.low, interval.high) == pytest.approx(expected)


@pytest.mark.parametrize(("shift", "noise", "gap"), [(0, 0.1, 0), (0.05, 0.1, 0.05), (0, 0.2, 0.1), (0.03, 0.14, 0.05)])
def test_the_interval_for_the_per_row_gap_covers_the_truth(shift, noise, gap):
    generator = np.random.default_rng(2)
    intervals = [
        row_gap(generator.normal(0, 0.1, (10, 40)), generator.normal(shift, noise, (10, 40)), 0.5, 0.05)
        for _ in range(200)
    ]
    assert np.mean([each.low <= gap / 0.1 * each.r <= each.high for each in intervals]) >= 0.88
    assert np.mean([each.high - each.low for each in intervals]) < 0.07
