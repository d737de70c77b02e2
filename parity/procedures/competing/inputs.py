"""A user's table as a case in which `event` may code a cause, with the risks that are to be scored."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from parity.errors import InputError
from parity.ground.case import Case
from parity.procedures.base import Prepared, Request
from parity.reading.cohort import Choices, competing_cohort
from parity.reading.curves import exact_times, matching_columns, times_in
from parity.reading.names import listed, split_commas
from parity.reading.tables import load


def risk_of(case: Case) -> Any:
    """A column for each time, or the one column beside the outcome."""
    return case.data["risk"] if "risk" in case.data else case.data["scored"]["risk"].to_numpy()


def outcomes_alone(request: Request) -> Prepared:
    cohort = request.read(predictors=[])
    return Prepared(cohort, {"scored": cohort.frame}, request.arguments)


def with_risks(request: Request) -> Prepared:
    columns = request.columns
    names = matching_columns(list(map(str, load(request.data, columns.get("table")).frame)), columns["risk"])
    try:
        typed = None if columns.get("times") is None else np.array(split_commas(columns["times"], ()), np.float64)
    except ValueError:
        raise InputError(f"The times must be numbers, such as 90,180,365, and not {columns['times']!r}.") from None
    if typed is None and len(names) == 1:
        raise InputError("Give the time at which to score, with --times.")
    cohort, values = replace(request, columns={**columns, "risk": names}).columns_as("risk")
    times, arguments = exact_times(cohort.frame["time"], times_in(names) if typed is None else typed, request.arguments)
    if len(np.unique(times)) < len(times) or values.shape[1] not in (1, len(times)):
        raise InputError(f"Give each time once, and one column of risks or one for each time, not {listed(names, 5)}.")
    scored, risk, order = cohort.frame[["time", "event"]], values.to_numpy(np.float64), np.argsort(times)
    data = (
        {"scored": scored.assign(risk=risk[:, 0])}
        if values.shape[1] == 1
        else {"scored": scored, "risk": risk[:, order]}
    )
    return Prepared(cohort, data | {"times": times[order]}, arguments)


def with_causes_if_named(request: Request) -> Request:
    """For a score that takes either kind of outcome: once a cause is named, the events are read as causes."""
    if "cause" not in request.arguments:
        return request
    columns = request.columns
    choices = {name: columns[name] for name in Choices.__annotations__ if name in columns}
    return replace(request, read=partial(competing_cohort, request.data, columns["time"], columns["event"], **choices))
