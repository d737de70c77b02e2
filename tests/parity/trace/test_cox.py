"""`parity trace` on Cox models. test_cox.R holds the calls, each with the verdict that it must get."""

import re
from pathlib import Path

import pytest

from parity.ground.verdict import Status
from tests.parity.trace.test_scores import traced

SCRIPT = Path(__file__).with_suffix(".R")
EXPECTED = {
    number: found[1]
    for number, line in enumerate(SCRIPT.read_text().splitlines(), 1)
    if (found := re.search(r"\) # (.*)", line))
}


@pytest.mark.live
def test_each_call_gets_its_verdict():
    def found(verdict, expected):
        if verdict.status.agrees:
            return "corrected" if verdict.corrections and verdict.function != "rfsrc" else "agrees"
        return expected if verdict.status == Status.NOT_COVERED and expected in verdict.reason else verdict

    verdicts = traced(SCRIPT)
    assert {line: found(verdicts[line], expected) for line, expected in EXPECTED.items()} == EXPECTED
