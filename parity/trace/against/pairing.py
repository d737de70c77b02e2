"""Finds each call of R's its partner among the port's: the most alike first, and among those in their order."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from parity.judging.candidates.adapters import adapter_for
from parity.procedures.registry import MODELS
from parity.trace.against.brier import columns_of
from parity.trace.against.calls import TRAINING_METHODS, PythonCall
from parity.trace.against.inputs import data_of, digest
from parity.trace.against.libraries import in_pyimpls_terms


@dataclass(frozen=True, slots=True)
class Entry:
    """All that is held in memory of a call. `kind` is the procedure of a fit, or the name of a method or metric."""

    key: str
    role: str
    kind: str
    data: bytes
    settings: int
    model: str
    made: str
    columns: dict[float, bytes]  # of a Brier score's predictions, by time

    @classmethod
    def of(cls, key: str, call: PythonCall) -> Self:
        call = in_pyimpls_terms(call)
        role = "fit" if call.is_fit else "method" if call.owner else "metric"
        data = data_of(call.arguments)
        given = {**call.parameters, **call.arguments}
        settings = [(name, value) for name, value in given.items() if isinstance(value, str | float | int | None)]
        return cls(
            key,
            role,
            procedure_of(call) if call.is_fit else call.name,
            b"".join(map(digest, list(data.values())[: 1 if call.owner else 2])),
            hash(frozenset(each for each in settings if each[0] not in ("r_defects", "n_jobs"))),
            call.model,
            call.made,
            columns_of(call),
        )


def procedure_of(call: PythonCall) -> str:
    assert call.owner
    if found := adapter_for(call.owner):
        return found[0].procedure
    return next((name for name, model in MODELS.items() if model.estimator is call.owner), call.owner.__name__)


def _predictions_at(time: float, entry: Entry, _: str) -> bytes | None:
    return entry.columns.get(time)


def pair(r: Sequence[Entry], port: Sequence[Entry]) -> dict[str, str]:
    """The key of each partner, by that of R's call."""
    partners: dict[str, str] = {}
    in_r: dict[str, str] = {}  # the key in R of each of the port's fits

    def match(role: str, likeness: Callable[[Entry, str], Any]) -> int:
        """`likeness` takes a call and the key of its model, and is false for one that cannot be paired so."""
        taken, before = set(partners.values()), len(partners)
        free = defaultdict[Any, deque[Entry]](deque)
        for entry in port:
            if entry.role == role and entry.key not in taken:
                free[likeness(entry, in_r.get(entry.model, ""))].append(entry)
        for entry in r:
            if entry.role != role or entry.key in partners:
                continue
            if (like := likeness(entry, entry.model)) and free[like]:
                partners[entry.key] = key = free[like].popleft().key
                in_r[key] = entry.made
        return len(partners) - before

    for role in ("fit", "metric"):
        match(role, lambda entry, _: (entry.kind, entry.data, entry.settings))
        match(role, lambda entry, _: (entry.kind, entry.data))
        # R's Brier score may have more times than the port's, and so other data.
        for time in sorted({max(entry.columns) for entry in port if entry.columns}, reverse=True):
            match(role, partial(_predictions_at, time))
        match(role, lambda entry, _: (entry.kind, entry.settings))
        match(role, lambda entry, _: entry.kind)
    match("fit", lambda entry, _: entry.data)
    on_one_model: list[Callable[[Entry, str], Any]] = [
        lambda entry, model: model and (model, entry.kind, entry.data, entry.settings),
        lambda entry, model: model and (model, entry.kind, entry.data),
        lambda entry, model: model and entry.data and entry.kind.startswith("predict") and (model, entry.data),
        lambda entry, model: model and entry.data and (model, entry.data),
        lambda entry, model: model and (model, entry.kind),
        lambda entry, model: entry.data and entry.kind.startswith("predict") and model,
    ]
    while sum(match("method", likeness) for likeness in on_one_model):  # pruning makes a model for the next round
        pass
    match("method", lambda entry, _: (entry.kind, entry.data))
    match("method", lambda entry, _: entry.kind.startswith("predict") and entry.data)
    match("method", lambda entry, _: entry.kind in TRAINING_METHODS and entry.kind)
    # A model that was copied or loaded from a file has no key.
    match("method", lambda entry, model: entry.model == model and entry.kind.startswith("predict"))
    return partners
