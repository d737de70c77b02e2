"""Finds a candidate by name, and runs it on a case."""

import functools
import importlib.machinery
import importlib.util
import sys
import warnings
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from parity import procedures
from parity.candidates.adapters import CONVENTIONS, SHORT_NAMES, Adapter, adapter_for
from parity.candidates.building import MODELS
from parity.candidates.calling import CandidateError, Notes, blamed_on_candidate, describe_error
from parity.candidates.metrics import INPUTS, run_metric
from parity.candidates.models import run_model
from parity.case import Case, Outputs
from parity.engines import as_array
from parity.errors import InputError
from parity.procedures.base import Output
from pyimpl import DataWarning
from pyimpl.arrays import Array

_NOT_NUMBERS = ("nodes", "splits", "node_label", "new_class")


@dataclass(frozen=True)
class Candidate:
    """`target` is an estimator (a class, an instance or a factory) or a function."""

    name: str
    target: Any

    def run(self, case: Case, wanted: Collection[str] | None = None, notes: Notes | None = None) -> Outputs:
        """Those of the `wanted` outputs that it can give. Raises CandidateError if it fails."""
        self.require_fit_for(case.procedure)
        listed = {output.name: output for output in procedures.BY_NAME[case.procedure].outputs}
        wanted, notes = listed if wanted is None else wanted, notes or Notes()
        with blamed_on_candidate(), warnings.catch_warnings(action="ignore", category=DataWarning):
            if case.procedure in MODELS:
                values = run_model(self.target, case, wanted, notes)
            else:
                values = run_metric(self.target, case, notes)
            if unknown := [name for name in values if name not in listed]:
                raise CandidateError(f"it gave {unknown[0]!r}, but the outputs of {case.procedure} are {list(listed)}")
            return {name: _checked(listed[name], value) for name, value in values.items() if name in wanted}

    def require_fit_for(self, procedure: str) -> None:
        if procedure not in MODELS and procedure not in INPUTS:
            raise InputError(f"{procedure} takes no candidate. These do: {', '.join([*MODELS, *INPUTS])}.")
        if self._adapter and self._adapter.procedure != procedure:
            raise InputError(f"{self.name} stands for {self._adapter.procedure}, not for {procedure}.")

    @property
    def _adapter(self) -> Adapter | None:
        found = adapter_for(self.target if isinstance(self.target, type) else type(self.target))
        return found[0] if found else None

    @property
    def has_adapter(self) -> bool:
        """Then it is another algorithm, and never meant to be R's."""
        return self._adapter is not None

    @property
    def usual_settings(self) -> dict[str, Any]:
        """The convention of R's that is nearest to a library's function."""
        convention = CONVENTIONS.get(f"{getattr(self.target, '__module__', '')}:{getattr(self.target, '__name__', '')}")
        return {"convention": convention} if convention else {}


def _checked(output: Output, value: Any) -> Array:
    array = as_array(value)
    if value is None or (output.name not in _NOT_NUMBERS and array.dtype.kind not in "biuf"):
        raise CandidateError(f"it gave {type(value).__name__} for {output.name}, where numbers are needed")
    return np.reshape(array, ()) if array.size == 1 and not output.axes else array


def load(candidate: Any) -> Candidate:
    """From MODULE:NAME, FILE.py:NAME, an adapter's short name, or the object itself."""
    if isinstance(candidate, Candidate):
        return candidate
    if isinstance(candidate, str):
        name, target = candidate, _find(SHORT_NAMES.get(candidate, candidate))
    else:
        name, target = getattr(candidate, "__name__", type(candidate).__name__), candidate
    if not (callable(target) or hasattr(target, "fit")):
        raise InputError(f"The candidate {name} is a {type(target).__name__}. Name a function or an estimator.")
    return Candidate(name, target)


def _find(text: str) -> Any:
    source, _, name = text.rpartition(":")
    if not (source and name):
        raise InputError(f"Name the candidate as MODULE:NAME or FILE.py:NAME, or choose from {', '.join(SHORT_NAMES)}.")
    try:
        module = _import(source)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        hint = " To get it: pip install scikit-survival" if getattr(error, "name", "") == "sksurv" else ""
        raise InputError(
            f"The candidate's module {source} cannot be imported. {describe_error(error)}.{hint}"
        ) from None
    try:
        return functools.reduce(getattr, name.split("."), module)
    except AttributeError:
        raise InputError(f"{source} has nothing called {name}. Check the spelling of the candidate.") from None


def _import(source: str) -> ModuleType:
    """The current folder, or the file's own, is searched first, as when Python runs a script."""
    path = Path(source).resolve() if source.endswith(".py") else None
    if path and not path.is_file():
        raise InputError(f"There is no file {source}. Check the path of the candidate.")
    if (folder := str(path.parent if path else Path.cwd())) not in sys.path:
        sys.path.insert(0, folder)
    importlib.invalidate_caches()
    if not path:
        return importlib.import_module(source)
    # Its own name may be that of a module already loaded.
    name = f"_candidate_{path.stem}"
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    module = sys.modules[name] = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, loader))
    module.__file__ = str(path)
    loader.exec_module(module)
    return module
