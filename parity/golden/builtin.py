"""The built-in procedures as golden tests."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.ground.case import Case, checked_seed
from parity.ground.fixture import Answer
from parity.ground.verdict import Verdict
from parity.judging import candidates
from parity.judging.engines import LiveR
from parity.judging.exact import FIXTURE, judge_outputs
from parity.procedures.registry import BY_NAME
from rbridge import RSession


def make_case(procedure: str, data: Mapping[str, Any], arguments: Mapping[str, Any], seed: int) -> Case:
    if procedure not in BY_NAME:
        raise InputError(f"There is no procedure {procedure!r}. Choose from {', '.join(BY_NAME)}.")
    if not isinstance(data, Mapping):
        raise InputError('Give the data by name, as in {"train": frame}.')
    named = {name: value if isinstance(value, pd.DataFrame) else np.asarray(value) for name, value in data.items()}
    case = Case(procedure, procedure, named, arguments, checked_seed(seed))
    try:
        case.input_hash()
    except (TypeError, ValueError) as error:
        raise InputError(f"Columns must be numbers or categoricals, and arguments plain values: {error}.") from None
    return case


def packages_of(case: Case) -> tuple[str, ...]:
    return BY_NAME[case.procedure].r_packages


def answer(case: Case, session: RSession) -> Answer:
    return LiveR(session).answer(case)


def identical(new: Answer, old: Answer) -> bool:
    new_bytes, old_bytes = ({name: array.tobytes() for name, array in each.outputs.items()} for each in (new, old))
    return new_bytes == old_bytes


def change(case: Case, new: Answer, recorded: Answer | None) -> Verdict | None:
    """How the fixture differs from what R gives now."""
    verdict = recorded and judge_outputs(case, new, FIXTURE, recorded.outputs)
    return verdict if verdict and not verdict.status.agrees else None


def suspects(case: Case, verdict: Verdict) -> list[str]:
    """The packages behind the output that differs, if it is one that R can get wrong."""
    with_defects = {each.name for each in BY_NAME[case.procedure].outputs if each.has_defect}
    if not (verdict.evidence and verdict.divergence and verdict.divergence.output in with_defects):
        return []
    convention = case.arguments.get("convention")
    return [name for name in verdict.evidence.versions if convention is None or convention.startswith(name)]


def judge(case: Case, found: Answer, candidate: Any) -> Verdict:
    return candidates.judge_candidate(case, found, candidates.load(candidate))
