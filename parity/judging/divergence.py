"""Sets outputs against R's, in order, and stops at the first that differs."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from parity.ground.case import Array, Outputs
from parity.ground.output import Output
from parity.ground.tolerances import Tolerance
from parity.ground.verdict import Divergence, Status


def compare(outputs: Iterable[Output], r: Outputs, other: Outputs) -> tuple[Status, Divergence | None]:
    """Everything that R gave must be matched."""
    compared = [output for output in outputs if output.name in r]
    if not compared:
        return Status.NOT_RUN, None
    for output in compared:
        if divergence := find_divergence(output, r, other):
            return Status.DIFFERS, _earliest(compared, r, other) if output.moment else divergence
    identical = all(_equal(r[output.name], other[output.name]).all() for output in compared)
    return Status.IDENTICAL if identical else Status.WITHIN_TOLERANCE, None


def _earliest(outputs: Iterable[Output], r: Outputs, other: Outputs) -> Divergence:
    """A wrong stage weight spoils the trees after it, so it is the one to name though trees are listed first."""
    found = [
        (output.moment(divergence.position[0], r) if divergence.position else (np.inf,), divergence)
        for output in outputs
        if output.moment and (divergence := find_divergence(output, r, other))
    ]
    return min(found, key=lambda pair: pair[0])[1]


def find_divergence(output: Output, r: Outputs, other: Outputs) -> Divergence | None:
    expected, actual, tolerance = r[output.name], other.get(output.name), str(output.tolerance)
    if actual is None or actual.ndim != expected.ndim or actual.dtype.names != expected.dtype.names:
        return Divergence(output.name, "shape", _size(expected), _size(actual), tolerance, expected.size, expected.size)
    # Where the sizes differ, a difference in the part they share is still the better clue.
    shared: Any = (*(slice(min(sizes)) for sizes in zip(expected.shape, actual.shape, strict=True)), ...)
    outside = ~close(expected[shared], actual[shared], output.tolerance)
    if not outside.any():
        if expected.shape == actual.shape:
            return None
        missed = abs(expected.size - actual.size)
        return Divergence(output.name, "shape", _size(expected), _size(actual), tolerance, missed, expected.size)

    def describe(flat_index: Any) -> tuple[str, float | str, float | str]:
        index = np.unravel_index(flat_index, outside.shape)
        where = ", ".join(axis(int(position), r) for axis, position in zip(output.axes, index, strict=True))
        show = output.show or _plain
        return where, show(expected[index]), show(actual[index])

    first, worst, margin = int(outside.argmax()), "", np.inf
    if output.margin:
        margin = output.margin(first, r, other)
    if not output.tolerance.is_exact:
        with np.errstate(all="ignore"):
            gap = np.nan_to_num(np.abs(actual[shared] / expected[shared] - 1), nan=np.inf)
            margin = np.abs(actual[shared] - expected[shared]).max() / np.abs(expected).max()
        if (largest := np.where(outside, gap, 0).argmax()) != first:
            worst = "{}: {} against {}".format(*describe(largest))
    known_margin = float(margin) if np.isfinite(margin) else None
    position = tuple(map(int, np.unravel_index(first, outside.shape)))
    counts = int(outside.sum()), expected.size
    return Divergence(output.name, *describe(first), tolerance, *counts, worst, known_margin, position)


def _equal(expected: Array, actual: Array) -> Array:
    if expected.dtype.names:
        return np.logical_and.reduce([_equal(expected[name], actual[name]) for name in expected.dtype.names])  # type: ignore[no-any-return]
    return np.asarray((expected == actual) | ((expected != expected) & (actual != actual)))  # NaN equals NaN


def close(expected: Array, actual: Array, tolerance: Tolerance) -> Array:
    if tolerance.is_exact:
        return _equal(expected, actual)
    return np.asarray(np.isclose(actual, expected, tolerance.relative, tolerance.absolute, equal_nan=True))


def _size(values: Array | None) -> str:
    return "nothing" if values is None else f"{' x '.join(map(str, values.shape)) or 1} values"


def _plain(value: Any) -> float | str:
    plain: float | str = value.item()
    return plain if isinstance(plain, str) or np.isfinite(plain) else str(plain).replace("nan", "NA")
