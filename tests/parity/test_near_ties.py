"""A near-tie is a wrong port only where R's arithmetic is this machine's."""

from dataclasses import replace
from pathlib import Path

import pytest

from parity.ground.verdict import Status
from parity.judging.engines import LiveR
from parity.judging.exact import judge_pyimpl
from parity.judging.near_ties import ARITHMETIC, own_arithmetic
from parity.procedures import catalog
from rbridge import RSession

(_BUILT_IN,) = catalog.select("adaboost/WHAS500/m1-depth-4")
CASE = replace(_BUILT_IN, arguments=_BUILT_IN.arguments | {"iter": 60})


@pytest.fixture(scope="module")
def answer_from_elsewhere(r_session):
    with RSession(r_session.environment) as session:
        session.call("invisible", scripts=[Path(__file__).with_name("other_exp.R")])
        return LiveR(session).answer(CASE)


def test_live_r_has_this_machines_arithmetic(live_r):
    assert live_r.answer(CASE).outputs[ARITHMETIC].tolist() == own_arithmetic()


@pytest.mark.parametrize(("left_out", "first"), [((), "splits"), (("splits", "split_improve"), "nodes")])
def test_a_split_decided_by_another_exp_is_a_near_tie_with_its_margin(answer_from_elsewhere, left_out, first):
    """Competitors swap places some trees before a split does."""
    outputs = {name: values for name, values in answer_from_elsewhere.outputs.items() if name not in left_out}
    verdict = judge_pyimpl(CASE, replace(answer_from_elsewhere, outputs=outputs))
    assert (verdict.status, verdict.divergence.output) == (Status.INCONCLUSIVE, first)
    assert verdict.divergence.margin < 1e-12
    assert "near-tie (margin" in verdict.reason


def test_the_same_split_differs_on_our_own_arithmetic(live_r, answer_from_elsewhere):
    outputs = answer_from_elsewhere.outputs | {ARITHMETIC: live_r.answer(CASE).outputs[ARITHMETIC]}
    assert judge_pyimpl(CASE, replace(answer_from_elsewhere, outputs=outputs)).status == Status.DIFFERS


@pytest.mark.parametrize("mistake", [{"maxdepth": 2}, {"nu": 0.9}, {"minsplit": 60}])
def test_a_real_mistake_differs_on_any_platform(answer_from_elsewhere, mistake):
    wrong = replace(CASE, arguments=CASE.arguments | mistake)
    assert judge_pyimpl(wrong, answer_from_elsewhere).status == Status.DIFFERS
