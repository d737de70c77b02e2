"""Settings that name a column of the user's table, such as strata=site."""

from typing import Any

from parity.errors import InputError
from parity.procedures.base import Prepared, Request
from parity.reading import find_column
from parity.reading.tables import load

_LABELS = ("group", "strata")


def scored_with_columns(request: Request, role: str) -> Prepared:
    """The outcome beside the column of this role, and any strata and weights under those names."""
    arguments = dict(request.arguments)
    named: dict[str, Any] = {
        setting: arguments.pop(setting) for setting in ("strata", "weights") if setting in arguments
    }
    if not named:
        return request.scored(role, is_label=role in _LABELS)
    table = load(request.data, request.columns.get("table")).frame
    typed: dict[str, Any] = {role: request.columns[role], **named}
    names = {each: find_column(table, str(name)) for each, name in typed.items()}
    if len(set(names.values())) < len(names):
        raise InputError(f"{' and '.join(names).capitalize()} each need a column of their own.")
    cohort = request.read(predictors=list(names.values()), factors=[names[each] for each in names if each in _LABELS])
    columns = cohort.frame.drop(columns=["time", "event"])
    if columns.shape[1] != len(names):
        raise InputError(f"Name one column each as the {' and '.join(names)}, and none of the outcome's.")
    columns = columns.set_axis(list(names), axis="columns")
    if labels := [each for each in names if each not in _LABELS and columns[each].dtype == "category"]:
        raise InputError(
            f"The {labels[0]} must be numbers, but column {names[labels[0]]!r} is a factor. Choose another."
        )
    data = {"scored": cohort.frame[["time", "event"]].join(columns), "row_numbers": cohort.rows}
    return Prepared(cohort, data, arguments)
