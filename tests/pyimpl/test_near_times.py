"""Runs of times or risks in which each is within randomForestSRC's tolerance of the next, but the ends are not."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from parity.ground.case import Case
from pyimpl import survival_outcome
from pyimpl.forest.competing.errors import CauseError
from pyimpl.forest.survival.errors import ConcordanceError
from pyimpl.metrics import concordance
from pyimpl.outcome import Causes, Outcome
from tests.live import assert_agrees

R_SCRIPT = Path(__file__).with_name("forest.R")
# R changes its method above 500 rows or 250 events.
each_size = pytest.mark.parametrize("n", [12, 60, 450, 500, 501, 1100])
with_and_without_weights = pytest.mark.parametrize("is_weighted", [False, True])


def crowded(n, n_causes, is_weighted):
    rng = np.random.default_rng(n)
    time = rng.integers(0, n // 6, n) + rng.integers(0, 5, n) * 0.6e-9
    risks = np.where(rng.random((n, 1)) < 0.1, np.nan, rng.random((n, n_causes)) * n * 0.4e-9)
    weight = (1 + rng.random(n)) * (rng.random(n) > 0.1) if is_weighted else None
    return time, rng.permutation(np.arange(n) % (n_causes + 1)), risks, weight


def in_r(r_session, time, status, risks, weight):
    arguments = {"time": time, "status": status, "risks": risks} | ({} if weight is None else {"weight": weight})
    return r_session.call("concordance_errors", arguments, [R_SCRIPT])


@each_size
@with_and_without_weights
def test_the_error_of_each_cause_is_that_of_r(r_session, n, is_weighted):
    time, status, risks, weight = rows = crowded(n, 2, is_weighted)
    ours = CauseError(np.array([1, 2]), Causes(time, status), weight).errors(risks.T[np.newaxis])[0]
    assert_allclose(ours, in_r(r_session, *rows), rtol=1e-12, equal_nan=False)


@each_size
@with_and_without_weights
def test_the_error_of_survival_is_that_of_r(r_session, n, is_weighted):
    time, status, risks, weight = rows = crowded(n, 1, is_weighted)
    error_rate = ConcordanceError(Outcome(time, status == 1), weight if is_weighted else np.ones(n))
    assert error_rate.errors(risks.T[np.newaxis]).item() == pytest.approx(in_r(r_session, *rows), rel=1e-12)


@each_size
def test_the_convention_is_that_of_r(r_session, n):
    time, status, risks, _ = rows = crowded(n, 1, False)
    found = concordance(survival_outcome(time, status), risks[:, 0], "randomForestSRC")
    assert 1 - found.value == pytest.approx(in_r(r_session, *rows), rel=1e-12)


@pytest.mark.parametrize(("n", "censored"), [(300, 0.05), (560, 0.6), (900, 0.6)])
@pytest.mark.parametrize("use_uno", [False, True])
@pytest.mark.parametrize(("procedure", "n_causes"), [("forest", 1), ("competing-forest", 2)])
def test_a_forest_counts_its_rows_as_r_does(live_r, procedure, n_causes, use_uno, n, censored):
    """With so few trees many rows are never out of bag. R counts those too in choosing its method."""
    rng = np.random.default_rng(n)
    time = rng.integers(1, 9, 2 * n) * 1e-4 + rng.integers(0, 5, 2 * n) * 0.6e-9
    event = rng.integers(1, n_causes + 1, 2 * n) * (rng.random(2 * n) > censored)
    rows = pd.DataFrame({"time": time, "event": event, "a": rng.random(2 * n), "b": rng.random(2 * n)})
    data = {"train": rows[:n], "test": rows[n:].mask(rng.random((n, 4)) < 0.05)}
    case = Case("crowded", procedure, data, {"ntree": 3, "use_uno": use_uno, "importance": True, "block_size": 2}, 1)
    assert_agrees(live_r, case)


@pytest.mark.parametrize(("in_row_order", "concordant"), [(False, 1 + 0.5 + 0.5), (True, 1 + 0 + 1)])
def test_the_ends_of_a_run_are_not_tied(in_row_order, concordant):
    """Only rows 0 and 2 are apart, and they are ranked rightly. Of the tied pairs, row order favours rows 1 and 2."""
    y = survival_outcome([1, 1 + 0.7e-9, 1 + 1.4e-9], [1, 1, 1])
    found = concordance(y, [2, 3, 1], "randomForestSRC", tied_events_in_row_order=in_row_order)
    assert (found.concordant, found.numerator, found.denominator) == (1, concordant, 3)
