"""The metrics and models of other libraries."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from parity.comparing.comparison import Comparison, Terms
from parity.errors import InputError
from parity.ground.case import Case
from parity.ground.fixture import Answer
from parity.ground.verdict import Evidence, Verdict
from parity.judging.candidates.candidate import load
from parity.judging.engines import LiveR, run_pyimpl
from parity.procedures.calls import Call, NotCoveredError
from parity.procedures.registry import MODELS
from parity.trace.against.brier import same_times
from parity.trace.against.calls import PythonCall
from pyimpl import survival_outcome

_STAND_IN = "pyimpl stood in for R on the other seeds, since it has just given R's very model for this call."


@dataclass(frozen=True)
class Counterpart:
    """`name` is the metric in pyimpl, `inputs` gives its data, and `figures(ours, theirs)` sets the results level."""

    name: str
    inputs: Callable[..., dict[str, Any]]
    figures: Callable[[Any, Any], tuple[Any, Any]]


def _y(time: Any, event: Any) -> Any:
    return survival_outcome(time, np.ones(len(time)) if event is None else event)


def _brier(survival_test: Any, estimate: Any, times: Any, **_: Any) -> dict[str, Any]:
    """scikit-survival sorts the times, and leaves the columns as they are."""
    times = np.unique(np.asarray(times, float))
    return {"y": survival_test, "survival": np.asarray(estimate, float).reshape(-1, len(times)), "times": times}


def _brier_figures(ours: Any, theirs: Any) -> tuple[Any, Any]:
    return ours.values[same_times(ours.times, theirs[0]).argmax(axis=0)], theirs[1]


def _two_groups(durations_A: Any, durations_B: Any, **rest: Any) -> dict[str, Any]:
    parts = [_y(durations_A, rest["event_observed_A"]), _y(durations_B, rest["event_observed_B"])]
    return {"y": np.concatenate(parts), "groups": np.repeat([0, 1], [len(each) for each in parts])}


COUNTERPARTS = {
    "sksurv.concordance_index_censored": Counterpart(
        "concordance",
        lambda event_indicator, event_time, estimate, **_: {"y": _y(event_time, event_indicator), "risk": estimate},
        lambda ours, theirs: (ours.value, theirs[0]),
    ),
    "sksurv.concordance_index_ipcw": Counterpart(
        "concordance",
        lambda survival_test, estimate, **_: {"y": survival_test, "risk": estimate},
        lambda ours, theirs: (ours.value, theirs[0]),
    ),
    "lifelines.concordance_index": Counterpart(
        "concordance",
        lambda event_times, predicted_scores, event_observed: {
            "y": _y(event_times, event_observed),
            "risk": -np.asarray(predicted_scores, float),  # its scores rise with survival
        },
        lambda ours, theirs: (ours.value, theirs),
    ),
    "sksurv.brier_score": Counterpart("brier_score", _brier, _brier_figures),
    "sksurv.integrated_brier_score": Counterpart(
        "integrated_brier_score", _brier, lambda ours, theirs: (ours.value, theirs)
    ),
    "sksurv.kaplan_meier_estimator": Counterpart(
        "kaplan_meier",
        lambda event, time_exit, **_: {"y": _y(time_exit, event)},
        lambda ours, theirs: (ours(theirs[0]), theirs[1]),
    ),
    "lifelines.KaplanMeierFitter.fit": Counterpart(
        "kaplan_meier",
        lambda durations, event_observed, **_: {"y": _y(durations, event_observed)},
        lambda ours, theirs: (ours(theirs.index.to_numpy()), theirs.iloc[:, 0]),
    ),
    "sksurv.compare_survival": Counterpart(
        "logrank",
        lambda y, group_indicator, **_: {"y": y, "groups": group_indicator},
        lambda ours, theirs: (ours.statistic, theirs[0]),
    ),
    "lifelines.multivariate_logrank_test": Counterpart(
        "logrank",
        lambda event_durations, groups, event_observed, **_: (
            {"y": _y(event_durations, event_observed)} | {"groups": groups}
        ),
        lambda ours, theirs: (ours.statistic, theirs.test_statistic),
    ),
    "lifelines.logrank_test": Counterpart(
        "logrank", _two_groups, lambda ours, theirs: (ours.statistic, theirs.test_statistic)
    ),
}


def counterpart_of(call: PythonCall) -> Counterpart | None:
    return COUNTERPARTS.get(f"{call.library}.{call.label}")


def in_pyimpls_terms(call: PythonCall) -> PythonCall:
    """Another library's metric, under pyimpl's names for it and for its data."""
    if not (counterpart := counterpart_of(call)):
        return call
    try:
        return replace(call, owner=None, name=counterpart.name, arguments=counterpart.inputs(**call.arguments))
    except (TypeError, ValueError):
        return replace(call, owner=None, name=counterpart.name, unreadable="its outcome is not a time and an event")


class _StandIn(LiveR):
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence

    def following(self, case: Case) -> Case:
        return case

    def answer(self, case: Case) -> Answer:
        return Answer(run_pyimpl(case), self._evidence, case.input_hash())


def judge_model(procedure: str, call: Call, r: PythonCall, port: PythonCall, evidence: Evidence) -> Verdict:
    """Statistically, with R's arguments for R alone. The two sides' inputs are known to agree."""
    assert port.owner
    model, X = MODELS[procedure], r.arguments["X"]
    if port.subclass:
        raise NotCoveredError(f"{port.subclass} is the port's own class. parity compare --candidate can judge it")
    if more := [name for name, value in port.arguments.items() if name not in ("X", "y") and np.ndim(value)]:
        raise NotCoveredError(f"the statistical judge cannot pass on {more[0]}")
    changed = {name: value for name, value in r.parameters.items() if repr(value) != repr(model.defaults[name])}
    # The judge chooses the seeds.
    settings = {name: value for name, value in changed.items() if name not in ("r_defects", "seed")}
    outcome = call.inputs["y"].rename(columns=lambda name: f"{name} (outcome)" if name in X else name)
    data = pd.concat([X.reset_index(drop=True), outcome.reset_index(drop=True)], axis=1)
    columns = dict(zip(model.outcome.roles, outcome.columns, strict=True))
    try:
        candidate = load(port.owner(**port.parameters))
        verdict = Comparison(procedure, data, columns, candidate, Terms(r_settings=settings)).judge(_StandIn(evidence))
    except InputError as error:
        raise NotCoveredError(f"the statistical judge refuses it: {str(error).removesuffix('.')}") from None
    return replace(verdict, notes=(*verdict.notes, _STAND_IN), sides=None)
