"""A saved case: a fixture that holds its inputs too. docs/fuzzing.md gives the format."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parity.errors import InputError, NoAnswerError
from parity.ground.case import Case
from parity.ground.fixture import Answer, fixture_path, read_whole, write_fixture
from parity.procedures.registry import BY_NAME


def save_case(folder: Path, case: Case, answer: Answer) -> Path:
    path = fixture_path(folder, case)
    write_fixture(path, case, answer, data={name: _as_json(value) for name, value in case.data.items()})
    return path


def read_cases(folder: Path) -> list[Case]:
    """Each is named by its path in `folder`, so its answer is found as a fixture's is."""
    paths = sorted(folder.rglob("*.npz"))
    if not paths:
        raise InputError(f"There are no saved cases in {folder}. Name the folder that `parity fuzz --out` wrote to.")
    return [_read_case(path, path.relative_to(folder).with_suffix("").as_posix()) for path in paths]


def _read_case(path: Path, name: str) -> Case:
    try:
        answer, about = read_whole(path)
        data = {key: _from_json(value) for key, value in about["data"].items()}
        state = np.array(about["state"], np.int64) if "state" in about else None
        case = Case(name, about["procedure"], data, about["arguments"], about["seed"], state)
        if case.procedure in BY_NAME and case.input_hash() == answer.input_hash:
            return case
        cause = f"{path} has been altered, or is for a later release."
    except NoAnswerError as error:
        cause = str(error)
    except (KeyError, TypeError, ValueError, AttributeError):
        cause = f"{path} does not hold the inputs of a case."
    raise InputError(f"{cause} Restore it, or move it out of the folder.")


def _as_json(value: Any) -> dict[str, Any]:
    if isinstance(value, pd.DataFrame):
        return {"columns": {name: _as_json(column) for name, column in value.items()}}
    entry = {
        "dtype": str(value.dtype),
        "values": np.where(pd.isna(value), np.array(None), value.astype(object)).tolist(),
    }
    if isinstance(value.dtype, pd.CategoricalDtype):
        entry |= {"levels": value.cat.categories.tolist(), "ordered": bool(value.cat.ordered)}
    return entry


def _from_json(entry: dict[str, Any]) -> Any:
    if "columns" in entry:
        return pd.DataFrame({name: _from_json(column) for name, column in entry["columns"].items()})
    if "levels" in entry:
        return pd.Categorical(entry["values"], entry["levels"], entry["ordered"])
    if entry["dtype"] == "boolean":
        return pd.array(entry["values"], "boolean")
    return np.array(entry["values"], entry["dtype"])
