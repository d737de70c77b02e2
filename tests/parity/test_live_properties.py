"""pyimpl against live R on generated cases. `--hypothesis-profile=thorough` runs 2,000 of most."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from parity import strategies
from parity.errors import NoAnswerError
from parity.judging.exact import judge_pyimpl
from parity.procedures.forest_analyses.strategy import STRATEGIES as ON_FORESTS
from parity.views.terminal import describe

SLOW_IN_R = ("auc", "score", "calibration", "competing-brier")


@pytest.mark.parametrize(
    "procedure", [name for name in strategies.BY_PROCEDURE if name not in (*SLOW_IN_R, *ON_FORESTS)]
)
@given(data=st.data())
def test_pyimpl_agrees_with_r(live_r, procedure, data):
    check_one_case(live_r, procedure, data)


@pytest.mark.parametrize("procedure", SLOW_IN_R)
@settings(max_examples=settings().max_examples * 3 // 10)
@given(data=st.data())
def test_pyimpl_agrees_with_r_on_fewer_cases(live_r, procedure, data):
    check_one_case(live_r, procedure, data)


@pytest.mark.parametrize("procedure", ON_FORESTS)
@settings(max_examples=settings().max_examples // 12)
@given(data=st.data())
def test_what_follows_a_forest_agrees_with_r(live_r, procedure, data):
    """Fewer still, since one case may grow dozens of forests."""
    check_one_case(live_r, procedure, data)


def check_one_case(live_r, procedure, data):
    case = data.draw(strategies.BY_PROCEDURE[procedure])
    try:
        answer = live_r.answer(case)
    except NoAnswerError as error:
        assume(not strategies.known_r_failure(procedure, error))
        raise
    verdict = judge_pyimpl(case, answer)
    assert verdict.status.agrees, describe(verdict)
