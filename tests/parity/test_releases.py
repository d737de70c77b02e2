"""The jobs follow the release of randomForestSRC that the R in use has."""

import json
import sys
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from parity import datasets, strategies
from parity.checking.cases import check
from parity.checking.record import Action, record
from parity.cli import main
from parity.comparing.comparison import compare
from parity.errors import NoAnswerError, OtherBuildError
from parity.ground.case import Case
from parity.ground.verdict import Status
from parity.judging.engines import LiveR
from parity.judging.exact import judge_pyimpl
from parity.procedures import catalog
from parity.procedures.registry import BY_NAME
from parity.trace.port.testing import Port
from parity.views.terminal import describe
from rbridge import RSession, named_environment

R_SCRIPT = Path(__file__).with_suffix(".R")
SCRIPT = """library(randomForestSRC); data(veteran, package = "randomForestSRC"); set.seed(1); options(rf.cores = 1)
fit <- rfsrc(Surv(time, status) ~ ., veteran, ntree = 20, mtry = 6, importance = TRUE)
new <- predict(fit, veteran[1:30, ])
importance <- vimp(fit, importance = "permute")
depth <- max.subtree(fit)
"""


@pytest.fixture(scope="module")
def session():
    with RSession(named_environment("3.4.1")) as older:
        yield older


def followed(procedure, version, openmp=True, /, **arguments):
    case = Case("", procedure, {}, arguments)
    return BY_NAME[procedure].follow(case, {"version": [version], "openmp": [openmp]}).arguments


def test_a_case_names_the_build_in_use_where_that_matters():
    assert followed("forest", "2.9.3", False) == {"version": "2.9.3", "openmp": False}
    assert followed("survival-tree", "3.2.2", False) == {"version": "3.2.2"}
    assert followed("forest", "3.6.0") == followed("regression-forest", "3.5.1") == followed("forest", "4.0.0") == {}
    for procedure, version in ("forest", "2.7.0"), ("regression-forest", "3.4.1"):
        with pytest.raises(NoAnswerError, match=f"This R has randomForestSRC {version}"):
            followed(procedure, version)
    with pytest.raises(OtherBuildError, match="without OpenMP"):
        followed("forest", "2.9.3", False, version="2.9.3")


def test_another_releases_answer_is_neither_asked_of_this_r_nor_replaced(live_r, tmp_path):
    cases = catalog.select("release/veteran/2.9.3-default")
    (verdict,) = check(cases, live=live_r)
    assert verdict.status.agrees
    assert (verdict.evidence.source, verdict.evidence.versions["randomForestSRC"]) == ("recorded", "2.9.3")
    assert [action for action, _ in record(cases, tmp_path, live_r, accept=True)] == [Action.OTHER_RELEASE]


def test_openmp_is_told_from_the_compiled_library(r_session):
    """Unlike the pinned randomForestSRC, R's own stats package is compiled with OpenMP."""
    scripts = [*BY_NAME["forest"].r_scripts, R_SCRIPT]
    assert list(r_session.call("openmp_in", {"packages": ["randomForestSRC", "stats"]}, scripts)) == [False, True]


@pytest.mark.live
@pytest.mark.skipif(sys.platform != "linux", reason="conda-forge has these builds only for Linux")
class TestOlderR:
    def test_its_recorded_answers_are_still_what_it_gives(self, session):
        for verdict in check(catalog.select("release/*/3.4.1-"), live=LiveR(session)):
            assert (verdict.status.agrees, verdict.evidence.source) == (True, "live"), describe(verdict)

    @settings(max_examples=settings().max_examples // 4)
    @given(data=st.data())
    def test_generated_forests_agree(self, session, data):
        older = LiveR(session)
        case = older.following(data.draw(strategies.BY_PROCEDURE["forest"]))
        try:
            answer = older.answer(case)
        except NoAnswerError as error:
            assume(not strategies.known_r_failure("forest", error))
            raise
        verdict = judge_pyimpl(case, answer)
        assert verdict.status.agrees, describe(verdict)

    def test_compare_follows_it_or_says_that_it_cannot(self, session):
        data = datasets.load("veteran")
        own = {"settings": {"ntree": 5, "mtry": 6}, "session": session}
        assert compare("forest", data, time="time", event="event", **own).status.agrees
        verdict = compare("regression-forest", data, outcome="time", **own)
        assert (verdict.status, "3.4.1" in verdict.reason) == (Status.NOT_RUN, True)

    def test_a_trace_agrees_and_its_port_states_the_release(self, tmp_path):
        script, report, port = tmp_path / "old.R", tmp_path / "report.json", tmp_path / "port"
        script.write_text(SCRIPT)
        assert main(["trace", str(script), "--r", "3.4.1", "--json", str(report), "--out", str(port)]) == 0
        assert len(json.loads(report.read_text())["verdicts"]) == 4
        assert 'version="3.4.1"' in (port / "port.py").read_text()
        Port(port).assert_matches("fit", "old.R:2")
