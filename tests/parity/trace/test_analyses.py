"""`parity trace` on what follows a forest. test_analyses.R holds the calls, each with the verdict that it must get."""

import re
from pathlib import Path

import pytest

from parity.ground.verdict import Status
from tests.parity.trace.test_scores import traced

SCRIPT = Path(__file__).with_suffix(".R")


@pytest.mark.live
def test_each_call_gets_its_verdict_and_a_printed_forest_every_right_figure():
    verdicts, expected, found = traced(SCRIPT), {}, {}
    for number, line in enumerate(SCRIPT.read_text().splitlines(), 1):
        if comment := re.search(r"\) # (.*)", line):
            verdict, expected[line] = verdicts[number], comment[1]
            if verdict.status == Status.NOT_COVERED and comment[1] in verdict.reason:
                found[line] = comment[1]
            else:
                found[line] = ("corrected" if verdict.corrections else "agrees") if verdict.status.agrees else verdict
    assert found == expected
    printed = next(each for each in verdicts.values() if each.function == "print")
    assert [each.output for each in printed.corrections] == ["auc", "log_loss"]
