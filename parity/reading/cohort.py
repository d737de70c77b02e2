"""A cohort: the rows and columns that a procedure is given, and an account of how they were chosen."""

from argparse import Namespace
from dataclasses import dataclass
from typing import Any

import pandas as pd

from parity.errors import InputError
from parity.reading.names import find_column, find_columns, folded, split_commas
from parity.reading.tables import read_table
from pyimpl.arrays import Array


@dataclass(frozen=True, eq=False)
class Cohort:
    frame: pd.DataFrame
    rows: Array
    statement: tuple[str, ...]


def survival_cohort(data: Any, time: str, event: str, **choices: Any) -> Cohort:
    return _cohort(data, {"time": time, "event": event}, **choices)


def class_cohort(data: Any, outcome: str, **choices: Any) -> Cohort:
    return _cohort(data, {"y": outcome}, **choices)


def cohort_from(options: Namespace, **overrides: Any) -> Cohort:
    choices = {name: getattr(options, name) for name in ("event_value", "predictors", "drop", "factors", "table")}
    if getattr(options, "outcome", None) is not None:
        return class_cohort(**{"data": options.data, "outcome": options.outcome, **choices, **overrides})
    return survival_cohort(
        **{"data": options.data, "time": options.time, "event": options.event, **choices, **overrides}
    )


def _cohort(
    data: Any,
    roles: dict[str, str],
    event_value: Any = None,
    predictors: Any = None,
    drop: Any = (),
    factors: Any = (),
    keep_incomplete: bool = False,
    table: str | None = None,
) -> Cohort:
    whole = (
        data.set_axis(pd.RangeIndex(1, len(data) + 1)) if isinstance(data, pd.DataFrame) else read_table(data, table)
    )
    roles = {role: find_column(whole, name) for role, name in roles.items()}
    unused = [*roles.values(), *find_columns(whole, drop or ())]
    names = [name for name in (whole if predictors is None else find_columns(whole, predictors)) if name not in unused]
    kept = whole.dropna(subset=[*roles.values(), *([] if keep_incomplete else names)])
    forced = find_columns(whole, factors or ())
    numeric = [name for name in names if name not in forced and pd.api.types.is_numeric_dtype(kept[name])]
    frame = kept[names].astype({name: float if name in numeric else "category" for name in names})
    codes = kept[roles.get("event") or roles["y"]]
    marks = ["1", "1.0", "true", "yes"] if event_value is None else map(folded, split_commas(event_value, ()))
    occurred = codes.map(folded).isin(marks)
    if "y" in roles:
        frame["y"] = codes.astype("category")
        if event_value is not None:
            frame["y"] = frame["y"].cat.reorder_categories([*codes[~occurred].unique(), *codes[occurred].unique()])
    else:
        if event_value is None and not codes[~occurred].map(folded).isin(["0", "0.0", "false", "no"]).all():
            raise InputError("Say which value marks an event with --event-value.")
        frame["time"], frame["event"] = kept[roles["time"]].astype(float), occurred.astype(int)
    return Cohort(frame.reset_index(drop=True), kept.index.to_numpy(), (f"Used {len(kept)} of {len(whole)} rows.",))
