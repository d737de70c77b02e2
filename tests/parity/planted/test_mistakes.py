"""The judge on ports with mistakes in them. No R is needed."""

import pytest

from parity.ground.verdict import Status
from parity.judging.divergence import find_divergence
from parity.procedures.registry import BY_NAME
from parity.views.terminal import describe
from tests.parity.planted.mistakes import CASES, MISTAKES, judged
from tests.parity.planted.work import first_slip


@pytest.mark.parametrize("case", CASES)
def test_a_port_without_mistakes_agrees(case):
    _, verdict = judged(case)
    assert verdict.status.agrees, describe(verdict)


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda mistake: f"{mistake.case}: {mistake.name}")
def test_a_mistake_is_caught_where_it_was_made(mistake):
    right, _ = judged(mistake.case)
    wrong, verdict = judged(mistake.case, mistake.name)
    output, place = first_slip(right, wrong)
    assert output == mistake.output
    assert mistake.place in (None, place)
    assert verdict.status == Status.DIFFERS
    assert (verdict.divergence.output, verdict.divergence.where) == (output, place)
    assert verdict.divergence.r != verdict.divergence.other


def test_nodes_that_differ_only_in_the_levels_sent_right_read_differently():
    _, verdict = judged("adaboost/WHAS500/m1-depth-3")
    nodes = verdict.sides.r["nodes"].copy()
    nodes["right_levels"][0] = "0"
    divergence = find_divergence(BY_NAME["adaboost"].outputs[0], verdict.sides.r, {"nodes": nodes})
    assert (divergence.r.partition("; ")[2], divergence.other.partition("; ")[2]) == ("right: {1}", "right: {0}")
