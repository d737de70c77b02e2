"""Makes a case from a user's data and settings, and refuses a bad one before R starts."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from parity.errors import InputError
from parity.ground.case import Case, checked_seed
from parity.judging.engines import run_pyimpl
from parity.procedures.base import Prepared, Request
from parity.procedures.registry import BY_NAME, MODELS
from parity.procedures.usage import usages
from parity.reading import Cohort
from pyimpl import DataWarning

CHOICES = ("event_value", "predictors", "drop", "factors", "table")


def make_case(
    name: str, data: Any, columns: Mapping[str, Any], arguments: dict[str, Any], seed: int, with_incomplete_rows: bool
) -> tuple[Case, Prepared]:
    procedure, usage = BY_NAME[name], usages()[name]
    kind = procedure.outcome
    assert kind
    assert procedure.prepare
    roles = (*usage.roles, *usage.inputs)
    if missing := [role for role in roles if columns.get(role) is None and role != "times"]:
        raise InputError(f"{name} needs {' and '.join(missing)}.")
    seed = checked_seed(seed)
    if unknown := [role for role in columns if role not in (*roles, *CHOICES)]:
        raise InputError(f"{name} takes no {unknown[0]}. Arguments of R's call go in settings.")
    choices = {role: value for role, value in columns.items() if role not in roles}

    def read(**overrides: Any) -> Cohort:
        return kind.cohort(data, *(columns[role] for role in usage.roles), **choices | overrides)

    prepared = procedure.prepare(Request(data, columns, arguments, read, with_incomplete_rows))
    label = f"{name}/{Path(data).stem if isinstance(data, str | Path) else 'data'}"
    case = Case(label, prepared.procedure or name, prepared.data, prepared.arguments, seed)
    _try_in_pyimpl(case)
    return case, prepared


def _try_in_pyimpl(case: Case) -> None:
    try:
        with warnings.catch_warnings(action="ignore", category=DataWarning):
            if case.procedure in MODELS:
                MODELS[case.procedure].fit(case, r_defects=True)
            else:
                run_pyimpl(case)
    except (ValueError, TypeError) as error:
        raise InputError(str(error)) from None
