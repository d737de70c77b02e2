from pathlib import Path

import numba
import numpy as np

from pyimpl.jit.longsum import long_sum


@numba.njit
def total(terms):
    return long_sum(terms)


def test_it_rounds_to_64_bits_and_not_to_53_or_exactly():
    assert total(np.array([1, 2**-53, 2**-53])) == 1 + 2**-52
    assert total(np.array([1] + [2**-65] * 2**14)) == 1


def test_it_equals_rs_sum(r_session):
    rng = np.random.default_rng(0)
    kinds = (
        lambda n: rng.random(n),
        lambda n: np.full(n, 1 / n),
        lambda n: rng.normal(size=n) * 10.0 ** rng.integers(-25, 3, n),
        lambda n: rng.choice([-1, 1], n) * 2.0 ** rng.choice([0, 1, -1, -52, -53, -63, -64, -65, -120], n),
    )
    # Taking the rounded sum away again lays bare the bits that only long double keeps.
    vectors = [kind(n) for kind in kinds for n in rng.integers(1, 300, 1000)]
    vectors += [np.append(terms, -total(terms)) for terms in vectors]
    expected = r_session.call("sums", {"vectors": vectors}, [Path(__file__).with_name("classifiers.R")])
    np.testing.assert_array_equal([total(terms) for terms in vectors], expected)
