"""`logrankscore` in nodes whose scores are all equal, where R's rounding chooses the split. The data are simulated."""

import itertools

import numpy as np
import pandas as pd
import pytest

from parity.ground.case import Case
from tests.live import assert_agrees

ROWS = pd.DataFrame(itertools.product([1.0, 2, 3, 4], [1.0, 2, 3], [0, 1]), columns=["x", "time", "event"])


def samples_of_equal_scores(n):
    """Rows x samples of size n, and the variance that each is left with by rounding."""
    rng = np.random.default_rng(n)
    counts = rng.multinomial(n, rng.dirichlet(np.full(len(ROWS), 0.1), 150_000))
    members = np.tile(ROWS.index, len(counts)).repeat(counts.ravel()).reshape(-1, n)
    x, time, event = ROWS.to_numpy().T[:, members]
    ranks = (time[:, np.newaxis] <= time[..., np.newaxis]).sum(axis=2)
    scores = event - np.take_along_axis((event / (n - ranks + 1)).cumsum(axis=1), ranks - 1, axis=1)
    variance = (scores**2).cumsum(axis=1)[:, -1] - scores.cumsum(axis=1)[:, -1] ** 2 / n
    is_kept = (np.ptp(scores, axis=1) < 1e-9) & (np.ptp(x, axis=1) > 0) & (variance != 0)
    return counts[is_kept].T, variance[is_kept]


@pytest.mark.parametrize("n", [11, 13, 17])
def test_the_splits_are_rs_whether_the_variance_rounds_up_or_down(live_r, n):
    samples, variance = samples_of_equal_scores(n)
    assert variance.min() < 0 < variance.max()
    samp, rng = samples.repeat(6, axis=1), np.random.default_rng(0)  # so that the predictors come in several orders
    arguments = {"ntree": samp.shape[1], "nodesize": 1, "bootstrap": "by.user", "splitrule": "logrankscore"}
    with_others = ROWS.assign(z=rng.normal(size=len(ROWS)), w=rng.integers(0, 2, len(ROWS)))
    for train, kind in itertools.product([ROWS, with_others], [float, "category"]):
        data = {"train": train.astype({"x": kind}), "samp": samp}
        case = Case("equal scores", "forest", data, arguments | {"mtry": train.shape[1] - 2}, 1)
        assert_agrees(live_r, case)
