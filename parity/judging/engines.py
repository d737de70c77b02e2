"""Each way of turning a case into outputs: pyimpl, live R, or a recorded fixture."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parity.errors import NoAnswerError, OtherBuildError
from parity.ground.case import Case, Outputs
from parity.ground.fixture import Answer, fixture_path, read_fixture
from parity.ground.verdict import Evidence
from parity.judging.near_ties import ARITHMETIC
from parity.procedures.base import Procedure
from parity.procedures.registry import BY_NAME
from pyimpl import DataWarning
from pyimpl.arrays import Array
from rbridge import RBridgeError, RSession, RSetupError


def run_pyimpl(case: Case, r_defects: bool = True) -> Outputs:
    procedure = BY_NAME[case.procedure]
    with warnings.catch_warnings(action="ignore", category=DataWarning):  # the rows used are an output
        return _as_outputs(procedure, procedure.python(case, r_defects))


class LiveR:
    def __init__(self, session: RSession) -> None:
        self._session = session
        self._versions: dict[tuple[str, ...], dict[str, str]] = {}
        self._setup_failure: RSetupError | None = None
        self._builds: dict[tuple[str, ...], Any] = {}

    def following(self, case: Case) -> Case:
        """The case with the arguments that make Python follow this R's release. It may name no other."""
        procedure = BY_NAME[case.procedure]
        if not procedure.follow:
            return case
        if procedure.r_files not in self._builds:
            with self._asking():
                self._builds[procedure.r_files] = self._session.call("build", {}, procedure.r_scripts)
        return procedure.follow(case, self._builds[procedure.r_files])

    def lacks_release_of(self, case: Case) -> bool:
        try:
            if "version" in case.arguments:
                self.following(case)
        except NoAnswerError as error:
            return isinstance(error, OtherBuildError)
        return False

    @contextmanager
    def _asking(self) -> Iterator[None]:
        if self._setup_failure:  # a failed installation is not tried again for each case
            raise NoAnswerError(str(self._setup_failure)) from self._setup_failure
        try:
            yield
        except RBridgeError as error:
            self._setup_failure = error if isinstance(error, RSetupError) else None
            raise NoAnswerError(str(error)) from error

    def answer(self, case: Case) -> Answer:
        procedure = BY_NAME[case.procedure]
        if "version" in case.arguments:
            self.following(case)
        request = {
            "r_function": procedure.r_function,
            "packages": procedure.r_packages,
            "data": case.data,
            "arguments": case.arguments,
            "seed": case.seed,
            "state": None if case.state is None else case.state.astype(np.float64),  # one word may be R's NA
            "wanted": case.wanted,
        }
        with self._asking():
            result = self._session.call("run_case", request, procedure.r_scripts)
            if procedure.r_packages not in self._versions:
                self._versions[procedure.r_packages] = self._session.versions(procedure.r_packages)
        versions = dict(self._versions[procedure.r_packages])
        platform = versions.pop("platform")
        evidence = Evidence("live", result.pop("call")[0], versions, platform)
        return Answer(_as_outputs(procedure, result), evidence, case.input_hash())


@dataclass(frozen=True)
class RecordedR:
    folder: Path

    def answer(self, case: Case) -> Answer:
        answer = read_fixture(fixture_path(self.folder, case))
        if answer.input_hash != case.input_hash():
            raise NoAnswerError("The fixture was recorded for other data, arguments or seed.")
        return answer


def _as_outputs(procedure: Procedure, values: Mapping[str, Any]) -> Outputs:
    """Plain arrays that a fixture can store. A value that the procedure does not list is a mistake in it."""
    is_scalar = {output.name: not output.axes for output in procedure.outputs} | {ARITHMETIC: False}
    return {name: as_array(value).reshape(()) if is_scalar[name] else as_array(value) for name, value in values.items()}


def as_array(value: Any) -> Array:
    if isinstance(value, pd.DataFrame):
        columns = {str(name): as_array(column) for name, column in value.items()}
        dtype = [(name, column.dtype) for name, column in columns.items()]
        return np.asarray(np.rec.fromarrays(list(columns.values()), dtype))
    if isinstance(value, pd.Series):
        value = value.array
    if isinstance(value, pd.arrays.IntegerArray | pd.arrays.BooleanArray):
        return value.to_numpy(np.float64, na_value=np.nan)
    array = np.asarray(value)
    return array.astype(str) if array.dtype.kind == "O" else array.copy(order="C")
