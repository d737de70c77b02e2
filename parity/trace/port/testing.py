"""What a port's test_port.py runs: port.py's results against those that R gave.

Written tests import `Port` from here, so its place and its public methods must stay.
"""

import ast
import json
import traceback
import warnings
import zipfile
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pytest

from parity.judging.divergence import compare
from parity.procedures.calls import Call
from parity.trace.port import inputs
from parity.trace.port.folder import DATA, INDEX, PORT
from parity.trace.port.stored import FORMAT, format_of, from_stored
from parity.trace.replay import CALLS, as_outputs
from parity.views.terminal import place
from pyimpl import DataWarning, RRandom


class Port:
    """The port in `folder`. It is run once, with R_DEFECTS set to True, when a test first needs it."""

    def __init__(self, folder: Path) -> None:
        self._path, self._data = folder.absolute() / PORT, folder.absolute() / DATA

    def assert_runs(self) -> None:
        if stopped := self._run[1]:
            _fail(stopped)

    def assert_matches(self, variable: str, line: str) -> None:
        """`line` is the place in the R script that a failure names."""
        (variables, stopped), subject = self._run, f"`{variable}` in {PORT}, which stands for {line},"
        if variable not in self._calls:
            _fail(f"{self._data} has no result of R's for {subject[:-1]}. It was written for another port.")
        stored = self._calls[variable]
        if missing := [name for name in (variable, stored["model"]) if name and name not in variables]:
            _fail(f"{subject} cannot be checked, since nothing sets `{missing[0]}`. {stopped}".strip())
        call = self._call(variable, stored)
        step = CALLS[call.watched](call)
        # Reading a result may draw, as it did when the script was traced.
        for stream in variables.values():
            if isinstance(stream, RRandom) and call.usual_state is not None:
                stream.random_seed = call.usual_state
        try:
            with warnings.catch_warnings(action="ignore", category=DataWarning):
                ours = as_outputs(step.read(variables[variable], variables.get(stored["model"])), step)
            status, divergence = compare(step.outputs, as_outputs(call.outputs, step), ours)
        except Exception as error:  # an edited port may hold anything
            _fail(f"{subject} is not the kind of result that {call.text} gives. {type(error).__name__}: {error}")
        if divergence:
            _fail(
                f"{subject} differs from R's {call.text}.\n"
                f"First in {place(divergence)}: R has {divergence.r}, and the port has {divergence.other}.\n"
                f"{divergence.n_differing:,} of {divergence.n_values:,} values differ; "
                f"tolerance: {divergence.tolerance}"
            )
        if not status.agrees:
            _fail(f"{subject} has no output that can be compared with R's.")

    @cached_property
    def _calls(self) -> dict[str, Any]:
        try:
            index = json.loads((self._data / INDEX).read_bytes())
            if (found := format_of(index)) != FORMAT:
                _fail(
                    f"{self._data} has format {found}, and this release of r-parity reads format {FORMAT}, so nothing "
                    "was checked. Upgrade it with `pip install --upgrade r-parity`."
                )
            for name in index["files"]:
                if name.endswith((".parquet", ".npz")):
                    (self._data / name).stat()
            return dict(index["calls"])
        except (OSError, ValueError, KeyError, AttributeError) as error:
            self._fail_for_data(error)

    def _call(self, variable: str, stored: dict[str, Any]) -> Call:
        try:
            given = {role: inputs.read(self._data / file, form) for role, (file, form) in stored["inputs"].items()}
            with np.load(self._data / f"{variable}.npz") as arrays:
                outputs = dict(arrays)
            return from_stored(stored, given, outputs)
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            self._fail_for_data(error)

    def _fail_for_data(self, error: Exception) -> NoReturn:
        _fail(
            f"The port's data are missing or damaged, so nothing was checked: {error}\n"
            f"{DATA} holds rows of data, and is kept out of git. Copy it from whoever made the port, or run "
            f"`parity trace SCRIPT --out DIR` with a new DIR and copy {DATA} from there."
        )

    @cached_property
    def _run(self) -> tuple[dict[str, Any], str]:
        """The port's variables, and why it stopped if it did not reach its end."""
        _ = self._calls  # missing data are named as such, and not as an error in the port
        variables: dict[str, Any] = {"__name__": "port", "__file__": str(self._path)}
        try:
            module = ast.parse(self._path.read_bytes(), self._path)
            for statement in module.body:
                match statement:
                    case ast.Assign(targets=[ast.Name("R_DEFECTS")]) | ast.AnnAssign(target=ast.Name("R_DEFECTS")):
                        statement.value = ast.copy_location(ast.Constant(True), statement)
            with warnings.catch_warnings(action="ignore", category=DataWarning):
                exec(compile(module, self._path, "exec"), variables)
        except (Exception, SystemExit) as error:
            lines = [
                each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == str(self._path)
            ]
            return (
                variables,
                f"{PORT} stopped{f' at its line {lines[-1]}' if lines else ''}. {type(error).__name__}: {error}",
            )
        return variables, ""


def _fail(message: str) -> NoReturn:
    raise pytest.fail.Exception(message, pytrace=False) from None
