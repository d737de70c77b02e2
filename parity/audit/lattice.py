"""Finds three whole numbers that meet a set of linear inequalities, or shows that none do."""

from collections.abc import Iterator, Sequence

import numpy as np

from pyimpl.arrays import Array, Floats, Ints

# (a, b, c, d) stands for a x + b y + c z + d >= 0. Each term must fit in 63 bits.
Inequality = tuple[int, ...]

_BATCH = 2048
_MOST_BATCHES = 10_000
_SLACK = 1e-3  # for bounds on x and y, which only narrow the search and so may be rough


class TooThinError(Exception):
    """The region is a sheet so wide and thin that searching it would take too long."""


def find_point(inequalities: Sequence[Inequality]) -> tuple[int, int, int] | None:
    """The region must be bounded. Eliminating z and then y leaves only the x and y that are worth trying."""
    on_x_and_y = _eliminate(inequalities, 2)
    on_x = _eliminate(on_x_and_y, 1)
    first = max(-(d // a) for a, _, _, d in on_x if a > 0)
    last = min(d // -a for a, _, _, d in on_x if a < 0)
    if any(d < 0 for a, _, _, d in on_x if not a):
        return None
    exact = np.array(inequalities, np.int64)
    for batch, (x, y) in enumerate(_candidates(first, last, np.array(on_x_and_y, np.float64))):
        if batch == _MOST_BATCHES:
            raise TooThinError
        rest, c = exact[:, :1] * x + exact[:, 1:2] * y + exact[:, 3:], exact[:, 2]
        least = (-(rest[c > 0] // c[c > 0, np.newaxis])).max(axis=0)
        most = (rest[c < 0] // -c[c < 0, np.newaxis]).min(axis=0)
        if (fits := (least <= most) & (rest[c == 0] >= 0).all(axis=0)).any():
            at = fits.argmax()
            return int(x[at]), int(y[at]), int(least[at])
    return None


def _eliminate(inequalities: Sequence[Inequality], k: int) -> list[Inequality]:
    """Fourier and Motzkin's method: each lower bound on variable k must lie below each upper bound."""
    lower, upper = [each for each in inequalities if each[k] > 0], [each for each in inequalities if each[k] < 0]
    combined = (
        (p[k] * q[0] - q[k] * p[0], p[k] * q[1] - q[k] * p[1], 0, p[k] * q[3] - q[k] * p[3])
        for p in lower
        for q in upper
    )
    return list({*combined, *(each for each in inequalities if not each[k])})


def _candidates(first: int, last: int, on_x_and_y: Floats) -> Iterator[tuple[Ints, Ints]]:
    def bounds_on_y(rows: Floats, x: Ints) -> Array:
        return -(rows[:, :1] * x + rows[:, 3:]) / rows[:, 1:2]

    lower, upper = on_x_and_y[on_x_and_y[:, 1] > 0], on_x_and_y[on_x_and_y[:, 1] < 0]
    for start in range(first, last + 1, _BATCH):
        x = np.arange(start, min(start + _BATCH, last + 1))
        least = np.ceil(bounds_on_y(lower, x).max(axis=0) - _SLACK).astype(np.int64)
        most = np.floor(bounds_on_y(upper, x).min(axis=0) + _SLACK).astype(np.int64)
        ends = np.cumsum(np.maximum(most - least + 1, 0))
        for offset in range(0, ends[-1], _BATCH):
            place = np.arange(offset, min(offset + _BATCH, ends[-1]))
            owner = np.searchsorted(ends, place, side="right")
            yield x[owner], most[owner] - (ends[owner] - 1 - place)
