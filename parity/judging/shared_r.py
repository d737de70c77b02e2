"""The engines of studies and audits, which are written once for both languages. A process has one R for them."""

import functools
import warnings

from parity.errors import NoAnswerError
from parity.ground.case import Case, Outputs
from parity.ground.verdict import Evidence
from parity.judging.engines import LiveR, run_pyimpl
from rbridge import RBridgeError, RSession, RWarning


@functools.cache
def r_session() -> RSession:
    """One for each process. A large cohort may keep R busy for any length of time."""
    return RSession(timeout=None)


@functools.cache
def _live_r() -> LiveR:
    return LiveR(r_session())


def in_r(case: Case) -> Outputs:
    with warnings.catch_warnings(action="ignore", category=RWarning):
        return _live_r().answer(case).outputs


def in_python(case: Case) -> Outputs:
    return run_pyimpl(case, r_defects=False)


def start_r(call: str, packages: tuple[str, ...]) -> Evidence:
    try:
        versions = r_session().versions(packages)
    except RBridgeError as error:
        raise NoAnswerError(str(error)) from None
    platform = versions.pop("platform")
    return Evidence("live", call, versions, platform)
