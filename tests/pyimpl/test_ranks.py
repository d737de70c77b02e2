import numpy as np
import pytest

from pyimpl.ranks import count_smaller, rank_columns, sorted_columns


@pytest.mark.parametrize("n", [0, 1, 300, 600, 5000, 70_000, 270_000])
def test_distinct_values_and_ranks_are_numpys(n):
    rng = np.random.default_rng(n)
    spread = rng.normal(size=n)
    columns = np.array(
        [
            spread,
            np.round(spread),
            np.round(300 * spread),
            1e9 + 1e-3 * spread,  # all one number in single precision
            np.where(spread > 2, -0.0, np.where(spread < -2, 0.0, spread**15)),
            1e300 * spread,
            np.sort(np.round(np.exp(3 * spread))),  # few values at first, and then many
            rng.choice([np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0, 5e-324], n),
            np.where(spread > 1, np.nan, spread),
        ]
    )
    before = columns.copy()
    parts = [(values.copy(), rows.copy()) for _, values, rows in sorted_columns(columns)]
    ascending, rows = map(np.concatenate, zip(*parts, strict=True))
    np.testing.assert_array_equal(ascending, np.sort(columns))
    np.testing.assert_array_equal(np.take_along_axis(columns, rows, 1), ascending)
    values, starts, places = rank_columns(columns)
    for column, found, own in zip(before, np.split(values, starts[1:-1]), places, strict=True):
        np.testing.assert_array_equal(found, np.unique(column[~np.isnan(column)]))
        np.testing.assert_array_equal(own, np.searchsorted(found, column))
    np.testing.assert_array_equal(columns, before)
    sought = np.hstack([columns, -columns[::-1], np.nextafter(columns, np.inf)])
    ranks = count_smaller(values, starts, sought)
    for own, asked, found in zip(np.split(values, starts[1:-1]), sought, ranks, strict=True):
        np.testing.assert_array_equal(found[~np.isnan(asked)], np.searchsorted(own, asked[~np.isnan(asked)]))
