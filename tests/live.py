"""What the tests against live R share."""

from parity.judging.exact import judge_pyimpl
from parity.views.terminal import describe


def assert_agrees(live_r, case):
    verdict = judge_pyimpl(case, live_r.answer(case))
    assert verdict.status.agrees, describe(verdict)
