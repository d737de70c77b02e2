"""pyimpl against live R on generated cases. `--hypothesis-profile=thorough` runs 2,000 of each."""

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from parity.errors import NoAnswerError
from parity.judge import judge_pyimpl
from parity.views.terminal import describe
from tests import strategies

CASES = {
    "forest": strategies.forest_cases(),
    "survival-tree": strategies.tree_cases(),
    "concordance": strategies.concordance_cases(),
    "brier": strategies.brier_cases(),
    "brier-cox": strategies.cox_cases(),
    "survival-curve": strategies.curve_cases(),
    "logrank": strategies.logrank_cases(),
    "adaboost": strategies.adaboost_cases(),
    "tree": strategies.classification_tree_cases(),
    "classification-table": strategies.table_cases(),
    "random": strategies.random_cases(),
}

# Where R itself gives up there is nothing to compare, and Hypothesis draws another case.
R_FAILS_WITH = {
    "adaboost": (
        "subscript out of bounds",  # a bag that holds one class
        "missing value where TRUE/FALSE needed",  # a score or weight that is NaN
    ),
    "tree": (
        "can not prune singlenode tree",
        "maximum depth reached",  # past 30, or without end when a midpoint rounds onto the largest value
        "tree is too big",  # the same, in a fold
        "no observations from which to fit",  # every row fell into one fold
    ),
}


@pytest.mark.parametrize("procedure", CASES)
@given(data=st.data())
def test_pyimpl_agrees_with_r(live_r, procedure, data):
    case = data.draw(CASES[procedure])
    try:
        answer = live_r.answer(case)
    except NoAnswerError as error:
        assume(not any(message in str(error) for message in R_FAILS_WITH.get(procedure, ())))
        raise
    verdict = judge_pyimpl(case, answer)
    assert verdict.status.agrees, describe(verdict)
