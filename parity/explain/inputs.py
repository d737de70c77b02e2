"""Predictions from the files named on the command line, as the arguments of an explanation."""

from argparse import Namespace
from collections.abc import Sequence
from typing import Any

import numpy as np

from parity.errors import InputError
from parity.ground.frames import outcome_of
from parity.reading import Cohort, cohort_from, find_column
from parity.reading.cells import Column
from parity.reading.columns import as_numbers, refuse_rows
from parity.reading.curves import exact_times, matching_columns, times_in
from parity.reading.names import listed
from parity.reading.sheet import Sheet
from parity.reading.tables import load
from pyimpl.arrays import Array, Floats

_ROUNDING_SLACK = 1e-9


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
