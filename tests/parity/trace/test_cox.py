"""`parity trace` on Cox models. test_cox.R holds the calls, each with the verdict that it must get."""

import re
from pathlib import Path

import pytest

from parity.ground.verdict import Status
from parity.judging.environments import chosen_environment
from parity.trace.script import running
from parity.trace.tracing import judge_run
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


@pytest.mark.live
def test_a_pass_says_when_it_judged_only_an_inner_call(tmp_path):
    in_part = [
        "anova(fit)",
        "step(update(fit, ~ . + diagtime), trace = 0)",
        "survexp(~ 1, ratetable = fit, data = veteran)",
        "summary(tree::tree(Species ~ ., iris))",
    ]
    whole = ["concordance(Surv(time, status) ~ age, veteran)", "predict(fit)", "sapply(list(fit), predict)"]
    lines = ["library(survival); fit <- coxph(Surv(time, status) ~ karno + trt, veteran)", *in_part, *whole]
    script = tmp_path / "inner.R"
    script.write_text("\n".join(lines))
    with running(script, chosen_environment(None), 300) as run:
        verdicts = list(judge_run(run))
    assert {verdict.line for verdict in verdicts if verdict.status.agrees} == set(range(1, len(lines) + 1))
    assert {(each.line, part) for each in verdicts for part in each.not_judged if "besides" in part} == {
        (line, f"what {code.partition('(')[0]} works out besides the fits and scores that it calls")
        for line, code in enumerate(in_part, 2)
    }
