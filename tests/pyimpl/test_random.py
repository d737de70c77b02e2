"""The expected values are R 4.5.3's, each straight after set.seed."""

import copy

import numpy as np
import pytest

from pyimpl import RRandom


def test_seeding_and_uniforms():
    stream = RRandom(42)
    assert stream.random_seed[:4].tolist() == [10403, 624, 507561766, 1260545903]
    assert stream.runif(2).tolist() == [0.91480604349635541, 0.93707541329786181]


@pytest.mark.parametrize(
    ("arguments", "rejection", "rounding"),
    [
        ((10,), [1, 5, 10, 8, 2, 4, 6, 9, 7, 3], [10, 9, 3, 6, 4, 8, 5, 1, 2, 7]),
        ((10, 8, True), [1, 5, 1, 9, 10, 4, 2, 10], [10, 10, 3, 9, 7, 6, 8, 2]),
        ((100_000, 3), [61413, 54425, 99556], [91481, 93707, 28614]),
        (([-1, 1], 6, True, [0.5, 0.5]), [-1, -1, 1, -1, -1, -1], [-1, -1, 1, -1, -1, -1]),
        ((5, 5, False, [1, 2, 2, 3, 2]), [1, 5, 4, 2, 3], [1, 5, 4, 2, 3]),
    ],
)
def test_sample(arguments, rejection, rounding):
    assert RRandom(42).sample(*arguments).tolist() == rejection
    assert RRandom(42, sample_kind="Rounding").sample(*arguments).tolist() == rounding


def test_a_count_loses_its_fraction_as_in_r():
    drawn = RRandom(7).sample(532, 0.7 * 532)
    assert (len(drawn), drawn[:3].tolist(), drawn[-2:].tolist()) == (372, [298, 467, 415], [239, 97])
    assert len(RRandom(7).sample(100, 0.29 * 100)) == 28
    assert RRandom(7).sample(5.5).tolist() == RRandom(7).sample(5, np.float32(5.5)).tolist() == [2, 3, 4, 5, 1]
    assert RRandom(7).runif(2.9).round(7).tolist() == [0.9889093, 0.3977455]


def test_set_seed_starts_again_and_a_copy_goes_its_own_way():
    stream = RRandom(7)
    stream.sample(1000)
    stream.set_seed(42)
    twin = copy.deepcopy(stream)
    assert stream.runif()[0] == twin.runif()[0] == 0.91480604349635541


def test_runif_agrees_with_r_over_a_range(r_session, tmp_path):
    script = tmp_path / "draw.R"
    script.write_text("draw <- function() { set.seed(-5); c(runif(700, -3, 1e6), runif(2, 4, 4), runif(1)) }")
    stream = RRandom(-5)
    ours = np.concatenate([stream.runif(700, -3, 1e6), stream.runif(2, 4, 4), stream.runif()])
    np.testing.assert_array_equal(ours, r_session.call("draw", scripts=[script]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RRandom(1.5), "whole number"),
        (lambda: RRandom(2**31), "whole number"),
        (lambda: RRandom(1, "old"), "'Rejection', 'Rounding'"),
        (lambda: RRandom(1).sample(3, 4), "replace=True"),
        (lambda: RRandom(1).sample([], 1, replace=True), "Cannot take"),
        (lambda: RRandom(1).sample(3, 2, prob=[1, 1]), "each of the 3 items"),
        (lambda: RRandom(1).sample(3, 2, prob=[1, 0, 0]), "Too few"),
        (lambda: RRandom(1).runif(1, 2, 1), "min <= max"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()
