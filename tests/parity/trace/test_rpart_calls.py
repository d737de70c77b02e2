"""`parity trace` on the calls of trees. In test_rpart_calls.R, a comment gives the reason why one is not covered."""

from pathlib import Path

import pytest

from parity.ground.verdict import Status
from tests.parity.trace.test_scores import traced

SCRIPT = Path(__file__).with_suffix(".R")


@pytest.mark.live
def test_each_call_agrees_or_says_why_it_is_not_covered():
    verdicts = traced(SCRIPT)
    for number, line in enumerate(SCRIPT.read_text().splitlines()[2:], 3):
        verdict, reason = verdicts[number], line.partition(" # ")[2]
        assert (
            (verdict.status == Status.NOT_COVERED and reason in verdict.reason) if reason else verdict.status.agrees
        ), line


@pytest.mark.live
def test_drawing_a_trees_partition_needs_no_verdict(tmp_path):
    script = tmp_path / "partition.R"
    script.write_text("library(tree)\nfit <- tree(mpg ~ wt + hp, mtcars)\npartition.tree(fit)\nm <- model.frame(fit)\n")
    verdicts = traced(script)
    assert list(verdicts) == [2]
    assert verdicts[2].status.agrees
