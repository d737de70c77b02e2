"""Claims about the data and about the results of an analysis, and whether a set of runs gives them."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, model_validator
from scipy import stats

from parity.audit.arithmetic import overlaps, show
from parity.audit.claim import Audit, Claim, Count, Figure, Judgement, Quantity, Rate
from parity.errors import InputError
from parity.ground.case import Outputs
from parity.ground.printed import Printed
from parity.procedures.model import OutcomeKind
from parity.reading.names import folded
from pyimpl.arrays import Floats

_FALSE_ALARM = 0.01


class CohortClaim(Claim):
    """The paper's description of its data."""

    rows: Count | None = None
    events: Count | None = None
    predictors: Count | None = None

    @model_validator(mode="after")
    def _claims_something(self) -> Self:
        if (self.rows, self.events, self.predictors) == (None, None, None):
            raise ValueError("There is nothing to check. Give rows, events or predictors.")
        return self

    def judge(self, frame: pd.DataFrame, kind: OutcomeKind) -> Judgement:
        if self.events is not None and not kind.is_event:
            raise InputError(f"An outcome of {kind.name} has no events. Leave that key out of the cohort's claim.")
        found = {"rows": len(frame), "predictors": frame.shape[1] - len(kind.columns)}
        found |= {"events": kind.is_event(frame).sum()} if kind.is_event else {}
        stated = self.model_dump(include=set(found), exclude_none=True)
        lines = [f"{name}: stated {count:,}, in the data {found[name]:,}." for name, count in stated.items()]
        holds = all(found[name] == count for name, count in stated.items())
        return Judgement(Audit.REPRODUCED if holds else Audit.NOT_REPRODUCED, lines)


_AsList = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
Rates = Annotated[list[Rate], _AsList, Field(min_length=1)] | None
Figures = Annotated[list[Figure], _AsList, Field(min_length=1)] | None
Quantities = Annotated[list[Quantity], _AsList, Field(min_length=1)] | None


class ResultClaim(Claim):
    """The figures that one step gives. It is the last unless named, and `analysis` is needed only among several.

    With a `line`, they are those of a call in a script. `values` are then those of any `output` of that call.
    """

    analysis: str | None = None
    step: str | None = None

    line: int | None = Field(None, ge=1)
    file: str | None = None
    function: str | None = None
    call: int | None = Field(None, ge=1)
    output: str | None = None
    values: Figures = None

    train_rows: Quantities = None
    test_rows: Quantities = None
    leaves: Quantities = None
    deviance: Figures = None
    df: Quantities = None
    misclassified: Quantities = None
    sizes: Quantities = None
    losses: Quantities = None
    tn: Quantities = None
    fn: Quantities = None
    fp: Quantities = None
    tp: Quantities = None
    misclassification: Rates = None
    accuracy: Rates = None
    sensitivity: Rates = None
    specificity: Rates = None
    ppv: Rates = None
    npv: Rates = None
    kappa: Figures = None
    c_index: Rates = None
    error: Rates = None
    ibs: Rates = None
    mean: Rates = None
    quartiles: Rates = None
    undefined: Quantities = None
    threshold: Figures = None
    top: list[str] | None = Field(None, min_length=1)

    @property
    def stated(self) -> dict[str, list[Any]]:
        return {name: value for name, value in self if isinstance(value, list)}

    @model_validator(mode="after")
    def _claims_something(self) -> Self:
        if not self.stated:
            raise ValueError("There is nothing to check. Give a figure, such as c_index or leaves.")
        if self.line and (self.analysis or self.step):
            raise ValueError("Name either a line of a script, or an analysis and its step.")
        if not self.line and (self.file or self.function or self.call or self.output):
            raise ValueError("file, function, call and output are for a call in a script. Give its line too.")
        if bool(self.output) != bool(self.values):
            raise ValueError("Give output and values together.")
        return self

    def set_against(self, runs: Sequence[Outputs]) -> Judgement:
        """With one run, or runs that all give the same, the figures must be those printed."""
        if absent := [name for name in self.stated if name not in runs[0]]:
            choices = ", ".join(name for name in runs[0] if name in type(self).model_fields) or "no figures"
            raise InputError(f"Key {absent[0]!r}: that step gives {choices}. Name another with step.")
        # The more numbers a true claim has, the likelier that one strays, so they share the chance of a false alarm.
        alarm = _FALSE_ALARM / max(1, sum(len(stated) for name, stated in self.stated.items() if name != "top"))
        parts = [
            _on_names(name, stated, values) if name == "top" else _on_numbers(name, stated, values, alarm)
            for name, stated in self.stated.items()
            for values in [[run[name] for run in runs]]
        ]
        return Judgement.together(parts)


def _on_names(name: str, stated: list[str], rankings: list[Any]) -> Judgement:
    """In any order among themselves."""
    leaders = [sorted(map(folded, ranking[: len(stated)])) for ranking in rankings]
    n_same = leaders.count(sorted(map(folded, stated)))
    line = f"{name}: stated {', '.join(stated)}; rerun {', '.join(rankings[0][: len(stated)])}."
    if len(rankings) > 1:
        line += f" {n_same} of {len(rankings)} seeds give the stated set."
    finding = Audit.REPRODUCED if n_same == len(rankings) else Audit.WITHIN_SEED_VARIATION
    return Judgement(finding if n_same else Audit.NOT_REPRODUCED, [line])


def _on_numbers(name: str, stated: list[Printed], values: list[Any], alarm: float) -> Judgement:
    start = f"{name}: stated {' '.join(map(str, stated))};"
    if all(np.array_equal(each, values[0], equal_nan=True) for each in values):
        holds = len(stated) == len(values[0]) and all(map(Printed.admits, stated, map(float, values[0])))
        shown = " ".join(show(stated[min(at, len(stated) - 1)], value) for at, value in enumerate(values[0].tolist()))
        line = f"{start} rerun {shown}{' with every seed' * (len(values) > 1)}."
        return Judgement(Audit.REPRODUCED if holds else Audit.NOT_REPRODUCED, [line])
    alike = np.array([each for each in values if len(each) == len(stated)], np.float64).reshape(-1, len(stated))
    columns = [column[~np.isnan(column)] for column in alike.T]
    if min(map(len, columns)) < 2:
        line = f"{start} fewer than two seeds give {len(stated)} such figures."
        shortest, longest = _spread(np.array([len(each) for each in values], np.float64), alarm)
        if shortest <= len(stated) <= longest:
            return Judgement(Audit.CANNOT_BE_CHECKED, [f"{line} Others might: give more --seeds."])
        return Judgement(Audit.NOT_REPRODUCED, [line])
    holds = all(overlaps(figure, _spread(column, alarm)) for figure, column in zip(stated, columns, strict=True))
    lines = [
        f"{name}: stated {figure}; {len(column)} seeds give {show(figure, column.min())} to "
        f"{show(figure, column.max())}, and {np.count_nonzero(column < float(figure.low))} of them less. "
        f"Allowed: {' to '.join(show(figure, end) for end in _spread(column, alarm))}."
        for figure, column in zip(stated, columns, strict=True)
    ]
    return Judgement(Audit.WITHIN_SEED_VARIATION if holds else Audit.NOT_REPRODUCED, lines)


def _spread(values: Floats, alarm: float) -> tuple[float, float]:
    """The range seen, widened to where one more seed would fall but for the chance `alarm`, were the figure normal."""
    n = len(values)
    reach = stats.t.ppf(1 - alarm / 2, n - 1) * values.std(ddof=1) * math.sqrt(1 + 1 / n)
    return float(min(values.min(), values.mean() - reach)), float(max(values.max(), values.mean() + reach))
