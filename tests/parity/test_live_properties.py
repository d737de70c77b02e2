"""pyimpl against live R on generated cases. `--hypothesis-profile=thorough` runs 2,000 of each."""

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from parity import strategies
from parity.errors import NoAnswerError
from parity.judging.exact import judge_pyimpl
from parity.views.terminal import describe


@pytest.mark.parametrize("procedure", strategies.BY_PROCEDURE)
@given(data=st.data())
def test_pyimpl_agrees_with_r(live_r, procedure, data):
    case = data.draw(strategies.BY_PROCEDURE[procedure])
    try:
        answer = live_r.answer(case)
    except NoAnswerError as error:
        assume(not strategies.known_r_failure(procedure, error))
        raise
    verdict = judge_pyimpl(case, answer)
    assert verdict.status.agrees, describe(verdict)
