"""`parity trace` on the scoring calls. test_scores.R holds the calls, each with the verdict that it must get."""

import re
import subprocess
from pathlib import Path

import pytest

from parity.ground.verdict import Status
from parity.judging.environments import chosen_environment
from parity.trace.script import running
from parity.trace.tracing import judge_run
from pyimpl import RRandom
from pyimpl.metrics import brier, cindex, curves
from pyimpl.resampling.splits import Splits

SCRIPT = Path(__file__).with_suffix(".R")
EXPECTED = {
    number: found[1]
    for number, line in enumerate(SCRIPT.read_text().splitlines(), 1)
    if (found := re.search(r"\) # (.*)", line))
}
SHORT_SCRIPT = """suppressMessages({library(survival); library(pec)}); set.seed(1)
x <- concordance(Surv(time, status) ~ age, veteran)
y <- survfit(Surv(time, status) ~ trt, veteran)
p <- pec(matrix(runif(274), 137), Surv(time, status) ~ 1, veteran, times = 200, exact = FALSE, verbose = FALSE)
km <- prodlim::prodlim(Hist(time, status) ~ 1, veteran)
q <- pec(km, Surv(time, status) ~ 1, veteran, splitMethod = "cv3", times = 50, exact = FALSE, verbose = FALSE)
dput(list(x$concordance, y$surv, p$AppErr, q$crossvalErr, runif(1)), "results.txt", "exact")
"""


def traced(script):
    """The last verdict at each line, which is that of the outermost call."""
    with running(script, chosen_environment(None), 300) as run:
        return {verdict.line: verdict for verdict in judge_run(run)}


@pytest.fixture(scope="module")
def verdicts():
    return traced(SCRIPT)


@pytest.mark.live
@pytest.mark.parametrize(("line", "expected"), EXPECTED.items())
def test_each_call_gets_its_verdict(verdicts, line, expected):
    verdict = verdicts[line]
    if expected not in ("agrees", "corrected"):
        assert verdict.status == Status.NOT_COVERED
        assert expected in verdict.reason
        return
    assert verdict.status.agrees, verdict
    if verdict.function not in ("rfsrc", "predict"):
        assert bool(verdict.corrections) == (expected == "corrected")


@pytest.mark.live
def test_what_is_not_compared_is_named(verdicts):
    first = {verdict.function: verdict for verdict in reversed(verdicts.values())}
    assert first["concordance"].not_judged == ("the counts of pairs tied in time",)
    assert first["survfit"].not_judged == ("the standard errors of the cumulative hazard",)
    assert first["ranger"].not_judged == ("the forest itself, whose predictions were taken from R",)
    assert "the times at which a prediction is missing" in first["cindex"].not_judged


@pytest.mark.live
def test_broken_rules_differ_and_the_script_gets_its_usual_results(tmp_path, monkeypatch):
    (script := tmp_path / "short.R").write_text(SHORT_SCRIPT)
    scoring, estimate, draw = cindex.scoring_of, curves._estimate, Splits.draw
    monkeypatch.setattr(cindex, "scoring_of", lambda *rules: (scoring(*rules)[0], scoring(*rules)[1].round()))
    monkeypatch.setattr(curves, "_estimate", lambda *own: estimate(*own[:-1], lambda d, n: own[-1](d, n + 1)))
    monkeypatch.setattr(brier, "censoring_kaplan_meier", brier.censoring_nelson_aalen)
    monkeypatch.setattr(Splits, "draw", lambda self, stream: draw(self, RRandom(0)))
    found = traced(script)
    assert found.pop(5).status.agrees  # no rule of prodlim's curve is broken
    assert {line: each.status for line, each in found.items()} == dict.fromkeys((2, 3, 4, 6), Status.DIFFERS)

    with_watcher, environment = (tmp_path / "results.txt").read_text(), chosen_environment(None)
    subprocess.run([environment.rscript, script], cwd=tmp_path, env=environment.script_variables(), check=True)
    assert (tmp_path / "results.txt").read_text() == with_watcher


def test_a_copy_of_a_stream_leaves_it_as_it_is():
    stream = RRandom(1)
    stream.runif()
    # The second number of R's set.seed(1); runif(2).
    assert stream.copy().runif()[0] == stream.runif()[0] == pytest.approx(0.3721239, abs=1e-7)


@pytest.mark.live
def test_a_call_keeps_the_scripts_name_for_it_when_survival_passes_it_on(tmp_path):
    script = tmp_path / "analysis.R"
    script.write_text("library(survival)\nfit <- coxph(Surv(time, status) ~ age, lung)\nx <- concordance(fit)\n")
    assert traced(script)[3].function == "concordance"
