"""Makes an unfitted estimator that has R's arguments, from a class, an instance or a factory."""

import copy
from typing import Any

import pandas as pd
from scipy.stats import entropy
from sklearn.base import clone

from parity.candidates.adapters import Adapter, Shape, adapter_for
from parity.candidates.calling import CandidateError, Notes, accepted, parameters
from parity.case import Case
from parity.errors import InputError
from parity.procedures.forest import LATER_CALLS, own_draws
from pyimpl import AdaBoost, ClassificationTree, RandomSurvivalForest, RRandom, SurvivalTree

MODELS: dict[str, Any] = {
    "forest": RandomSurvivalForest,
    "survival-tree": SurvivalTree,
    "adaboost": AdaBoost,
    "tree": ClassificationTree,
}


def r_arguments(case: Case) -> dict[str, Any]:
    given = {name: value for name, value in case.arguments.items() if name not in ("sample_kind", *LATER_CALLS)}
    return given | own_draws(case)


def keywords_for(function: Any, case: Case) -> dict[str, Any]:
    """What it takes of R's arguments and the seed."""
    seed = RRandom(case.seed, case.arguments["sample_kind"]) if "sample_kind" in case.arguments else case.seed
    asked = accepted(function, {}, {"random_state": seed, "seed": case.seed})
    seeding = {"seed": case.seed} if list(asked) == ["seed"] else {"random_state": seed}
    needed = {each.name for each in parameters(function) if each.default is each.empty}
    defaults = {name: value for name, value in MODELS[case.procedure]().get_params().items() if name in needed}
    return accepted(function, defaults | seeding | r_arguments(case), {"r_defects": True})


def build(target: Any, case: Case, X: pd.DataFrame, notes: Notes) -> Any:
    """An instance keeps its own settings, but for the arguments that the case names."""
    is_class = isinstance(target, type)
    passed: dict[str, Any] = {}
    if hasattr(target, "fit") and not is_class:
        model = clone(target) if hasattr(target, "get_params") else copy.deepcopy(target)
    else:
        passed = {} if is_class and adapter_for(target) else keywords_for(target, case)
        model = target(**passed)
    if not hasattr(model, "fit"):
        raise CandidateError(f"it made a {type(model).__name__}, which has no fit method")
    waiting = {name: value for name, value in r_arguments(case).items() if name not in passed}
    if found := adapter_for(type(model)):
        waiting = _translate(model, *found, case, waiting, X, notes, with_defaults=is_class)
    else:
        waiting = {name: value for name, value in waiting.items() if not _set(model, name, value)}
    for name, value in keywords_for(type(model), case).items():
        is_seeded = name in ("random_state", "seed") and {"random_state", "seed"} & passed.keys()
        if name in ("random_state", "seed", "r_defects") and name not in passed and not is_seeded:
            _set(model, name, value)
    notes.unused |= waiting
    return model


def _set(model: Any, name: str, value: Any) -> bool:
    if has_it := name in vars(model):
        setattr(model, name, value)
    return has_it


def _translate(
    model: Any,
    adapter: Adapter,
    library_class: type,
    case: Case,
    waiting: dict[str, Any],
    X: pd.DataFrame,
    notes: Notes,
    with_defaults: bool,
) -> dict[str, Any]:
    """Sets the model's parameters, and returns the arguments that have no counterpart."""
    if adapter.procedure != case.procedure:
        raise InputError(f"{library_class.__name__} stands for {adapter.procedure}, not for {case.procedure}.")
    r = MODELS[case.procedure]().get_params() | r_arguments(case)
    labels = case.data["train"].get("y") if case.procedure == "tree" else None
    bits = 0.0 if labels is None else float(entropy(labels.value_counts(), base=2))
    translation = adapter.translate(r, Shape(len(X), X.shape[1], as_numbers(X).shape[1], bits))
    own, usual = model.get_params(), library_class().get_params()
    chosen = {
        parameter: value
        for name, counterparts in translation.items()
        for parameter, value in counterparts.items()
        if (outer := parameter.partition("__")[0]) in own
        and (name in waiting or (with_defaults and own[outer] == usual[outer]))
    }
    if any("__" in parameter for parameter in chosen):  # AdaBoost's own default is a stump that cannot be set
        chosen["estimator"] = own["estimator"] or translation["maxdepth"]["estimator"].set_params(max_depth=1)
    model.set_params(**chosen)
    if shown := [f"{name}={value}" for name, value in chosen.items() if name != "estimator"]:
        notes.remarks.append(f"R's arguments as {library_class.__name__} takes them: {', '.join(shown)}.")
    return {name: r[name] for name in (*adapter.lacking, *waiting) if name not in translation}


def as_numbers(X: pd.DataFrame) -> pd.DataFrame:
    """An ordered or two-level factor as its codes, and any other as an indicator for each level."""
    columns = {}
    for name, column in X.items():
        if not isinstance(column.dtype, pd.CategoricalDtype):
            columns[str(name)] = column
        elif column.cat.ordered or len(column.cat.categories) <= 2:
            columns[str(name)] = column.cat.codes.where(column.notna())
        else:
            columns |= {f"{name}={level}": column == level for level in column.cat.categories}
    return pd.DataFrame(columns).astype(float)
