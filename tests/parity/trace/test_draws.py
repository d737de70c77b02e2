import numpy as np
import pytest

from parity.trace.draws import draws_between
from pyimpl import RRandom


def after(n, seed=1):
    stream = RRandom(seed)
    stream.runif(n)
    return stream.random_seed


@pytest.mark.parametrize("start", [0, 1, 624, 700])
@pytest.mark.parametrize("n", [0, 1, 623, 624, 625, 1248, 400_000])
def test_counts_the_draws_up_to_the_limit(start, n):
    assert draws_between(after(start), after(start + n), n) == n
    assert draws_between(after(start), after(start + n), n - 1) is None


def test_states_that_no_draws_join():
    assert draws_between(after(0), after(5, seed=2), 10_000_000) is None
    assert draws_between(after(9), after(5), 10_000) is None
    assert draws_between(after(0), np.array([10407, 1, 2, 3, 4, 5, 6]), 10_000) is None
