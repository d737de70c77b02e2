"""Columns of predictions at several times, and the times that they stand for."""

import fnmatch
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from parity.errors import InputError
from parity.reading.names import find_column, folded, listed, split_commas
from pyimpl.arrays import Floats

_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:e[+-]?\d+)?")
_NUMBERINGS = (("V", 1), ("X", 1), ("", 0))
_TIME_ARGUMENTS = ("start", "end", "at", "tau")
_R_DIGITS = 15
_HALF_A_DIGIT = 0.7  # with room for the error of reading the digits back
_TYPED_DIGITS = 11  # no time that was chosen by hand has more


def matching_columns(columns: list[str], typed: Sequence[str]) -> list[str]:
    names: list[str] = []
    for pattern in split_commas(typed, columns):
        wildcard = folded(pattern).replace("[", "[[]")
        matching = [name for name in columns if "*" in pattern and fnmatch.fnmatchcase(folded(name), wildcard)]
        names += matching or [find_column(columns, pattern)]
    if not names:
        raise InputError("Name the columns of predictions, as in --survival 'S_*'.")
    return list(dict.fromkeys(names))


def times_in(names: Sequence[str]) -> Floats:
    # R and pandas number the unnamed columns of a matrix like this.
    if any(list(names) == [f"{prefix}{k + first}" for k in range(len(names))] for prefix, first in _NUMBERINGS):
        raise InputError(f"The names {listed(names, 3)} may only count the columns. Give their times with --times.")
    numbers = [_NUMBER.findall(name) for name in names]
    if unclear := [name for name, found in zip(names, numbers, strict=True) if len(found) != 1]:
        raise InputError(f"The name {unclear[0]!r} does not hold one time. Give the columns' times with --times.")
    return np.array([float(found[0]) for found in numbers])


def exact_times(observed: ArrayLike, times: ArrayLike, arguments: Mapping[str, Any]) -> tuple[Floats, dict[str, Any]]:
    """`times`, and the times among `arguments`, as they were before R printed them with 15 digits.

    An observed time that lost its last digits can fall just before its own event.
    """
    named = {name: arguments[name] for name in _TIME_ARGUMENTS if isinstance(arguments.get(name), float)}
    times, singles, known = np.asarray(times, float), np.array(list(named.values())), np.unique(observed)
    if all(_survives(time, _TYPED_DIGITS) for time in (*times, *singles)):
        return times, dict(arguments)
    times = _restored(times, known)
    singles = _restored(singles, np.union1d(known, times))
    return times, {**arguments, **dict(zip(named, singles.tolist(), strict=True))}


def _restored(times: Floats, known: Floats) -> Floats:
    """Each time, or the nearest of the sorted `known` times if one of the two is the other as R prints it."""
    restored = times.copy()
    for at, (time, after) in enumerate(zip(times.tolist(), np.searchsorted(known, times), strict=True)):
        nearest = min(known[max(after - 1, 0) : after + 1].tolist(), key=lambda each: abs(each - time))
        if math.isfinite(time) and time > 0 and (_survives(time, _R_DIGITS) or _survives(nearest, _R_DIGITS)):
            last_digit = 10.0 ** (math.floor(math.log10(time)) + 1 - _R_DIGITS)
            restored[at] = nearest if abs(nearest - time) < _HALF_A_DIGIT * last_digit else time
    return restored


def _survives(time: float, digits: int) -> bool:
    return bool(float(f"{time:.{digits}g}") == time)
