"""The engines of studies and audits, which are written once for both languages. A process has one R for them."""

import functools
import warnings

from parity.errors import NoAnswerError
from parity.ground.case import Case, Outputs
from parity.ground.verdict import Evidence
from parity.judging.engines import LiveR, run_pyimpl
from rbridge import RBridgeError, RSession, RWarning, default_environment
from rbridge.environment import Environment


@functools.cache
def _started(environment: Environment) -> tuple[RSession, LiveR]:
    session = RSession(environment, timeout=None)  # a large cohort may keep R busy for any length of time
    return session, LiveR(session)


def r_session() -> RSession:
    """One for each process and choice of R."""
    return _started(default_environment())[0]


def in_r(case: Case) -> Outputs:
    with warnings.catch_warnings(action="ignore", category=RWarning):
        return _started(default_environment())[1].answer(case).outputs


def in_python(case: Case) -> Outputs:
    return run_pyimpl(case, r_defects=False)


def start_r(call: str, packages: tuple[str, ...]) -> Evidence:
    try:
        versions = r_session().versions(packages)
    except RBridgeError as error:
        raise NoAnswerError(str(error)) from None
    platform = versions.pop("platform")
    return Evidence("live", call, versions, platform)
