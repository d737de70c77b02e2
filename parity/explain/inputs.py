"""Predictions from the files named on the command line, as the arguments of an explanation."""

import contextlib
import re
from argparse import Namespace
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.ground.frames import outcome_of
from parity.reading import Cohort, cohort_from, find_column
from parity.reading.cells import Column
from parity.reading.columns import as_factor, as_numbers, refuse_rows
from parity.reading.curves import exact_times, matching_columns, times_in
from parity.reading.names import listed, split_commas
from parity.reading.sheet import Sheet
from parity.reading.tables import load
from pyimpl.arrays import Floats

_ROUNDING_SLACK = 1e-9
_LAST_NUMBER = re.compile(r"\d+(?:\.\d+)?(?=\D*$)")


def read_outcomes(options: Namespace) -> tuple[dict[str, Any], list[str]]:
    """The arguments of `explain_kaplan_meier`, and an account of the rows."""
    cohort = cohort_from(options, predictors=[])
    at = exact_times(cohort.frame["time"], [], {"at": options.at})[1]
    return {"y": outcome_of(cohort.frame), **at}, list(cohort.statement)


def read_groups(options: Namespace) -> tuple[dict[str, Any], list[str]]:
    """The arguments of `explain_logrank`, and an account of the rows."""
    sheet = load(options.data, options.table)
    cohort = cohort_from(options, data=sheet, predictors=[])
    labels = {"groups": _labels(sheet, [options.group], cohort)}
    labels |= {"strata": _labels(sheet, options.strata, cohort)} if options.strata else {}
    outcomes, statement = _outcomes(
        options, cohort, np.any([each.isna() for each in labels.values()], axis=0), "a label"
    )
    return outcomes | labels, statement


def read_auc(options: Namespace) -> tuple[dict[str, Any], list[str]]:
    """The arguments of `explain_auc`, and an account of the rows."""
    sheet = load(options.data, options.table)
    cohort, name = cohort_from(options, data=sheet, predictors=[]), find_column(sheet.frame.columns, options.risk)
    risk = _numbers(sheet, name).loc[cohort.rows].to_numpy()
    outcomes, statement = _outcomes(options, cohort, np.isnan(risk))
    at = exact_times(cohort.frame["time"], _times_typed("--at", options.at), {})[0]
    others = _other_columns(sheet, options, cohort, [name])
    return {**outcomes, "risk": risk, "at": at, "rows": cohort.rows, "others": others}, statement


def read_risks(options: Namespace) -> tuple[dict[str, Any], list[str]]:
    """The arguments of `explain_concordance`, and an account of the rows."""
    sheet = load(options.data, options.table)
    cohort = cohort_from(options, data=sheet, predictors=[])
    if options.survival:
        names, times = _columns_by_time(sheet, options.survival, options.times)
        risk = _survival(sheet, names, times, cohort, are_risks=False)
    elif options.times or options.at is not None:
        raise InputError("--times and --at are for curves. Give --survival in place of --risk, or leave them out.")
    else:
        names, times = [find_column(sheet.frame.columns, options.risk)], np.empty(0)
        risk = _numbers(sheet, names[0]).loc[cohort.rows].to_numpy()
    by_row: dict[str, Any] = {"strata": _labels(sheet, options.strata, cohort)} if options.strata else {}
    if options.weights:
        weights = _numbers(sheet, name := find_column(sheet.frame.columns, options.weights)).loc[cohort.rows]
        refuse_rows(weights.rename(name), weights < 0, "a negative weight")
        by_row["weights"] = weights.to_numpy()
    is_missing = np.column_stack([pd.isna(each) for each in (risk, *by_row.values())]).any(axis=1)
    outcomes, statement = _outcomes(
        options, cohort, is_missing, "a prediction, stratum or weight" if by_row else "a prediction"
    )
    times, span = exact_times(cohort.frame["time"], times, {"tau": options.horizon, "at": options.at})
    rest = {"times": times if options.survival else None, "others": _other_columns(sheet, options, cohort, names)}
    return {**outcomes, "risk": risk, **by_row, **span, "rows": cohort.rows, **rest}, statement


def read_curves(options: Namespace) -> tuple[dict[str, Any], list[str]]:
    """The arguments of `explain_brier`, and an account of the rows."""
    sheet = load(options.data, options.table)
    names, times = _columns_by_time(sheet, options.survival or options.risk, options.times)
    # A row that lacks a covariate still counts for every convention but Cox's.
    has_covariates = bool(options.predictors or options.drop)
    chosen = {"drop": [*(options.drop or ()), *names]} if has_covariates else {"predictors": []}
    cohort = cohort_from(options, data=sheet, **chosen, keep_incomplete=True)
    survival = _survival(sheet, names, times, cohort, are_risks=not options.survival, can_be_risks=True)
    outcomes, statement = _outcomes(options, cohort, np.isnan(survival).any(axis=1))
    statement.append(
        f"Predictions at times {listed(f'{time:g}' for time in times)}. "
        f"Follow-up ends at {cohort.frame['time'].max():g}."
    )
    covariates = cohort.frame.drop(columns=["time", "event"]) if has_covariates else None
    span = {"start": options.start, "end": options.horizon, "at": options.at}
    times, span = exact_times(cohort.frame["time"], times, span)
    others = _other_curves(_other_columns(sheet, options, cohort, names), names, are_risks=not options.survival)
    predictions = {"survival": survival, "times": times, "others": others}
    return {**outcomes, **predictions, "covariates": covariates, "rows": cohort.rows, **span}, statement


def _columns_by_time(sheet: Sheet, patterns: Sequence[str], typed: str | None) -> tuple[list[str], Floats]:
    names = matching_columns(list(sheet.frame.columns), patterns)
    times = times_in(names) if typed is None else _times_typed("--times", typed)
    if len(times) != len(names):
        raise InputError(f"--times has {len(times)} for the {len(names)} columns {listed(names)}. Give one for each.")
    return names, times


def _survival(
    sheet: Sheet, names: Sequence[str], times: Floats, cohort: Cohort, are_risks: bool, can_be_risks: bool = False
) -> Floats:
    chances = np.column_stack([_probabilities(sheet, name).loc[cohort.rows] for name in names])
    survival = 1 - chances if are_risks else chances
    if np.nansum(survival[:, times.argmax()] - survival[:, times.argmin()]) > 0:
        if_risks = f"If they are chances of an event, {'use --risk' if can_be_risks else 'take them from 1'}"
        advice = "For survival, use --survival" if are_risks else if_risks
        raise InputError(f"By these columns survival would rise with time. {advice}; otherwise check their times.")
    return survival


def _labels(sheet: Sheet, typed: Sequence[str], cohort: Cohort) -> Column:
    """A level for each combination of these columns' values."""
    names = [find_column(sheet.frame.columns, each) for each in split_commas(typed, list(sheet.frame.columns))]
    if not names:
        raise InputError("Name a column for the groups or strata.")
    factors = pd.DataFrame({name: as_factor(_sound(sheet, name)) for name in names}).loc[cohort.rows]
    return factors.groupby(names, observed=True).ngroup()


def _other_columns(sheet: Sheet, options: Namespace, cohort: Cohort, taken: Sequence[str]) -> dict[str, Any]:
    """Those that a search may try, as numbers or else as labels. One that cannot be read is no explanation."""
    taken = [*taken, *(find_column(sheet.frame.columns, name) for name in (options.time, options.event))]
    found = {}
    for name in sheet.frame.columns.difference([*taken, *sheet.faults], sort=False):
        for reader in (as_numbers, as_factor):
            with contextlib.suppress(InputError):
                found[name] = reader(sheet.frame[name]).loc[cohort.rows]
                break
    return found


def _other_curves(columns: Mapping[str, Column], names: Sequence[str], are_risks: bool) -> dict[str, Floats]:
    """Other probabilities at the same times, as oob_365 and oob_730 are beside S_365 and S_730."""
    chances = {
        name: 1 - column.to_numpy() if are_risks else column.to_numpy()
        for name, column in columns.items()
        if column.dtype != "category" and column.dropna().between(0, 1).all()
    }
    if len(names) == 1:
        return chances
    sets: dict[str, dict[str, Floats]] = defaultdict(dict)
    for name, values in chances.items():
        if last := _LAST_NUMBER.search(name):
            sets[_LAST_NUMBER.sub("*", name)][last[0]] = values
    times = [last[0] if (last := _LAST_NUMBER.search(name)) else name for name in names]
    return {
        label: np.column_stack([found[each] for each in times])
        for label, found in sets.items()
        if found.keys() >= set(times)
    }


def _outcomes(
    options: Namespace, cohort: Cohort, unpredicted: Any, lacked: str = "a prediction"
) -> tuple[dict[str, Any], list[str]]:
    """Rows with no prediction stay in, since each package has its own moment for dropping them."""
    outcomes, statement = {"y": outcome_of(cohort.frame)}, list(cohort.statement)
    if unpredicted.all():
        raise InputError(f"No row has both an outcome and {lacked}. Check the columns named.")
    if unpredicted.any():
        statement.append(
            f"Scored: {np.sum(~unpredicted):,}. Dropped {unpredicted.sum():,} more for lack of {lacked}. "
            f"Row numbers: {listed(cohort.rows[unpredicted], 5)}."
        )
    if getattr(options, "train", None):
        train = cohort_from(options, data=options.train, table=None, predictors=[], drop=None, factors=None)
        outcomes["train"] = outcome_of(train.frame)
        statement += [f"Training data. {line}" for line in train.statement]
    return outcomes, statement


def _times_typed(flag: str, typed: str) -> Floats:
    try:
        return np.array([float(time) for time in typed.split(",")])
    except ValueError:
        raise InputError(f"{flag} takes numbers with commas between them, as in 365,730, not {typed!r}.") from None


def _sound(sheet: Sheet, name: str) -> Column:
    if name in sheet.faults:
        raise InputError(sheet.faults[name])
    return sheet.frame[name]


def _numbers(sheet: Sheet, name: str) -> Column:
    return as_numbers(_sound(sheet, name))


def _probabilities(sheet: Sheet, name: str) -> Column:
    numbers = _numbers(sheet, name)
    refuse_rows(numbers.rename(name), (numbers - 0.5).abs() > 0.5 + _ROUNDING_SLACK, "a value that is no probability")
    return numbers
