"""Makes an unfitted estimator that has R's arguments, from a class, an instance or a factory."""

import copy
from collections.abc import Collection
from typing import Any

import pandas as pd
from sklearn.base import clone

from parity.errors import InputError
from parity.ground.case import Case
from parity.ground.signatures import accepted, parameters
from parity.judging.candidates.adapters import adapter_for
from parity.judging.candidates.calling import CandidateError, Notes
from parity.judging.candidates.wrappers import innermost, is_search, layers
from parity.procedures.adapter import Adapter, Shape
from parity.procedures.model import stream_of
from parity.procedures.registry import MODELS

_SEEDS = ("random_state", "seed")


def passed_on(case: Case, withheld: Collection[str]) -> dict[str, Any]:
    """The arguments that the case names, but for those that are meant for R alone."""
    return {name: value for name, value in MODELS[case.procedure].given(case).items() if name not in withheld}


def _seeding(function: Any, case: Case, withheld: Collection[str]) -> dict[str, Any]:
    if list(accepted(function, {}, dict.fromkeys(_SEEDS))) == ["seed"]:
        return {"seed": case.seed}
    return random_state_for(case, withheld)


def random_state_for(case: Case, withheld: Collection[str] = ()) -> dict[str, Any]:
    """A plain seed wherever that is enough, since any candidate can take one."""
    needs_stream = case.state is not None or "sample_kind" in case.arguments.keys() - set(withheld)
    return {"random_state": stream_of(case) if needs_stream else case.seed}


def keywords_for(function: Any, case: Case, withheld: Collection[str]) -> dict[str, Any]:
    """What it takes of R's arguments and the seed."""
    needed = {each.name for each in parameters(function) if each.default is each.empty}
    required = {name: value for name, value in MODELS[case.procedure].arguments(case).items() if name in needed}
    offered = required | _seeding(function, case, withheld) | passed_on(case, withheld)
    return accepted(function, offered, {"r_defects": True})


def takes_seed(keywords: Collection[str]) -> bool:
    return any(name in keywords for name in _SEEDS)


def build(target: Any, case: Case, X: pd.DataFrame, notes: Notes, withheld: Collection[str] = ()) -> Any:
    """An instance keeps its own settings, but for the arguments that the case names."""
    is_class = isinstance(target, type)
    passed: dict[str, Any] = {}
    if hasattr(target, "fit") and not is_class:
        model = clone(target) if hasattr(target, "get_params") else copy.deepcopy(target)
    else:
        passed = {} if is_class and adapter_for(target) else keywords_for(target, case, withheld)
        model = target(**passed)
    if not hasattr(model, "fit"):
        raise CandidateError(f"it made a {type(model).__name__}, which has no fit method")
    waiting = {name: value for name, value in passed_on(case, withheld).items() if name not in passed}
    inner = innermost(model)
    if found := adapter_for(type(inner), case.procedure):
        waiting = _translate(inner, *found, case, waiting, withheld, X, notes, with_defaults=is_class)
    else:
        waiting = {name: value for name, value in waiting.items() if not _set(inner, name, value)}
        if "r_defects" not in passed:
            _set(inner, "r_defects", True)
    notes.is_seeded = takes_seed(passed) or _seed(model, case, withheld)
    notes.unused |= waiting
    if any(map(is_search, layers(model))):
        notes.remarks.append("The candidate is a search, so a value that it tries replaces the one it was given.")
    return model


def _seed(model: Any, case: Case, withheld: Collection[str]) -> bool:
    """Whether the seed reached the estimator. A step or a search that draws is seeded too, unless it has its own."""
    inner = innermost(model)
    if inner is not model:
        unseeded = (key for key, own in model.get_params().items() if key.endswith("random_state") and own is None)
        model.set_params(**dict.fromkeys(unseeded, case.seed % 2**32))
    ((name, seed),) = _seeding(type(inner), case, withheld).items()
    # scikit-learn takes no negative seed, and no stream of R's.
    return _set(inner, name, case.seed % 2**32 if adapter_for(type(inner)) else seed)


def _set(model: Any, name: str, value: Any) -> bool:
    if has_it := name in getattr(model, "__dict__", ()):
        setattr(model, name, value)
    return has_it


def _translate(
    model: Any,
    adapter: Adapter,
    library_class: type,
    case: Case,
    waiting: dict[str, Any],
    withheld: Collection[str],
    X: pd.DataFrame,
    notes: Notes,
    with_defaults: bool,
) -> dict[str, Any]:
    """Sets the model's parameters, and returns the arguments that have no counterpart."""
    if adapter.procedure != case.procedure:
        raise InputError(f"{library_class.__name__} stands for {adapter.procedure}, not for {case.procedure}.")
    r = MODELS[case.procedure].arguments(case)
    shape = Shape(len(X), X.shape[1], as_numbers(X).shape[1], case.data["train"])
    translation = adapter.translate(r, shape)
    # One of R's arguments can move another: a small minsize lowers mincut.
    unmoved = adapter.translate(r | {name: MODELS[case.procedure].defaults[name] for name in waiting}, shape)
    own, usual = (model.get_params(), library_class().get_params()) if any(translation.values()) else ({}, {})
    chosen = {
        parameter: value
        for name, counterparts in translation.items()
        for parameter, value in counterparts.items()
        if (outer := parameter.partition("__")[0]) in own
        and name not in withheld
        and (
            name in waiting
            or repr(value) != repr(unmoved.get(name, {}).get(parameter))
            or (with_defaults and own[outer] == usual[outer])
        )
    }
    if any("__" in parameter for parameter in chosen):  # AdaBoost's own default is a stump that cannot be set
        chosen["estimator"] = own["estimator"] or translation["maxdepth"]["estimator"].set_params(max_depth=1)
    if chosen:
        model.set_params(**chosen)
    if shown := [f"{name}={value}" for name, value in chosen.items() if name != "estimator"]:
        notes.remarks.append(f"R's arguments as {library_class.__name__} takes them: {', '.join(shown)}.")
    notes.by_rank |= set(adapter.by_rank)
    return {name: r[name] for name in (*adapter.lacking, *waiting) if name not in (*translation, *withheld)}


def as_numbers(X: pd.DataFrame) -> pd.DataFrame:
    """An ordered or two-level factor as its codes, and any other as an indicator for each level."""
    columns = {}
    for name, column in X.items():
        if not isinstance(column.dtype, pd.CategoricalDtype):
            columns[str(name)] = column
        elif column.cat.ordered or len(column.cat.categories) <= 2:
            columns[str(name)] = column.cat.codes.where(column.notna())
        else:
            columns |= {f"{name}={level}": (column == level).where(column.notna()) for level in column.cat.categories}
    return pd.DataFrame(columns).astype(float)
