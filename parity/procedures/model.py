"""What the jobs need to know about a model and about its kind of outcome, so that none of them names one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from parity.ground.case import Array, Case, Outputs
from parity.reading import Cohort
from pyimpl import RRandom

Arguments = Mapping[str, Any]
Engine = Callable[[Case], Outputs]
Readers = dict[str, Callable[[], Any]]

SLACK = 1e-5  # in what must hold on every seed; it lets a port work in single precision


class AbsentError(Exception):
    """A fitted model does not offer this output. That is no fault in a candidate, and the verdict names it."""


@dataclass(frozen=True)
class OutcomeKind:
    """How one kind of outcome is read from a file, split and scored."""

    name: str
    # Those that hold it in a case's frames, and the options that name them in a user's file.
    columns: tuple[str, ...]
    roles: Mapping[str, str]
    # cohort(data, a column for each role, **choices)
    cohort: Callable[..., Cohort]
    y: Callable[[pd.DataFrame], Any]

    # For the statistical judge: groups that a held-out part must keep in proportion, and what that part lacks.
    strata: Callable[[pd.DataFrame], "pd.Series[Any]"]
    shortage: Callable[[pd.DataFrame, pd.DataFrame], str]
    # Each measure of skill on held-out rows, by its name and the output that it is made from, and its margin.
    scores: Callable[[pd.DataFrame, Outputs], dict[tuple[str, str], float]]
    margins: Mapping[str, float]
    # Equivalence needs one of these outputs, on its own scale.
    decisive: tuple[str, ...]
    # from_function(values, case, on_new_rows) names the one prediction that a plain function returned.
    from_function: Callable[[Any, Case, bool], dict[str, Any]]

    # For an audit: the output that a score step reads, without its prefix, and the figures that the step gives.
    prediction: str
    # figures(engine, rows, predictions, convention)
    figures: Callable[[Engine, pd.DataFrame, Array, str], dict[str, Any]]
    own_figures: tuple[str, ...] = ()  # those that a claim cannot state of any other kind
    is_event: Callable[[pd.DataFrame], Any] | None = None

    def predictors(self, frame: pd.DataFrame) -> pd.DataFrame:
        return frame.drop(columns=list(self.columns))


@dataclass
class Fitted:
    """A fitted model, with the predictors as it took them.

    Only pyimpl's has the `stream` that it draws from, and can `refit` with some arguments changed.
    `earlier` is where a later step keeps what the next one needs.
    """

    model: Any
    X: pd.DataFrame
    X_new: pd.DataFrame | None
    stream: RRandom | None = None
    refit: Callable[..., Any] | None = None
    earlier: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Identity:
    """A relation among outputs that holds in R on every seed. `holds(outputs, case)` has an answer for each row."""

    outputs: tuple[str, ...]
    holds: Callable[[Outputs, Case], Array]
    statement: str


@dataclass(frozen=True)
class OtherDefaults:
    """Defaults that a paper may have had in place of today's. Those of `another_release` drew other random numbers."""

    label: str
    arguments: Arguments
    another_release: bool = False


@dataclass(frozen=True)
class Model:
    """All that the jobs need to know of one. Its functions of `Arguments` get all of R's, defaults included."""

    estimator: Any
    outcome: OutcomeKind
    # How to read each output from a fit, in the order in which R draws for them. Candidates are read so too.
    readers: Callable[[Fitted, Case], Readers]
    is_random: Callable[[Arguments], bool]
    takes_incomplete_rows: Callable[[Arguments], bool]
    # The outputs that only audits and studies ask for. Those of the `summary` are what a fit step reports.
    further_readers: Callable[[Fitted, Case], Readers]
    summary: tuple[str, ...] = ()

    # Arguments of a case that are not the estimator's, and those of the estimator that travel as data.
    later_calls: tuple[str, ...] = ()
    data_arguments: tuple[str, ...] = ()
    # The estimator's arguments that a user cannot set, and what NULL means for any whose default it is not.
    not_settable: tuple[str, ...] = ()
    null_means: Arguments = field(default_factory=dict)
    # Raises ValueError for a name that R takes and pyimpl does not.
    refuse: Callable[[list[str]], None] | None = None
    # smaller_answer(frame, rows_shown, arguments) gives entries of a case's data that keep R's answer small.
    smaller_answer: Callable[[pd.DataFrame, Array, Arguments], dict[str, Any]] = lambda frame, shown, arguments: {}

    # Given R's outputs and a candidate's: in words, what shows that it has R's random numbers, if anything does;
    shares_stream: Callable[[Outputs, Outputs], str] = lambda r, other: ""
    # the candidate's, with R's own value wherever no port could know R's draw;
    with_rs_draws: Callable[[Outputs, Outputs], Outputs] = lambda r, other: other
    # and those of its outputs that differ only where a model that is not random breaks a tie by a draw.
    drawn_otherwise: Callable[[Case, Outputs, Outputs], set[str]] = lambda case, r, other: set()
    identities: tuple[Identity, ...] = ()
    # Whether the data allow only one fit, so that another library's too must be R's very model.
    has_one_fit: bool = False

    # What an audit can do with a fit, besides predicting. Each has an R function of its name, after `step_`.
    steps: Mapping[str, Callable[..., dict[str, Any]]] = field(default_factory=dict)
    step_defaults: Arguments = field(default_factory=dict)
    other_defaults: Callable[[int], OtherDefaults] | None = None  # for a paper of that year

    @property
    def settings(self) -> list[str]:
        names = dict.fromkeys([*self.defaults, "sample_kind"])
        return [name for name in names if name not in ("random_state", "r_defects", "n_jobs", *self.not_settable)]

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return dict(self.estimator().get_params())

    def given(self, case: Case) -> dict[str, Any]:
        """The estimator's arguments that the case names."""
        own = {name: value for name, value in case.arguments.items() if name not in ("sample_kind", *self.later_calls)}
        return own | {name: case.data[name] for name in self.data_arguments if name in case.data}

    def arguments(self, case: Case) -> dict[str, Any]:
        return self.defaults | self.given(case)

    def fit(self, case: Case, r_defects: bool, stream: RRandom | None = None) -> Fitted:
        """pyimpl's model. It draws from the case's own stream, unless it is given one that has drawn before."""
        (X, X_new), y = self.predictors_of(case), self.outcome.y(case.data["train"])

        def fitted_with(stream: RRandom, **changes: Any) -> Any:
            return self.estimator(**self.given(case) | changes, r_defects=r_defects, random_state=stream).fit(X, y)

        stream = stream or stream_of(case)
        return Fitted(fitted_with(stream), X, X_new, stream, lambda **changes: fitted_with(stream_of(case), **changes))

    def read(self, fitted: Fitted, case: Case) -> dict[str, Any]:
        """Every output that applies to the case, or else those that it names."""
        readers = self.readers(fitted, case)
        if case.wanted is None:
            return {name: reader() for name, reader in readers.items()}
        readers |= self.further_readers(fitted, case)
        return {name: reader() for name, reader in readers.items() if name in case.wanted}

    def in_pyimpl(self, case: Case, r_defects: bool) -> dict[str, Any]:
        return self.read(self.fit(case, r_defects), case)

    def predictors_of(self, case: Case) -> tuple[pd.DataFrame, pd.DataFrame | None]:
        """Those of the training rows, and of the new rows if there are any."""
        X, test = self.outcome.predictors(case.data["train"]), case.data.get("test")
        return X, None if test is None else self.outcome.predictors(test)


def stream_of(case: Case) -> RRandom:
    """R's generator as the case finds it."""
    stream = RRandom(case.seed, case.arguments.get("sample_kind", "Rejection"))
    if case.state is not None:
        stream.random_seed = case.state
    return stream


def columns_of(table: pd.DataFrame, names: Any) -> Any:
    """A candidate's table of nodes need not have every column of pyimpl's."""
    if not set([names] if isinstance(names, str) else names) <= set(table.columns):
        raise AbsentError
    return table[names]
