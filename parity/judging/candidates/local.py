"""Runs a candidate's code in this process."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from parity.errors import InputError
from parity.ground.case import Array, Case, Outputs
from parity.ground.output import Output, Scale
from parity.judging.candidates.adapters import CONVENTIONS, adapters_for
from parity.judging.candidates.calling import CandidateError, Notes, blamed_on_candidate
from parity.judging.candidates.metrics import run_metric
from parity.judging.candidates.models import run_model
from parity.judging.candidates.wrappers import innermost
from parity.judging.engines import as_array
from parity.procedures.registry import BY_NAME, MODELS
from pyimpl import DataWarning

_NOT_NUMBERS = ("nodes", "splits", "node_label", "class", "oob_class")


@dataclass(frozen=True)
class Traits:
    """What is known of a candidate before it runs.

    One that `stands_for` a procedure has an adapter: it is another algorithm, and never meant to be R's.
    `convention` is the one of R's that is nearest to a library's function.
    """

    stands_for: tuple[str, ...] = ()
    convention: str = ""
    is_pyimpl: bool = False


@dataclass(frozen=True)
class LocalCode:
    """`target` is an estimator (a class, an instance or a factory) or a function."""

    target: Any

    @classmethod
    def checked(cls, name: str, target: Any) -> "LocalCode":
        if not (callable(target) or hasattr(target, "fit")):
            raise InputError(f"The candidate {name} is a {type(target).__name__}. Name a function or an estimator.")
        return cls(target)

    def traits(self) -> Traits:
        target = self.target
        found = adapters_for(target if isinstance(target, type) else type(innermost(target)))
        full_name = f"{getattr(target, '__module__', '')}:{getattr(target, '__name__', '')}"
        is_pyimpl = any(target is model.estimator for model in MODELS.values())
        return Traits(tuple(adapter.procedure for adapter, _ in found), CONVENTIONS.get(full_name, ""), is_pyimpl)

    def run(self, case: Case, wanted: Collection[str], withheld: Collection[str]) -> tuple[Outputs, Notes]:
        listed = {output.name: output for output in BY_NAME[case.procedure].outputs}
        wanted, notes = [name for name in wanted if name in listed and not listed[name].is_bookkeeping], Notes()
        with blamed_on_candidate(), warnings.catch_warnings(action="ignore", category=DataWarning):
            if case.procedure in MODELS:
                values = run_model(self.target, case, wanted, notes, withheld)
            else:
                values = run_metric(self.target, case, notes, withheld)
            if unknown := [name for name in values if name not in listed]:
                raise CandidateError(f"it gave {unknown[0]!r}, but the outputs of {case.procedure} are {list(listed)}")
            return {name: _checked(listed[name], value) for name, value in values.items() if name in wanted}, notes


def _checked(output: Output, value: Any) -> Array:
    array = as_array(value)
    if value is not None and output.scale == Scale.LABEL:
        return array.astype(str)
    if value is None or (output.name not in _NOT_NUMBERS and array.dtype.kind not in "biuf"):
        raise CandidateError(f"it gave {type(value).__name__} for {output.name}, where numbers are needed")
    return np.reshape(array, ()) if array.size == 1 and not output.axes else array
