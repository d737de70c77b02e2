"""The statistical judge, with pyimpl standing in for R. benchmarks/judge.py is the long form."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import ttest_ind

from benchmarks.judge import FORESTS, on_other_seeds, remembered
from parity import datasets
from parity.comparing.statistical import judge_statistically
from parity.comparing.statistical.intervals import Distances, mean_gap
from parity.comparing.statistical.margins import MARGINS
from parity.comparing.statistical.permutation import FALSE_ALARMS, departure
from parity.errors import NoAnswerError
from parity.ground.case import Case
from parity.ground.verdict import Status
from parity.judging.candidates import CandidateError
from parity.judging.engines import run_pyimpl

WANTED = ("new_mortality", "new_survival")
CASE = Case("WHAS500", "forest", {"train": datasets.load("WHAS500")}, {"ntree": 20}, seed=3, wanted=WANTED)
R = remembered(run_pyimpl)


@pytest.mark.parametrize("label", FORESTS)
def test_only_the_right_forest_is_equivalent(label):
    found = judge_statistically(CASE, R, on_other_seeds(FORESTS[label]))
    assert found.status == (Status.EQUIVALENT if FORESTS[label] is run_pyimpl else Status.DIFFERS)
    assert [interval.measure for interval in found.intervals][:3] == ["C-index", "IBS", "per-row gap"]
    assert not found.follows_r


def test_boosting_is_equivalent_to_itself():
    case = Case("", "adaboost", {"train": datasets.load("Pima")}, wanted=("new_probability",))
    found = judge_statistically(case, run_pyimpl, run_pyimpl)
    assert found.status == Status.EQUIVALENT
    measures = ["error", "sensitivity", "specificity", "per-row gap", "spread", "worst row"]
    assert [interval.measure for interval in found.intervals] == measures
    assert found.follows_r


def test_too_little_evidence_is_no_pass():
    other = on_other_seeds(run_pyimpl)
    assert judge_statistically(CASE, R, other, MARGINS | {"c_index": 1e-4}, 10).status == Status.INCONCLUSIVE
    risks_alone = judge_statistically(CASE, R, lambda case: {"new_mortality": other(case)["new_mortality"]})
    assert (risks_alone.status, "no new_survival" in risks_alone.reason) == (Status.INCONCLUSIVE, True)
    with pytest.raises(NoAnswerError, match="Too little data"):
        judge_statistically(replace(CASE, data={"train": CASE.data["train"][:45]}), run_pyimpl, other)


@pytest.mark.parametrize(
    "spoil", [lambda values: values * np.nan, lambda values: values[1:], lambda values: values * 2]
)
def test_unusable_curves_are_refused(spoil):
    with pytest.raises(CandidateError, match="new_survival"):
        judge_statistically(CASE, R, lambda case: R(case) | {"new_survival": spoil(R(case)["new_survival"])})


def test_a_port_in_single_precision_on_a_finer_grid_is_equivalent():
    def port(case):
        outputs = run_pyimpl(replace(case, seed=-case.seed))
        times = np.repeat(outputs["times"], 2) + np.tile([0, 0.25], len(outputs["times"]))
        outputs |= {"times": times, "new_survival": np.repeat(outputs["new_survival"], 2, axis=1)}
        return {name: values.astype(np.float32) for name, values in outputs.items()}

    assert judge_statistically(CASE, R, port).status == Status.EQUIVALENT


def test_a_difference_within_the_margins_passes_only_if_they_suffice():
    def port(case):
        outputs = run_pyimpl(replace(case, seed=-case.seed))
        return outputs | {"new_survival": outputs["new_survival"] * 0.995}

    found = judge_statistically(CASE, R, port)
    assert (found.status, "new_survival, which sets" in found.reason) == (Status.DIFFERS, True)
    assert judge_statistically(CASE, R, port, margins_suffice=True).status == Status.EQUIVALENT


def test_runs_from_one_distribution_are_seldom_told_apart():
    generator = np.random.default_rng(3)
    chances = [departure({"x": tuple(generator.exponential(size=(2, 10, 30, 2)))})[0] for _ in range(300)]
    assert sum(chance <= FALSE_ALARMS for chance in chances) <= 3


def test_the_interval_for_a_mean_is_welchs():
    r, other = np.random.default_rng(1).normal([[0], [0.3]], [[1], [3]], (2, 12))
    interval, expected = mean_gap(r, other, 0.01), ttest_ind(other, r, equal_var=False).confidence_interval(0.98)
    assert (interval.low, interval.high) == pytest.approx(expected)


@pytest.mark.parametrize(("shift", "noise", "gap"), [(0, 0.1, 0), (0.05, 0.1, 0.05), (0, 0.2, 0.1), (0.03, 0.14, 0.05)])
def test_the_interval_for_the_per_row_gap_covers_the_truth(shift, noise, gap):
    generator = np.random.default_rng(2)
    sides = ((generator.normal(0, 0.1, (10, 40, 1)), generator.normal(shift, noise, (10, 40, 1))) for _ in range(200))
    intervals = [Distances(r, other, 0.01).gap((0, 1), 0.05)[0] for r, other in sides]
    assert np.mean([each.low <= gap <= each.high for each in intervals]) >= 0.88
    assert np.mean([each.high - each.low for each in intervals]) < 0.07
