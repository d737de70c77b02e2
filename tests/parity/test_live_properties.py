"""pyimpl against live R on generated cases. `--hypothesis-profile=thorough` runs 2,000 of each."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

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


@pytest.mark.parametrize("procedure", CASES)
@given(data=st.data())
def test_pyimpl_agrees_with_r(live_r, procedure, data):
    case = data.draw(CASES[procedure])
    verdict = judge_pyimpl(case, live_r.answer(case))
    assert verdict.status.agrees, describe(verdict)
