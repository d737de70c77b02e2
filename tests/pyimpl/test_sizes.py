"""Arguments that would take gigabytes, or overflow, are refused before any memory is taken."""

import numpy as np
import pandas as pd
import pytest

from pyimpl import AdaBoost, ClassificationTree, RandomSurvivalForest, RRandom, SurvivalTree, survival_outcome
from pyimpl.metrics import brier_score, concordance, integrated_brier_score
from pyimpl.resampling import prediction_error

N = 20_000
X = np.arange(N, dtype=float)[:, np.newaxis]
Y, CLASSES = survival_outcome(np.arange(N) % 50, np.arange(N) % 3 > 0), np.arange(N) % 2
IDS = pd.Categorical(np.arange(N))
HUGE = 10**5000


def stump():
    return SurvivalTree(nodedepth=0).fit(X, Y)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RandomSurvivalForest(sampsize=2 * 10**9).fit(X, Y), "sampsize.*1,000,000"),
        (lambda: RandomSurvivalForest(sampsize=2e9, samptype="swr").fit(X, Y), "sampsize.*1,000,000"),
        (lambda: RandomSurvivalForest(sampsize=10**6, samptype="swr").fit(X, Y), "Lower ntree or sampsize"),
        (lambda: RandomSurvivalForest(10**6, bootstrap="none").fit(X, Y), "Lower ntree"),
        (lambda: RandomSurvivalForest(10**6, sampsize=2).fit(X, Y), "Lower ntree"),
        (lambda: RandomSurvivalForest(HUGE).fit(X, Y), "ntree.*over 300 digits"),
        (lambda: RandomSurvivalForest(bootstrap="by.user", samp=np.full((N, 1), 10**5)).fit(X, Y), "total of samp"),
        (lambda: RandomSurvivalForest(n_jobs=10**9).fit(X, Y), "n_jobs.*1,024"),
        (lambda: SurvivalTree(ntime=range(10**10)).fit(X, Y), "ntime is a range"),
        (lambda: stump().predict_survival_function(X, times=np.arange(10**5)), "fewer times"),
        (lambda: stump().predict_by_nodesize(X, range(1, 10**12)), "nodesizes"),
        (lambda: AdaBoost(100_000).fit(X, CLASSES), "Lower iter"),
        (lambda: AdaBoost.m1(30, 100_000).fit(X, CLASSES), "Lower iter"),
        (lambda: AdaBoost(nu=HUGE).fit(X, CLASSES), "nu must be a finite number"),
        (lambda: ClassificationTree().fit(X, IDS), "20,000 classes"),
        (lambda: ClassificationTree(prune="deviance", folds=10**10).fit(X, CLASSES), "folds must"),
        (lambda: prediction_error(None, None, Y, "BootCv", B=10**6), "Lower B"),
        (lambda: prediction_error(None, None, Y, "cv5", B=10**6), "Lower B"),
        (lambda: brier_score(Y, X * 0, [1], "pec-cox", covariates=pd.DataFrame({"id": IDS})), "levels of 'id'"),
        (lambda: integrated_brier_score(Y, np.ones((N, 2)), [1, 2], end=HUGE), "end must hold numbers"),
        (lambda: concordance(Y, X[:, 0], tau=HUGE), "tau must hold numbers"),
        (lambda: RRandom(1).runif(2 * 10**9), "n must.*50,000,000"),
        (lambda: RRandom(1).runif(1, 0, HUGE), "limits"),
        (lambda: RRandom(1).sample(2 * 10**9), "size must.*50,000,000"),
        (lambda: RRandom(1).sample(5, 1e12, replace=True), "size must.*50,000,000"),
        (lambda: RRandom(1).sample(5, np.inf, replace=True), "size must"),
        (lambda: RRandom(1).sample(range(10**30), 1), "x is a range"),
    ],
)
def test_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(("sampsize", "drawn"), [(95.9, 96), (95.2, 95), (94.5, 94)])
def test_a_forest_rounds_sampsize_as_r_does(veteran, sampsize, drawn):
    assert RandomSurvivalForest(1, sampsize=sampsize).fit(*veteran).inbag_.sum() == drawn


def test_a_subsample_loses_its_fraction_as_in_pec(veteran):
    ours, expected = (prediction_error(None, *veteran, "BootCv", B=2, M=M, random_state=1) for M in (86.6, 86))
    np.testing.assert_array_equal(ours.estimate, expected.estimate)
