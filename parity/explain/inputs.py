"""Predictions from the files named on the command line, as the arguments of an explanation."""

import fnmatch
import math
import re
from argparse import Namespace
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from parity.errors import InputError
from parity.frames import outcome_of
from parity.reading import Cohort, cohort_from, find_column
from parity.reading.cells import Column
from parity.reading.columns import as_numbers, refuse_rows
from parity.reading.names import folded, listed, split_commas
from parity.reading.sheet import Sheet
from parity.reading.tables import load
from pyimpl.arrays import Array, Floats

_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:e[+-]?\d+)?")
_NUMBERINGS = (("V", 1), ("X", 1), ("", 0))
_ROUNDING_SLACK = 1e-9
_TIME_ARGUMENTS = ("start", "end", "at", "tau")
_R_DIGITS = 15
_HALF_A_DIGIT = 0.7  # with room for the error of reading the digits back
_TYPED_DIGITS = 11  # no time that was chosen by hand has more


def read_risks(options: Namespace) -> tuple[dict[str, Any], list[str]]:
    """The arguments of `explain_concordance`, and an account of the rows."""
    sheet = load(options.data, options.table)
    cohort = cohort_from(options, data=sheet, predictors=[])
    risk = _numbers(sheet, find_column(sheet.frame.columns, options.risk)).loc[cohort.rows].to_numpy()
    outcomes, statement = _outcomes(options, cohort, np.isnan(risk))
    _, horizon = exact_times(cohort.frame["time"], [], {"tau": options.horizon})
    return {**outcomes, "risk": risk, **horizon, "rows": cohort.rows}, statement


def read_curves(options: Namespace) -> tuple[dict[str, Any], list[str]]:
    """The arguments of `explain_brier`, and an account of the rows."""
    sheet = load(options.data, options.table)
    names = matching_columns(list(sheet.frame.columns), options.survival or options.risk)
    times = times_in(names) if options.times is None else _times_typed(options.times, names)
    # A row that lacks a covariate still counts for every convention but Cox's.
    has_covariates = bool(options.predictors or options.drop)
    chosen = {"drop": [*(options.drop or ()), *names]} if has_covariates else {"predictors": []}
    cohort = cohort_from(options, data=sheet, **chosen, keep_incomplete=True)
    chances = np.column_stack([_probabilities(sheet, name).loc[cohort.rows] for name in names])
    survival = chances if options.survival else 1 - chances
    outcomes, statement = _outcomes(options, cohort, np.isnan(survival).any(axis=1))
    if np.nanmean(survival[:, times.argmax()] - survival[:, times.argmin()]) > 0:
        advice = "If they are chances of an event, use --risk" if options.survival else "For survival, use --survival"
        raise InputError(f"By these columns survival would rise with time. {advice}; otherwise check their times.")
    statement.append(
        f"Predictions at times {listed(f'{time:g}' for time in times)}. "
        f"Follow-up ends at {cohort.frame['time'].max():g}."
    )
    covariates = cohort.frame.drop(columns=["time", "event"]) if has_covariates else None
    span = {"start": options.start, "end": options.horizon, "at": options.at}
    times, span = exact_times(cohort.frame["time"], times, span)
    return {**outcomes, "survival": survival, "times": times, "covariates": covariates, **span}, statement


def _outcomes(options: Namespace, cohort: Cohort, unpredicted: Array) -> tuple[dict[str, Any], list[str]]:
    """Rows with no prediction stay in, since each package has its own moment for dropping them."""
    outcomes, statement = {"y": outcome_of(cohort.frame)}, list(cohort.statement)
    if unpredicted.all():
        raise InputError("No row has both an outcome and its predictions. Check the columns named.")
    if unpredicted.any():
        statement.append(
            f"Scored: {np.sum(~unpredicted):,}. Dropped {unpredicted.sum():,} more for lack of a prediction. "
            f"Row numbers: {listed(cohort.rows[unpredicted], 5)}."
        )
    if options.train:
        train = cohort_from(options, data=options.train, table=None, predictors=[], drop=None, factors=None)
        outcomes["train"] = outcome_of(train.frame)
        statement += [f"Training data. {line}" for line in train.statement]
    return outcomes, statement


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


def _times_typed(typed: str, names: Sequence[str]) -> Floats:
    try:
        times = np.array([float(time) for time in typed.split(",")])
    except ValueError:
        raise InputError(f"--times takes numbers with commas between them, as in 365,730, not {typed!r}.") from None
    if len(times) != len(names):
        raise InputError(f"--times has {len(times)} for the {len(names)} columns {listed(names)}. Give one for each.")
    return times


def _numbers(sheet: Sheet, name: str) -> Column:
    if name in sheet.faults:
        raise InputError(sheet.faults[name])
    return as_numbers(sheet.frame[name])


def _probabilities(sheet: Sheet, name: str) -> Column:
    numbers = _numbers(sheet, name)
    refuse_rows(numbers.rename(name), (numbers - 0.5).abs() > 0.5 + _ROUNDING_SLACK, "a value that is no probability")
    return numbers
