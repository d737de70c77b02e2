"""What the jobs need to know about a model and about its kind of outcome, so that none of them names one."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pandas as pd

from parity.case import Array, Case, Outputs
from pyimpl import RRandom

Arguments = Mapping[str, Any]
Readers = dict[str, Callable[[], Any]]

SLACK = 1e-5  # in what must hold on every seed; it lets a port work in single precision


class AbsentError(Exception):
    """A fitted model does not offer this output. That is no fault in a candidate, and the verdict names it."""


@dataclass(frozen=True)
class OutcomeKind:
    """`columns` hold the outcome in a case's frames, and `roles` are the options that name them in a user's file.

    `strata` groups rows so that a held-out part is like the rest, and `shortage(held_out, all_rows)` says what
    that part lacks, if anything. `scores(held_out, outputs)` gives each measure of skill with the output that it
    is made from. Equivalence needs one of `decisive`, on its own scale. `from_function(values, case, on_new_rows)`
    names the one prediction that a plain function returned.
    """

    name: str
    columns: tuple[str, ...]
    roles: tuple[str, ...]
    y: Callable[[pd.DataFrame], Any]
    strata: Callable[[pd.DataFrame], "pd.Series[Any]"]
    shortage: Callable[[pd.DataFrame, pd.DataFrame], str]
    scores: Callable[[pd.DataFrame, Outputs], dict[tuple[str, str], float]]
    decisive: tuple[str, ...]
    from_function: Callable[[Any, Case, bool], dict[str, Any]]

    def predictors(self, frame: pd.DataFrame) -> pd.DataFrame:
        return frame.drop(columns=list(self.columns))


@dataclass(frozen=True)
class Fitted:
    """A fitted model with the predictors as it took them. `refit` fits again with some arguments changed."""

    model: Any
    X: pd.DataFrame
    X_new: pd.DataFrame | None
    refit: Callable[..., Any]


@dataclass(frozen=True)
class Identity:
    """A relation among outputs that holds in R on every seed. `holds(outputs, case)` has an answer for each row."""

    outputs: tuple[str, ...]
    holds: Callable[[Outputs, Case], Array]
    statement: str


@dataclass(frozen=True)
class Model:
    """`readers` says how to read each output from a fit, in the order in which R draws for them.

    `is_random` and `takes_incomplete_rows` are given all of R's arguments, defaults included.
    `shares_stream(r, other)` says in words what shows that a candidate has R's random numbers, if anything does.
    `later_calls` are arguments of a case that are not the estimator's, and `data_arguments` those of the estimator
    that travel as data.
    """

    estimator: Any
    outcome: OutcomeKind
    readers: Callable[[Fitted, Case], Readers]
    is_random: Callable[[Arguments], bool]
    takes_incomplete_rows: Callable[[Arguments], bool]
    shares_stream: Callable[[Outputs, Outputs], str] = lambda r, other: ""
    identities: tuple[Identity, ...] = ()
    later_calls: tuple[str, ...] = ()
    data_arguments: tuple[str, ...] = ()
    has_one_stream: bool = True

    @property
    def defaults(self) -> dict[str, Any]:
        return dict(self.estimator().get_params())

    def given(self, case: Case) -> dict[str, Any]:
        """The estimator's arguments that the case names."""
        own = {name: value for name, value in case.arguments.items() if name not in ("sample_kind", *self.later_calls)}
        return own | {name: case.data[name] for name in self.data_arguments if name in case.data}

    def arguments(self, case: Case) -> dict[str, Any]:
        return self.defaults | self.given(case)

    def fit(self, case: Case, r_defects: bool, **changes: Any) -> Any:
        """pyimpl's model."""
        stream = RRandom(case.seed, case.arguments.get("sample_kind", "Rejection"))
        model = self.estimator(**self.given(case) | changes, random_state=stream if self.has_one_stream else case.seed)
        if hasattr(model, "r_defects"):
            model.r_defects = r_defects
        return model.fit(self.outcome.predictors(case.data["train"]), self.outcome.y(case.data["train"]))

    def read(self, fitted: Fitted, case: Case) -> dict[str, Any]:
        outputs = {}
        for name, reader in self.readers(fitted, case).items():
            if case.wanted is None or name in case.wanted:
                with suppress(AbsentError):
                    outputs[name] = reader()
        return outputs

    def in_pyimpl(self, case: Case, r_defects: bool) -> dict[str, Any]:
        X, X_new = self.predictors_of(case)
        fitted = Fitted(self.fit(case, r_defects), X, X_new, lambda **changes: self.fit(case, r_defects, **changes))
        return self.read(fitted, case)

    def predictors_of(self, case: Case) -> tuple[pd.DataFrame, pd.DataFrame | None]:
        """Those of the training rows, and of the new rows if there are any."""
        X, test = self.outcome.predictors(case.data["train"]), case.data.get("test")
        return X, None if test is None else self.outcome.predictors(test)


def columns_of(table: pd.DataFrame, names: Any) -> Any:
    """A candidate's table of nodes need not have every column of pyimpl's."""
    if not set([names] if isinstance(names, str) else names) <= set(table.columns):
        raise AbsentError
    return table[names]
