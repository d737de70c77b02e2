"""What a procedure is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.ground.case import Array, Case, Outputs
from parity.ground.fixture import Answer
from parity.ground.frames import representative_rows
from parity.ground.output import Axis, Output
from parity.ground.settings import known_settings
from parity.ground.tolerances import EXACT, ROUNDING, Tolerance
from parity.ground.verdict import Verdict
from parity.procedures.model import Model, OutcomeKind
from parity.reading import Cohort
from parity.reading.names import folded

BASE_SCRIPT = Path(__file__).with_suffix(".R")
_MOST_ROWS_SHOWN = 1000


@dataclass(frozen=True)
class Request:
    """What a user asked to have compared. `read(**choices)` gives the cohort, with some of their choices changed."""

    data: Any
    columns: Mapping[str, Any]
    arguments: dict[str, Any]
    read: Callable[..., Cohort]
    with_incomplete_rows: bool

    def columns_as(self, role: str, is_label: bool = False) -> tuple[Cohort, pd.DataFrame]:
        """The cohort whose only predictors are the columns named for this role, and those columns."""
        typed = self.columns[role]
        cohort = self.read(predictors=typed, **({"factors": typed} if is_label else {}))
        values = cohort.frame.drop(columns=["y"] if "outcome" in self.columns else ["time", "event"])
        if not is_label and len(factors := values.select_dtypes("category").columns):
            raise InputError(f"The {role} must be numbers, but column {factors[0]!r} is a factor. Choose another.")
        return cohort, values

    def scored(self, role: str, is_label: bool = False) -> "Prepared":
        """The outcome beside the one column that has this role."""
        cohort, values = self.columns_as(role, is_label)
        if values.shape[1] != 1:
            raise InputError(f"Name one column as the {role}, and not one of the outcome's.")
        scored = cohort.frame.drop(columns=values.columns).assign(**{role: values.iloc[:, 0]})
        return Prepared(cohort, {"scored": scored, "row_numbers": cohort.rows}, self.arguments)


@dataclass(frozen=True)
class Prepared:
    """A case's data and arguments, from a user's table. `procedure` is given if a sibling must run it."""

    cohort: Cohort
    data: dict[str, Any]
    arguments: dict[str, Any]
    not_judged: tuple[str, ...] = ()
    procedure: str = ""


@dataclass(frozen=True)
class Procedure:
    """A computation in both languages.

    The R side is the function `r_function(data, arguments)` in `r_files`. It returns the outputs that apply
    to the case, and the `call` it made. A model has two in its place, whose names add `_fit` and `_read`.
    The Python side is `python(case, r_defects)`. A match proves something only if it includes one of `telling`.

    For `parity compare`, `prepare` makes a case from a table with this kind of `outcome`. It takes `settings`, and
    those of the model that it `fits`. Each of its `conventions` takes some more, and the first is the default.
    `diagnose(case, r_outputs, other_outputs)` gives the notes for a verdict of "differs", and
    `allow(case, answer, verdict)` may overturn one that R's own rounding explains, or give its reason.
    `follow(case, build)` gives the case the arguments that name the release in use, as the R function `build` gives it.
    """

    name: str
    r_files: tuple[str, ...]
    r_function: str
    r_packages: tuple[str, ...]
    python: Callable[[Case, bool], Mapping[str, Any]]
    outputs: tuple[Output, ...]
    telling: tuple[str, ...] = ()
    outcome: OutcomeKind | None = None
    prepare: Callable[[Request], Prepared] | None = None
    settings: tuple[str, ...] = ()
    conventions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    diagnose: Callable[[Case, Outputs, Outputs], tuple[str, ...]] | None = None
    allow: Callable[[Case, Answer, Verdict], Verdict] | None = None
    follow: Callable[[Case, Mapping[str, Any]], Case] | None = None
    model: Model | None = None
    fits: Model | None = None

    @classmethod
    def of_model(
        cls,
        name: str,
        model: Model,
        r_files: tuple[str, ...],
        r_function: str,
        r_packages: tuple[str, ...],
        outputs: tuple[Output, ...],
        telling: tuple[str, ...],
    ) -> "Procedure":
        prepare = partial(_for_model, model)
        own: dict[str, Any] = {"outcome": model.outcome, "prepare": prepare, "model": model, "fits": model}
        return cls(name, r_files, r_function, r_packages, model.in_pyimpl, outputs, telling, **own)

    @property
    def r_scripts(self) -> list[Path]:
        return [BASE_SCRIPT, *(BASE_SCRIPT.parent / name for name in self.r_files)]

    @property
    def argument_names(self) -> list[str]:
        by_convention = ["convention", *self._switches] if self.conventions else []
        return [*(self.fits.settings if self.fits else ()), *by_convention, *self.settings]

    @property
    def _switches(self) -> list[str]:
        return list(dict.fromkeys(name for names in self.conventions.values() for name in names))

    def known(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """A user's settings under pyimpl's names."""
        return known_settings(settings, self.argument_names, self.fits.refuse if self.fits else None)

    def arguments_for(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """A user's settings as a case's arguments. None leaves R's default, as NULL does."""
        nulls = self.fits.null_means if self.fits else {}
        given = {name: nulls.get(name) if value is None else value for name, value in self.known(settings).items()}
        arguments = {name: np.asarray(value).tolist() for name, value in given.items() if value is not None}
        if not (conventions := self.conventions):
            return arguments
        asked = arguments.get("convention", next(iter(conventions)))
        if not (convention := {folded(name): name for name in conventions}.get(folded(asked))):
            raise InputError(f"R has no convention {asked!r} for {self.name}. Choose from {', '.join(conventions)}.")
        for name in self._switches:
            if name in arguments and name not in conventions[convention]:
                raise InputError(f"R's function for the convention {convention} takes no {name}. Change either.")
        return arguments | {"convention": convention}


def cohort_for(model: Model, request: Request) -> Cohort:
    """Rows with missing predictors stay if R would use them, and the request allows it."""
    keeps = request.with_incomplete_rows and model.takes_incomplete_rows(model.defaults | request.arguments)
    return request.read(keep_incomplete=keeps, keep_classes=True)


def shown_rows(frame: pd.DataFrame) -> Array:
    """Those of a user's rows that are predicted afresh."""
    return representative_rows(frame, _MOST_ROWS_SHOWN)


def _for_model(model: Model, request: Request) -> Prepared:
    """Cuts can differ and yet part the training rows alike, so the new rows end with mixtures of those."""
    cohort = cohort_for(model, request)
    frame, pool, generator = cohort.frame, cohort.frame.dropna(), np.random.default_rng(0)
    shown = shown_rows(frame)
    mixed = {name: column.array.take(generator.permutation(len(pool))[: len(shown)]) for name, column in pool.items()}
    data = {"train": frame, "test": pd.concat([frame.iloc[shown], pd.DataFrame(mixed)], ignore_index=True)}
    has_factors = not model.outcome.predictors(frame).select_dtypes("category").empty
    not_judged = (
        *[f"{len(frame) - len(shown):,} of the rows as new rows"] * (len(shown) < len(frame)),
        *["rows with missing values"] * (len(pool) == len(frame)),
        *["labels that the training rows lack"] * has_factors,
    )
    data |= model.smaller_answer(frame, shown, model.defaults | request.arguments)
    return Prepared(cohort, data, request.arguments, not_judged)


def counted(noun: str) -> Axis:
    return lambda index, outputs: f"{noun} {index + 1}"


def named(*names: str) -> Axis:
    return lambda index, outputs: names[index]


def labelled(noun: str, output: str) -> Axis:
    """Positions are named by the values of another output."""
    return lambda index, outputs: f"{noun} {outputs[output][index]:.15g}"


ROW = counted("row")
NEW_ROW = counted("new row")
CURVE_ROW = labelled("row", "curve_rows")
TIME = labelled("time", "times")
NEXT_UNIFORM = Output("next_uniform", EXACT, is_bookkeeping=True)


def on_request(name: str, *axes: Axis, tolerance: Tolerance = ROUNDING) -> Output:
    """An output for audits and studies, which a model gives only if a case's `wanted` names it."""
    return Output(name, tolerance, axes, is_bookkeeping=True)
