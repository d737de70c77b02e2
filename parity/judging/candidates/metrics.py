"""Calls a candidate metric. Its parameters are told by their names, and failing that by their order."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from parity.errors import InputError
from parity.ground.case import Case
from parity.ground.frames import outcome_of, predictors_of
from parity.ground.signatures import accepted, is_required, parameters
from parity.judging.candidates.building import random_state_for
from parity.judging.candidates.calling import Notes
from parity.procedures.outcomes.competing import COMPETING
from parity.procedures.scores.outputs import read_scores
from parity.procedures.scores.procedure import models_of
from pyimpl.metrics import Scores

# What follows the outcome, which is y, or time and event.
INPUTS = {
    "concordance": ("risk",),
    "concordance-in-full": ("risk",),
    "brier": ("survival", "times"),
    "brier-cox": ("survival", "times"),
    "brier-forest": ("survival", "times"),
    "survival-curve": (),
    "survival-interval": (),
    "logrank": ("group",),
    "logrank-in-full": ("group",),
    "classification-table": ("predicted",),
    "auc": ("risk", "times"),
    "score": ("risks", "times"),
    "calibration": ("risk", "times"),
    "incidence": (),
    "competing-brier": ("risk", "times"),
    "competing-concordance": ("risk",),
}
_WITH_COVARIATES = ("brier-cox", "brier-forest")
_ALSO_CALLED = {
    "y": ("y_true", "y_test", "survival_test", "outcome"),
    "train": ("y_train", "survival_train"),
    "time": ("times", "event_time", "event_times", "time_exit", "duration", "durations"),
    "event": ("events", "status", "event_indicator", "event_observed"),
}


def run_metric(function: Any, case: Case, notes: Notes, withheld: Collection[str]) -> dict[str, Any]:
    if isinstance(function, type) or not callable(function):
        raise InputError(f"A candidate for {case.procedure} is a function: {_usage(case)}.")
    arguments = {name: value for name, value in case.arguments.items() if name not in withheld}
    scored = case.data["scored"]
    arguments |= {name: scored[name].to_numpy(copy=True) for name in ("strata", "weights") if name in scored}
    keywords = accepted(function, arguments, {"r_defects": True} | _for_censoring_forest(case))
    notes.unused |= {name: value for name, value in arguments.items() if name not in keywords}
    inputs = _inputs(case)
    positional = []
    for name, role in _roles(function, case, inputs, keywords).items():
        if name in {each.name for each in parameters(function) if each.kind == each.POSITIONAL_ONLY} or name.isdigit():
            positional.append(inputs[role])
        else:
            keywords[name] = inputs[role]
    result = function(*positional, **keywords)
    return dict(result) if isinstance(result, Mapping) else _READERS[case.procedure](result)


def _for_censoring_forest(case: Case) -> dict[str, Any]:
    if case.procedure != "brier-forest":
        return {}
    covariates = {"train_covariates": predictors_of(case.data["train"])} if "train" in case.data else {}
    return covariates | random_state_for(case)


def _usage(case: Case) -> str:
    return f"f({', '.join(['y', *INPUTS[case.procedure]])})"


def _inputs(case: Case) -> dict[str, Any]:
    scored = case.data["scored"]
    if case.procedure == "classification-table":
        return {name: scored[name].copy() for name in ("y", "predicted")}
    make, field = (COMPETING.y, "status") if scored["event"].max() > 1 else (outcome_of, "event")
    y = make(scored)
    inputs = {"y": y, "time": y["time"].copy(), "event": y[field].copy(), "covariates": predictors_of(scored)}
    inputs["train"] = make(case.data.get("train", scored))
    if case.procedure == "score":
        risks = {name: np.array(risk) for name, risk in models_of(case).items()}
        return inputs | {"risks": risks, "times": np.array(case.data["times"])}
    return inputs | {name: np.array(case.data.get(name, scored.get(name))) for name in INPUTS[case.procedure]}


def _roles(function: Any, case: Case, inputs: Mapping[str, Any], keywords: Mapping[str, Any]) -> dict[str, str]:
    """Which input each parameter gets. Where it has only *args, they are numbered."""
    own = INPUTS[case.procedure]
    listed = [each for each in parameters(function) if each.name not in keywords]
    if listed and listed[0].kind == listed[0].VAR_POSITIONAL:
        return {str(place): role for place, role in enumerate(("y", *own))}
    by_name = {name: role for role, names in _ALSO_CALLED.items() for name in names if role in inputs}
    by_name |= {role: role for role in inputs}
    # These two change a figure, so an optional one gets them only if R does.
    withheld = {"train"} - case.data.keys() | ({"covariates"} if case.procedure not in _WITH_COVARIATES else set())
    if any(by_name.get(each.name) == "y" for each in listed):  # an optional `times` then means something else
        withheld |= {"time", "event"}
    roles = {
        each.name: by_name.get(each.name, "")
        for each in listed
        if is_required(each) or (each.name in by_name and by_name[each.name] not in withheld)
    }
    n_main = sum(role not in ("train", "covariates") for role in roles.values())
    expected = ("time", "event", *own) if n_main == len(own) + 2 and "time" in inputs else ("y", *own)
    left = [role for role in expected if role not in roles.values()]
    if n_main != len(expected) or len(left) != list(roles.values()).count(""):
        raise InputError(f"A candidate for {case.procedure} is called as {_usage(case)}, but this takes {list(roles)}.")
    return {name: role or left.pop(0) for name, role in roles.items()}


def _figure(result: Any) -> Any:
    """scikit-survival's functions put it first in a tuple."""
    first = result[0] if isinstance(result, tuple) else result
    return getattr(first, "value", getattr(first, "statistic", first))


def _brier(result: Any) -> dict[str, Any]:
    if hasattr(result, "curve"):
        return {"brier": result.curve.values, "ibs": result.value}
    values = result[1] if isinstance(result, tuple) else getattr(result, "values", result)
    return {"brier" if np.ndim(values) else "ibs": values}


def _curve(result: Any) -> dict[str, Any]:
    if isinstance(result, tuple):
        return {"times": result[0], "kaplan_meier": result[1]}
    return {"kaplan_meier": getattr(result, "values", result)}


def _with_error(result: Any) -> dict[str, Any]:
    error = {"standard_error": result.standard_error} if hasattr(result, "standard_error") else {}
    return {"c_index": _figure(result), **error}


def _limits(result: Any) -> dict[str, Any]:
    if not (isinstance(result, tuple) and len(result) == 2):
        raise InputError("A candidate for survival-interval returns the pair (lower, upper).")
    return {"lower": result[0], "upper": result[1]}


def _auc(result: Any) -> dict[str, Any]:
    values = result[0] if isinstance(result, tuple) else getattr(result, "values", result)
    errors = {"auc_standard_error": result.standard_errors} if hasattr(result, "standard_errors") else {}
    return {"auc": np.atleast_1d(values), **errors}


def _scores(result: Any) -> dict[str, Any]:
    if not isinstance(result, Scores):
        raise InputError("A candidate for score returns a dictionary, such as {'auc': ...} with models x times values.")
    return read_scores(result)


def _calibration(result: Any) -> dict[str, Any]:
    predicted, observed = (result.predicted, result.observed) if hasattr(result, "observed") else result
    return {"predicted": predicted, "observed": observed}


def _incidence(result: Any) -> dict[str, Any]:
    found = {name.replace("kaplan_meier", "incidence"): values for name, values in _curve(result).items()}
    return found | ({"variance": np.square(result.standard_errors)} if hasattr(result, "standard_errors") else {})


_READERS: dict[str, Callable[[Any], dict[str, Any]]] = {
    "concordance": lambda result: {"c_index": _figure(result)},
    "concordance-in-full": _with_error,
    "brier": _brier,
    "brier-forest": _brier,
    "brier-cox": _brier,
    "survival-curve": _curve,
    "logrank": lambda result: {"statistic": _figure(result)},
    "logrank-in-full": lambda result: {"statistic": _figure(result)},
    "survival-interval": _limits,
    "classification-table": lambda result: {"counts": getattr(result, "counts", result)},
    "auc": _auc,
    "score": _scores,
    "calibration": _calibration,
    "incidence": _incidence,
    "competing-brier": _brier,
    "competing-concordance": lambda result: {"c_index": _figure(result)},
}
