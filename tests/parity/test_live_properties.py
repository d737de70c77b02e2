"""pyimpl against live R on generated cases. `--hypothesis-profile=thorough` runs 2,000 of most."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from parity import strategies
from parity.errors import NoAnswerError
from parity.judging.exact import judge_pyimpl
from parity.procedures.forest_analyses.strategy import STRATEGIES as ON_FORESTS
from parity.views.terminal import describe

N_CASES = settings().max_examples
if N_CASES < 1000:  # CI has some forty procedures to get through
    N_CASES //= 5


@pytest.mark.parametrize("procedure", [name for name in strategies.BY_PROCEDURE if name not in ON_FORESTS])
@settings(max_examples=N_CASES)
@given(data=st.data())
def test_pyimpl_agrees_with_r(live_r, procedure, data):
    check_one_case(live_r, procedure, data)


@pytest.mark.parametrize("procedure", ON_FORESTS)
@settings(max_examples=N_CASES // 3)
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
