"""Forests of every family in a traced script, in the port that is written, and against a port made by hand."""

import json

import pytest

from parity.cli import main
from parity.trace.port.testing import Port

pytestmark = pytest.mark.live

SCRIPT = """\
suppressMessages(library(randomForestSRC)); options(warn = -1); data(follic); data(veteran)
i <- 1:90; d <- data.frame(x = i^3 %% 31, z = i^2 %% 37, y = factor(c("b", "a")[1 + i^2 %% 7 %% 2], c("b", "no", "a")))
write.csv(follic, "follic.csv", row.names = FALSE); write.csv(d, "d.csv", row.names = FALSE)
set.seed(4)
classes <- rfsrc(y ~ ., d[1:60, ], ntree = 4, importance = TRUE)
labels <- predict(classes, d[61:90, ])
ranking <- vimp(classes, importance = "permute")
depth <- max.subtree(classes)
causes <- rfsrc(Surv(time, status) ~ age + hgb, follic, ntree = 3, cause = 2, ntime = 9)
lost <- predict(causes, follic[1:9, ])
by_cause <- vimp(causes, "age")
numbers <- rfsrc(x ~ z, d, ntree = 3)
means <- predict(numbers, d[1:9, ])
held <- predict(numbers)
again <- rfsrc(Surv(time, status) ~ age + hgb, follic[1:200, ], ntree = 2)
unscored <- predict(classes, transform(d, y = replace(y, 1:40, NA)))
unseen <- predict(classes, transform(d, y = factor(c("a", "new"))))
brier <- rfsrc(Species ~ ., iris, ntree = 3, perf.type = "brier", block.size = 2)
logical <- rfsrc(am ~ ., transform(mtcars, am = am > 0), ntree = 3)
no_cause <- rfsrc(Surv(time, status) ~ age, follic, ntree = 2, cause = 7, importance = TRUE)
coded_2 <- rfsrc(Surv(time, status) ~ ., transform(veteran, status = 2 * status), ntree = 2)
x <- rfsrc(Surv(time, status) ~ ., follic, ntree = 1, splitrule = "logrankscore") # logrankscore
x <- vimp(brier, perf.type = "misclass") # perf.type
x <- rfsrc(y ~ ., droplevels(d), ntree = 1, perf.type = "gmean") # gmean
x <- rfsrc(y ~ ., droplevels(d), ntree = 1, rfq = TRUE) # rfq
x <- rfsrc(y ~ ., droplevels(d), ntree = 1, splitrule = "entropy") # entropy
x <- rfsrc(cbind(mpg, hp) ~ ., mtcars, ntree = 1) # multivariate
x <- rfsrc(data = mtcars, ntree = 1) # unsupervised
x <- imbalanced(y ~ ., droplevels(d), ntree = 1) # imbalanced
"""
# Every tie takes a draw, so each fit is R's only if the calls before it drew for theirs. The last line is a mistake.
PORT = """\
import pandas as pd
from pyimpl import *
follic, d = pd.read_csv("follic.csv"), pd.read_csv("d.csv")
d["y"], stream = pd.Categorical(d.y, ["b", "no", "a"]), RRandom(4)
classes = ClassificationForest(4, importance=True, random_state=stream).fit(d[["x", "z"]][:60], d.y[:60])
labels = classes.predict(d[60:])
ranking = classes.vimp(importance="permute")
depth = classes.minimal_depth()
X, y = follic[["age", "hgb"]], competing_outcome(follic.time, follic.status)
causes = CompetingRiskForest(3, cause=2, ntime=9, random_state=stream).fit(X, y)
lost = causes.predict_cumulative_incidence(X[:9])
by_cause = causes.vimp(["age"])
numbers = RegressionForest(3, random_state=stream).fit(d[["z"]], d.x)
means = numbers.predict(d[:9])
held = numbers.predict_training(); stream.runif()
CompetingRiskForest(2, random_state=stream).fit(X[:200], competing_outcome(y["time"], y["status"] * 2 % 3)[:200])
"""
LAST_PORTED = 15
REFUSED = {number: line.partition("# ")[2] for number, line in enumerate(SCRIPT.splitlines(), 1) if "# " in line}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("families")
    (folder / "script.R").write_text(SCRIPT)
    (folder / "by_hand.py").write_text(PORT)
    options = {"--against": "by_hand.py", "--out": "port", "--json": "verdicts.json"}
    main(["trace", str(folder / "script.R"), *(f"{flag}={folder / name}" for flag, name in options.items())])
    return folder


@pytest.fixture(scope="module")
def by_line(folder):
    return {each["line"]: each for each in json.loads((folder / "verdicts.json").read_text())["verdicts"]}


def test_a_port_by_hand_stays_in_step_through_tied_classes(by_line):
    assert {by_line[line]["status"] for line in range(5, LAST_PORTED)} <= {"identical", "within tolerance"}


def test_exchanged_causes_are_found(by_line):
    assert by_line[LAST_PORTED]["status"] == "differs"
    assert "In the outcome, column event has 1 in R and 2 in the port at row 1" in by_line[LAST_PORTED]["reason"]


def test_what_pyimpl_lacks_is_named(by_line):
    found = {line: each["reason"] for line, each in by_line.items() if each["status"] == "not covered"}
    assert found.keys() == REFUSED.keys()
    assert all(word in found[line] for line, word in REFUSED.items())


def test_the_written_port_gives_every_other_result_of_r(folder):
    port = Port(folder / "port")
    port.assert_runs()
    for number, line in list(enumerate(SCRIPT.splitlines(), 1))[4 : min(REFUSED) - 1]:
        port.assert_matches(line.partition(" <- ")[0], f"script.R:{number}")
